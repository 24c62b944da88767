// A borrowed array with any strides and origin.
//
// Files that are built for different processors share the public types, but must not share their code. So their
// functions are always inlined.
#pragma once

#include <climits>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "box.hpp"
#include "compound.hpp"
#include "message.hpp"

namespace pleat {
namespace detail {

// One integer per dimension, each of any integer type.
template <int N> struct integers {
  std::int64_t values[N > 0 ? N : 1];

  template <std::integral... I>
    requires(sizeof...(I) == N)
  [[gnu::always_inline]] constexpr integers(I... given) : values{saturated(given)...} {}

  template <class I> [[gnu::always_inline]] static constexpr std::int64_t saturated(I given) {
    const auto value = static_cast<std::int64_t>(given);
    return std::is_unsigned_v<I> && value < 0 ? INT64_MAX : value;
  }
};

[[gnu::always_inline]] constexpr interval checked_interval(int d, std::int64_t begin, std::int64_t extent) {
  if (extent < 0 || extent > INT_MAX || begin < INT_MIN || begin > INT_MAX - extent)
    fail("dimension %d cannot have origin %lld and extent %lld: coordinates have 32 bits, and extents are not negative",
         d, static_cast<long long>(begin), static_cast<long long>(extent));
  return {static_cast<int>(begin), static_cast<int>(begin + extent)};
}

[[gnu::always_inline]] constexpr std::int64_t checked_product(std::int64_t a, std::int64_t b) {
  // Leaves room to add up the dimensions and to count bytes.
  constexpr std::int64_t limit = std::int64_t{1} << 56;
  if (b != 0 && (a > limit / b || a < -limit / b))
    fail("an array of %lld times %lld elements overflows", static_cast<long long>(a), static_cast<long long>(b));
  return a * b;
}

// Strides count in these. Rows of a compound element may be any number of its numbers apart.
template <class T>
inline constexpr std::int64_t stride_unit = compound<std::remove_const_t<T>> ? alignof(T) : sizeof(T);

// Says that a view's strides are given in bytes.
struct byte_strides {};

template <class T, int N> struct dense_array;

}  // namespace detail

template <class T, int N> class view {
  static_assert(detail::is_storable<std::remove_const_t<T>>,
                "pleat: elements are bool, an integer of 8 to 64 bits, float or double; or a vec, mat, complex or Hana "
                "struct of up to 64 such");
  static_assert(N >= 0 && N <= 6, "pleat: the rank is from 0 to 6");

  static constexpr std::int64_t units = sizeof(T) / detail::stride_unit<T>;  // In one element.

 public:
  using value_type = std::remove_const_t<T>;
  static constexpr int rank = N;

  [[gnu::always_inline]] constexpr view() = default;

  [[gnu::always_inline]] constexpr explicit view(T* data)
    requires(N == 0)
      : data_(data) {}

  [[gnu::always_inline]] constexpr view(T* data, detail::integers<N> extents) : data_(data) {
    std::int64_t count = units;
    for (int d = 0; d < N; ++d) {
      region_[d] = detail::checked_interval(d, 0, extents.values[d]);
      strides_[d] = count;
      count = detail::checked_product(count, extents.values[d]);
    }
  }

  [[gnu::always_inline]] constexpr view(T* data, detail::integers<N> extents, detail::integers<N> strides)
      : data_(data) {
    for (int d = 0; d < N; ++d) {
      region_[d] = detail::checked_interval(d, 0, extents.values[d]);
      strides_[d] = detail::checked_product(strides.values[d], units);
      detail::checked_product(strides_[d], extents.values[d]);
    }
  }

  // Each stride is a multiple of the element's alignment.
  [[gnu::always_inline]] constexpr view(detail::byte_strides, T* data, detail::integers<N> extents,
                                        detail::integers<N> strides)
      : data_(data) {
    for (int d = 0; d < N; ++d) {
      region_[d] = detail::checked_interval(d, 0, extents.values[d]);
      strides_[d] = strides.values[d] / detail::stride_unit<T>;
      detail::checked_product(strides_[d], extents.values[d]);
    }
  }

  template <class Mutable>
    requires std::same_as<const Mutable, T>
  [[gnu::always_inline]] constexpr view(const view<Mutable, N>& other) : data_(other.data()), region_(other.region()) {
    for (int d = 0; d < N; ++d) strides_[d] = other.byte_stride(d) / detail::stride_unit<T>;
  }

  [[gnu::always_inline]] constexpr T* data() const { return data_; }
  [[gnu::always_inline]] constexpr const box<N>& region() const { return region_; }
  [[gnu::always_inline]] constexpr int begin(int d) const { return region_[d].begin; }
  [[gnu::always_inline]] constexpr int end(int d) const { return region_[d].end; }
  [[gnu::always_inline]] constexpr int extent(int d) const { return end(d) - begin(d); }
  [[gnu::always_inline]] constexpr std::int64_t byte_stride(int d) const {
    return strides_[d] * detail::stride_unit<T>;
  }
  [[gnu::always_inline]] constexpr std::int64_t stride(int d) const {
    if (strides_[d] % units != 0)
      detail::fail("the stride of dimension %d is not a whole number of elements; ask for its byte_stride", d);
    return strides_[d] / units;
  }

  template <std::integral... I> [[gnu::always_inline]] constexpr T& operator()(I... coordinates) const {
    static_assert(sizeof...(I) == N, "pleat: give one coordinate for each dimension");
    const detail::integers<sizeof...(I)> at{coordinates...};
    std::int64_t offset = 0;
    for (int d = 0; d < N; ++d) offset += (at.values[d] - begin(d)) * strides_[d];
    return *moved(data_, offset);
  }

  // The same memory, with its first element at `origin`.
  [[gnu::always_inline]] constexpr view with_origin(detail::integers<N> origin) const {
    view shifted = *this;
    for (int d = 0; d < N; ++d) shifted.region_[d] = detail::checked_interval(d, origin.values[d], extent(d));
    return shifted;
  }

  // A part of this view, whose elements keep their coordinates.
  [[gnu::always_inline]] constexpr view crop(const box<N>& part) const {
    view cropped = *this;
    cropped.region_ = part;
    for (int d = 0; d < N; ++d) {
      if (part[d].begin < begin(d) || part[d].end > end(d) || part[d].end < part[d].begin)
        detail::fail("cannot crop dimension %d, which is [%d, %d), to [%d, %d)", d, begin(d), end(d), part[d].begin,
                     part[d].end);
      if (!part.empty()) cropped.data_ = moved(cropped.data_, (part[d].begin - begin(d)) * strides_[d]);
    }
    return cropped;
  }

 private:
  friend detail::dense_array<T, N>;

  [[gnu::always_inline]] static constexpr T* moved(T* from, std::int64_t offset) {
    if (units == 1 || (__builtin_is_constant_evaluated() && offset % units == 0)) return from + offset / units;
    using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
    return reinterpret_cast<T*>(reinterpret_cast<Byte*>(from) + offset * detail::stride_unit<T>);
  }

  T* data_ = nullptr;
  box<N> region_;
  std::int64_t strides_[N > 0 ? N : 1] = {};
};

namespace detail {

// A view of memory that holds a box and nothing else, first index fastest.
template <class T, int N> struct dense_array {
  view<T, N> all;
  std::size_t bytes = 0;

  [[gnu::always_inline]] constexpr dense_array(T* data, const box<N>& region) {
    std::int64_t count = 1;
    for (int d = 0; d < N; ++d) {
      all.region_[d] = checked_interval(d, region[d].begin, std::int64_t{region[d].end} - region[d].begin);
      all.strides_[d] = checked_product(count, view<T, N>::units);
      count = checked_product(count, all.extent(d));
    }
    all.data_ = data;
    bytes = as_size(checked_product(count, view<T, N>::units) * stride_unit<T>);
  }
};

}  // namespace detail
}  // namespace pleat
