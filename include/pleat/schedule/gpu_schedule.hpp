// The schedule for a GPU, where a stage is stored whole, in a block's shared memory, or nowhere but in registers.
#pragma once

#include "schedule.hpp"
#include "tiling.hpp"

namespace pleat::detail {

// Whether each element's updates concern that element alone, so that the stage can be one expression.
constexpr bool fits_in_registers(const program& p, const survey& facts, int stage) {
  for (const stage_info& other : p.stages)
    if (other.owner == stage && other.kind == stage_kind::helper && &other != &p.stages[stage]) return false;
  for (const int d : p.stages[stage].definitions) {
    const int axes = facts[d].axis_count();
    if (axes != p.stages[stage].rank || (axes != facts[d].variables.size() && facts[d].combine == opcode::assign))
      return false;
  }
  return true;
}

// Afterwards a stage's site, unless it is the root, is a loop of the stage whose kernel computes it.
class gpu_scheduler {
 public:
  constexpr gpu_scheduler(program& p, const survey& facts, const list<int>& order)
      : p_(p), facts_(facts), order_(order), stages_(wishes_of(p, facts)), hosts_(p.stages.size(), none) {}

  constexpr schedule run() {
    if (p_.refused()) return {};
    const given_loops given = loops_given(p_, facts_, order_);
    refuse_unsafe_loops(p_, facts_, order_, given);
    result_ = {{}, given.nests, given.unrolled};
    for (int i = order_.size() - 1; i >= 0 && !p_.refused(); --i)
      if (!stages_[order_[i]].place.compute.is_root()) place(order_[i]);
    if (p_.refused()) return {};

    for (int s = 0; s < p_.stages.size(); ++s) {
      result_.placements.push(stages_[s].place);
      result_.placements[s].compute = stages_[p_.stages[s].owner].place.compute;
      if (stages_[s].is_host()) refuse_uses_outside(s);
    }
    return result_;
  }

 private:
  constexpr void place(int stage) {
    placement& where = stages_[stage].place;
    const site at = where.compute;
    const placement& consumer = stages_[hosts_[stage] = at.stage].place;
    if (order_.find(at.stage) <= order_.find(stage))
      return refuse_site(p_, stage, at, "which does not use it; name a consumer, or use compute_root");

    bool is_named = false, is_per_thread = consumer.inlined;
    for (int d = 0; d < p_.definitions.size(); ++d) {
      const nest& n = result_.nests[d];
      if (p_.definitions[d].stage == stage && outermost_position(n, loop_mode::blocks) != none)
        refuse_site(p_, stage, at, "so cannot have blocks of its own; give it gpu_threads alone, or use compute_root");
      if (p_.stages[p_.definitions[d].stage].owner != at.stage || n.position_of(at.name) == none) continue;
      const int threads = outermost_position(n, loop_mode::threads);
      is_named = true;
      is_per_thread =
          is_per_thread || (threads == none ? !consumer.compute.is_root() : n.position_of(at.name) <= threads);
    }
    if (!is_named) refuse_site(p_, stage, at, "which has no such loop; name one of its loops, or use compute_root");
    if (!consumer.compute.is_root()) where.compute = consumer.compute;
    where.inlined = is_per_thread && fits_in_registers(p_, facts_, stage);
  }

  constexpr bool lies_within(int stage, int consumer) const {
    for (stage = p_.stages[stage].owner; stage != none && stage != consumer;) stage = hosts_[stage];
    return stage == consumer;
  }

  constexpr void refuse_uses_outside(int consumer) {
    list<int> outsider(p_.stages.size(), none);  // A stage outside the consumer that reads each.
    for (int i = order_.size() - 1; i >= 0; --i) {
      const int s = order_[i];
      if (hosts_[s] == consumer && outsider[s] != none)
        refuse_stage(p_, s, "is computed inside ", stage_name(p_, consumer), ", which does not enclose its use by ",
                     stage_name(p_, outsider[s]), "; compute it further out, or at root");
      const int reader = lies_within(s, consumer) ? none : stages_[s].place.inlined ? outsider[s] : s;
      for (const int d : p_.stages[s].definitions)
        for (const node_id read : facts_[d].reads)
          if (reader != none) outsider[p_.nodes[read].index()] = reader;
    }
  }

  program& p_;
  const survey& facts_;
  const list<int>& order_;
  list<wishes> stages_;
  list<int> hosts_;  // As the directives name them.
  schedule result_;
};

}  // namespace pleat::detail
