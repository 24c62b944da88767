// The gallery's heat, compiled apart from its peers.
#include "gallery/heat.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <> void bench::with_pleat::heat<bench::compiled>(int threads, grid<const float, 3> u, grid<float, 3> next) {
  pleat::pipeline<as_asked<gallery::heat>>(on_cpu(threads), view_of(u), view_of(next));
}
