// Compiled only to PTX, with -G.
#include "gallery/harris.hpp"

#include <pleat/cuda.hpp>

void harris(pleat::device_view<float, 3> in, pleat::device_view<float, 2> out) {
  pleat::pipeline<gallery::harris>(pleat::gpu{}, in, out);
}
