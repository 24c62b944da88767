// A borrowed array in a GPU's memory.
#pragma once

#include "../core/view.hpp"

namespace pleat {

template <class T, int N> class device_view;

namespace detail {

// Of a view whose pointer is a GPU's.
template <class T, int N> constexpr device_view<T, N> as_device_view(const view<T, N>& shape) {
  device_view<T, N> result;
  result.shape_ = shape;
  return result;
}

}  // namespace detail

// A view whose elements the host cannot reach, so it has no operator().
template <class T, int N> class device_view {
 public:
  using value_type = std::remove_const_t<T>;
  static constexpr int rank = N;

  constexpr device_view() = default;
  constexpr explicit device_view(T* data)
    requires(N == 0)
      : shape_(data) {}
  constexpr device_view(T* data, detail::integers<N> extents) : shape_(data, extents) {}
  constexpr device_view(T* data, detail::integers<N> extents, detail::integers<N> strides)
      : shape_(data, extents, strides) {}
  constexpr device_view(detail::byte_strides unit, T* data, detail::integers<N> extents, detail::integers<N> strides)
      : shape_(unit, data, extents, strides) {}

  template <class Mutable>
    requires std::same_as<const Mutable, T>
  constexpr device_view(const device_view<Mutable, N>& other) : shape_(other.shape_) {}

  constexpr T* data() const { return shape_.data(); }
  constexpr const box<N>& region() const { return shape_.region(); }
  constexpr int begin(int d) const { return shape_.begin(d); }
  constexpr int end(int d) const { return shape_.end(d); }
  constexpr int extent(int d) const { return shape_.extent(d); }
  constexpr std::int64_t stride(int d) const { return shape_.stride(d); }
  constexpr std::int64_t byte_stride(int d) const { return shape_.byte_stride(d); }

  constexpr device_view with_origin(detail::integers<N> origin) const {
    return detail::as_device_view(shape_.with_origin(origin));
  }
  constexpr device_view crop(const box<N>& part) const { return detail::as_device_view(shape_.crop(part)); }

 private:
  template <class, int> friend class device_view;
  template <class, int> friend class device_buffer;
  template <class U, int Rank> friend constexpr device_view<U, Rank> detail::as_device_view(const view<U, Rank>&);

  view<T, N> shape_;
};

}  // namespace pleat
