// The sizes of the caches, which the user may set.
#if defined(CASE_size_in_kilobytes)
// expect: "PLEAT_CACHE_BYTES and PLEAT_LAST_CACHE_BYTES count bytes"
#define PLEAT_CACHE_BYTES 512
#include <pleat/pleat.hpp>  // here
#else
#define PLEAT_CACHE_BYTES 65536
#define PLEAT_LAST_CACHE_BYTES 262144
#include <pleat/pleat.hpp>

using namespace pleat;

constexpr void ramp(graph& g) {
  const axis x{g, "x"};
  const stage<int, 1> out{g, "out"};
  out(x) = x;
  g.output(out);
}

static_assert(detail::host.cache_bytes == 65536);
static_assert(detail::back_end_of<ramp>().streamed_bytes == 196608);
#endif
