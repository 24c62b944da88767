// A pipeline compiled by nvcc and run on the CPU, so that no GPU is needed.
#include <pleat/pleat.hpp>

#ifdef XSIMD_VERSION_MAJOR
#error "nvcc cannot compile xsimd, so a .cu file must never include it"
#endif

constexpr void neighbour_sum(pleat::graph& g) {
  pleat::axis x{g, "x"};
  pleat::input<float, 1> in{g, "in"};
  pleat::stage<float, 1> out{g, "out"};

  auto edge = edge_clamp(in);
  out(x) = edge(x - 1) + edge(x + 1);
  g.output(out);
}

int main() {
  pleat::buffer<float, 1> in{21}, out{21};
  for (int x = 0; x < 21; ++x) in(x) = static_cast<float>(x);
  pleat::pipeline<neighbour_sum>(in, out);
  return out(0) == 1 && out(10) == 20 && out(20) == 39 ? 0 : 1;
}
