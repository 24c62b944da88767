// The gallery's local_laplacian, compiled apart from its peers.
#include "gallery/local_laplacian.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::local_laplacian(int threads, grid<const std::uint16_t, 3> in, int levels, float alpha,
                                        float beta, grid<std::uint16_t, 3> out) {
  pleat::pipeline<gallery::local_laplacian>(pleat::cpu{.threads = threads}, view_of(in), levels, alpha, beta,
                                            view_of(out));
}
