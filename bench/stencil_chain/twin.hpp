// The chain of 32 stencils in Halide.
#pragma once

#include <algorithm>
#include <thread>

#include "pipelines/twin.hpp"

namespace twins {

inline twin stencil_chain(bool by_hand) {
  constexpr int stages = 32;
  ImageParam in(UInt(16), 2, "in");
  Var x("x"), y("y"), yo("yo");

  std::vector<Func> f(stages + 1);
  f[0](x, y) = clamped(in)(x, y);
  for (int n = 1; n <= stages; ++n) {
    Expr sum = u16(0);
    for (int i = -2; i <= 2; ++i)
      for (int j = -2; j <= 2; ++j) sum += (i + 3) * (j + 3) * f[n - 1](x + i, y + j);
    f[n](x, y) = sum;
  }

  twin whole{{in}, f[stages]};
  if (!by_hand) {
    fix_size(in, {1536, 2560}), fix_size(f[stages], {1536, 2560});
    return whole;
  }

  // Every eleventh stage is stored whole, and those between slide. Tiles recompute their margins, so the fewer the
  // better: one strip of whole rows per core. Most loads are unaligned, which favours vectors of half a cache line.
  constexpr int group = 11, v = 16;
  const int strips = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  const OutputImageParam out = f[stages].output_buffer();
  start_at_zero(out);
  for (int last = stages; last >= 0; last -= group) {
    const Expr height = out.height() + 4 * (stages - last);
    f[last].compute_root().split(y, yo, y, (height + strips - 1) / strips).parallel(yo).vectorize(x, v);
    if (last != stages) f[last].align_storage(x, 2 * v);
    for (int n = std::max(0, last - group + 1); n < last; ++n)
      f[n].store_at(f[last], yo).compute_at(f[last], y).vectorize(x, v).align_storage(x, 2 * v);
  }
  return whole;
}

}  // namespace twins
