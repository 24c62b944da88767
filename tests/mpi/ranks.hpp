// What tests across ranks have in common.
#pragma once

#include <mpi.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/core/buffer.hpp>
#include <pleat/run/points.hpp>

namespace ranks {

using Catch::Matchers::ContainsSubstring;

inline int own() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int count() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline bool is_last() { return own() == count() - 1; }

// Calls f(element, a number for its place) for each element.
template <class T, int N> void for_each_element(pleat::view<T, N> array, const auto& f) {
  pleat::detail::for_each_point(pleat::detail::region_of(array.region()), [&](const pleat::detail::point& at) {
    unsigned mixed = 1;
    for (int d = 0; d < N; ++d) mixed = (mixed + static_cast<unsigned>(at[d])) * 2654435761U;
    [&]<int... D>(std::integer_sequence<int, D...>) {
      f(array(at[D]...), static_cast<int>(mixed >> 24));
    }(std::make_integer_sequence<int, N>{});
  });
}

// With whole numbers below 16 that depend only on the place, so that sums are exact.
template <class T, int N> void fill(pleat::view<T, N> array, int seed = 0) {
  for_each_element(array, [&](T& element, int place) { element = T(static_cast<float>((place + seed) % 16)); });
}

template <class T, int N> pleat::buffer<T, N> filled(const pleat::box<N>& region, int seed = 0) {
  pleat::buffer<T, N> array(region);
  fill<T, N>(array, seed);
  return array;
}

// Whether a rank's block has the bits of that part of `whole`.
template <class T, int N>
bool is_part_of(pleat::view<T, N> block, const pleat::buffer<std::remove_const_t<T>, N>& whole) {
  std::string bytes[2];
  const auto add_to = [](std::string& all) {
    return [&all](const T& element, int) { all.append(reinterpret_cast<const char*>(&element), sizeof element); };
  };
  for_each_element(block, add_to(bytes[0]));
  if (!block.region().empty()) for_each_element(whole.crop(block.region()), add_to(bytes[1]));
  return bytes[0] == bytes[1];
}

}  // namespace ranks
