// The gallery's matmul, compiled apart from its peers.
#include "gallery/matmul.hpp"
#include "pipelines/scheduling.hpp"
#include "reference/view_of.hpp"

template <>
void bench::with_pleat::matmul<bench::compiled>(int threads, grid<const float, 2> a, grid<const float, 2> b,
                                                grid<float, 2> c) {
  pleat::pipeline<as_asked<gallery::matmul>>(on_cpu(threads), view_of(a), view_of(b), view_of(c));
}
