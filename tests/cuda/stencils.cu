#include "on_gpu.hpp"

#include "gallery/stencils.hpp"
