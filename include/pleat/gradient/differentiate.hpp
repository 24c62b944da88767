// Reverse mode, as a pass that adds adjoint stages to a graph.
#pragma once

#include "../analysis/summarize.hpp"
#include "reverse.hpp"
#include "stand_ins.hpp"

namespace pleat::detail {

constexpr text name_of_quantity(const program& p, quantity q) {
  if (q >= 0) return stage_name(p, q);
  return joined("param '", p.arguments[~q].label, "'");
}

constexpr element type_of_quantity(const program& p, quantity q) {
  return q < 0 ? p.arguments[~q].type : p.stages[q].type;
}

struct wanted_adjoint {
  quantity of;
  int added_to = none;  // A stage or an input.
};

// Afterwards relative_of() gives the adjoint of everything between `loss` and what is wanted.
class differentiation {
 public:
  // `loss` has rank 0, and `facts` describe a valid graph.
  constexpr differentiation(program& p, const survey& facts, int loss, const list<wanted_adjoint>& wanted)
      : p_(p),
        b_(p),
        facts_(facts),
        wanted_(wanted),
        order_(order_from(p, facts, {loss})),
        splits_(p.stages.size(), false),
        kept_(p.stages.size(), false),
        active_{list<bool>(p.stages.size(), false), list<bool>(p.arguments.size(), false)} {}

  constexpr void run() {
    find_what_varies();
    if (p_.refused()) return;
    forward_copy copies(b_, facts_, order_, splits_, kept_);
    const list<int> made = copies.made;
    probe_ = add_probe(b_.op(opcode::add, b_.read(order_.back(), {}), b_.read(copies[order_.back()], {})));

    originals_.grow_to(p_.stages.size(), none);
    ledger accounts(b_);
    for (const int stage : order_) introduce(stage, copies[stage], accounts);
    list<survey> facts;
    list<bool> passes_back;
    for (const int stage : made) passes_back.push(note_activity(stage, facts[facts.push({})]));
    for (const survey& each : facts)
      for (const definition_facts& one : each) accounts.uneven.note_reads(one);

    const int root = copies[order_.back()];
    if (active_.has(root)) accounts[root].add_anywhere(b_, make_number(p_.nodes, p_.stages[root].type, 1));
    for (int i = made.size() - 1; i >= 0 && !p_.refused(); --i) {
      const int stage = made[i], original = originals_[stage];
      if (!accounts.has(stage)) continue;
      b_.subject = original != none ? original : stage;
      const list<ends> region = region_of(stage, facts[i], accounts[stage]);
      const int adjoint = close(accounts[stage], original);
      if (original != none && has_rules(original))
        follow_rules(original, adjoint, copies, accounts);
      else if (passes_back[i])
        stage_reverser(b_, accounts, active_, stage, facts[i], region, adjoint).run();
    }
    for (const wanted_adjoint& each : wanted_) {
      if (closed_.contains(each.of) || p_.refused()) continue;
      b_.subject = each.of < 0 ? order_.back() : each.of;
      close(accounts[each.of < 0 || copies[each.of] == none ? each.of : copies[each.of]], each.of, true);
    }
  }

 private:
  constexpr bool has_rules(int stage) const {
    for (const adjoint_rule& rule : p_.rules)
      if (rule.stage == stage) return true;
    return false;
  }

  constexpr bool reads_what_varies(int stage) const {
    for (const int d : p_.stages[stage].definitions)
      for (const node_id id : facts_[d].nodes)
        if (const node& n = p_.nodes[id];
            n.op == opcode::read ? varies_.has(n.index()) : n.op == opcode::param && varies_.has(~n.index()))
          return true;
    return false;
  }

  constexpr void find_what_varies() {
    for (const wanted_adjoint& each : wanted_) {
      if (!is_float(type_of_quantity(p_, each.of)))
        refuse(p_, name_of_quantity(p_, each.of), " is ", name_of(type_of_quantity(p_, each.of)),
               ", which has no gradient; declare it as a float, and cast<T>() it where it is used");
      (each.of < 0 ? active_.arguments[~each.of] : active_.stages[each.of]) = true;
      if (each.of >= 0) kept_[each.of] = true;
    }
    varies_ = active_;
    for (const int stage : order_) {
      if (p_.stages[stage].kind == stage_kind::stand_in) refuse_stand_in(p_, stage);
      splits_[stage] = is_float(p_.stages[stage].type) && !has_rules(stage) && reads_what_varies(stage);
      varies_.stages[stage] = varies_.stages[stage] || splits_[stage];
      for (const adjoint_rule& rule : p_.rules) {
        if (rule.stage != stage) continue;
        if (rule.source >= 0 && (rule.source == stage || !order_from(p_, facts_, {stage}).contains(rule.source)))
          refuse_stage(p_, stage, "has a rule for ", stage_name(p_, rule.source),
                       ", which it does not read; give a rule only for what it is computed from");
        varies_.stages[stage] = varies_.stages[stage] || varies_.has(rule.source);
        kept_[stage] = kept_[rule.share] = true;
        if (rule.source >= 0) kept_[rule.source] = true;
      }
    }
  }

  constexpr int add_probe(node_id value) {
    b_.subject = order_.back();
    return p_.probes.push(b_.new_stage("the needs of ", {}, value));
  }

  constexpr void introduce(int original, int copy, ledger& accounts) {
    if (copy == none) return;
    active_.stages.grow_to(p_.stages.size(), false);
    originals_[copy] = original;
    active_.stages[copy] = active_.stages[original] || (has_rules(original) && varies_.stages[original]);
    for (relative& each : p_.relatives)
      if (each.is == kinship::adjoint && each.of == original && each.stand_in != none)
        accounts.name_axes_after(copy, each.stand_in);
    if (copy != original) relative_of(p_, kinship::recomputation, original).stage = copy;
  }

  // Returns whether any of the stage's definitions reads something active.
  constexpr bool note_activity(int stage, survey& facts) {
    const int original = originals_[stage];
    if (original != none && !splits_[original]) return false;
    const bool was_active = std::exchange(active_.stages[stage], false);
    bool reads_active = false;
    for (const int d : p_.stages[stage].definitions) {
      facts.push(facts_of(p_, d, walk_));
      active_nodes(p_, facts.back().nodes, active_, marks_);
      reads_active = reads_active || marks_[p_.value_of(d)] != none;
    }
    active_.stages[stage] = was_active || reads_active;
    return reads_active;
  }

  constexpr list<ends> region_of(int stage, const survey& facts, const account& owed) {
    list<ends> region;
    for (int d = 0; d < p_.stages[stage].rank; ++d) {
      bool is_axis = true;
      for (const definition_facts& each : facts) {
        bool has_it = false;
        for (const free_variable v : each.variables) has_it = has_it || v.dimension == d;
        is_axis = is_axis && has_it;
      }
      region.push(is_axis && owed.has_constant_ends(d) ? owed.constant_ends(b_, d) : b_.probed(probe_, stage, d));
      for (const directive& each : p_.directives)
        if (each.kind == directive_kind::bound && each.stage == originals_[stage] && is_axis &&
            each.factor < each.end && dimension_named(p_, facts_, each.stage, each.names[0]) == d)
          region[d] = {b_.integer(each.factor), b_.integer(each.end)};
    }
    return region;
  }

  constexpr int close(account& owed, quantity original, bool is_known = false) {
    if (original == none && !is_known) return owed.close(b_);
    node_id start = none;
    for (const wanted_adjoint& each : wanted_)
      if (each.of == original && each.added_to != none) start = b_.read(each.added_to, owed.axes());
    closed_.push(original);
    const int adjoint = owed.close(b_, start);
    if (original < 0) p_.stages[adjoint].label = joined("the adjoint of ", p_.arguments[~original].label);
    return relative_of(p_, kinship::adjoint, original).stage = adjoint;
  }

  // A share counts only where its source was read, and is checked there as any stage is.
  constexpr void follow_rules(int original, int adjoint, forward_copy& copies, ledger& accounts) {
    for (const adjoint_rule& rule : list<adjoint_rule>(p_.rules)) {
      if (rule.stage != original) continue;
      const quantity source = rule.source < 0 ? rule.source : copies[rule.source];
      p_.rules.push({copies[original], source, rule.share, rule.stand_in});
      if (!active_.has(source)) continue;
      copies.substitute_for(rule.stand_in, adjoint);
      for (const int stage : order_from(p_, facts_, {rule.share})) {
        if (copies[stage] == none && p_.stages[stage].kind == stage_kind::stand_in) return refuse_stand_in(p_, stage);
        copies.add(stage);
      }
      account& theirs = accounts[source];
      loop_list all;
      node_id counts = none;
      for (const node_id axis : theirs.axes()) {
        all.push({axis, b_.probed(probe_, source, all.size()), false});
        counts = b_.both(counts, b_.inside(axis, all.back().over));
      }
      theirs.add_anywhere(b_, b_.masked(counts, b_.read(copies[rule.share], theirs.axes())));
      add_probe(b_.summed(all, b_.read(rule.share, theirs.axes())));
    }
  }

  program& p_;
  builder b_;
  const survey& facts_;
  const list<wanted_adjoint>& wanted_;
  list<int> order_;
  list<bool> splits_;
  list<bool> kept_;
  activity varies_;  // Of the originals, and only roughly.
  activity active_;
  list<int> originals_;
  list<quantity> closed_;
  traversal walk_;
  node_map marks_;
  int probe_ = none;
};

}  // namespace pleat::detail
