#include "on_gpu.hpp"

#include "gallery/photographs.hpp"
