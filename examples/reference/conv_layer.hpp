// A convolution layer, with the output's channels innermost.
#pragma once

#include "grid.hpp"

namespace reference {

inline void conv_layer(grid<const float, 4> in, grid<const float, 4> filter, grid<const float, 1> bias,
                       grid<float, 4> out) {
  const int channels = out.extent[0];
  for (int n = 0; n < out.extent[3]; ++n)
    for (int y = 0; y < out.extent[2]; ++y)
      for (int x = 0; x < out.extent[1]; ++x) {
        float* __restrict const totals = &out(0, x, y, n);
        std::copy_n(bias.data, channels, totals);
        for (int tap = 0; tap < 9; ++tap)
          for (int k = 0; k < in.extent[0]; ++k) {
            const float value = in(k, x + tap % 3, y + tap / 3, n);
            const float* const weights = &filter(0, k, tap % 3, tap / 3);
            for (int c = 0; c < channels; ++c) totals[c] += weights[c] * value;
          }
        for (int c = 0; c < channels; ++c) totals[c] = std::max(totals[c], 0.0f);
      }
}

}  // namespace reference
