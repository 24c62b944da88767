// The fast local Laplacian filter in Halide.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin local_laplacian(bool by_hand) {
  constexpr int depth = 8;
  ImageParam in(UInt(16), 3, "in");
  Param<int> levels("levels");
  Param<float> alpha("alpha"), beta("beta");
  Var x("x"), y("y"), c("c"), k("k"), yo("yo");

  const auto down = [&](const Func& f, Func along_y = Func()) {
    const auto mean = [](auto tap) { return (tap(-1) + 3 * (tap(0) + tap(1)) + tap(2)) * 0.125f; };
    Func along_x;
    along_y(x, y, _) = mean([&](int j) { return f(x, 2 * y + j, _); });
    along_x(x, y, _) = mean([&](int i) { return along_y(2 * x + i, y, _); });
    return along_x;
  };
  const auto up = [&](const Func& f) {
    const auto weight = [](const Var& at) { return (at % 2 * 2 + 1) * 0.25f; };
    Func along_x, along_y;
    along_x(x, y, _) = lerp(f((x + 1) / 2, y, _), f((x - 1) / 2, y, _), weight(x));
    along_y(x, y, _) = lerp(along_x(x, (y + 1) / 2, _), along_x(x, (y - 1) / 2, _), weight(y));
    return along_y;
  };

  Func remap("remap"), out("out");
  const Expr t = x * (1.0f / 256), last = levels - 1;
  remap(x) = alpha * t * exp(-t * t * 0.5f);

  // Three pyramids, finest first: of the luma, of its remapping about each level k, and of the result.
  Func grey[depth], remapped[depth], result[depth];
  Func half_height[depth];  // Midway from remapped[j - 1] to remapped[j].
  grey[0](x, y) = luma(clamped(in), x, y) * (1.0f / 65535);
  const Expr g = grey[0](x, y), level = k * (1.0f / last), index = clamp(i32(256 * last * g), 0, 256 * last);
  remapped[0](x, y, k) = beta * (g - level) + level + remap(index - 256 * k);
  for (int j = 1; j < depth; ++j) {
    grey[j](x, y) = down(grey[j - 1])(x, y);
    remapped[j](x, y, k) = down(remapped[j - 1], half_height[j])(x, y, k);
  }
  for (int j = depth - 1; j >= 0; --j) {
    const bool coarsest = j == depth - 1;
    Func detail;
    detail(x, y, k) = remapped[j](x, y, k) - (coarsest ? Expr(0.0f) : up(remapped[j + 1])(x, y, k));
    const Expr s = last * grey[j](x, y), below = clamp(i32(s), 0, last - 1), w = s - below;
    const Expr mixed = (1 - w) * detail(x, y, below) + w * detail(x, y, below + 1);
    result[j](x, y) = coarsest ? mixed : up(result[j + 1])(x, y) + mixed;
  }
  out(x, y, c) = u16(clamp(in(x, y, c) * (result[0](x, y) + 0.01f) / (g + 0.01f), 0.0f, 65535.0f));

  twin whole{{in, levels, alpha, beta}, out};
  if (!by_hand) {
    fix_size(in, {1536, 2560, 3}), fix_size(out, {1536, 2560, 3});
    levels.set_estimate(8), alpha.set_estimate(1.0f / 7), beta.set_estimate(1.0f);
    return whole;
  }

  constexpr int strip = 32, first_small_level = 5;
  const int v = lanes<float>();
  start_at_zero(out.output_buffer());
  out.bound(c, 0, 3).reorder(c, x, y).unroll(c).split(y, yo, y, 2 * strip).parallel(yo).vectorize(x, v);
  result[0].compute_at(out, y).hoist_storage(out, yo).vectorize(x, v);
  remap.compute_root();
  grey[0].compute_root().parallel(y, strip).vectorize(x, v);
  for (int j = 1; j < first_small_level; ++j) {
    grey[j].compute_root().parallel(y, strip).vectorize(x, v);
    remapped[j]
        .compute_root()
        .reorder_storage(x, k, y)
        .reorder(k, y)
        .split(y, yo, y, strip)
        .parallel(yo)
        .vectorize(x, v);
    result[j].store_at(out, yo).compute_at(out, y).fold_storage(y, 4).vectorize(x, v);
  }
  for (int j = first_small_level; j < depth; ++j) {
    grey[j].compute_root();
    remapped[j].compute_root().parallel(k);
    result[j].compute_root();
  }
  // Down-sampling reads each value many times, so it has a stored copy. The result reads only two levels k of them.
  remapped[0].clone_in(half_height[1]).store_at(remapped[1], yo).compute_at(remapped[1], y).vectorize(x, v);
  return whole;
}

}  // namespace twins
