#include "../middle/missing.hpp"
#include "pleat/high/lawful.hpp"
