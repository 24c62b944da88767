// The graph that a definition builds.
#pragma once

#include "../core/message.hpp"
#include "../ir/program.hpp"

namespace pleat {

class graph;

namespace detail {

// The way in to what handles keep private.
struct access {
  static constexpr program& program_of(graph& g);
  static constexpr graph* owner(const auto& handle) { return handle.owner(); }
  static constexpr node_id emit(const auto& e, program& p) { return e.emit(p); }
  static constexpr auto id(const auto& handle) { return handle.id_; }
  template <class Handle> static constexpr Handle make(const auto&... parts) { return Handle(parts...); }
};

// With no graph there is nowhere to record a refusal. Constant evaluation stops here, and prints this name.
[[noreturn]] inline void this_stage_is_an_empty_handle_so_declare_it_with_a_graph() {
  fail("this stage is an empty handle; declare it with a graph");
}

// A recorded refusal would let the definition run to its end, however far off, so this too stops constant evaluation.
// At run time it does nothing, and the passes refuse the graph.
template <int Limit> void the_graph_has_too_many_nodes_so_use_ranges_or_raise_PLEAT_MAX_NODES_above() {}

constexpr program& program_of(graph* g) {
  if (g == nullptr) this_stage_is_an_empty_handle_so_declare_it_with_a_graph();
  program& p = access::program_of(*g);
  if (p.nodes.size() > p.target.max_nodes)
    the_graph_has_too_many_nodes_so_use_ranges_or_raise_PLEAT_MAX_NODES_above<node_limit>();
  return p;
}

}  // namespace detail

class graph {
 public:
  constexpr explicit graph(detail::machine target) : program_{target} {}
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  constexpr ~graph() = default;

  constexpr pleat::target target() const { return pleat::target{program_.target}; }

  // Each call appends to the pipeline's outputs.
  template <class... Stages> constexpr auto output(const Stages&... stages) {
    constexpr bool are_stages = (requires { stages.compute_root(); } && ...);
    static_assert(are_stages, "pleat: an output is a stage; assign the expression to one");
    if constexpr (are_stages) (program_.outputs.push(detail::access::id(stages)), ...);
  }

 private:
  friend detail::access;

  detail::program program_;
};

constexpr detail::program& detail::access::program_of(graph& g) { return g.program_; }

}  // namespace pleat
