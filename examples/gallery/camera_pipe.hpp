// From a raw Bayer mosaic to a sharpened RGB photograph.
#pragma once

#include <cstdint>

#include <pleat/pleat.hpp>

namespace gallery {

namespace camera {

using namespace pleat;
using raw = std::uint16_t;

template <class A> constexpr auto average(const A& a, const auto& b) {
  return cast<typename A::value_type>((cast<int>(a) + cast<int>(b) + 1) / 2);
}

struct offset {
  int x, y;
};
inline constexpr offset here{0, 0}, east{1, 0}, west{-1, 0}, north{0, -1}, south{0, 1}, north_east{1, -1},
    south_west{-1, 1};

// Interpolates green along whichever way it changes less, then red and blue by their differences from green.
// `stored` receives the stages that are worth keeping.
constexpr stage<std::int16_t, 3> demosaic(stage<raw, 2> mosaic, axis x, axis y, axis c, auto stored) {
  graph& g = mosaic.graph();
  const auto plane = [&](const char* name, const expr<raw>& value) {
    stage<raw, 2> f{g, name};
    f(x, y) = value;
    stored(f);
    return f;
  };
  const auto gr = plane("gr", mosaic(2 * x, 2 * y)), r = plane("r", mosaic(2 * x + 1, 2 * y));
  const auto b = plane("b", mosaic(2 * x, 2 * y + 1)), gb = plane("gb", mosaic(2 * x + 1, 2 * y + 1));

  expr<int> u = x, v = y;
  const auto at = [&](stage<raw, 2> f, offset o) { return f(u + o.x, v + o.y); };
  const auto mean = [&](stage<raw, 2> f, offset i, offset j) { return average(at(f, i), at(f, j)); };
  const auto change = [&](stage<raw, 2> f, offset i, offset j) { return abs_diff(at(f, i), at(f, j)); };
  const auto g_at_r = plane(
      "g_at_r", select(change(gr, here, east) < change(gb, here, north), mean(gr, here, east), mean(gb, here, north)));
  const auto g_at_b = plane(
      "g_at_b", select(change(gb, here, west) < change(gr, here, south), mean(gb, here, west), mean(gr, here, south)));

  u = x / 2;
  v = y / 2;
  const auto red = [&](stage<raw, 2> green, offset i, offset j) {
    return at(green, here) - mean(g_at_r, i, j) + mean(r, i, j);
  };
  const auto blue = [&](stage<raw, 2> green, offset i, offset j) {
    return at(green, here) - mean(g_at_b, i, j) + mean(b, i, j);
  };
  const auto by_site = [&](const expr<raw>& at_gr, const expr<raw>& at_r, const expr<raw>& at_b,
                           const expr<raw>& at_gb) -> expr<raw> {
    return select(y % 2 == 0, select(x % 2 == 0, at_gr, at_r), select(x % 2 == 0, at_b, at_gb));
  };
  const auto red_at_b = select(change(r, here, south_west) < change(r, west, south), red(g_at_b, here, south_west),
                               red(g_at_b, west, south));
  const auto blue_at_r = select(change(b, here, north_east) < change(b, east, north), blue(g_at_r, here, north_east),
                                blue(g_at_r, east, north));

  stage<std::int16_t, 3> rgb{g, "rgb"};
  rgb(x, y, c) =
      cast<std::int16_t>(select(c == 0, by_site(red(gr, here, west), at(r, here), red_at_b, red(gb, here, south)),
                                select(c == 1, by_site(at(gr, here), at(g_at_r, here), at(g_at_b, here), at(gb, here)),
                                       by_site(blue(gr, here, north), blue_at_r, at(b, here), blue(gb, here, east)))));
  return rgb;
}

constexpr stage<std::uint8_t, 1> tone_curve(graph& g, param<float> gamma, param<float> contrast, param<int> black,
                                            param<int> white) {
  axis i{g, "i"};
  const auto b = 2 - pow(2, contrast / 100);
  const auto bend = [&](const expr<float>& t) { return (2 - 2 * b) * t * t + b * t; };
  const auto t = pow(clamp(cast<float>(i - black) / cast<float>(white - black), 0, 1), 1 / gamma);
  const auto level = cast<std::uint8_t>(255 * select(t > 0.5f, 1 - bend(1 - t), bend(t)) + 0.5f);
  stage<std::uint8_t, 1> curve{g, "curve"};
  curve(i) = select(i <= black, 0, select(i > white, 255, level));
  return curve;
}

}  // namespace camera

constexpr void camera_pipe(pleat::graph& g) {
  using namespace camera;
  using std::int16_t, std::uint8_t;
  axis x{g, "x"}, y{g, "y"}, c{g, "c"};
  input<raw, 2> in{g, "in"};
  input<float, 2> warm{g, "warm"}, cool{g, "cool"};
  param<float> temperature{g, "temperature"}, gamma{g, "gamma"}, contrast{g, "contrast"}, sharpness{g, "sharpness"};
  param<int> black{g, "black"}, white{g, "white"};
  stage<raw, 2> denoised{g, "denoised"};
  stage<int16_t, 2> matrix{g, "matrix"};
  stage<int16_t, 3> corrected{g, "corrected"};
  stage<uint8_t, 3> toned{g, "toned"}, columns{g, "columns"}, out{g, "out"};

  const auto p = [&](int i, int j) { return in(x + 16 + i, y + 12 + j); };
  denoised(x, y) = min(p(0, 0), max(max(p(-2, 0), p(2, 0)), max(p(0, -2), p(0, 2))));
  const axis site = g.target().is_gpu() ? x : y;
  const auto rgb = demosaic(denoised, x, y, c, [&](stage<raw, 2> f) { f.store_root().compute_at(out, site); });

  const auto mix = (1 / temperature - 1.0f / 3200) / (1.0f / 7000 - 1.0f / 3200);
  matrix(x, y) = cast<int16_t>(256 * (mix * warm(x, y) + (1 - mix) * cool(x, y)));
  expr<int> total = matrix(3, c);
  for (int i = 0; i < 3; ++i) total += cast<int>(matrix(i, c)) * rgb(x, y, i);
  corrected(x, y, c) = clamp(cast<int16_t>(total / 256), 0, 1023);

  const auto curve = tone_curve(g, gamma, contrast, black, white);
  toned(x, y, c) = curve(corrected(x, y, c));
  columns(x, y, c) = average(average(toned(x, y - 1, c), toned(x, y + 1, c)), toned(x, y, c));
  const auto smooth = average(average(columns(x - 1, y, c), columns(x + 1, y, c)), columns(x, y, c));
  const auto v = cast<int16_t>(toned(x, y, c));
  out(x, y, c) = saturate<uint8_t>(v + (v - smooth) * cast<uint8_t>(32 * sharpness) / 32);
  g.output(out);

  matrix.compute_root();
  curve.compute_root();
  columns.compute_inline();
  denoised.compute_at(out, site);
  if (g.target().is_gpu()) {
    // A thread takes each square of the mosaic, so knows which colour is where.
    out.bound(c, 0, 3).reorder(c, x, y).unroll(c).vectorize(x, 4).unroll(y, 2).gpu_tile(x, y, 16, 16);
    toned.compute_at(out, x).unroll(c).vectorize(x, 2).unroll(y, 2);
    denoised.vectorize(x, 4);
    corrected.compute_inline();
    rgb.compute_inline();
    return;
  }
  const int lanes = g.target().lanes<raw>();
  out.bound(c, 0, 3).reorder(x, c, y).parallel(y, 4).vectorize(x, 32);
  toned.store_root().compute_at(out, y).vectorize(x, 2 * lanes);
  corrected.bound(c, 0, 3).compute_at(out, y).reorder(c, x, y).unroll(c).vectorize(x, lanes);
  rgb.bound(c, 0, 3).compute_at(out, y).reorder(c, x, y).unroll(c).unroll(y, 2).vectorize(x, lanes);
}

}  // namespace gallery
