// An array that owns its memory.
#pragma once

#include <cstring>

#include <utility>

#include "allocation.hpp"
#include "temporary_view.hpp"
#include "view.hpp"

namespace pleat {

// Dense with the first index fastest, aligned for any vector, and zeroed.
template <class T, int N> class buffer {
 public:
  using value_type = T;
  static constexpr int rank = N;

  buffer() : buffer(box<N>{}) {}

  template <std::integral... I>
    requires(N > 0 && sizeof...(I) == N)
  explicit buffer(I... extents) : buffer(view<T, N>{nullptr, {extents...}}.region()) {}

  explicit buffer(const box<N>& region) {
    const std::size_t bytes = detail::dense_array<T, N>(nullptr, region).bytes;
    void* const memory = bytes > 0 ? std::memset(detail::allocate_aligned(bytes), 0, bytes) : nullptr;
    all_ = detail::dense_array(static_cast<T*>(memory), region).all;
  }

  buffer(buffer&& other) noexcept : all_(std::exchange(other.all_, {})) {}
  buffer& operator=(buffer&& other) noexcept {
    buffer taken(std::move(other));
    std::swap(all_, taken.all_);
    return *this;
  }
  ~buffer() { detail::free_aligned(all_.data()); }

  operator view<T, N>() & { return all_; }
  operator view<T, N>() && { return detail::temporary_view(all_); }  // Refused.
  operator view<const T, N>() const& { return all_; }

  T* data() { return all_.data(); }
  const T* data() const { return all_.data(); }
  const box<N>& region() const { return all_.region(); }
  int begin(int d) const { return all_.begin(d); }
  int end(int d) const { return all_.end(d); }
  int extent(int d) const { return all_.extent(d); }
  std::int64_t stride(int d) const { return all_.stride(d); }

  template <std::integral... I> T& operator()(I... coordinates) { return all_(coordinates...); }
  template <std::integral... I> const T& operator()(I... coordinates) const { return all_(coordinates...); }

  view<T, N> with_origin(detail::integers<N> origin) & { return all_.with_origin(origin); }
  view<const T, N> with_origin(detail::integers<N> origin) const& { return all_.with_origin(origin); }
  auto with_origin(detail::integers<N> origin) && { return detail::temporary_view(all_.with_origin(origin)); }
  view<T, N> crop(const box<N>& part) & { return all_.crop(part); }
  view<const T, N> crop(const box<N>& part) const& { return all_.crop(part); }
  auto crop(const box<N>& part) && { return detail::temporary_view(all_.crop(part)); }

 private:
  view<T, N> all_;
};

}  // namespace pleat
