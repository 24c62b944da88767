// The same calls, for a .cpp file and a .cu file to compile.
#pragma once

#include <pleat/pleat.hpp>

#include "gallery/bilateral_grid.hpp"
#include "gallery/harris.hpp"
#include "gallery/iir_blur.hpp"
#include "gallery/matmul.hpp"
#include "gallery/readme_blur.hpp"
#include "gallery/unsharp.hpp"

namespace bench {

// From one colour image to part of another.
using image_call = void (*)(pleat::cpu where, pleat::view<const float, 3> in, pleat::view<float, 3> out);

struct named_call {
  const char* name;
  image_call run;
};

template <class T> pleat::view<T, 2> first_plane(pleat::view<T, 3> image) {
  return {image.data(), {image.extent(0), image.extent(1)}};
}

static constexpr named_call calls[] = {
    {"readme_blur",
     [](auto where, auto in, auto out) {
       pleat::pipeline<gallery::readme_blur>(where, first_plane(in), 2.0f, first_plane(out));
     }},
    {"harris",
     [](auto where, auto in, auto out) {
       const pleat::box<2> inside{{3, in.end(0) - 3}, {3, in.end(1) - 3}};
       pleat::pipeline<gallery::harris>(where, in, first_plane(out).crop(inside));
     }},
    {"unsharp", [](auto where, auto in, auto out) { pleat::pipeline<gallery::unsharp>(where, in, out); }},
    {"iir_blur", [](auto where, auto in, auto out) { pleat::pipeline<gallery::iir_blur>(where, in, 0.5f, out); }},
    {"bilateral_grid",
     [](auto where, auto in, auto out) {
       pleat::pipeline<gallery::bilateral_grid>(where, first_plane(in), 0.1f, first_plane(out));
     }},
    {"matmul",
     [](auto where, auto in, auto out) {
       pleat::pipeline<gallery::matmul>(where, first_plane(in), first_plane(in), first_plane(out));
     }},
};

const named_call* calls_in_cu_file();

}  // namespace bench
