// A small parallel pipeline with scratch, and a check of its results.
#pragma once

#include <pleat/pleat.hpp>

namespace api_tests {

using namespace pleat;
using std::uint8_t;

constexpr void stencil(graph& g) {
  const axis x{g, "x"}, y{g, "y"};
  const input<uint8_t, 2> in{g, "in"};
  const param<uint8_t> gain{g, "gain"};
  const stage<uint8_t, 2> rows{g, "rows"}, out{g, "out"};
  rows(x, y) = in(x, y) + 3 * in(x + 1, y);
  out(x, y) = gain * rows(x, y - 1) + rows(x, y);
  rows.store_at(out, y).compute_at(out, y);
  out.vectorize(x).parallel(y, 16);
  g.output(out);
}

template <class Function> void for_each_point(const box<2>& region, Function f) {
  for (int y = region[1].begin; y < region[1].end; ++y)
    for (int x = region[0].begin; x < region[0].end; ++x) f(x, y);
}

inline void scramble(view<uint8_t, 2> v) {
  unsigned state = 1;
  for_each_point(v.region(), [&](int x, int y) { v(x, y) = (state = state * 1664525 + 1013904223) >> 24; });
}

inline int wrong_points(view<const uint8_t, 2> in, int gain, view<const uint8_t, 2> out) {
  int wrong = 0;
  const auto rows = [&](int x, int y) { return in(x, y) + 3 * in(x + 1, y); };
  for_each_point(out.region(),
                 [&](int x, int y) { wrong += out(x, y) != uint8_t(gain * rows(x, y - 1) + rows(x, y)); });
  return wrong;
}

struct images {
  buffer<uint8_t, 2> in, out;

  images(int width, int height) : in(box<2>{{0, width + 1}, {-1, height}}), out(width, height) { scramble(in); }

  bool is_right(int gain, cpu where = {}) {
    pipeline<stencil>(where, in, gain, out);
    return wrong_points(in, gain, out) == 0;
  }
};

}  // namespace api_tests
