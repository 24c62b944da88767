// Copies between any two arrays of one shape, wherever they are.
#pragma once

#include <memory>

#include "../run/overlap.hpp"
#include "device.hpp"
#include "device_buffer.hpp"

namespace pleat {
namespace detail {

// Of a copy that has been simplified.
inline bool is_dense(const array_copy& c, const int64* strides) {
  int64 count = 1;
  for (int d = 0; d < c.rank; count *= c.extents[d++])
    if (strides[d] != count) return false;
  return true;
}

// Whether CUDA can copy it as rows that lie at even distances.
inline bool is_pitched(const array_copy& c) {
  const auto is_pitch = [&](int64 stride) { return stride >= c.extents[0] && stride * c.size <= INT_MAX; };
  return c.rank == 2 && c.has_dense_rows() && is_pitch(c.to_strides[1]) && is_pitch(c.from_strides[1]);
}

inline void copy_pitched(const array_copy& c, gpu where) {
  const auto bytes = [&](int64 elements) { return static_cast<std::size_t>(elements * c.size); };
  check_cuda(cudaMemcpy2DAsync(c.to, bytes(c.to_strides[1]), c.from, bytes(c.from_strides[1]), bytes(c.extents[0]),
                               static_cast<std::size_t>(c.extents[1]), cudaMemcpyDefault, where.stream),
             "%zu bytes cannot be copied", bytes(c.count()));
}

// Only dense and pitched arrays cross between host and device, so a side with other strides goes through a dense one of
// its own.
inline void copy_across(array_copy c, bool to_device, gpu where) {
  if (is_pitched(c)) {
    copy_pitched(c, where);
    return check_cuda(cudaStreamSynchronize(where.stream), "a copy, or the work before it, failed");
  }
  const auto bytes = static_cast<std::size_t>(c.count() * c.size);
  cuda_device device(where);
  std::unique_ptr<char[]> on_host;
  const auto dense_twin = [&](bool is_on_device) -> void* {
    if (is_on_device) return device.take_scratch(static_cast<int64>(bytes), "a copy");
    return (on_host = std::make_unique_for_overwrite<char[]>(bytes)).get();
  };
  array_copy packing = c, unpacking = c;
  for (int64 d = 0, count = 1; d < c.rank; count *= c.extents[d++])
    packing.to_strides[d] = unpacking.from_strides[d] = count;

  if (!is_dense(c, c.from_strides)) {
    c.from = packing.to = dense_twin(!to_device);
    to_device ? packing.on_host() : device.copy(packing);
  }
  const bool unpacks = !is_dense(c, c.to_strides);
  if (unpacks) unpacking.from = c.to = dense_twin(to_device);
  check_cuda(cudaMemcpyAsync(c.to, c.from, bytes, cudaMemcpyDefault, where.stream), "%zu bytes cannot be copied",
             bytes);
  if (unpacks && to_device) device.copy(unpacking);
  check_cuda(cudaStreamSynchronize(where.stream), "a copy, or the work before it, failed");
  if (unpacks && !to_device) unpacking.on_host();
}

inline void copy_arrays(gpu where, const array_argument& from, bool from_device, const array_argument& to,
                        bool to_device, int size) {
  array_copy c{const_cast<void*>(to.data), from.data, size, to.extent.rank, {}, {}, {}};
  for (int d = 0; d < c.rank; ++d) {
    c.extents[d] = to.extent.of[d].extent(), c.to_strides[d] = to.strides[d], c.from_strides[d] = from.strides[d];
    if (from.extent.of[d].extent() != c.extents[d])
      fail("copy's source has extent %lld in dimension %d, but its destination has %lld",
           static_cast<long long>(from.extent.of[d].extent()), d, static_cast<long long>(c.extents[d]));
  }
  if (to.extent.empty) return;
  if (from.data == nullptr || to.data == nullptr)
    fail("copy's %s has a null pointer", from.data == nullptr ? "source" : "destination");
  if (!lattice::is_injective(to)) fail("copy's destination has strides that put two elements at one address");
  if (overlap(from, size, to, size)) fail("copy's destination at %p overlaps its source at %p", to.data, from.data);
  c = c.simplified();
  if (!from_device && !to_device) return c.on_host();

  cuda_device device(where);
  if (from_device) device.check_reach(from.data, "copy's source");
  if (to_device) device.check_reach(to.data, "copy's destination");
  if (from_device != to_device) return copy_across(c, to_device, where);
  if (!is_dense(c, c.from_strides) || !is_dense(c, c.to_strides)) return device.copy(c);
  const auto bytes = static_cast<std::size_t>(c.count() * size);
  check_cuda(cudaMemcpyAsync(c.to, c.from, bytes, cudaMemcpyDefault, where.stream), "%zu bytes cannot be copied",
             bytes);
}

template <class T, int N> inline constexpr bool is_array<device_view<T, N>> = true;
template <class T, int N> inline constexpr bool is_array<device_buffer<T, N>> = true;
template <class T, int N> inline constexpr bool is_on_device<device_view<T, N>> = true;
template <class T, int N> inline constexpr bool is_on_device<device_buffer<T, N>> = true;

template <class A>
concept any_array = is_array<std::remove_cvref_t<A>> || is_temporary_view<std::remove_cvref_t<A>>;

template <class From, class To> void copy_typed(gpu where, const From& from, To&& to) {
  using Plain = std::remove_cvref_t<To>;
  static_assert(std::same_as<typename From::value_type, typename Plain::value_type> && From::rank == Plain::rank,
                "pleat: copy takes two arrays of one element type and rank; a pipeline can convert between others");
  static_assert(!std::is_const_v<std::remove_pointer_t<decltype(to.data())>>,
                "pleat: copy writes its second array, so pass a view or a buffer that is not const");
  copy_arrays(where, erased_as_words(from), is_on_device<From>, erased_as_words(to), is_on_device<Plain>,
              sizeof(word_of<typename From::value_type>));
}

}  // namespace detail

// In order on the stream. If either array is on the host, it has finished when this returns.
template <detail::any_array From, detail::any_array To> void copy(gpu where, From&& from, To&& to) {
  detail::copy_typed(where, detail::passed(std::forward<From>(from)), detail::passed(std::forward<To>(to)));
}

template <detail::any_array From, detail::any_array To> void copy(From&& from, To&& to) {
  pleat::copy(gpu{}, std::forward<From>(from), std::forward<To>(to));
}

}  // namespace pleat
