// Array pipelines, compiled by nvcc into GPU kernels.
#pragma once

#ifndef __CUDACC__
#error "pleat: <pleat/cuda.hpp> makes GPU kernels, so include it in a .cu file and compile that with nvcc"
#else
#include "api/cuda_pipeline.hpp"
#include "core/link_order.hpp"
#include "pleat.hpp"
#endif
