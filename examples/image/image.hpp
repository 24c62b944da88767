// Pictures in memory, to and from files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace image {

// Samples are as the file encodes them, not linear light, scaled to [0, 1].
struct picture {
  int width = 0;
  int height = 0;
  int planes = 3;                     // Red, green, blue and perhaps alpha.
  std::vector<float> samples;         // Indexed (x, y, plane), x fastest.
  int bit_depth = 8;                  // 8 or 16: what is worth writing back.
  double gamma = 0;                   // As a PNG states it; 0 if unstated.
  std::vector<std::uint8_t> profile;  // The ICC profile of an RGB file; may be empty.

  picture(int width, int height, int planes)
      : width(width), height(height), planes(planes), samples(index(0, 0, planes)) {}

  std::size_t index(int x, int y, int plane) const {
    return (static_cast<std::size_t>(plane) * height + y) * width + x;
  }
  float& operator()(int x, int y, int plane) { return samples[index(x, y, plane)]; }
  float operator()(int x, int y, int plane) const { return samples[index(x, y, plane)]; }
};

// Both throw a std::runtime_error that names the file and the cause.
picture read(const std::filesystem::path& path);                          // Any PNG or JPEG, turned upright.
void write_png(const picture& photo, const std::filesystem::path& path);  // The whole file or nothing.

}  // namespace image
