// Compiled, and never run, to measure how compile time grows when no two stages share their code.
#include "pipelines/long_chain.hpp"
#include "pipelines/scheduling.hpp"

void long_chain(pleat::view<const float, 2> in, pleat::view<float, 2> out) {
  pleat::pipeline<bench::as_asked<bench::long_chain<160, bench::own::weights_and_forms>>>(in, out);
}
