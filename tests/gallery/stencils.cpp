#include "support/on_cpu.hpp"

#include "stencils.hpp"
