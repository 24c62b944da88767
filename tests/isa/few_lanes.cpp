// Built for AVX-512 and never run: a test reads its instructions.
#include <pleat/cpu/load_inside.hpp>

using namespace pleat::detail;

lanes<float, 4> load_four(const float* from, lanes<unsigned, 4> positions, unsigned extent) {
  return load_inside<float, 4>(from, positions, extent);
}
