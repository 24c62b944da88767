// One stage of a reference, as a loop over a plane.
#pragma once

#include "grid.hpp"

namespace reference {

template <class T> void tabulate(grid<T, 2> out, auto value) {
  for (int y = out.begin(1); y < out.end(1); ++y) {
    T* __restrict const row = &out(out.begin(0), y);
    for (int i = 0; i < out.extent[0]; ++i) row[i] = static_cast<T>(value(out.begin(0) + i, y));
  }
}

// Over the region of `like`, and `margin` beyond it on each side.
template <class T = float> array<T, 2> tabulated(const auto& like, int margin, auto value) {
  array<T, 2> out({like.extent[0] + 2 * margin, like.extent[1] + 2 * margin},
                  {like.origin[0] - margin, like.origin[1] - margin});
  tabulate(out, value);
  return out;
}

inline array<float, 2> with_edges_repeated(grid<const float, 2> in, int margin) {
  array<float, 2> out({in.extent[0] + 2 * margin, in.extent[1] + 2 * margin}, {-margin, -margin});
  for (int y = 0; y < in.extent[1]; ++y) std::copy_n(&in(0, y), in.extent[0], &out(0, y));
  repeat_edges(out, in.extent[0], in.extent[1]);
  return out;
}

template <class T> grid<T, 2> plane_of(grid<T, 3> all, int c) {
  return {&all(0, 0, c), {all.extent[0], all.extent[1]}};
}

}  // namespace reference
