// Writes the directives that the user left out. They then go the way of any others, and can be printed.
#pragma once

#include "automatic_loops.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Whether the rows of unrolled copies would meet in the terms of a sum.
constexpr bool sums_down_columns(const program& p, const definition_facts& facts, node_id range) {
  for (const node_id id : facts.reads)
    for (int d = 1; d < p.nodes[id].count; ++d)
      if (const affine form = index_form_of(p.nodes, p.nodes[id].in[d]).numerator;
          form.count == 2 && form.coefficient_of(range) != 0)
        return true;
  return false;
}

// All of a definition's reductions, if they are short. Else only the outer one of a sum over a window.
constexpr list<int> reductions_to_write_out(const program& p, const definition_facts& facts) {
  const list<node_id> plain = plain_reductions(p, facts);
  list<int> names;
  cell terms = 1;
  for (const node_id id : plain) {
    const int range = p.nodes[p.nodes[id].in[0]].index();
    const cell extent = constant_extent_of(p, range);
    if (names.contains(p.variables[range].handle)) continue;
    terms = lesser<cell>(terms * (extent == none ? INT_MAX : greater<cell>(extent, 1)), INT_MAX);
    names.push(p.variables[range].handle);
  }
  if (terms > max_terms_written_out || terms * facts.nodes.size() > 32 * max_terms_written_out) {
    names.clear();
    for (const node_id id : plain) {
      const node &outer = p.nodes[id], &inner = p.nodes[outer.in[1]];
      const int range = p.nodes[outer.in[0]].index();
      if (!p.target.is_gpu && names.empty() && is_sum(outer) && is_sum(inner) && !is_sum(p.nodes[inner.in[1]]) &&
          constant_extent_of(p, range) * facts.nodes.size() <= 16 * max_terms_written_out &&
          constant_extent_of(p, range) <= max_channels && sums_down_columns(p, facts, outer.in[0]))
        names.push(p.variables[range].handle);
    }
  }
  for (int i = names.size() - 1; i >= 0; --i)
    if (!can_write_out(p, facts, names[i])) names.erase(i);
  return names;
}

constexpr void give_to_blocks(program& p, int d, const definition_facts& facts, const roles& r,
                              const loop_names& names) {
  constexpr int points_of_a_thread = 4;
  const loop_writer out(p, d, facts);
  const block_shape shape = block_shape_for(r);
  const bool runs_along_row = shape.variables[1] == none || size_of(p.target_of(d).type) < 4;
  const int threads[] = {names.thread_x, names.thread_y};
  list<int> order, blocks;
  for (const int v : r.cases)
    if (r.extents[v] > 1) out.note(directive_kind::unroll, {out.name_of(v)}, r.extents[v]);
  for (int i = 0; i < 2 && shape.variables[i] != none; ++i) {
    const int name = blocks[blocks.push(out.name_of(shape.variables[i]))];
    const int copies = (i == 0) == runs_along_row ? points_of_a_thread : 1;
    if (copies > 1) out.note(i == 0 ? directive_kind::vectorize : directive_kind::unroll, {name}, copies);
    out.note(directive_kind::split, {name, name, order[order.push(threads[i])]}, shape.points[i] / copies);
  }
  order.append(blocks);
  for (int v = 0; v < facts.variables.size(); ++v) order.include(out.name_of(v));
  out.note(directive_kind::reorder, order);
  for (const int name : blocks) out.note(directive_kind::gpu_blocks, {name});
  for (int i = 0; i < blocks.size(); ++i) out.note(directive_kind::gpu_threads, {threads[i]});
}

class automatic_schedule {
 public:
  constexpr explicit automatic_schedule(program& p) : p_(p), names_(p) {}

  // Also writes out short reductions, and gives blocks to a GPU's stages that others are computed in.
  constexpr void place_stages(const survey& facts, const summaries<table>& tables, const uniform_list& uniforms) {
    const list<wishes> asked = wishes_of(p_, facts);
    given_loops given = loops_given(p_, facts, tables.order);
    refuse_unsafe_loops(p_, facts, tables.order, given);
    if (p_.refused()) return;
    const likely_call likely(p_, facts, tables, uniforms);
    const int known = p_.directives.size();
    roles_ = list<roles>(p_.definitions.size(), {});
    for (const int stage : tables.order)
      for (const int d : p_.stages[stage].definitions) {
        roles_[d] = role_chooser(p_, d, facts, likely).run(asked[stage].place.storage_order);
        if (given.unrolled[d].empty() && (p_.target.is_gpu || !given.is_given[d]))
          for (const int name : reductions_to_write_out(p_, facts[d]))
            loop_writer(p_, d, facts[d]).note(directive_kind::unroll, {name});
        if (!given.is_given[d] && !p_.target.is_gpu && hosts_as_written(given.nests[d], asked[p_.stages[stage].owner]))
          loop_chooser(p_, d, facts[d], roles_[d], names_).as_written(), given.is_given[d] = true;
      }
    follow_from(known, p_, facts, given);
    is_given_ = given.is_given;

    chosen_ = placement_chooser(p_, facts, likely, roles_, names_, asked, given).run();
    for (const group& g : chosen_.groups)
      if (p_.target.is_gpu && g.guests > 0 && g.position == none)
        give_to_blocks(p_, g.definition, facts[g.definition], roles_[g.definition], names_);
  }

  constexpr const list<appraisal>& appraisals() const { return chosen_.appraisals; }

  // The planes of a merged stage are computed as the first of them would have been.
  constexpr void note_merger(int merged, int first) {
    const int d = p_.stages[merged].definitions[0], like = p_.stages[first].definitions[0];
    roles all = roles_[like];
    all.cases.insert(0, all.extents.push(2));
    roles_.grow_to(d + 1, all);
    is_given_.grow_to(d + 1, bool{is_given_[like]});
    chosen_.led.grow_to(d + 1, none);
    chosen_.reads.grow_to(d + 1, 2 * chosen_.reads[like]);
    chosen_.points.grow_to(d + 1, double{chosen_.points[like]});
    chosen_.rows.grow_to(merged + 1, double{chosen_.rows[first]});
  }

  constexpr void shape_loops(const survey& facts, const list<int>& order, const list<placement>& placements) {
    const auto work_of = [&](int d) { return greater(chosen_.points[d], 1.0) * facts[d].nodes.size(); };
    double total = 0, stored = 0;
    for (const int stage : order)
      for (const int d : p_.stages[stage].definitions)
        if (!placements[stage].inlined) total += work_of(d), ++stored;

    for (const int stage : order)
      for (const int d : p_.stages[stage].definitions) {
        if (is_given_[d] || placements[stage].inlined) continue;
        loop_chooser chooser(p_, d, facts[d], roles_[d], names_);
        const importance own{chosen_.reads[d], work_of(d) / total, work_of(d) * stored / total};
        if (!placements[stage].compute.is_root())
          chooser.in_a_group(chosen_.rows[stage] == 0 ? 4 : chosen_.rows[stage], own);
        else
          chooser.at_root(chosen_.led[d] == none ? group{d} : chosen_.groups[chosen_.led[d]], own);
      }
  }

 private:
  static constexpr bool hosts_as_written(const nest& plain, const wishes& stage) {
    for (const int name : stage.sites)
      if (plain.position_of(name) != none) return true;
    return false;
  }

  program& p_;
  loop_names names_;
  list<roles> roles_;
  list<bool> is_given_;
  grouping chosen_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
