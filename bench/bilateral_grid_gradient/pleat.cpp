// The gradient of the gallery's bilateral_grid, compiled apart.
#include "gallery/bilateral_grid.hpp"
#include "gradients/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::bilateral_grid_gradient(int threads, grid<const float, 2> in, float r,
                                                grid<const float, 2> cotangent, grid<float, 2> d_in) {
  pleat::gradient<gallery::bilateral_grid, "in">(pleat::cpu{threads}, view_of(in), r, view_of(cotangent),
                                                 view_of(d_in));
}
