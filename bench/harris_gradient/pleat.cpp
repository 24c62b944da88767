// The gradient of the gallery's harris, compiled apart.
#include "gallery/harris.hpp"
#include "gradients/with_pleat.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::harris_gradient<bench::compiled>(int threads, grid<const float, 3> in,
                                                         grid<const float, 2> cotangent, grid<float, 3> d_in) {
  pleat::gradient<as_asked<gallery::harris>, "in">(pleat::cpu{threads}, view_of(in), view_of(cotangent), view_of(d_in));
}
