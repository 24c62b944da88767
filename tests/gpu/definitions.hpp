// Definitions that between them take every path through a GPU kernel.
#pragma once

#include <pleat/pleat.hpp>

namespace defined {

using namespace pleat;

template <bool IsStored> constexpr void two_taps(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  stage<int, 2> p{g, "p"}, out{g, "out"};
  p(x, y) = x + 100 * y;
  out(x, y) = p(x - 1, y) + p(x, y + 1);
  out.gpu_tile(x, y, 32, 8);
  IsStored ? p.compute_root() : p.compute_inline();
  g.output(out);
}

template <class T> constexpr void tiled_stencil(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<T, 2> in{g, "in"};
  stage<T, 2> rows{g, "rows"}, out{g, "out"};
  auto edge = edge_reflect(in);
  rows(x, y) = edge(x - 1, y) + 2 * edge(x, y) + edge(x + 2, y);
  out(x, y) = rows(x, y - 1) + 3 * rows(x + 1, y) + rows(x - 3, y + 1);
  out.vectorize(x).unroll(y, 2).gpu_tile(x, y, 8, 4);
  rows.compute_at(out, x).vectorize(x);
  g.output(out);
}

constexpr void resampled(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<std::int16_t, 2> in{g, "in"};
  param<int> shift{g, "shift"};
  stage<std::int16_t, 2> half{g, "half"}, out{g, "out"};
  auto edge = edge_constant(in, 5);
  half(x, y) = edge(2 * x, y) - edge(2 * x + 1, y);
  out(x, y) = select(x % 2 == 0, half(x / 2, shift - y), half((x + 3) / 2, shift - y + 1));
  out.vectorize(x, 2).gpu_tile(x, y, 9, 4);
  half.compute_at(out, x).vectorize(x, 4);
  g.output(out);
}

constexpr void totals(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> in{g, "in"};
  range i{g, "i", in.begin(0), in.end(0)}, j{g, "j", in.begin(1), in.end(1)};
  stage<float, 0> all{g, "all"};
  stage<float, 1> of_rows{g, "of_rows"};
  stage<std::int64_t, 1> of_columns{g, "of_columns"};
  all() = sum(i, j, in(i, j));
  of_rows(y) = maximum(i, in(i, y) - y);
  of_columns(x) = 7;
  of_columns(x) -= cast<std::int64_t>(in(x, j));
  g.output(all, of_rows, of_columns);
}

constexpr void histograms(graph& g) {
  axis bin{g, "bin"};
  input<int, 1> in{g, "in"};
  range r{g, "r", 0, in.end(0)};
  const expr<int> at = in(r) % 7;
  const auto add = [&]<class T>(T first, auto combine) {
    stage<T, 1> f{g, "bins"};
    f(bin) = first;
    f(at) = combine(expr<T>(f(at)), expr<T>(cast<T>(in(r) / 7 % 100 - 3)));
    g.output(f);
  };
  const auto plus = [](const auto& a, const auto& b) { return a + b; };
  add(std::uint8_t{1}, plus);
  add(std::int16_t{-9}, [](const auto& a, const auto& b) { return max(a, b); });
  add(2, plus);
  add(std::int64_t{50}, [](const auto& a, const auto& b) { return min(a, b); });
  add(3U, [](const auto& a, const auto& b) { return a * (b | 1U); });
  add(0.5f, plus);
  add(1e3, [](const auto& a, const auto& b) { return min(a, b); });
  add(true, [](const auto& a, const auto& b) { return a ^ b; });
}

constexpr void in_order(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<int, 2> in{g, "in"};
  range i{g, "i", 0, in.end(0)}, j{g, "j", 1, in.end(1)};
  stage<int, 2> scanned{g, "scanned"};
  stage<int, 1> last{g, "last"};
  scanned(x, y) = in(x, y);
  scanned(x, j) = 3 * scanned(x, j - 1) + scanned(x, j);
  last(x) = -1;
  last(scanned(i, j) & 7) = i + 100 * j;
  g.output(scanned, last);
}

// A summed-area table, and the greatest so far of a long row.
constexpr void prefixes(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<int, 2> in{g, "in"};
  range i{g, "i", 1, in.end(0)}, j{g, "j", 1, in.end(1)};
  stage<std::int64_t, 2> area{g, "area"};
  stage<int, 1> record{g, "record"};
  area(x, y) = in(x, y);
  area(i, y) += area(i - 1, y);
  area(x, j) += area(x, j - 1);
  record(x) = -7;
  record(i) = max(record(i - 1), in(i, 0) + i);
  g.output(area, record);
}

constexpr void stepped_product(graph& g) {
  axis i{g, "i"}, j{g, "j"}, ii{g, "ii"}, ji{g, "ji"}, ki{g, "ki"};
  input<float, 2> a{g, "a"}, b{g, "b"};
  range k{g, "k", 0, a.end(1)};
  stage<float, 2> left{g, "left"}, right{g, "right"}, c{g, "c"};
  left(i, j) = a(i, j);
  right(i, j) = b(i, j);
  c(i, j) = sum(k, left(i, k) * right(k, j));
  c.unroll(j, 2).gpu_tile(i, j, i, j, ii, ji, 16, 4).split(k, k, ki, 8).reorder(ki, ii, ji, k, i, j);
  left.compute_at(c, k);
  right.compute_at(c, k);
  g.output(c);
}

constexpr void product_in_registers(graph& g) {
  axis i{g, "i"}, j{g, "j"}, ii{g, "ii"}, ji{g, "ji"};
  input<float, 2> a{g, "a"}, b{g, "b"};
  range k{g, "k", 0, a.end(1)};
  stage<float, 2> total{g, "total"}, c{g, "c"};
  total(i, j) = i;
  total(i, j) += a(i, k) * b(k, j);
  total(i, j) *= 2;
  c(i, j) = total(i, j) + 1;
  c.vectorize(i, 2).unroll(j, 2).gpu_tile(i, j, i, j, ii, ji, 8, 4);
  total.compute_at(c, ii);
  g.output(c);
}

// Inlined, `curve(3)` is the same all through a call, yet must round as the device rounds.
template <bool IsStored> constexpr void rounded(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> in{g, "in"};
  param<float> rate{g, "rate"};
  stage<float, 1> curve{g, "curve"};
  stage<float, 2> product{g, "product"}, out{g, "out"};
  curve(x) = exp(rate * x) * tanh(rate * x);
  product(x, y) = in(x, y) * sin(in(x, y)) / 4;
  expr<float> total = product(x, y) + in(x, y);
  for (int i = 1; i < 9; ++i) total += curve(i) * in(x, y);
  out(x, y) = total + curve(3);
  IsStored ? curve.compute_root() : curve.compute_inline();
  IsStored ? product.compute_root() : product.compute_inline();
  g.output(out);
}

constexpr void long_totals(graph& g) {
  axis x{g, "x"};
  input<float, 1> in{g, "in"};
  range r{g, "r", 0, in.end(0)};
  stage<float, 0> in_a_tree{g, "in_a_tree"};
  stage<float, 1> in_one_thread{g, "in_one_thread"}, scattered{g, "scattered"};
  in_a_tree() = sum(r, in(r));
  in_one_thread(x) = sum(r, in(r));
  in_one_thread.gpu_tile(x, 32);
  scattered(x) = 0;
  scattered(cast<int>(in(r) < 0)) += in(r);
  g.output(in_a_tree, in_one_thread, scattered);
}

}  // namespace defined
