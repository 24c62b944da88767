// Its results show which build is running.

#include <pleat/python.hpp>

constexpr void scale(pleat::graph& g) {
  pleat::axis x{g};
  pleat::input<float, 1> in{g, "in"};
  pleat::stage<float, 1> out{g, "out"};
  out(x) = in(x)*g.target().lanes<float>();
  g.output(out);
}

void add_other(pleat::python_module& m);

PLEAT_MODULE(lanes, m) {
  m.def<scale>("times_lanes", "Its docstring has \"\"\" and a \\.");
  add_other(m);
}
