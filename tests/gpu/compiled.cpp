#include "on_emulator.hpp"

#include "constructs.hpp"
#include "gradient/calls.hpp"
#include "operations.hpp"
