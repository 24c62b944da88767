// The gallery's pipelines that have gradients, and the README's blur, as a Python module.

#include <pleat/python.hpp>

#include "gallery/bilateral_grid.hpp"
#include "gallery/deblur.hpp"
#include "gallery/harris.hpp"
#include "gallery/readme_blur.hpp"
#include "gallery/unsharp.hpp"
#include "gallery/wave.hpp"

PLEAT_MODULE(workloads, m) {
  using namespace gallery;
  m.def<readme_blur>("blur");
  m.def<harris, "in">("harris", "", {.origins = {{"out", {3, 3}}}});
  m.def<unsharp, "in">("unsharp");
  m.def<bilateral_grid, "in">("bilateral_grid");
  m.def<deblur, "guess">("deblur", "", {.origins = {{"kernel", {-deblur_radius, -deblur_radius}}}});
  m.def<wave, "speed">("wave", "", {.where = {.flush_denormals = true}});
}
