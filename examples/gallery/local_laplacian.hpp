// Local contrast enhancement, by choosing among Laplacian pyramids of differently remapped images.
#pragma once

#include <cstdint>

#include <pleat/pleat.hpp>

#include "luma.hpp"

namespace gallery {

namespace pyramids {

// These take stages of x, y and any further axes.
template <int N, class... Axes>
constexpr pleat::stage<float, N> halved(pleat::stage<float, N> f, pleat::axis x, pleat::axis y, Axes... rest) {
  pleat::stage<float, N> columns{f.graph(), "columns"}, half{f.graph(), "half"};
  columns(x, y, rest...) =
      (f(x, 2 * y - 1, rest...) + 3 * (f(x, 2 * y, rest...) + f(x, 2 * y + 1, rest...)) + f(x, 2 * y + 2, rest...)) / 8;
  half(x, y, rest...) =
      (columns(2 * x - 1, y, rest...) + 3 * (columns(2 * x, y, rest...) + columns(2 * x + 1, y, rest...)) +
       columns(2 * x + 2, y, rest...)) /
      8;
  half.compute_root();
  if (f.graph().target().is_gpu())
    half.reorder(rest..., x, y).gpu_tile(x, y, 32, 4), columns.compute_inline();
  else
    half.reorder(x, rest..., y).parallel(y, 2).vectorize(x), columns.compute_at(half, y);
  return half;
}

constexpr pleat::expr<float> doubled(auto f, pleat::axis x, pleat::axis y, auto... rest) {
  using pleat::cast;
  const auto weight = [](pleat::axis v) { return cast<float>(v % 2 * 2 + 1) / 4; };
  const auto row = [&](auto j) { return lerp(f((x + 1) / 2, j, rest...), f((x - 1) / 2, j, rest...), weight(x)); };
  return lerp(row((y + 1) / 2), row((y - 1) / 2), weight(y));
}

}  // namespace pyramids

template <int Depth> constexpr void local_laplacian_of(pleat::graph& g) {
  using namespace pleat;
  using pyramids::doubled, pyramids::halved;
  axis x{g, "x"}, y{g, "y"}, k{g, "k"}, c{g, "c"};
  input<std::uint16_t, 3> in{g, "in"};
  param<int> levels{g, "levels"};
  param<float> alpha{g, "alpha"}, beta{g, "beta"};
  stage<float, 1> remap{g, "remap"};
  stage<float, 2> grey[Depth], collapsed[Depth];
  stage<float, 3> remapped[Depth];
  stage<std::uint16_t, 3> out{g, "out"};

  const auto t = cast<float>(x) / 256;
  remap(x) = alpha * t * exp(-t * t / 2);

  auto edge = edge_clamp(in);
  const auto channel = [&](int i) { return cast<float>(edge(x, y, i)) * (1.0f / 65535); };
  grey[0] = stage<float, 2>{g, "grey"};
  grey[0](x, y) = luma(channel(0), channel(1), channel(2));

  const auto level = cast<float>(k) * (1.0f / (levels - 1));
  const auto entry = clamp(cast<int>(grey[0](x, y) * cast<float>(levels - 1) * 256), 0, (levels - 1) * 256);
  stage<float, 3> all_levels{g, "all_levels"};
  remapped[0] = stage<float, 3>{g, "remapped"};
  remapped[0](x, y, k) = beta * (grey[0](x, y) - level) + level + remap(entry - 256 * k);
  all_levels(x, y, k) = remapped[0](x, y, k);  // Halving reads every level, and twice. The result reads two, once.
  for (int j = 1; j < Depth; ++j) {
    remapped[j] = halved(j == 1 ? all_levels : remapped[j - 1], x, y, k);
    grey[j] = halved(grey[j - 1], x, y);
  }

  for (int j = Depth - 1; j >= 0; --j) {
    const auto position = grey[j](x, y) * cast<float>(levels - 1);
    const expr<int> below = clamp(cast<int>(position), 0, levels - 2);
    const auto detail = [&](const expr<int>& i) -> expr<float> {
      if (j == Depth - 1) return remapped[j](x, y, i);
      return remapped[j](x, y, i) - doubled(remapped[j + 1], x, y, i);
    };
    expr<float> value = lerp(detail(below), detail(below + 1), position - below);
    if (j < Depth - 1) value += doubled(collapsed[j + 1], x, y);
    collapsed[j] = stage<float, 2>{g, "collapsed"};
    collapsed[j](x, y) = value;
  }
  out(x, y, c) = cast<std::uint16_t>(cast<float>(in(x, y, c)) * (collapsed[0](x, y) + 0.01f) / (grey[0](x, y) + 0.01f));
  g.output(out);

  remap.compute_root();
  remapped[0].compute_inline();
  grey[0].compute_root();
  out.bound(c, 0, 3).reorder(c, x, y).unroll(c);
  if (g.target().is_gpu()) {
    all_levels.compute_inline();
    collapsed[0].compute_inline();
    out.vectorize(x, 2).gpu_tile(x, y, 32, 8);
    for (int j = 1; j < Depth; ++j) collapsed[j].compute_root().gpu_tile(x, y, 32, 8);
    return;
  }
  const int lanes = g.target().lanes<float>();
  all_levels.store_root().compute_at(remapped[1], y).reorder(x, k, y).vectorize(x, lanes);
  out.parallel(y, 2).vectorize(x, lanes);
  collapsed[0].compute_at(out, y).vectorize(x, lanes);
  for (int j = 1; j < Depth; ++j) collapsed[j].compute_root().parallel(y).vectorize(x, lanes);
}

constexpr void local_laplacian(pleat::graph& g) { local_laplacian_of<8>(g); }

}  // namespace gallery
