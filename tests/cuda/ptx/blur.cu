// Compiled only to PTX, which a test reads.
#include "gallery/blur.hpp"

#include <pleat/cuda.hpp>

void blur(pleat::device_view<std::uint16_t, 2> in, pleat::device_view<std::uint16_t, 2> out) {
  pleat::pipeline<gallery::blur>(pleat::gpu{}, in, out);
}
