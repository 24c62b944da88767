// What the Halide twins share. Only generate.cpp includes them, since Halide.h is slow to parse.
#pragma once

#include <Halide.h>

#include <vector>

namespace twins {

using namespace Halide;
using namespace Halide::ConciseCasts;

// A pipeline, which is scheduled if it was asked for `by_hand`. Its function takes the arguments, then the output.
struct twin {
  std::vector<Argument> arguments;
  Func output;
};

template <class T> int lanes() { return get_host_target().natural_vector_size<T>(); }

inline Expr luma(const Func& rgb, const Expr& x, const Expr& y) {
  return 0.299f * rgb(x, y, 0) + 0.587f * rgb(x, y, 1) + 0.114f * rgb(x, y, 2);
}

// Written out, over [begin, end).
Expr sum_of(int begin, int end, auto term) {
  Expr total = term(begin);
  for (int i = begin + 1; i < end; ++i) total += term(i);
  return total;
}

// Repeats the edges along x and y, and leaves any channels alone.
inline Func clamped(const ImageParam& in) {
  return BoundaryConditions::repeat_edge(in, {{0, in.width()}, {0, in.height()}});
}

// Promises that the array starts at coordinate 0, which simplifies the bounds and lets Halide see parities.
inline void start_at_zero(OutputImageParam array) {
  for (int d = 0; d < array.dimensions(); ++d) array.dim(d).set_min(0);
}

// Autoschedulers need estimates. The array is also promised to be just so, and dense, which can only help them.
inline void fix_size(OutputImageParam array, const std::vector<int>& extents, int origin = 0) {
  for (int d = 0, stride = 1; d < array.dimensions(); stride *= extents[d++])
    array.dim(d).set_bounds(origin, extents[d]).set_estimate(origin, extents[d]).set_stride(stride);
}

inline void fix_size(Func output, const std::vector<int>& extents, int origin = 0) {
  fix_size(output.output_buffer(), extents, origin);
  for (int d = 0; d < output.dimensions(); ++d) output.set_estimate(output.args()[d], origin, extents[d]);
}

}  // namespace twins
