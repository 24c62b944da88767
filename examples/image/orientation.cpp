// Turns a picture as its Exif orientation tag asks: cameras store the sensor's rows, however they were held.
#include <utility>

#include "image/codecs.hpp"

namespace image {
namespace {

// 1 to 8. Like viewers, this takes absent or damaged metadata to mean 1, upright.
std::size_t orientation_in(std::span<const std::uint8_t> exif) {
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    if (at + bytes > exif.size()) return value;
    for (std::size_t i = 0; i < bytes; ++i) value = value << 8 | exif[at + (exif[0] == 'M' ? i : bytes - 1 - i)];
    return value;
  };
  constexpr std::size_t orientation_tag = 0x0112, entry_size = 12;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * entry_size, value = number(entry + 8, 2);
    if (number(entry, 2) == orientation_tag && value >= 1 && value <= 8) return value;
  }
  return 1;
}

}  // namespace

picture upright(picture stored, std::span<const std::uint8_t> exif) {
  const std::size_t orientation = orientation_in(exif);
  if (orientation == 1) return stored;
  const bool transposed = orientation >= 5;
  const bool mirror_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool mirror_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;

  picture turned = stored;
  if (transposed) std::swap(turned.width, turned.height);
  for (int plane = 0; plane < stored.planes; ++plane)
    for (int y = 0; y < stored.height; ++y)
      for (int x = 0; x < stored.width; ++x) {
        const int u = mirror_x ? stored.width - 1 - x : x, v = mirror_y ? stored.height - 1 - y : y;
        (transposed ? turned(v, u, plane) : turned(u, v, plane)) = stored(x, y, plane);
      }
  return turned;
}

}  // namespace image
