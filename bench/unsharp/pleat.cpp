// The gallery's unsharp, compiled apart from its peers.
#include "gallery/unsharp.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <> void bench::with_pleat::unsharp<bench::compiled>(int threads, grid<const float, 3> in, grid<float, 3> out) {
  pleat::pipeline<as_asked<gallery::unsharp>>(on_cpu(threads), view_of(in), view_of(out));
}
