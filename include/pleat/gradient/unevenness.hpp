// Finds the stages whose box holds far more than some reader reads of it. Turning such a read around leads far outside
// the reader's own region, and a chain of them would lead further at each link.
#pragma once

#include <array>

#include "../analysis/dependences.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

class unevenness {
 public:
  constexpr explicit unevenness(const program& p)
      : p_(p), first_(p.stages.size(), {}), found_(p.stages.size(), false) {}

  constexpr bool has(quantity q) const { return !q.is_param() && found_[q.stage]; }

  constexpr void note_reads(const dependences& deps) {
    for (const node_id id : deps.reads)
      for (int d = 0; d < p_.nodes[id].count; ++d) note(deps, p_.nodes[id].stage(), d, p_.nodes[id].in[d]);
  }

 private:
  // Which of the reader's axes an index follows, and how fast.
  struct slope {
    int axis = none;
    int64 rise = 0;
    int64 run = 0;

    friend constexpr bool operator==(slope, slope) = default;
  };

  constexpr void note(const dependences& deps, stage_id stage, int d, node_id index) {
    while (is_edge(p_.nodes[index].op)) index = p_.nodes[index].in[0];
    const index_form form = index_form_of(p_.nodes, index);
    slope own;
    for (int i = 0; i < form.numerator.count; ++i) {
      const node& atom = p_.nodes[form.numerator.atoms[i]];
      const int v = atom.op == opcode::variable ? deps.position_of(atom.variable()) : none;
      if (v == none || deps.variables[v].dimension == none) continue;
      found_[stage] = found_[stage] || own.axis != none;
      own = {deps.variables[v].dimension, form.numerator.coefficients[i], form.divisor};
    }
    if (own.axis == none) return;
    if (first_[stage][d].axis == none) first_[stage][d] = own;
    found_[stage] = found_[stage] || first_[stage][d] != own;
  }

  const program& p_;
  per_stage<std::array<slope, max_rank>> first_;
  per_stage<bool> found_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
