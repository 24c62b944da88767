// Inputs for the gallery's pipelines, and their comparison with the plain loops.
#pragma once

#include <cmath>
#include <random>

#include <pleat/core/buffer.hpp>

#include "reference/grid.hpp"

namespace support {

template <class T, int N> std::int64_t size_of(const pleat::buffer<T, N>& b) {
  return b.stride(N - 1) * b.extent(N - 1);
}

template <class T, class... Extents>
pleat::buffer<T, sizeof...(Extents)> noise(double low, double high, Extents... extents) {
  pleat::buffer<T, sizeof...(Extents)> b{extents...};
  std::mt19937 random(5);
  for (std::int64_t i = 0; i < size_of(b); ++i)
    b.data()[i] = static_cast<T>(std::uniform_real_distribution(low, high)(random));
  return b;
}

template <class T, int N> reference::grid<T, N> grid_of(pleat::buffer<T, N>& b) {
  reference::grid<T, N> g{b.data(), {}};
  for (int d = 0; d < N; ++d) g.extent[d] = b.extent(d), g.origin[d] = b.begin(d);
  return g;
}
inline auto grid_of(std::convertible_to<double> auto number) { return number; }

// The fraction of the values that differ by more than `tolerance`.
template <class T, int N>
double outliers(const pleat::buffer<T, N>& a, const pleat::buffer<T, N>& b, double tolerance) {
  double count = 0;
  for (std::int64_t i = 0; i < size_of(a); ++i) count += std::abs(1.0 * a.data()[i] - b.data()[i]) <= tolerance ? 0 : 1;
  return count == 0 ? 0 : count / static_cast<double>(size_of(a));
}

// Runs a pipeline and its plain loops on the same arguments. Gives the fraction of outputs that differ.
template <class T, int N>
double disagreement(const auto& pipeline, auto loops, const pleat::box<N>& region, double tolerance,
                    auto&&... arguments) {
  pleat::buffer<T, N> got{region}, expected{region};
  pipeline(arguments..., got);
  loops(grid_of(arguments)..., grid_of(expected));
  return outliers(got, expected, tolerance);
}

}  // namespace support
