// The chain of 32 stencils in Halide.
#pragma once

#include <algorithm>
#include <thread>

#include "pipelines/twin.hpp"

namespace twins {

enum class first_pass { along_rows, along_columns };

// The 25 weights are the products of five and five, so each stencil is two passes.
template <first_pass First> twin stencil_chain(bool by_hand) {
  constexpr bool rows_first = First == first_pass::along_rows;
  constexpr int stages = 32;
  ImageParam in(UInt(16), 2, "in");
  Var x("x"), y("y"), yo("yo");

  const auto pass = [&](const Func& f, bool along_rows) {
    return sum_of(-2, 3, [&](int i) { return (i + 3) * (along_rows ? f(x + i, y) : f(x, y + i)); });
  };
  std::vector<Func> f(stages + 1), halfway(stages + 1);
  f[0](x, y) = clamped(in)(x, y);
  for (int n = 1; n <= stages; ++n) {
    halfway[n](x, y) = pass(f[n - 1], rows_first);
    f[n](x, y) = pass(halfway[n], !rows_first);
  }

  twin whole{{in}, f[stages]};
  if (!by_hand) {
    fix_size(in, {1536, 2560}), fix_size(f[stages], {1536, 2560});
    return whole;
  }

  // Every eleventh stage is stored whole, and those between slide. Tiles recompute their margins, so the fewer the
  // better: one strip of whole rows per core. Half the loads are unaligned, which may favour half a cache line.
  constexpr int group = 11, cache_line = 32;
  const int v = rows_first ? cache_line / 2 : lanes<std::uint16_t>();
  const int strips = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  const OutputImageParam out = f[stages].output_buffer();
  start_at_zero(out);
  for (int last = stages; last >= 0; last -= group) {
    const Expr height = out.height() + 4 * (stages - last);
    f[last].compute_root().split(y, yo, y, (height + strips - 1) / strips).parallel(yo).vectorize(x, v);
    if (last != stages) f[last].align_storage(x, cache_line);
    for (int n = std::max(0, last - group + 1); n < last; ++n)
      f[n].store_at(f[last], yo).compute_at(f[last], y).vectorize(x, v).align_storage(x, cache_line);
    for (int n = std::max(1, last - group + 1); n <= last; ++n) {
      halfway[n].vectorize(x, v).align_storage(x, cache_line);
      if (rows_first)
        halfway[n].store_at(f[last], yo).compute_at(f[last], y);
      else
        halfway[n].compute_at(f[n], y).hoist_storage(f[last], yo);
    }
  }
  return whole;
}

}  // namespace twins
