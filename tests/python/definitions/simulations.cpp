// Functions that take time steps.

#include <pleat/python.hpp>

using namespace pleat;

namespace {

constexpr void diffuse(graph& g) {
  axis x{g, "x"};
  input<double, 1> u{g, "u"}, source{g, "source"};
  param<double> rate{g, "rate"};
  stage<double, 1> next{g, "next"};
  stage<double, 0> heard{g, "heard"};

  auto edge = edge_constant(u, 0);
  next(x) = u(x) + rate * (edge(x - 1) - 2 * u(x) + edge(x + 1)) + source(x) * cos(cast<double>(g.step()));
  heard() = next(1);
  g.carry(u, next);
  g.output(next);
  g.output_each_step(heard);
}

constexpr void decay(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<vec<float, 2>, 2> u{g, "u"};
  stage<vec<float, 2>, 2> next{g, "next"};
  next(x, y) = vec{edge_clamp(u)(x + 1, y)[1], u(x, y)[0] / 2};
  g.carry(u, next);
  g.output(next);
}

}  // namespace

PLEAT_MODULE(simulations, m) {
  m.def<diffuse, "u", "source", "rate">("diffuse");
  m.def<decay>("decay", "", {.where = {.flush_denormals = true}});
}
