// The gallery's hist, compiled apart from its peers.
#include "gallery/hist.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::hist<bench::compiled>(int threads, grid<const std::uint8_t, 3> in, grid<std::uint8_t, 3> out) {
  pleat::pipeline<as_asked<gallery::hist>>(on_cpu(threads), view_of(in), view_of(out));
}
