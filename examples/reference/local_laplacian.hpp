// The fast local Laplacian filter (Aubry, Paris, Hasinoff, Kautz and Durand, 2014), as plain loops.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "reference/colour.hpp"
#include "reference/grid.hpp"

namespace reference {
namespace laplacian {

using plane = array<float, 2>;
using pyramid = std::vector<plane>;  // Finest first.

inline plane spanning(int left, int top, int right, int bottom) {
  return plane({right - left, bottom - top}, {left, top});
}

template <class F> void fill(grid<float, 2> f, F value_at) {
  for (int y = f.begin(1); y < f.end(1); ++y)
    for (int x = f.begin(0); x < f.end(0); ++x) f(x, y) = value_at(x, y);
}

// Uninitialised planes, each just large enough to be up-sampled to the one before.
inline pyramid planes_to_rebuild(int width, int height, int count) {
  pyramid planes;
  for (int begin = 0; std::ssize(planes) < count; begin = (begin - 1) >> 1) {
    planes.push_back(spanning(begin, begin, width, height));
    width = width / 2 + 1;
    height = height / 2 + 1;
  }
  return planes;
}

// Uninitialised planes, each just large enough to be down-sampled to the next, the last as large as `coarsest`.
inline pyramid planes_to_reduce(const plane& coarsest, int count) {
  pyramid planes;
  planes.emplace_back(coarsest.extent, coarsest.origin);
  while (std::ssize(planes) < count) {
    const plane& f = planes.back();
    planes.push_back(spanning(2 * f.begin(0) - 1, 2 * f.begin(1) - 1, 2 * f.end(0) + 1, 2 * f.end(1) + 1));
  }
  std::ranges::reverse(planes);
  return planes;
}

// Fills every plane but the first, each from the one before.
inline void reduce(const pyramid& planes) {
  const auto mean = [](float a, float b, float c, float d) { return (a + 3 * (b + c) + d) * 0.125f; };
  for (std::size_t j = 1; j < planes.size(); ++j) {
    const grid<float, 2> fine = planes[j - 1], coarse = planes[j];
    const array<float, 1> row({fine.extent[0]}, {fine.origin[0]});
    for (int y = coarse.begin(1); y < coarse.end(1); ++y) {
      for (int x = row.begin(0); x < row.end(0); ++x)
        row(x) = mean(fine(x, 2 * y - 1), fine(x, 2 * y), fine(x, 2 * y + 1), fine(x, 2 * y + 2));
      for (int x = coarse.begin(0); x < coarse.end(0); ++x)
        coarse(x, y) = mean(row(2 * x - 1), row(2 * x), row(2 * x + 1), row(2 * x + 2));
    }
  }
}

// Three quarters of the nearer sample and a quarter of the farther, along each axis.
inline float up(const plane& f, int x, int y) {
  const auto farther = [](int at) { return (at >> 1) + (at & 1 ? 1 : -1); };
  const auto along_x = [&](int row) { return 0.75f * f(x >> 1, row) + 0.25f * f(farther(x), row); };
  return 0.75f * along_x(y >> 1) + 0.25f * along_x(farther(y));
}

}  // namespace laplacian

// `in` and `out` are RGB images of one size. The filter is exact at `levels` intensities, at least 2.
template <int Depth = 8>
void local_laplacian(grid<const std::uint16_t, 3> in, int levels, float alpha, float beta, grid<std::uint16_t, 3> out) {
  using namespace laplacian;
  if (out.size() == 0) return;
  const int width = out.extent[0], height = out.extent[1], last = levels - 1;

  const array<float, 1> remap({2 * 256 * last + 1}, {-256 * last});
  for (int i = remap.begin(0); i < remap.end(0); ++i) {
    const float t = i / 256.0f;
    remap(i) = alpha * t * std::exp(-t * t / 2);
  }

  const pyramid result = planes_to_rebuild(width, height, Depth), grey = planes_to_reduce(result.back(), Depth);
  const grid<float, 2> g = grey[0];
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) g(x, y) = luma(in, x, y) * (1.0f / 65535);
  repeat_edges(g, width, height);
  reduce(grey);

  std::vector<pyramid> remapped;
  for (int k = 0; k < levels; ++k) {
    const float level = static_cast<float>(k) / last;
    remapped.push_back(planes_to_reduce(result.back(), Depth));
    fill(remapped[k][0], [=, table = &remap(-256 * k)](int x, int y) {
      const int index = std::clamp(static_cast<int>(256 * last * g(x, y)), 0, 256 * last);
      return beta * (g(x, y) - level) + level + table[index];
    });
    reduce(remapped[k]);
  }

  for (int j = Depth - 1; j >= 0; --j)
    fill(result[j], [&](int x, int y) {
      const bool coarsest = j == Depth - 1;
      const auto detail = [&](const pyramid& p) { return p[j](x, y) - (coarsest ? 0 : up(p[j + 1], x, y)); };
      const float level = last * grey[j](x, y);
      const int k = std::clamp(static_cast<int>(level), 0, last - 1);
      const float w = level - k;
      return (coarsest ? 0 : up(result[j + 1], x, y)) + ((1 - w) * detail(remapped[k]) + w * detail(remapped[k + 1]));
    });

  const grid<float, 2> filtered = result[0];
  for (int y = 0; y < height; ++y)
    for (int c = 0; c < 3; ++c)
      for (int x = 0; x < width; ++x) {
        const float scaled = in(x, y, c) * (filtered(x, y) + 0.01f) / (g(x, y) + 0.01f);
        out(x, y, c) = static_cast<std::uint16_t>(std::clamp(scaled, 0.0f, 65535.0f));
      }
}

}  // namespace reference
