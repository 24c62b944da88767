// A shared library that uses the tape, and exports only one function.
#include "plugin.hpp"

namespace {

namespace ad = pleat::ad;
using real = ad::var<double>;

// No statement of the tests' own has this shape.
template <class V> V square(const V& x) { return -(-(x * x) - x + x - x + x); }

real tripled_by_rule(const real& x) {
  return ad::array_rule(std::vector{x}, {3 * x.value()}, [](auto from, auto to) { to[0] = 3 * from[0]; })[0];
}

std::unique_ptr<ad::tape<double>> make_tape() { return std::make_unique<ad::tape<double>>(); }

double slope_of(real (*f)(const real&), double x) {
  return ad::gradient([&](const std::vector<real>& v) { return f(v[0]) * v[0]; }, {x})[0];
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void get_functions(plugin_functions& functions) {
  functions = {square, square, square, square, tripled_by_rule, make_tape, slope_of};
}
