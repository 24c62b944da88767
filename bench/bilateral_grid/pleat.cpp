// The gallery's bilateral_grid, compiled apart from its peers.
#include "gallery/bilateral_grid.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::bilateral_grid<bench::compiled>(int threads, grid<const float, 2> in, float r,
                                                        grid<float, 2> out) {
  pleat::pipeline<as_asked<gallery::bilateral_grid>>(on_cpu(threads), view_of(in), r, view_of(out));
}
