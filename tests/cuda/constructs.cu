#include "on_gpu.hpp"

#include "gpu/constructs.hpp"

namespace {

constexpr bool builds_an_edge_on_a_constant_region() {
  pleat::graph g{pleat::detail::any_gpu};
  const pleat::axis x{g}, y{g};
  const pleat::stage<int, 2> f{g};
  f(x, y) = x + y;
  pleat::edge_clamp(f, {{0, 4}, {1, 5}});
  return true;
}
static_assert(builds_an_edge_on_a_constant_region());

}  // namespace
