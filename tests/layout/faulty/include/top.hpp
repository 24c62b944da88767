#include "side/one.hpp"
