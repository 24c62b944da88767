// Whether a replayed step gives the arrays and vars that it gave before.
#pragma once

#include <array>
#include <tuple>

#include "../tape/deviation.hpp"
#include "array.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

inline bool is_repeated(const bridge_var& start, const bridge_var& earlier, const bridge_var& now, double tolerance) {
  deviation<double> found;
  found.add(earlier.value(), now.value());
  return found.is_within(tolerance, std::array{start.value(), earlier.value()});
}

template <class T, int N, class Memory>
bool is_repeated(const basic_array<T, N, Memory>&, const basic_array<T, N, Memory>& earlier,
                 const basic_array<T, N, Memory>& now, double tolerance) {
  if (earlier.region() != now.region()) return false;
  const auto first = array_access::values_of(earlier);
  const auto second = array_access::values_of(now);
  if (first->fingerprint == second->fingerprint) return true;

  std::vector<T> expected(first->size());
  std::vector<T> values(second->size());
  first->read(expected.data());
  second->read(values.data());
  deviation<T> found;
  for (std::size_t i = 0; i < values.size(); ++i) found.add(expected[i], values[i]);
  return found.is_within(static_cast<T>(tolerance), expected);
}

// The same code runs each time, but atomic additions on a GPU come in any order, and a long loop adds up their errors.
template <class Value> inline constexpr double replay_tolerance = 0;
template <class T, int N, class Memory>
inline constexpr double replay_tolerance<basic_array<T, N, Memory>> =
    std::same_as<Memory, host_memory> ? 0 : 1024 * std::numeric_limits<T>::epsilon();

template <class... S, class... P>
bool is_repeated(const std::tuple<S...>& start, const std::tuple<S...>& earlier, const std::tuple<S...>& now,
                 const std::tuple<P...>&) {
  constexpr double rounding = 1024 * std::numeric_limits<double>::epsilon();
  const double tolerance = std::max({rounding, replay_tolerance<S>..., replay_tolerance<P>...});
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return (is_repeated(std::get<I>(start), std::get<I>(earlier), std::get<I>(now), tolerance) && ...);
  }(std::index_sequence_for<S...>{});
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
