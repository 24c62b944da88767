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

// Small as written.
template <int Stages> constexpr void doubling_chain(graph& g) {
  const axis x{g, "x"};
  stage<float, 1> last = input<float, 1>{g, "in"};
  for (int i = 0; i < Stages; ++i) {
    const stage<float, 1> next{g};
    next(x) = last(2 * x) + last(2 * x + 1);
    last = i + 1 < Stages ? next.compute_inline() : next;
  }
  g.output(last);
}

#if defined(CASE_too_many_nodes)
// expect: "the_graph_has_too_many_nodes_so_use_ranges_or_raise_PLEAT_MAX_NODES_above", "500"
auto order() { return pipeline<long_sum<2000>>.order(); }  // here
#elif defined(CASE_too_many_nodes_once_inlined)
// expect: "the graph has more than 500 nodes", "define PLEAT_MAX_NODES to be larger"
auto order() { return pipeline<doubling_chain<20>>.order(); }  // here
#else
auto orders() { return std::pair(pipeline<long_sum<3>>.order(), pipeline<doubling_chain<2>>.order()); }
#endif
