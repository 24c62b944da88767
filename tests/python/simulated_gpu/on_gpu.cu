#include <pleat/python.hpp>

using namespace pleat;

constexpr void shift(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> in{g, "in"};
  param<float> gain{g, "gain"};
  stage<float, 2> out{g, "out"};
  out(x, y) = gain * edge_constant(in, 0)(x + 1, y);
  g.output(out);
}

constexpr void count_up(graph& g) {
  axis x{g, "x"};
  input<float, 1> u{g, "u"};
  stage<float, 1> next{g, "next"};
  next(x) = u(x) + cast<float>(g.step());
  g.carry(u, next);
  g.output(next);
}

PLEAT_MODULE(on_gpu, m) {
  m.def<shift, "in", "gain">("shift");
  m.def<count_up>("count_up");
}
