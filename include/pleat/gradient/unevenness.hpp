// Finds the stages whose box holds far more than some reader reads of it. Turning such a read around leads far outside
// the reader's own region, and a chain of them would lead further at each link.
#pragma once

#include <array>

#include "../analysis/definitions.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

class unevenness {
 public:
  constexpr explicit unevenness(const program& p)
      : p_(p), first_(p.stages.size(), {}), found_(p.stages.size(), false) {}

  constexpr bool has(quantity q) const { return q >= 0 && found_[q]; }

  constexpr void note_reads(const definition_facts& facts) {
    for (const node_id id : facts.reads)
      for (int d = 0; d < p_.nodes[id].count; ++d) note(facts, p_.nodes[id].index(), d, p_.nodes[id].in[d]);
  }

 private:
  // Which of the reader's axes an index follows, and how fast.
  struct slope {
    int axis = none;
    cell rise = 0;
    cell run = 0;

    friend constexpr bool operator==(slope, slope) = default;
  };

  constexpr void note(const definition_facts& facts, int stage, int d, node_id index) {
    while (is_edge(p_.nodes[index].op)) index = p_.nodes[index].in[0];
    const index_form form = index_form_of(p_.nodes, index);
    slope own;
    for (int i = 0; i < form.numerator.count; ++i) {
      const node& atom = p_.nodes[form.numerator.atoms[i]];
      const int v = atom.op == opcode::variable ? facts.position_of(atom.index()) : none;
      if (v == none || facts.variables[v].dimension == none) continue;
      found_[stage] = found_[stage] || own.axis != none;
      own = {facts.variables[v].dimension, form.numerator.coefficients[i], form.divisor};
    }
    if (own.axis == none) return;
    if (first_[stage][d].axis == none) first_[stage][d] = own;
    found_[stage] = found_[stage] || first_[stage][d] != own;
  }

  const program& p_;
  list<std::array<slope, max_rank>> first_;
  list<bool> found_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
