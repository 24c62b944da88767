// The gallery's nl_means, compiled apart from its peers.
#include "gallery/nl_means.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::nl_means(int threads, grid<const float, 2> in, float strictness, grid<float, 2> out) {
  pleat::pipeline<gallery::nl_means>(pleat::cpu{.threads = threads}, view_of(in), strictness, view_of(out));
}
