// The product of two column-major matrices in Halide.
#pragma once

#include "pipelines/twin.hpp"

namespace twins {

inline twin matmul(bool /*by_hand*/) {
  ImageParam a(Float(32), 2, "a"), b(Float(32), 2, "b");
  Var i("i"), j("j"), ii("ii"), ji("ji");
  Func dot("dot"), c("c");

  RDom k(0, a.dim(1).extent());
  dot(i, j) = 0.0f;
  dot(i, j) += a(i, k) * b(k, j);
  c(i, j) = dot(i, j);

  // A tile's sums fill half the vector registers. Each task packs its rows of `a`, and sweeps them across `b`.
  const int v = lanes<float>(), vectors = v == 16 ? 4 : 2;
  for (const OutputImageParam& matrix : {OutputImageParam(a), OutputImageParam(b), c.output_buffer()})
    start_at_zero(matrix);
  c.tile(i, j, ii, ji, vectors * v, 4).reorder(ii, ji, j, i).parallel(i).vectorize(ii, v).unroll(ii).unroll(ji);
  dot.compute_at(c, j).vectorize(i, v).unroll(i).unroll(j);
  dot.update().reorder(i, j, k).vectorize(i, v).unroll(i).unroll(j);
  a.in().compute_at(c, i).vectorize(_0, v).unroll(_0);
  return {{a, b}, c};
}

}  // namespace twins
