// Finds the stages that a definition reads only in a loop of one step or none. A call that takes none does not need
// them.
#pragma once

#include "dependences.hpp"

namespace pleat::detail {

struct optional_reads {
  node_id steps = no_node;
  list<stage_id> stages = {};
};

constexpr optional_reads optional_reads_of(const program& p, definition_id d, const dependences& deps) {
  optional_reads found;
  for (const node_id id : deps.nodes)
    if (found.steps == none) found.steps = optional_steps_of(p, p.nodes[id]);
  if (found.steps == none) return found;

  const auto is_always_run = [&](node_id, const node& n) { return optional_steps_of(p, n) != found.steps; };
  const list<node_id> always = traversal{}(p.nodes, p.definitions[d].root, is_always_run);
  list<stage_id> always_read;
  for (const node_id id : always)
    if (p.nodes[id].op == opcode::read) always_read.include(p.nodes[id].stage());
  for (const node_id id : deps.reads)
    if (!always_read.contains(p.nodes[id].stage())) found.stages.include(p.nodes[id].stage());
  return found;
}

}  // namespace pleat::detail
