// A second file, whose definition has the name of the first one's.

#include <pleat/python.hpp>

constexpr void scale(pleat::graph& g) {
  pleat::axis x{g};
  pleat::input<float, 1> in{g, "in"};
  pleat::stage<float, 1> out{g, "out"};
  out(x) = in(x) + OFFSET;
  g.output(out);
}

void add_other(pleat::python_module& m) { m.def<scale>("plus_offset"); }
