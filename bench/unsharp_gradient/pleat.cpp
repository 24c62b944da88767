// The gradient of the gallery's unsharp, compiled apart.
#include "gallery/unsharp.hpp"
#include "gradients/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::unsharp_gradient(int threads, grid<const float, 3> in, grid<const float, 3> cotangent,
                                         grid<float, 3> d_in) {
  pleat::gradient<gallery::unsharp, "in">(pleat::cpu{threads}, view_of(in), view_of(cotangent), view_of(d_in));
}
