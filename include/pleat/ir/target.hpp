// What a definition is compiled for.
#pragma once

#include "../core/compiler.hpp"
#include "../core/element.hpp"

// Past this many nodes a graph is refused.
#ifndef PLEAT_MAX_NODES
#define PLEAT_MAX_NODES 20000
#endif

// Past this many unrelated indices into one stage, a definition is taken to read all that the call needs of it.
#ifndef PLEAT_MAX_ACCESSES
#define PLEAT_MAX_ACCESSES 32
#endif

#include "../core/begin.hpp"

namespace pleat {
namespace detail {

struct machine {
  int vector_bytes = 0;  // 0 if kernels are scalar.
  bool has_fma = false;
  bool is_gpu = false;
  int max_nodes = 20000;
  int max_accesses = 32;
  int min_run = 256;  // Producers are computed for at least this many points of a row, however fine their compute_at.
  int permuted_bytes = 0;
};

// Local to the file, whose flags and macros it depends on.
constexpr machine host{.vector_bytes = PLEAT_VECTOR_BYTES,
                       .has_fma = PLEAT_HAS_FMA != 0,
                       .max_nodes = PLEAT_MAX_NODES,
                       .max_accesses = PLEAT_MAX_ACCESSES,
                       .permuted_bytes = PLEAT_PERMUTED_BYTES};

}  // namespace detail

class target {
 public:
  constexpr explicit target(detail::machine machine) : machine_(machine) {}

  constexpr bool is_gpu() const { return machine_.is_gpu; }

  // How many values of T a native vector holds.
  template <detail::element_type T> constexpr int lanes() const {
    return machine_.vector_bytes == 0 ? 1 : machine_.vector_bytes / static_cast<int>(sizeof(T));
  }

 private:
  detail::machine machine_;
};

}  // namespace pleat

#include "../core/end.hpp"
