// The brightness of a colour, which several pipelines start from.
#pragma once

namespace gallery {

constexpr auto luma(const auto& red, const auto& green, const auto& blue) {
  return 0.299f * red + 0.587f * green + 0.114f * blue;
}

}  // namespace gallery
