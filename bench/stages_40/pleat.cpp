// Compiled, and never run, to measure how compile time grows.
#include "pipelines/long_chain.hpp"
#include "pipelines/scheduling.hpp"

void long_chain(pleat::view<const float, 2> in, pleat::view<float, 2> out) {
  pleat::pipeline<bench::as_asked<bench::long_chain<40>>>(in, out);
}
