// A camera's way from a raw Bayer mosaic to 8-bit RGB, as plain loops.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "reference/grid.hpp"

namespace reference {
namespace camera {

using plane = array<std::uint16_t, 2>;

inline int average(int a, int b) { return (a + b + 1) >> 1; }

// The sites of one colour of the mosaic, hot pixels cut down, for the quads of an image and 2 more all round.
inline plane sites(grid<const std::uint16_t, 2> raw, int width, int height, int dx, int dy) {
  plane f({width / 2 + 4, height / 2 + 4}, {-2, -2});
  for (int y = f.begin(1); y < f.end(1); ++y)
    for (int x = f.begin(0); x < f.end(0); ++x) {
      const auto p = [&](int i, int j) { return raw(16 + 2 * x + dx + i, 12 + 2 * y + dy + j); };
      f(x, y) = std::min(p(0, 0), std::max(std::max(p(-2, 0), p(2, 0)), std::max(p(0, -2), p(0, 2))));
    }
  return f;
}

// The average of whichever pair differs less, the second on a tie.
inline int along_smoother(int a0, int a1, int b0, int b1) {
  return std::abs(a0 - a1) < std::abs(b0 - b1) ? average(a0, a1) : average(b0, b1);
}

// RGB for an image and at least 1 pixel all round, by whole quads. The planes are named for their sites: `gr` is the
// green beside red, and `g_at_r` is green interpolated at red.
inline array<std::int16_t, 3> demosaic(grid<const std::uint16_t, 2> raw, int width, int height) {
  const plane gr = sites(raw, width, height, 0, 0), r = sites(raw, width, height, 1, 0);
  const plane b = sites(raw, width, height, 0, 1), gb = sites(raw, width, height, 1, 1);

  const plane g_at_r(r.extent, r.origin), g_at_b(b.extent, b.origin);
  for (int y = r.begin(1) + 1; y < r.end(1); ++y)
    for (int x = r.begin(0); x < r.end(0) - 1; ++x)
      g_at_r(x, y) = along_smoother(gr(x, y), gr(x + 1, y), gb(x, y), gb(x, y - 1));
  for (int y = b.begin(1); y < b.end(1) - 1; ++y)
    for (int x = b.begin(0) + 1; x < b.end(0); ++x)
      g_at_b(x, y) = along_smoother(gb(x, y), gb(x - 1, y), gr(x, y), gr(x, y + 1));

  array<std::int16_t, 3> rgb({width / 2 * 2 + 4, height / 2 * 2 + 4, 3}, {-2, -2, 0});
  struct offset {
    int x, y;
  };
  constexpr offset o{0, 0}, e{1, 0}, w{-1, 0}, n{0, -1}, s{0, 1}, ne{1, -1}, sw{-1, 1};
  for (int y = -1; y <= height / 2; ++y)
    for (int x = -1; x <= width / 2; ++x) {
      const auto at = [&](const plane& f, offset i) { return f(x + i.x, y + i.y); };
      const auto mean = [&](const plane& f, offset i, offset j) { return average(at(f, i), at(f, j)); };
      const auto gap = [&](const plane& f, offset i, offset j) { return std::abs(at(f, i) - at(f, j)); };
      const auto red = [&](const plane& g, offset i, offset j) { return g(x, y) - mean(g_at_r, i, j) + mean(r, i, j); };
      const auto blue = [&](const plane& g, offset i, offset j) {
        return g(x, y) - mean(g_at_b, i, j) + mean(b, i, j);
      };
      const auto put = [&](int dx, int dy, std::array<int, 3> colour) {
        for (int c = 0; c < 3; ++c) rgb(2 * x + dx, 2 * y + dy, c) = static_cast<std::int16_t>(colour[c]);
      };
      put(0, 0, {red(gr, o, w), gr(x, y), blue(gr, o, n)});
      put(1, 0, {r(x, y), g_at_r(x, y), gap(b, o, ne) < gap(b, e, n) ? blue(g_at_r, o, ne) : blue(g_at_r, e, n)});
      put(0, 1, {gap(r, o, sw) < gap(r, w, s) ? red(g_at_b, o, sw) : red(g_at_b, w, s), g_at_b(x, y), b(x, y)});
      put(1, 1, {red(gb, o, s), gb(x, y), blue(gb, o, e)});
    }
  return rgb;
}

inline std::array<std::uint8_t, 1024> tone_curve(float gamma, float contrast, int black, int white) {
  const float b = 2 - std::pow(2.0f, contrast * 0.01f);
  const auto q = [&](float t) { return (2 - 2 * b) * t * t + b * t; };
  std::array<std::uint8_t, 1024> curve;
  for (int i = 0; i < 1024; ++i) {
    const float t = std::pow(std::clamp(static_cast<float>(i - black) / (white - black), 0.0f, 1.0f), 1 / gamma);
    const float z = t > 0.5f ? 1 - q(1 - t) : q(t);
    curve[i] = i <= black ? 0 : i > white ? 255 : static_cast<std::uint8_t>(std::clamp(255 * z + 0.5f, 0.0f, 255.0f));
  }
  return curve;
}

// `in` reaches 1 pixel beyond `out` all round. `strength` has 5 fractional bits.
inline void sharpen(grid<const std::uint8_t, 2> in, int strength, grid<std::uint8_t, 2> out) {
  const auto smooth = [](int before, int centre, int after) { return average(average(before, after), centre); };
  const array<std::uint8_t, 1> row({in.extent[0]}, {in.origin[0]});
  for (int y = 0; y < out.end(1); ++y) {
    for (int x = row.begin(0); x < row.end(0); ++x) row(x) = smooth(in(x, y - 1), in(x, y), in(x, y + 1));
    for (int x = 0; x < out.end(0); ++x) {
      const auto boost = static_cast<std::int16_t>((in(x, y) - smooth(row(x - 1), row(x), row(x + 1))) * strength);
      out(x, y) = std::clamp(in(x, y) + (boost >> 5), 0, 255);
    }
  }
}

}  // namespace camera

// `raw` is at least 22 wider and 18 taller than `out`. The colour matrices, for 3200 K and 7000 K, are indexed by
// column (red, green, blue, 1), then row.
inline void camera_pipe(grid<const std::uint16_t, 2> raw, grid<const float, 2> warm, grid<const float, 2> cool,
                        float temperature, float gamma, float contrast, float sharpness, int black, int white,
                        grid<std::uint8_t, 3> out) {
  if (out.size() == 0) return;
  const int width = out.extent[0], height = out.extent[1];
  const array<std::int16_t, 3> rgb = camera::demosaic(raw, width, height);
  const auto curve = camera::tone_curve(gamma, contrast, black, white);
  const float mix = (1 / temperature - 1.0f / 3200) / (1.0f / 7000 - 1.0f / 3200);
  const int strength = static_cast<int>(std::clamp(32 * sharpness, 0.0f, 255.0f));

  const array<std::int16_t, 1> corrected({width + 2}, {-1});
  const array<std::uint8_t, 2> curved({width + 2, height + 2}, {-1, -1});
  for (int c = 0; c < 3; ++c) {
    std::int16_t m[4];
    for (int i = 0; i < 4; ++i) m[i] = static_cast<std::int16_t>(256 * (mix * warm(i, c) + (1 - mix) * cool(i, c)));
    for (int y = -1; y <= height; ++y) {
      for (int x = -1; x <= width; ++x) {
        const int sum = m[0] * rgb(x, y, 0) + m[1] * rgb(x, y, 1) + m[2] * rgb(x, y, 2) + m[3];
        corrected(x) = std::clamp<std::int16_t>(static_cast<std::int16_t>(sum >> 8), 0, 1023);
      }
      std::transform(corrected.data, corrected.data + corrected.size(), &curved(-1, y),
                     [&](int i) { return curve[i]; });
    }
    camera::sharpen(curved, strength, {&out(0, 0, c), {width, height}});
  }
}

}  // namespace reference
