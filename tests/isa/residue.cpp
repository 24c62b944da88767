// A pipeline whose results tell which instruction set it was built for.
#include <pleat/pleat.hpp>

// With external linkage, so that both builds instantiate pipeline<> for the same function.
constexpr void residue(pleat::graph& g) {
  const pleat::axis x{g, "x"};
  const pleat::input<float, 1> in{g, "in"};
  const pleat::stage<float, 1> out{g, "out"};
  out(x) = select(x == 0, g.target().lanes<float>(), in(x)*in(x) + in(0));
  g.output(out);
}

void RESIDUE(const float* in, float* out, int size) {
  pleat::pipeline<residue>(pleat::view<const float, 1>{in, {size}}, pleat::view<float, 1>{out, {size}});
}
