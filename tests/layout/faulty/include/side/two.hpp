#include "three.hpp"
