// The module that most of the tests call.

#include <complex>
#include <cstdint>

#include <pleat/python.hpp>

using namespace pleat;

namespace {

template <class T> constexpr void blur(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<T, 2> in{g, "in"};
  param<T> gain{g, "gain"};
  stage<T, 2> rows{g, "rows"}, out{g, "out"};

  auto edge = edge_clamp(in);
  rows(x, y) = (edge(x - 1, y) + edge(x, y) + edge(x + 1, y)) / 3;
  out(x, y) = gain * (rows(x, y - 1) + rows(x, y) + rows(x, y + 1)) / 3;
  g.output(out);
}

// It has no edge, so its output is narrower than its input.
constexpr void differences(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> in{g, "in"};
  stage<float, 2> out{g, "out"};
  out(x, y) = in(x + 1, y) - in(x, y);
  g.output(out);
}

// Outputs of three kinds. `offset` is given no gradient.
constexpr void measure(graph& g) {
  axis x{g, "x"};
  input<double, 1> values{g, "values"}, weights{g, "weights"};
  input<double, 0> offset{g, "offset"};
  range r{g, "r", 0, values.extent(0)};
  stage<double, 1> weighted{g, "weighted"};
  stage<double, 0> total{g, "total"};
  stage<bool, 1> is_positive{g, "is positive"};
  weighted(x) = weights(x) * sin(values(x)) + offset();
  total() = sum(r, weighted(r) * weighted(r));
  is_positive(x) = values(x) > 0;
  g.output(weighted, total, is_positive);
}

// It has no input, and params whose names Python cannot use as they are.
constexpr void ramp(graph& g) {
  axis x{g, "x"};
  param<std::uint8_t> start{g, "first value"};
  param<std::uint32_t> step{g, "shape"};
  stage<std::uint32_t, 1> out{g, "out"};
  out(x) = cast<std::uint32_t>(start) + step * cast<std::uint32_t>(x);
  g.output(out);
}

constexpr void recolour(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<vec<float, 3>, 2> photo{g, "photo"};
  param<mat<float, 2, 3>> mix{g, "mix"};
  stage<vec<float, 2>, 2> out{g, "out"};
  out(x, y) = mix * photo(x, y);
  g.output(out);
}

constexpr void scale_rows(graph& g) {
  axis i{g, "i"};
  input<mat<double, 2, 3>, 1> matrices{g, "matrices"};
  param<vec<double, 2>> scales{g, "scales"};
  stage<mat<double, 2, 3>, 1> out{g, "out"};
  out(i) = columns(scales * matrices(i)[0], scales * matrices(i)[1], scales * matrices(i)[2]);
  g.output(out);
}

constexpr void turn(graph& g) {
  axis i{g, "i"};
  input<std::complex<double>, 1> z{g, "z"};
  param<std::complex<double>> by{g, "by"};
  stage<std::complex<double>, 1> out{g, "out"};
  out(i) = by * z(i) * z(i);
  g.output(out);
}

constexpr void halve(graph& g) {
  axis i{g, "i"};
  input<float16, 1> in{g, "in"};
  stage<float16, 1> out{g, "out"};
  out(i) = cast<float16>(in(i) / 2);
  g.output(out);
}

}  // namespace

PLEAT_MODULE(filters, m) {
  m.def<blur<float>, "in", "gain">("blur", "Takes the mean of each 3 x 3 \"box\".");
  m.def<blur<double>, "gain", "in">("blur_doubles");
  m.def<differences>("differences");
  m.def<differences, "in">("inner_differences", "", {.origins = {{"in", {-1, -2}}, {"out", {0, -1}}}});
  m.def<measure, "values", "weights">("measure");
  m.def<ramp>("ramp");
  m.def<recolour, "photo", "mix">("recolour");
  m.def<scale_rows, "matrices", "scales">("scale_rows");
  m.def<turn, "z", "by">("turn");
  m.def<halve, "in">("halve");
}
