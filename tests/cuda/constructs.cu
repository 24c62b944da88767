#include "on_gpu.hpp"

#include "gpu/constructs.hpp"
