#include "on_gpu.hpp"

#include "gpu/random_cases.hpp"
