// Views of an mdspan. See docs/arrays.md.
#pragma once

#include <utility>

#include "../cuda/device_view.hpp"

namespace pleat {
namespace detail {

// Each implementation has its own header and namespace, so an mdspan is known by its members.
template <class A>
concept any_mdspan = requires(const A& array) {
  typename A::extents_type;
  typename A::accessor_type;
  array.data_handle();
  array.mapping();
};

// Any other accessor may scale the elements, move them or keep them on a device.
template <class A> inline constexpr bool has_default_accessor = false;
template <template <class...> class Mdspan, class T, class Extents, class Layout, class Accessor>
inline constexpr bool has_default_accessor<Mdspan<T, Extents, Layout, Accessor>> =
    std::same_as<Accessor, typename Mdspan<T, Extents>::accessor_type>;

template <class Mdspan, int... D> constexpr auto view_of_mdspan(const Mdspan& array, std::integer_sequence<int, D...>) {
  // A user's layout need not put its first element at offset 0.
  const auto first = array.size() == 0 ? 0 : array.mapping()(typename Mdspan::index_type{0 * D}...);
  return view<typename Mdspan::element_type, sizeof...(D)>{
      array.data_handle() + first, {array.extent(D)...}, {array.stride(D)...}};
}

}  // namespace detail

// A view with the mdspan's own indices, whatever its layout.
template <detail::any_mdspan Mdspan> constexpr auto view_of(const Mdspan& array) {
  constexpr bool is_strided = Mdspan::is_always_strided(), is_plain = detail::has_default_accessor<Mdspan>;
  static_assert(is_strided, "pleat: this mdspan's layout has no strides; copy it to one with layout_left");
  static_assert(is_plain,
                "pleat: a view would bypass this mdspan's accessor; if that is harmless, pass "
                "mdspan(m.data_handle(), m.mapping())");
  if constexpr (is_strided && is_plain)
    return detail::view_of_mdspan(array, std::make_integer_sequence<int, static_cast<int>(Mdspan::rank())>());
}

// The same for an mdspan of a GPU's memory, such as a cuda::std::mdspan.
template <detail::any_mdspan Mdspan> constexpr auto device_view_of(const Mdspan& array) {
  return detail::as_device_view(pleat::view_of(array));
}

}  // namespace pleat
