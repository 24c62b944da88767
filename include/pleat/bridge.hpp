// Pipelines on a tape, with whole arrays as its values. See docs/gradients.md.
#pragma once

#include "ad.hpp"
#include "bridge/checkpoint.hpp"
#include "bridge/pipeline.hpp"
#include "pleat.hpp"

#ifdef __CUDACC__
#include "bridge/device_memory.hpp"
#include "cuda.hpp"
#endif
