// A graph past the limit on nodes, which the user may set.
#define PLEAT_MAX_NODES 500
#include <pleat/pleat.hpp>

using namespace pleat;

template <int Terms> constexpr void long_sum(graph& g) {
  const axis x{g, "x"};
  const input<float, 1> in{g, "in"};
  const stage<float, 1> out{g, "out"};
  expr<float> total = 0;
  for (int i = 0; i < Terms; ++i) total += in(x + i);
  out(x) = total;
  g.output(out);
}

#if defined(CASE_too_many_nodes)
// expect: "the graph has more than 500 nodes", "define PLEAT_MAX_NODES to be larger"
auto order() { return pipeline<long_sum<200>>.order(); }
#else
auto order() { return pipeline<long_sum<3>>.order(); }
#endif
