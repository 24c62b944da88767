#include "programs.hpp"

#include <pleat/ad.hpp>
#include <pleat/pleat.hpp>

using namespace pleat;

namespace {

constexpr void each_formula(graph& g) {
  const axis x{g, "x"}, k{g, "k"};
  const input<float, 1> first{g, "a"}, second{g, "b"};
  const stage<float, 2> out{g, "out"};
  const expr<float> a = first(x), b = second(x);
  const expr<float> all[built_fast::formula_count] = {
      (a + 0x1p24f) - 0x1p24f + (b - b),
      a / 3 / b,
      a * 0.0f,
      -(a - b) + -0.0f,
      min(a, b),
      clamp(a, 1, 2),
      select(!(a < b), 1.0f, 2.0f) + select(a != a, 4.0f, 8.0f),
      fmax(a * b, b),
      cast<float>(cast<int>(floor(a))),
      cast<float>(cast<int>(a < 3) + 2 * cast<int>(a <= 4) + 4 * cast<int>(a == 7) + 8 * cast<int>(-1 > a)),
      cast<float>(cast<unsigned>(a)) + max(1, a) + min(2, a),
      sqrt(a),
      exp(a),
      log(a)};
  expr<float> chosen = all[0];
  for (int i = 1; i < built_fast::formula_count; ++i) chosen = select(k == i, all[i], chosen);
  out(x, k) = chosen;
  out.vectorize(x);
  g.output(out);
}

constexpr void looking_up(graph& g) {
  const axis x{g, "x"};
  const input<float, 1> in{g, "in"}, table{g, "table"};
  const param<float> top{g, "top"};
  const stage<float, 1> out{g, "out"};
  out(x) = table(cast<int>(min(max(in(x), 0), 1) * top));
  g.output(out);
}

constexpr void totalling(graph& g) {
  const input<float, 1> in{g, "in"};
  const range r{g, "r", 0, in.extent(0)};
  const stage<float, 0> total{g, "total"};
  total() = sum(r, in(r));
  g.output(total);
}

}  // namespace

float built_fast::total_of(floats in) {
  float total = 0;
  pipeline<totalling>(in, total);
  return total;
}

void built_fast::formulas(floats a, floats b, view<float, 2> out) { pipeline<each_formula>(a, b, out); }

void built_fast::look_up(floats in, floats table, float top, floats out) { pipeline<looking_up>(in, table, top, out); }

void built_fast::slopes_of_root(const double& x, const double& weight, double* slopes) {
  ad::tape<double> tape;
  const ad::var<double> input = tape.input(x);
  const ad::var<double> root = sqrt(input);
  tape.backward(weight * root);
  slopes[0] = tape.grad(input);
  tape.backward(weight * sqrt(input));
  slopes[1] = tape.grad(input);
  slopes[2] = sqrt(ad::dual<double>(x, weight)).tangent();
}

void built_fast::classify(const double& x, bool* kinds) {
  const ad::var<double> number = x;
  kinds[0] = isnan(number);
  kinds[1] = isinf(number);
  kinds[2] = isfinite(number);
}

bool built_fast::is_own_code_fast() {
#if defined(__FAST_MATH__) && defined(__OPTIMIZE__)
  const volatile float opaque = 1;
  const float one = opaque;
  return (one + 0x1p30f) - 0x1p30f == 1;
#else
  return true;
#endif
}
