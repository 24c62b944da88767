// The camera pipeline in Halide, for sizes that are whole vectors and strips.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

namespace camera {

inline const Var x("x"), y("y"), c("c");

inline Expr average(const Expr& a, const Expr& b) { return rounding_halving_add(a, b); }

// `quads` holds the mosaic's four planes at half size. Green is interpolated first, and guides red and blue.
struct demosaic {
  Func quads{"quads"}, g_at_r{"g_at_r"}, g_at_b{"g_at_b"}, rgb{"rgb"};

  explicit demosaic(const Func& mosaic) {
    quads(x, y, c) = mux(
        c, {mosaic(2 * x, 2 * y), mosaic(2 * x + 1, 2 * y), mosaic(2 * x, 2 * y + 1), mosaic(2 * x + 1, 2 * y + 1)});
    const auto site = [&](int plane) { return lambda(x, y, quads(x, y, plane)); };
    const Func gr = site(0), r = site(1), b = site(2), gb = site(3);

    struct offset {
      int x, y;
    };
    constexpr offset o{0, 0}, e{1, 0}, w{-1, 0}, n{0, -1}, s{0, 1}, ne{1, -1}, sw{-1, 1};
    const auto at = [](const Func& f, offset i) { return f(x + i.x, y + i.y); };
    const auto mean = [&](const Func& f, offset i, offset j) { return average(at(f, i), at(f, j)); };
    const auto gap = [&](const Func& f, offset i, offset j) { return absd(at(f, i), at(f, j)); };
    g_at_r(x, y) = select(gap(gr, o, e) < gap(gb, o, n), mean(gr, o, e), mean(gb, o, n));
    g_at_b(x, y) = select(gap(gb, o, w) < gap(gr, o, s), mean(gb, o, w), mean(gr, o, s));

    const auto red = [&](const Func& g, offset i, offset j) { return g(x, y) - mean(g_at_r, i, j) + mean(r, i, j); };
    const auto blue = [&](const Func& g, offset i, offset j) { return g(x, y) - mean(g_at_b, i, j) + mean(b, i, j); };
    const Expr r_at_b = select(gap(r, o, sw) < gap(r, w, s), red(g_at_b, o, sw), red(g_at_b, w, s));
    const Expr b_at_r = select(gap(b, o, ne) < gap(b, e, n), blue(g_at_r, o, ne), blue(g_at_r, e, n));
    const auto interleave = [](const Expr& at_gr, const Expr& at_r, const Expr& at_b, const Expr& at_gb) {
      const auto row = [](const Expr& even, const Expr& odd) {
        return lambda(x, y, select(x % 2 == 0, lambda(x, y, even)(x / 2, y), lambda(x, y, odd)(x / 2, y)));
      };
      return select(y % 2 == 0, row(at_gr, at_r)(x, y / 2), row(at_b, at_gb)(x, y / 2));
    };
    rgb(x, y, c) = i16(mux(c, {interleave(red(gr, o, w), r(x, y), r_at_b, red(gb, o, s)),
                               interleave(gr(x, y), g_at_r(x, y), g_at_b(x, y), gb(x, y)),
                               interleave(blue(gr, o, n), b_at_r, b(x, y), blue(gb, o, e))}));
  }
};

inline Func tone_curve(const Expr& gamma, const Expr& contrast, const Expr& black, const Expr& white) {
  const Expr b = 2 - pow(2.0f, contrast * 0.01f);
  const auto q = [&](const Expr& t) { return (2 - 2 * b) * t * t + b * t; };
  const Expr t = pow(clamp(f32(x - black) / (white - black), 0.0f, 1.0f), 1 / gamma);
  const Expr z = select(t > 0.5f, 1 - q(1 - t), q(t));
  return lambda(x, select(x <= black, u8(0), x > white, u8(255), u8(clamp(255 * z + 0.5f, 0.0f, 255.0f))));
}

}  // namespace camera

inline twin camera_pipe(bool by_hand) {
  using namespace camera;
  ImageParam in(UInt(16), 2, "in"), warm(Float(32), 2, "warm"), cool(Float(32), 2, "cool");
  Param<float> temperature("temperature"), gamma("gamma"), contrast("contrast"), sharpness("sharpness");
  Param<int> black("black"), white("white");
  Var xi("xi"), yi("yi"), yo("yo");
  Func denoised("denoised"), matrix("matrix"), corrected("corrected"), curved("curved"), strength("strength");
  Func columns("columns"), out("out");

  const auto p = [&](int i, int j) { return in(x + 16 + i, y + 12 + j); };
  denoised(x, y) = min(p(0, 0), max(p(-2, 0), p(2, 0), p(0, -2), p(0, 2)));
  auto [quads, g_at_r, g_at_b, rgb] = demosaic(denoised);

  const Expr mix = (1 / temperature - 1.0f / 3200) * (1 / (1.0f / 7000 - 1.0f / 3200));
  matrix(x, c) = i16(256 * (mix * warm(x, c) + (1 - mix) * cool(x, c)));
  Expr dot = i32(matrix(3, c));
  for (int i = 0; i < 3; ++i) dot += i32(matrix(i, c)) * i32(rgb(x, y, i));
  corrected(x, y, c) = i16(dot / 256);
  Func curve = tone_curve(gamma, contrast, black, white);
  curved(x, y, c) = curve(clamp(corrected(x, y, c), 0, 1023));

  const auto smooth = [](auto tap) { return average(average(tap(-1), tap(1)), tap(0)); };
  columns(x, y, c) = smooth([&](int j) { return curved(x, y + j, c); });
  const Expr value = i16(curved(x, y, c)), mask = value - i16(smooth([&](int i) { return columns(x + i, y, c); }));
  strength() = u8_sat(32 * sharpness);
  out(x, y, c) = u8_sat(value + mask * strength() / 32);

  twin whole{{in, warm, cool, temperature, gamma, contrast, sharpness, black, white}, out};
  if (!by_hand) {
    fix_size(in, {2592, 1968}), fix_size(warm, {4, 3}), fix_size(cool, {4, 3}), fix_size(out, {2560, 1920, 3});
    temperature.set_estimate(3700.0f), gamma.set_estimate(2.0f), contrast.set_estimate(50.0f),
        sharpness.set_estimate(1.0f);
    black.set_estimate(25), white.set_estimate(1023);
    return whole;
  }

  // Two rows a step and even widths, so that every parity in the mosaic is known.
  constexpr int strip = 64;
  const int v = 2 * lanes<std::uint16_t>();
  for (Func table : {matrix, curve, strength}) table.compute_root();
  const Expr width = out.output_buffer().width(), height = out.output_buffer().height();
  start_at_zero(out.output_buffer());
  out.bound(x, 0, width / v * v).bound(y, 0, height / strip * strip).bound(c, 0, 3);
  out.split(y, yo, y, strip).split(y, y, yi, 2).reorder(c, x, yi, y, yo).vectorize(x, v).unroll(c).parallel(yo);
  for (Func f : {denoised, quads, g_at_r, g_at_b, curved}) f.store_at(out, yo).compute_at(out, y);
  denoised.fold_storage(y, 4).tile(x, y, xi, yi, v, 2).vectorize(xi).unroll(yi).prefetch(in, y, y, 2);
  quads.reorder(c, x, y).unroll(c);
  for (Func f : {quads, g_at_r, g_at_b}) f.fold_storage(y, 4).vectorize(x, v, TailStrategy::RoundUp);
  g_at_b.compute_with(g_at_r, x, LoopAlignStrategy::AlignStart);
  curved.reorder(c, x, y).tile(x, y, xi, yi, v, 2, TailStrategy::RoundUp).vectorize(xi).unroll(yi).unroll(c);
  for (Func f : {rgb, corrected}) f.compute_at(curved, x).reorder(c, x, y).vectorize(x).unroll(y).unroll(c);
  return whole;
}

}  // namespace twins
