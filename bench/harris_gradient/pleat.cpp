// The gradient of the gallery's harris, compiled apart.
#include "gallery/harris.hpp"
#include "gradients/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::harris_gradient(int threads, grid<const float, 3> in, grid<const float, 2> cotangent,
                                        grid<float, 3> d_in) {
  pleat::gradient<gallery::harris, "in">(pleat::cpu{threads}, view_of(in), view_of(cotangent), view_of(d_in));
}
