// Views of a std::span. See docs/arrays.md.
#pragma once

#include <span>
#include <utility>

#include "../core/view.hpp"

namespace pleat {
namespace detail {

template <class A> inline constexpr bool is_std_span = false;
template <class T, std::size_t Size> inline constexpr bool is_std_span<std::span<T, Size>> = true;

template <class A>
concept std_span = is_std_span<A>;

// An array of these takes its length from a braced list of mixed integers, which integers<N> cannot.
struct any_integer {
  std::int64_t value;

  template <std::integral I> constexpr any_integer(I given) : value(integers<1>::saturated(given)) {}
};

}  // namespace detail

// The span's elements, as a view of rank 1.
template <detail::std_span Span> constexpr view<typename Span::element_type, 1> view_of(Span elements) {
  return {elements.data(), {elements.size()}};
}

// The span's elements in a shape, first index fastest. Throws unless the shape holds exactly that many.
template <detail::std_span Span, int N>
constexpr view<typename Span::element_type, N> view_of(Span elements, const detail::any_integer (&extents)[N]) {
  const auto shaped = [&]<int... D>(std::integer_sequence<int, D...>) {
    return view<typename Span::element_type, N>{elements.data(), {extents[D].value...}};
  }(std::make_integer_sequence<int, N>());

  const auto count = static_cast<std::size_t>(shaped.stride(N - 1) * shaped.extent(N - 1));
  if (count != elements.size())
    detail::fail("view_of is asked for a shape of %zu elements, but is given %zu", count, elements.size());
  return shaped;
}

}  // namespace pleat
