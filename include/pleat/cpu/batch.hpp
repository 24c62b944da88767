// The way between raw registers and xsimd.
#pragma once

#include "../core/xsimd.hpp"
#include "lanes.hpp"
#include "neon.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

#ifdef __aarch64__
template <class T, int N> using batch_of = neon_batch<T>;
#else
template <class T, int N> using batch_of = xsimd::make_sized_batch_t<T, N>;
#endif

template <int N> struct pick_repeated {
  static constexpr int at(int i) { return i % N; }
};

// Lanes are repeated to fill a batch of `Width`.
template <class T, int N, int Width = greater<int>(N, 16 / sizeof(T))>
PLEAT_INLINE batch_of<T, Width> to_batch(lanes<T, N> v) {
  using Register = typename batch_of<T, Width>::register_type;
  if constexpr (N == Width)
    return Register(v);
  else if constexpr (N == 1)
    return Register(broadcast<T, Width>(v));
  else
    return Register(shuffled<pick_repeated<N>>(v, v, lane_numbers<Width>{}));
}

template <class T, int N, class Batch> PLEAT_INLINE lanes<T, N> from_batch(Batch b) {
  const auto all = lanes<T, Batch::size>(b.data);
  if constexpr (N == Batch::size)
    return all;
  else if constexpr (N == 1)
    return all[0];
  else
    return shuffled<pick_every<0>>(all, all, lane_numbers<N>{});
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail
