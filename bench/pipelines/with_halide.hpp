// Calls a twin that generate.cpp compiled. Its `_argv` entry needs no generated header, so this parses before a build.
#pragma once

#include <HalideRuntime.h>

#include <array>
#include <type_traits>

#include "reference/grid.hpp"

namespace bench {

using twin = int(void** arguments);  // On an error, Halide's runtime prints it and aborts.

// Gives Halide a pool of this many threads, and an allocator that keeps freed memory.
void prepare_halide(int threads);

template <class T> struct halide_argument {
  T scalar;
  void* address() { return &scalar; }
};

template <class T, int N> struct halide_argument<reference::grid<T, N>> {
  reference::grid<T, N> array;
  halide_dimension_t dimensions[N] = {};
  halide_buffer_t buffer = {};

  void* address() {
    using element = std::remove_const_t<T>;
    for (int d = 0; d < N; ++d) dimensions[d] = {array.begin(d), array.extent[d], static_cast<int>(array.stride(d))};
    buffer.host = reinterpret_cast<std::uint8_t*>(const_cast<element*>(array.data));
    buffer.type = halide_type_of<element>();
    buffer.dimensions = N;
    buffer.dim = dimensions;
    return &buffer;
  }
};

template <class... Args> void call_twin(twin* function, int threads, Args... args) {
  prepare_halide(threads);
  function(std::array{halide_argument<Args>{args}.address()...}.data());
}

}  // namespace bench
