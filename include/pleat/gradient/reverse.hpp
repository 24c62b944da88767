// Passes one copied stage's adjoint back to what it reads.
#pragma once

#include "account.hpp"
#include "forward_copy.hpp"
#include "inner_sums.hpp"
#include "pair_sums.hpp"
#include "recurrence.hpp"
#include "shared_parts.hpp"
#include "tiles.hpp"
#include "unevenness.hpp"

namespace pleat::detail {

// An account for each stage's values and each param, opened when something is first owed to it.
class ledger {
 public:
  constexpr explicit ledger(builder& b)
      : uneven(b.p),
        b_(b),
        stages_(b.p.stages.size(), {}),
        params_(b.p.arguments.size(), {}),
        like_(b.p.stages.size(), no_stage) {}

  unevenness uneven;

  // Directives will call the adjoint's axes what they call those of `like`.
  constexpr void name_axes_after(stage_id stage, stage_id like) { like_[stage] = like; }

  constexpr bool has_any(stage_id stage) const { return !stages_[stage].empty(); }

  constexpr list<quantity> opened() const {
    list<quantity> all;
    for (stage_id stage{}; stage < stages_.size(); ++stage)
      if (has_any(stage)) all.push({stage});
    for (argument_id param{}; param < params_.size(); ++param)
      if (!params_[param].empty()) all.push({no_stage, param});
    return all;
  }

  // For each of its values, with the same axes.
  constexpr list<account>& all_of(quantity q) {
    list<account>& all = q.is_param() ? params_[q.param] : stages_[q.stage];
    if (!all.empty()) return all;
    if (q.is_param()) {
      all.push(account({}, b_.p.arguments[q.param].type));
      return all;
    }
    const node_list axes = b_.new_axes(b_.axes_of(like_[q.stage] == none ? q.stage : like_[q.stage]));
    for (int value = 0; value < b_.p.stages[q.stage].value_count; ++value)
      all.push(account(axes, b_.p.stages[q.stage].type_of_value(value)));
    return all;
  }

  constexpr account& operator[](quantity q) { return all_of(q)[q.value]; }

 private:
  builder& b_;
  per_stage<list<account>> stages_;
  per_argument<list<account>> params_;
  per_stage<stage_id> like_;
};

// Sweeps each of the stage's definitions, and adds what they owe to their sources' accounts.
class stage_reverser {
 public:
  // `deps` are of the stage's definitions, in order. `seed` is its adjoint, and `region` holds every point at which
  // that is not 0.
  constexpr stage_reverser(builder& b, ledger& accounts, const activity& active, stage_id stage,
                           const list<dependences>& deps, const list<ends>& region, stage_id seed)
      : b_(b), accounts_(accounts), active_(active), stage_(stage), deps_(deps), region_(region), seed_(seed) {}

  constexpr void run() {
    const list<definition_id> definitions = b_.p.stages[stage_].definitions;
    if (definitions.size() == 1 || deps_[1].only_adds()) {
      for (int ordinal = 0; ordinal < definitions.size(); ++ordinal) pass_back(definitions[ordinal], deps_[ordinal]);
      return;
    }
    const stage_id earlier = b_[b_.p.value_of(definitions[0])].stage();
    if (needs_order(deps_[1])) return reverse_steps(definitions[1], deps_[1], earlier);
    pass_back(definitions[1], deps_[1]);
    if (active_.has({earlier})) pass_back_what_survives(definitions[1], earlier);
  }

 private:
  // Each group of contributions has a history of its own, which `contributions()` makes anew. Returns false if they had
  // to share one for all points. It stands above its callers, or clang would not have instantiated it in time.
  template <class Function>
  constexpr bool pay_in_tiles(const loop_list& across, const loop_list& along, Function contributions) {
    list<bool> is_paid;
    for (int next = 0; next != none; next = is_paid.find(false)) {
      const stage_id first_fused_producer = b_.p.stages.next_id();
      const list<contribution> all = contributions();
      if (all.empty()) return true;
      if (next == 0 && b_.p.target.is_gpu && !suits_blocks(b_, all, across, along)) {
        loop_list loops = across;
        loops.append(along);
        pay(loops, all);
        return false;
      }
      is_paid.grow_to(all.size(), false);
      list<contribution> collected = all;
      for (contribution& each : collected)
        if (has_total_at_each_point(each, along)) each.indices = ids_of(across);
      list<int> numbers;
      list<contribution> group;
      for (int i = next; i < all.size(); ++i)
        if (!is_paid[i] && (i == next || are_collected_together(b_, collected[next], collected[i]))) {
          numbers.push(i);
          group.push(collected[i]);
          is_paid[i] = true;
        }
      const stage_id sums = collect_in_tiles(b_, across, along, group, first_fused_producer);
      for (int value = 0; value < group.size(); ++value) {
        const contribution& owed = all[numbers[value]];
        if (has_total_at_each_point(owed, along)) {
          pay(across, {{owed.to, owed.indices, b_.read(sums, ids_of(across), value)}});
        } else {
          account& theirs = accounts_[owed.to];
          theirs.add_anywhere(b_, b_.read(sums, theirs.axes(), value));
        }
      }
    }
    return true;
  }

  constexpr bool has_total_at_each_point(const contribution& c, const loop_list& along) {
    return b_.p.target.is_gpu && stays_at_one_element(b_, c, along);
  }

  constexpr loop_list loops_of(const dependences& deps, bool axes, bool ranges) {
    loop_list loops;
    for (const free_variable v : deps.variables) {
      const node_id id = make_variable(b_.p.nodes, v.id);
      if (v.dimension != none ? axes : ranges)
        loops.push(v.dimension == none ? b_.loop_of(id) : loop_variable{id, region_[v.dimension], false});
    }
    return loops;
  }

  constexpr node_id adjoint_of(node target) {
    const node_id whole = b_.p.value_of(b_.p.stages[seed_].definitions[0], target.which_value());
    return target.count == 0 && b_[whole].is_uniform() ? whole
                                                       : b_.read(seed_, operands_of(target), target.which_value());
  }

  // For a definition whose every point has an element to itself, or only adds to one.
  constexpr void pass_back(definition_id d, const dependences& deps) {
    node_list roots;
    node_list seeds;
    for (const assignment& each : b_.p.assignments_of(d)) {
      if (!accounts_[quantity_at(b_[each.target])].is_owed()) continue;
      roots.push(each.value);
      seeds.push(b_.masked(each.condition, adjoint_of(b_[each.target])));
    }
    if (roots.empty()) return;
    const loop_list loops = loops_of(deps, true, true);
    pair_sum pairs(b_, active_, {roots, seeds, loops});
    if (pairs.exists()) return pay_for_pairs(pairs);

    const node_id value = roots[0];
    replacements values;
    if (deps.is_plain && b_[value].op == opcode::reduce && !is_sum(b_[value]))
      values.set(value, b_.read(stage_, operands_of(b_.p.target_of(d))));
    const auto contributions = [&] { return to_others(sweep(b_, active_, values).run(roots, seeds)); };
    const bool is_product = b_[value].op == opcode::reduce && b_[value].combiner() == opcode::multiply;
    if (is_product && !loops.empty())
      pay_in_tiles(loops, {}, contributions);
    else
      pay(loops, contributions());
  }

  // What a sum owes to its own stage is in the seed already.
  constexpr list<contribution> to_others(list<contribution> all) const {
    for (int i = all.size() - 1; i >= 0; --i)
      if (all[i].to.stage == stage_) all.erase(i);
    return all;
  }

  constexpr void pay_for_pairs(pair_sum& pairs) {
    const list<owed_in_loops> all = pairs.owed();
    for (const owed_in_loops& each : all) pay(each.loops, to_others(each.owed));
  }

  constexpr void pass_back_what_survives(definition_id d, stage_id earlier) {
    const node_list axes = b_.axes_of(stage_);
    const stage_id survivors = b_.new_stage("the adjoint of ", axes, b_.read(seed_, axes));
    add_definition(b_.p, b_.read(survivors, operands_of(b_.p.target_of(d))), b_.zero(b_.p.stages[stage_].type));
    account& theirs = accounts_[{earlier}];
    theirs.add_anywhere(b_, b_.read(survivors, theirs.axes()));
  }

  constexpr void reverse_steps(definition_id d, const dependences& deps, stage_id earlier) {
    recurrence steps(b_, d, deps, earlier, region_);
    if (!steps.can_be_reversed())
      return refuse_stage(
          b_.p, b_.subject, "has an update that must run in order, and uses its own elements along a range whose ",
          "ends vary or in a loop, which has no gradient; give the range fixed ends, and select the terms");
    const auto contributions = [&] { return steps.reverse(seed_, active_); };
    // A tile would run all of a range, so only axes are cut.
    bool is_tiled = deps.axis_count() > 0 && !steps.writes_each_element_once();
    if (is_tiled)
      is_tiled = pay_in_tiles(loops_of(deps, true, false), loops_of(deps, false, true), contributions);
    else
      pay(loops_of(deps, true, true), contributions());
    if (!active_.has({earlier})) return;
    account& theirs = accounts_[{earlier}];
    if (!is_tiled) return theirs.add_anywhere(b_, steps.left_for_earlier(theirs.axes()));

    const node_list axes = b_.axes_of(stage_);
    loop_list across;
    loop_list along;
    for (int dimension = 0; dimension < axes.size(); ++dimension)
      (deps.has_axis_in(dimension) ? across : along).push({axes[dimension], region_[dimension], false});
    pay_in_tiles(across, along, [&] {
      contributions();
      return list<contribution>{{{earlier}, axes, steps.left_for_earlier(axes)}};
    });
  }

  // Whether two contributions go to numbers of one element, and can be summed in the same loops.
  constexpr bool are_summed_together(const contribution& a, const contribution& b) const {
    if (a.to.is_param() || a.to.stage != b.to.stage || a.indices != b.indices) return false;
    if (b_[a.adjoint].type != b_[b.adjoint].type || a.indices.size() == max_rank) return false;
    return ids_of(a.scope) == ids_of(b.scope) && !b_.p.has_varying_ranges;
  }

  constexpr void pay(const loop_list& loops, list<contribution> all) {
    part_sharer(b_, all).run(loops.size());
    while (!all.empty()) {
      list<contribution> group;
      list<contribution> others;
      for (const contribution& each : all) {
        const bool joins = group.empty() || (group.size() < max_sibling_sums && are_summed_together(group[0], each));
        (joins ? group : others).push(each);
      }
      pay_to_one_element(loops, group);
      all = others;
    }
  }

  constexpr void pay_to_one_element(loop_list loops, const list<contribution>& group) {
    loops.append(group[0].scope);
    for (loop_variable& v : loops) v.may_stray = !v.is_range && (v.may_stray || accounts_.uneven.has(group[0].to));
    node_list adjoints;
    for (const contribution& each : group) adjoints.push(each.adjoint);
    const node_list totals = only_if_wanted(group[0].to, sum_over_unused(b_, loops, group[0].indices, adjoints));
    for (int i = 0; i < group.size(); ++i) accounts_[group[i].to].add(b_, loops, group[i].indices, totals[i]);
  }

  // Shares that are 0 in some calls go in a loop of one step or none, so that those calls compute nothing for them.
  constexpr node_list only_if_wanted(quantity to, const node_list& shares) {
    const node_id is_wanted = b_.p.stages[stage_].is_wanted;
    if (is_wanted == none || (!to.is_param() && b_.p.stages[to.stage].is_wanted == is_wanted)) return shares;
    return b_.reduced_together(opcode::add, {b_.loop_of(make_optional_range(b_.p, is_wanted))}, shares);
  }

  builder& b_;
  ledger& accounts_;
  const activity& active_;
  stage_id stage_;
  const list<dependences>& deps_;
  const list<ends>& region_;
  stage_id seed_;
};

}  // namespace pleat::detail
