// A pipeline compiled by nvcc for both targets. It runs on the GPU only if it is given an argument.
#include <pleat/cuda.hpp>

constexpr void neighbour_sum(pleat::graph& g) {
  pleat::axis x{g, "x"};
  pleat::input<float, 1> in{g, "in"};
  pleat::stage<float, 1> out{g, "out"};

  auto edge = edge_clamp(in);
  out(x) = edge(x - 1) + edge(x + 1);
  g.output(out);
}

int main(int arguments, char**) {
  pleat::buffer<float, 1> in{21}, out{21};
  for (int x = 0; x < 21; ++x) in(x) = static_cast<float>(x);
  if (arguments == 1) {
    pleat::pipeline<neighbour_sum>(in, out);
  } else {
    pleat::device_buffer<float, 1> from{21}, to{21};
    copy(in, from);
    pleat::pipeline<neighbour_sum>(pleat::gpu{}, from, to);
    copy(to, out);
  }
  return out(0) == 1 && out(10) == 20 && out(20) == 39 ? 0 : 1;
}
