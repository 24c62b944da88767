// Views of a std::vector. See docs/arrays.md.
#pragma once

#include <vector>

#include "span.hpp"

namespace pleat {
namespace detail {

template <class A> inline constexpr bool is_std_vector = false;
template <class T, class Allocator> inline constexpr bool is_std_vector<std::vector<T, Allocator>> = true;

template <class A>
concept std_vector = is_std_vector<std::remove_cvref_t<A>>;

template <class Vector> constexpr auto elements_of(Vector&& vector) {
  constexpr bool is_packed = std::same_as<typename std::remove_cvref_t<Vector>::value_type, bool>;
  static_assert(!is_packed, "pleat: std::vector<bool> packs its elements into bits; use std::vector<std::uint8_t>");
  static_assert(std::is_lvalue_reference_v<Vector>,
                "pleat: a view of a temporary vector would dangle; keep the vector in a variable");
  if constexpr (is_packed)
    return std::span<bool>();  // So that no other error follows.
  else
    return std::span(vector.data(), vector.size());
}

}  // namespace detail

// The vector's elements, as a view of rank 1.
template <detail::std_vector Vector> constexpr auto view_of(Vector&& vector) {
  return pleat::view_of(detail::elements_of(std::forward<Vector>(vector)));
}

// The vector's elements in a shape, first index fastest. Throws unless the shape holds exactly that many.
template <detail::std_vector Vector, int N>
constexpr auto view_of(Vector&& vector, const detail::any_integer (&extents)[N]) {
  return pleat::view_of(detail::elements_of(std::forward<Vector>(vector)), extents);
}

}  // namespace pleat
