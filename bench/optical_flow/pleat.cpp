// The gallery's optical_flow, compiled apart from its peers.
#include "gallery/optical_flow.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::optical_flow(int threads, grid<const float, 2> first, grid<const float, 2> second,
                                     grid<float, 3> flow) {
  pleat::pipeline<gallery::optical_flow>(pleat::cpu{.threads = threads}, view_of(first), view_of(second),
                                         view_of(flow));
}
