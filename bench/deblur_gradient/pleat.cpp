// The gradient of the gallery's deblur in its image, compiled apart.
#include "gallery/deblur.hpp"
#include "gradients/with_pleat.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::deblur_gradient<bench::compiled>(int threads, const blurred_photo& given,
                                                         grid<float, 3> d_guess) {
  pleat::gradient<as_asked<gallery::deblur>, "guess">(pleat::cpu{threads}, view_of(given.guess), view_of(given.kernel),
                                                      view_of(given.seen), 1.0, view_of(d_guess));
}
