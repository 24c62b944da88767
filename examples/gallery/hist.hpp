// Histogram equalisation of the brightness of an RGB image.
#pragma once

#include <cstdint>

#include <pleat/pleat.hpp>

#include "luma.hpp"

namespace gallery {

constexpr void hist(pleat::graph& g) {
  using namespace pleat;
  axis x{g, "x"}, y{g, "y"}, c{g, "c"}, bin{g, "bin"};
  input<std::uint8_t, 3> in{g, "in"};
  range i{g, "i", in.begin(0), in.end(0)}, j{g, "j", in.begin(1), in.end(1)}, r{g, "r", 1, 256};
  stage<float, 2> brightness{g, "brightness"};
  stage<int, 2> bins{g, "bins"}, row_counts{g, "row_counts"};
  stage<std::int64_t, 1> counts{g, "counts"}, cumulative{g, "cumulative"};
  stage<float, 1> equalised{g, "equalised"};
  stage<std::uint8_t, 3> out{g, "out"};

  brightness(x, y) = luma(in(x, y, 0), in(x, y, 1), in(x, y, 2));
  bins(x, y) = cast<int>(clamp(brightness(x, y), 0, 255));
  row_counts(bin, y) = 0;
  row_counts(bins(i, y), y) += 1;
  counts(bin) = sum<std::int64_t>(j, row_counts(bin, j));
  cumulative(bin) = counts(bin);
  cumulative(r) += cumulative(r - 1);
  const auto pixels = cast<float>(in.extent(0)) * in.extent(1);
  equalised(bin) = clamp(cumulative(bin) * (255 / pixels), 0, 255);

  const auto e = equalised(cast<int>(clamp(brightness(x, y), 0, 255)));
  const auto cr = 0.713f * (in(x, y, 0) - brightness(x, y)) + 128, cb = 0.564f * (in(x, y, 2) - brightness(x, y)) + 128;
  const expr<float> red = e + 1.4f * (cr - 128), green = e - 0.343f * (cb - 128) - 0.711f * (cr - 128),
                    blue = e + 1.765f * (cb - 128);
  out(x, y, c) = cast<std::uint8_t>(select(c == 0, red, select(c == 1, green, blue)));
  g.output(out);

  brightness.compute_inline();
  equalised.compute_root();
  out.bound(c, 0, 3).reorder(c, x, y).unroll(c);
  if (g.target().is_gpu()) {
    // A block counts a few rows in shared memory, a warp to each, and one of its threads scans there too.
    axis row{g, "row"}, lane{g, "lane"};
    counts.compute_root().split(j, j, row, 8).reorder(row, bin, j).gpu_threads(bin).gpu_blocks(j);
    row_counts.bound(bin, 0, 256).compute_at(counts, j).update(0).split(i, i, lane, 32).gpu_threads(lane, y);
    bins.compute_inline();
    cumulative.bound(bin, 0, 256).compute_at(equalised, bin);
    equalised.gpu_tile(bin, 256);
    out.vectorize(x, 4).gpu_tile(x, y, 32, 8);
    return;
  }
  // Counting four rows side by side keeps a run of one colour from waiting on one counter.
  row_counts.compute_root().update(0).unroll(y, 4).parallel(y);
  bins.compute_at(row_counts, y);
  out.parallel(y, 8).vectorize(x, 32);
}

}  // namespace gallery
