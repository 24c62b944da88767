// The gallery's gradients as ordinary functions. Each is defined by its workload's pleat.cpp.
#pragma once

#include "pipelines/with_pleat.hpp"

namespace bench::with_pleat {

struct blurred_photo {
  grid<const float, 3> guess;
  grid<const float, 2> kernel;
  grid<const float, 3> seen;
};

template <scheduling>
void harris_gradient(int threads, grid<const float, 3> in, grid<const float, 2> cotangent, grid<float, 3> d_in);
template <scheduling>
void unsharp_gradient(int threads, grid<const float, 3> in, grid<const float, 3> cotangent, grid<float, 3> d_in);
template <scheduling>
void bilateral_grid_gradient(int threads, grid<const float, 2> in, float r, grid<const float, 2> cotangent,
                             grid<float, 2> d_in);
template <scheduling> double deblur(int threads, const blurred_photo& given);
template <scheduling> void deblur_gradient(int threads, const blurred_photo& given, grid<float, 3> d_guess);
template <scheduling>
void deblur_kernel_gradient(int threads, const blurred_photo& given, grid<float, 3> d_guess, grid<float, 2> d_kernel);

}  // namespace bench::with_pleat
