// Compiled, and never run, to measure how nvcc's time grows.
#include <pleat/cuda.hpp>

#include "pipelines/long_chain.hpp"

void long_chain(pleat::device_view<const float, 2> in, pleat::device_view<float, 2> out) {
  pleat::pipeline<bench::long_chain<40>>(pleat::gpu{}, in, out);
}
