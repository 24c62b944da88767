// The gallery's local_laplacian, compiled apart from its peers.
#include "gallery/local_laplacian.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::local_laplacian<bench::compiled>(int threads, grid<const std::uint16_t, 3> in, int levels,
                                                         float alpha, float beta, grid<std::uint16_t, 3> out) {
  pleat::pipeline<as_asked<gallery::local_laplacian>>(on_cpu(threads), view_of(in), levels, alpha, beta, view_of(out));
}
