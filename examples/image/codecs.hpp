// What image.cpp asks of the two codecs. Their errors are exceptions, thrown from the C libraries' callbacks.
#pragma once

#include <cstdio>
#include <span>
#include <stdexcept>
#include <string>

#include "image/image.hpp"

namespace image {

picture decode_png(std::FILE* file);
picture decode_jpeg(std::FILE* file);
void encode_png(const picture& photo, std::FILE* file);

// Undoes the orientation that a camera recorded in `exif`, which starts at its TIFF header.
picture upright(picture stored, std::span<const std::uint8_t> exif);

// A header of a few bytes can claim gigabytes, so this comes before any allocation.
inline void require_sane_size(std::uint64_t width, std::uint64_t height) {
  if (width * height > 250'000'000)
    throw std::runtime_error("the picture is too large: " + std::to_string(width) + " x " + std::to_string(height) +
                             " is over the limit of 250 megapixels");
}

}  // namespace image
