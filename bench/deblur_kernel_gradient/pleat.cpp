// The gradient of the gallery's deblur in its image and its kernel, compiled apart.
#include "gallery/deblur.hpp"
#include "gradients/with_pleat.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::deblur_kernel_gradient<bench::compiled>(int threads, const blurred_photo& given,
                                                                grid<float, 3> d_guess, grid<float, 2> d_kernel) {
  pleat::gradient<as_asked<gallery::deblur>, "guess", "kernel">(pleat::cpu{threads}, view_of(given.guess),
                                                                view_of(given.kernel), view_of(given.seen), 1.0,
                                                                view_of(d_guess), view_of(d_kernel));
}
