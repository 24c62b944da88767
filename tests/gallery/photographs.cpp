#include "support/on_cpu.hpp"

#include "photographs.hpp"
