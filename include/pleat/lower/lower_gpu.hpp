// Scheduled graph in, plan for a GPU out.
#pragma once

#include "../kernel/prologue.hpp"
#include "gpu_kernel.hpp"

namespace pleat::detail {

// The stages in shared memory that a definition reads, itself or through others, in the order of `stored`.
constexpr list<stage_id> fused_producers_of(const gpu_context& c, definition_id d, const list<stage_id>& stored) {
  list<stage_id> found;
  list<stage_id> fused_producers;
  for (list<definition_id> pending{d}; !pending.empty();)
    for (const stage_id producer : producers_of(c.p, c.deps[pending.pop()]))
      if (!c.chosen.placements[producer].compute.is_root() && !found.contains(producer)) {
        found.push(producer);
        pending.append(c.p.stages[producer].definitions);
      }
  for (int i = 0; fused_producers.size() < found.size(); ++i)
    if (found.contains(stored[i])) fused_producers.push(stored[i]);
  return fused_producers;
}

// Whether a total is added to its element in memory only once. In shared memory, a float total is never shared.
constexpr bool stays_in_registers(const gpu_context& c, definition_id d, const list<stage_id>& stored) {
  if (!works_on_one_element(c.p, d, c.deps[d])) return false;
  if (!c.chosen.placements[c.p.definitions[d].stage].compute.is_root()) return true;
  const list<stage_id> fused_producers = fused_producers_of(c, d, stored);
  return gpu_kernel_builder(c, d, fused_producers).has_one_thread_per_element();
}

template <class T> constexpr bool is_at(const list<T>& all, slice part, const list<T>& items) {
  if (part.size() != items.size()) return false;
  for (int i = 0; i < items.size(); ++i)
    if (!(all[part.begin + i] == items[i])) return false;
  return true;
}

// The first kernel that has the draft's source, or else the number of the next.
constexpr int original_of(const gpu_plan<list>& out, const gpu_kernel& k, const kernel_draft& draft,
                          bool ignores_weights) {
  const kernel_source<list>& all = out.sources;
  const kernel_source<list>& own = draft.source;
  const auto has_same_code = [&](slice code) {
    if (code.size() != own.code.size()) return false;
    for (int i = 0; i < code.size(); ++i) {
      const instruction& theirs = all.code[code.begin + i];
      if (theirs != own.code[i] && !(ignores_weights && is_weight(theirs) && is_weight(own.code[i]))) return false;
    }
    return true;
  };
  for (int number = 0; number < out.kernels.size(); ++number) {
    const gpu_kernel& other = out.kernels[number];
    if (other.original != number || other.steps != k.steps || other.tiles != k.tiles || other.words != draft.words ||
        other.arrays != draft.arrays)
      continue;
    if (has_same_code(other.code) && is_at(all.passes, other.passes, own.passes) &&
        is_at(all.axes, other.axes, own.axes) && is_at(all.accesses, other.accesses, own.accesses) &&
        is_at(all.indices, other.indices, own.indices))
      return number;
  }
  return out.kernels.size();
}

// Kernels with the same source are compiled once. So are all but the first of those that differ only in their weights.
constexpr void add_kernel(gpu_plan<list>& out, gpu_kernel k, kernel_draft& draft) {
  kernel_source<list>& all = out.sources;
  const kernel_source<list>& own = draft.source;
  k.original = original_of(out, k, draft, false);
  if (k.original == out.kernels.size() && original_of(out, k, draft, true) < out.kernels.size()) {
    draft.pass_weights_as_words(max_parameter_words);
    k.original = original_of(out, k, draft, false);
  }
  k.words = draft.words;
  if (k.original < out.kernels.size()) {
    const gpu_kernel& same = out.kernels[k.original];
    k.passes = same.passes;
    k.axes = same.axes;
    k.code = same.code;
    k.accesses = same.accesses;
    k.indices = same.indices;
  } else {
    k.passes = add_all(all.passes, own.passes);
    k.axes = add_all(all.axes, own.axes);
    k.code = add_all(all.code, own.code);
    k.accesses = add_all(all.accesses, own.accesses);
    k.indices = add_all(all.indices, own.indices);
  }
  k.notes = add_all(out.notes, draft.notes);
  k.descriptors = add_all(out.descriptors, draft.descriptors);
  k.terms = add_all(out.terms, draft.terms);
  k.uniforms = add_all(out.uniforms, draft.uniforms);
  out.kernels.push(k);
}

constexpr void lower_for_gpu(program& p, const dependence_table& deps, const schedule& chosen, uniform_list& uniforms,
                             gpu_plan<list>& out) {
  summarizer summaries(p, deps, out.common.bounds, uniforms);
  const gpu_context context{p, deps, chosen, uniforms, summaries, out};
  const list<stage_id> stored = realization_order(p, deps);
  for (const stage_id stage : stored)
    for (const definition_id d : p.stages[stage].definitions)
      if (is_long_sum(p, d, deps[d]) && !stays_in_registers(context, d, stored))
        store_wide(p, out.common.bounds, stage);

  out.common.stages.grow_to(p.stages.size(), {});
  for (const stage_id stage : stored) {
    const placement& place = chosen.placements[stage];
    plan_stage& s = out.common.stages[stage];
    s.is_whole = place.compute.is_root();
    for (int i = 0; i < place.storage_order.size(); ++i) s.storage_order[i] = place.storage_order[i];
    if (const int rank = p.stages[stage].rank; p.stages[stage].value_count > 1) s.storage_order[rank] = rank;
    for (const definition_id d : p.stages[stage].definitions) {
      if (!s.is_whole || p.refused()) continue;
      const list<stage_id> fused_producers = fused_producers_of(context, d, stored);
      gpu_kernel_builder builder(context, d, fused_producers);
      add_kernel(out, builder.run(), builder.draft);
    }
  }
  out.common.kernels.push({});
  add_prologue(p, uniforms, out.common);
}

}  // namespace pleat::detail
