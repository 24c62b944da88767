// The gallery's deblur, compiled apart.
#include "gallery/deblur.hpp"
#include "gradients/with_pleat.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <> double bench::with_pleat::deblur<bench::compiled>(int threads, const blurred_photo& given) {
  double loss = 0;
  pleat::pipeline<as_asked<gallery::deblur>>(pleat::cpu{threads}, view_of(given.guess), view_of(given.kernel),
                                             view_of(given.seen), loss);
  return loss;
}
