// Inputs made from the bundled photograph, since the time of a look-up or a scatter depends on the data.
#pragma once

#include <limits>
#include <random>
#include <type_traits>

#include "image/image.hpp"
#include "reference/grid.hpp"

namespace bench {

// The photograph tiled without end, mirrored so that there are no seams. Samples lie in [0, 1].
inline float photo_at(int x, int y, int channel) {
  static const image::picture photo = image::read(BUNDLED_PHOTO);
  const auto mirrored = [](int at, int size) { return at / size % 2 == 0 ? at % size : size - 1 - at % size; };
  return photo(mirrored(x, photo.width), mirrored(y, photo.height), channel);
}

template <class T> void fill_from_photo(reference::grid<T, 2> plane, int channel) {
  constexpr float white = std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1;
  constexpr float rounding = std::is_integral_v<T> ? 0.5f : 0;
  for (int y = 0; y < plane.extent[1]; ++y)
    for (int x = 0; x < plane.extent[0]; ++x) plane(x, y) = static_cast<T>(white * photo_at(x, y, channel) + rounding);
}

template <int N> void fill_with_noise(reference::grid<float, N> all, float low = -1, float high = 1) {
  std::mt19937 random(static_cast<unsigned>(all.size()));
  std::generate_n(all.data, all.size(), [&] { return std::uniform_real_distribution(low, high)(random); });
}

// The green channel. Integers span their type.
template <class T> reference::array<T, 2> photo_plane(int width = 1536, int height = 2560) {
  reference::array<T, 2> plane({width, height});
  fill_from_photo(plane, 1);
  return plane;
}

template <class T> reference::array<T, 3> photo_rgb(int width = 1536, int height = 2560) {
  reference::array<T, 3> rgb({width, height, 3});
  for (int c = 0; c < 3; ++c) fill_from_photo<T>({&rgb(0, 0, c), {width, height}}, c);
  return rgb;
}

}  // namespace bench
