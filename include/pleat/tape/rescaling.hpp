// Records a statement whose partials overflow or underflow, though their products with an adjoint may not. Each such
// partial becomes two factors in two records.
#pragma once

#include <cmath>
#include <limits>

#include "recording.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// A type with a far larger range of exponents, where there is one.
template <class T> struct wider_type {
#ifdef __CUDA_ARCH__  // This pass makes no code for the tape, but warns of each long double that the table is given.
  using type = std::conditional_t<std::same_as<T, float>, double, T>;
#else
  using type = std::conditional_t<std::same_as<T, float>, double, long double>;
#endif
};
template <class T> struct wider_type<ad::dual<T>> {
  using type = ad::dual<typename wider_type<T>::type>;
};
template <class T> using wider = typename wider_type<T>::type;
template <class T> inline constexpr bool has_wider = !std::same_as<wider<T>, T>;

// Between a type and its wider one.
template <class To, class From> PLEAT_INLINE constexpr To converted(const From& x) {
  if constexpr (plain<To> || std::same_as<To, From>)
    return static_cast<To>(x);
  else
    return To(converted<typename To::value_type>(x.value()), converted<typename To::value_type>(x.tangent()));
}

// A power of two that brings `partial` towards the range of Real, or 1. It and what is left lie on the same side of 1,
// so an adjoint times the first is between the adjoint and its whole product.
template <class Real, class Wide> Real excess_of(Wide partial) {
  using limits = std::numeric_limits<Real>;
  const Wide size = std::fabs(partial);
  if (size > limits::max() && is_a_finite_number(size)) return 1 / limits::min();
  return size < limits::min() && size != 0 ? limits::min() : 1;
}

template <class T, shape Layout> identity append_partials(const T* partials, const std::uint64_t* offsets) {
  identity result = passive;
  std::byte* const start = append_statement<T, Layout>(result);
  for (int i = 0; i < Layout.partials; ++i) write(start + static_cast<std::size_t>(i) * sizeof(T), partials[i]);
  std::byte* const slots = start + Layout.slots_offset<T>();
  for (int i = 0; i < Layout.leaves; ++i)
    write(slots + static_cast<std::size_t>(i) * sizeof(slot), static_cast<slot>(offsets[i]));
  return result;
}

// The statement keeps each partial's excess, and each leaf under that partial gets a record for the rest.
template <class T, shape Layout> identity append_rescaled(const wider<T>* partials, std::uint64_t* offsets) {
  constexpr shape product = no_leaves.with(one_leaf, 0);
  T kept[Layout.partials];
  for (int i = 0; i < Layout.partials; ++i) {
    const auto excess = excess_of<primal_type<T>>(primal(partials[i]));
    const T rest = converted<T>(wider<T>(partials[i] / excess));
    kept[i] = excess == 1 ? rest : T(excess);
    if (excess == 1) continue;
    for (int leaf = 0; leaf < Layout.leaves; ++leaf)
      if (Layout.partial_of[leaf] == i + 1 && offsets[leaf] != 0)
        offsets[leaf] = cached_head<T>::get().stream->slot_of(append_partials<T, product>(&rest, offsets + leaf));
  }
  return append_partials<T, Layout>(kept, offsets);
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
