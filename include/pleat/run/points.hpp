// The one walk over a box.
#pragma once

#include <array>

#include "../analysis/regions.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

using point = std::array<int, max_rank>;

// The first dimension runs fastest.
template <class Function> void for_each_point(const region& box, Function f) {
  if (box.empty) return;
  point at{};
  for (int d = 0; d < box.rank; ++d) at[d] = box.of[d].begin;
  for (int d = 0;;) {
    f(at);
    for (d = 0; d < box.rank && ++at[d] == box.of[d].end; ++d) at[d] = box.of[d].begin;
    if (d == box.rank) return;
  }
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
