#include "../low/base.hpp"
