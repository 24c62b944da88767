// What the fitting examples show: a progress bar with the loss, and pictures side by side.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>
#include <vector>

#include <pleat/core/view.hpp>

#include "image/image.hpp"

namespace fitting {

// On a terminal it is redrawn in place, and every tenth of the way stays.
inline void show_progress(int done, int steps, double loss) {
  constexpr int width = 30;
  const bool stays = done == 1 || done * 10 / steps != (done - 1) * 10 / steps;
  if (!stays && isatty(STDOUT_FILENO) == 0) return;
  const std::string bar(width * done / steps, '#');
  std::printf("[%-*s] %3d of %d, loss %-12.6g%c", width, bar.c_str(), done, steps, loss, stays ? '\n' : '\r');
  std::fflush(stdout);
}

// A plane as a grey picture.
inline pleat::view<const float, 3> as_colour(pleat::view<const float, 2> v) {
  return {v.data(), {v.extent(0), v.extent(1), 3}, {v.stride(0), v.stride(1), 0}};
}

// They have one size. Values run from `black` to `white`.
inline void write_side_by_side(const char* name, const std::vector<pleat::view<const float, 3>>& pictures,
                               float black = 0, float white = 1) {
  const int width = pictures[0].extent(0), height = pictures[0].extent(1);
  image::picture all(width * static_cast<int>(pictures.size()), height, 3);
  for (int c = 0; c < 3; ++c)
    for (int y = 0; y < height; ++y)
      for (int x = 0; x < all.width; ++x)
        all(x, y, c) = (pictures[x / width](x % width, y, c) - black) / (white - black);
  image::write_png(all, name);
  std::printf("Wrote %s\n", std::filesystem::absolute(name).string().c_str());
}

// Runs an example, which returns whether it met its own check.
inline int exit_status_of(bool (*example)()) try { return example() ? 0 : 1; } catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}

}  // namespace fitting
