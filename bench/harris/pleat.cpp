// The gallery's harris, compiled apart from its peers.
#include "gallery/harris.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <> void bench::with_pleat::harris<bench::compiled>(int threads, grid<const float, 3> in, grid<float, 2> out) {
  pleat::pipeline<as_asked<gallery::harris>>(on_cpu(threads), view_of(in), view_of(out));
}
