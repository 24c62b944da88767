// The gradient of the gallery's bilateral_grid, compiled apart.
#include "gallery/bilateral_grid.hpp"
#include "gradients/with_pleat.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::bilateral_grid_gradient<bench::compiled>(int threads, grid<const float, 2> in, float r,
                                                                 grid<const float, 2> cotangent, grid<float, 2> d_in) {
  pleat::gradient<as_asked<gallery::bilateral_grid>, "in">(pleat::cpu{threads}, view_of(in), r, view_of(cotangent),
                                                           view_of(d_in));
}
