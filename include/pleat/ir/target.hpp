// What a definition is compiled for.
#pragma once

#include "../core/element.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {

// What the passes need to know of the processor or GPU, and the limits of the file.
struct machine {
  int vector_bytes = 0;  // 0 if kernels are scalar.
  bool has_fma = false;
  bool is_gpu = false;
  int max_nodes = 20000;
  int max_accesses = 32;
  int min_run = 256;  // Producers are computed for at least this many points of a row, however fine their compute_at.
  int long_stencil = 256;  // In nodes. The gradient of one pads its inputs.
  int permuted_bytes = 0;
  bool picks_bytes = false;
  int cache_bytes = 1 << 20;        // That one core has to itself.
  int last_cache_bytes = 32 << 20;  // That the cores share.
  int shared_bytes = 32 << 10;      // Of a GPU's shared memory, that one block may plan on.
  bool has_ranks = false;           // Whether processes share the call.

  // Of elements of 4 and 8 bytes.
  constexpr bool masks_loads() const { return vector_bytes >= 32; }

  // A stage this large would not stay in the last cache anyway.
  constexpr int streamed_bytes() const { return last_cache_bytes / 4 * 3; }
};

// What follows is local to the file, whose flags and macros it depends on.

// Past this many nodes a graph is refused.
#ifdef PLEAT_MAX_NODES
constexpr int node_limit = PLEAT_MAX_NODES;
#else
constexpr int node_limit = machine{}.max_nodes;
#endif

// Past this many unrelated indices into one stage, a definition is taken to read all that the call needs of it.
#ifdef PLEAT_MAX_ACCESSES
constexpr int access_limit = PLEAT_MAX_ACCESSES;
#else
constexpr int access_limit = machine{}.max_accesses;
#endif

// pleat::native defines these two.
#ifdef PLEAT_CACHE_BYTES
constexpr int host_cache_bytes = PLEAT_CACHE_BYTES;
#else
constexpr int host_cache_bytes = machine{}.cache_bytes;
#endif

#ifdef PLEAT_LAST_CACHE_BYTES
constexpr int host_last_cache_bytes = PLEAT_LAST_CACHE_BYTES;
#else
constexpr int host_last_cache_bytes = machine{}.last_cache_bytes;
#endif

static_assert(host_cache_bytes >= 1 << 14 && host_last_cache_bytes >= 1 << 14,
              "pleat: PLEAT_CACHE_BYTES and PLEAT_LAST_CACHE_BYTES count bytes, and are at least 16384");

constexpr machine host{.vector_bytes = PLEAT_VECTOR_BYTES,
                       .has_fma = PLEAT_HAS_FMA != 0,
                       .max_nodes = node_limit,
                       .max_accesses = access_limit,
                       .permuted_bytes = PLEAT_PERMUTED_BYTES,
                       .picks_bytes = PLEAT_PICKS_BYTES != 0,
                       .cache_bytes = host_cache_bytes,
                       .last_cache_bytes = host_last_cache_bytes};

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
