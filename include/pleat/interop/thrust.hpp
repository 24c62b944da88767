// Views of a Thrust vector in a GPU's memory. See docs/arrays.md.
#pragma once

#include "../cuda/device_view.hpp"
#include "span.hpp"

namespace pleat {
namespace detail {

// It is known by the pointer that it wraps, so this header needs none of Thrust's.
template <class A>
concept thrust_vector = requires(A& vector) { std::span(vector.data().get(), vector.size()); };

template <class Vector> auto elements_on_device(Vector&& vector) {
  static_assert(std::is_lvalue_reference_v<Vector>,
                "pleat: a view of a temporary vector would dangle; keep the vector in a variable");
  return std::span(vector.data().get(), vector.size());
}

}  // namespace detail

// The vector's elements, as a view of rank 1.
template <detail::thrust_vector Vector> auto device_view_of(Vector&& vector) {
  return detail::as_device_view(pleat::view_of(detail::elements_on_device(std::forward<Vector>(vector))));
}

// The vector's elements in a shape, first index fastest. Throws unless the shape holds exactly that many.
template <detail::thrust_vector Vector, int N>
auto device_view_of(Vector&& vector, const detail::any_integer (&extents)[N]) {
  return detail::as_device_view(pleat::view_of(detail::elements_on_device(std::forward<Vector>(vector)), extents));
}

}  // namespace pleat
