#include "../low/base.hpp"
#include "../middle/plain.hpp"
#include "../side/one.hpp"
