// Inputs for the gallery's pipelines, and their comparison with the plain loops.
#pragma once

#include <cmath>
#include <random>

#include "reference/view_of.hpp"

namespace support {

namespace reference = ::reference;  // Not pleat::detail::reference.

template <class T, class... Extents>
reference::array<T, sizeof...(Extents)> noise(double low, double high, Extents... extents) {
  reference::array<T, sizeof...(Extents)> a({extents...});
  std::mt19937 random(5);
  std::generate_n(a.data, a.size(), [&] { return static_cast<T>(std::uniform_real_distribution(low, high)(random)); });
  return a;
}

template <class T, int N> reference::array<T, N> zeros_over(const pleat::box<N>& region) {
  std::array<int, N> extent, origin;
  for (int d = 0; d < N; ++d) extent[d] = static_cast<int>(region[d].extent()), origin[d] = region[d].begin;
  reference::array<T, N> a(extent, origin);
  std::fill_n(a.data, a.size(), T{});
  return a;
}

// The fraction of the values that differ by more than `tolerance`.
template <class T, int N> double outliers(reference::grid<T, N> a, reference::grid<T, N> b, double tolerance) {
  double count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += std::abs(1.0 * a.data[i] - b.data[i]) <= tolerance ? 0 : 1;
  return count == 0 ? 0 : count / static_cast<double>(a.size());
}

auto view_or_number(const auto& argument) {
  if constexpr (requires { view_of(argument); })
    return view_of(argument);
  else
    return argument;
}

// Runs a pipeline and its plain loops on the same arguments. Gives the fraction of outputs that differ.
template <class T, int N>
double disagreement(const auto& pipeline, auto loops, const pleat::box<N>& region, double tolerance,
                    const auto&... arguments) {
  const auto got = zeros_over<T>(region), expected = zeros_over<T>(region);
  pipeline(view_or_number(arguments)..., view_of(got));
  loops(arguments..., expected);
  return outliers(got, expected, tolerance);
}

}  // namespace support
