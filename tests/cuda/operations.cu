#include "on_gpu.hpp"

#include "gpu/operations.hpp"
