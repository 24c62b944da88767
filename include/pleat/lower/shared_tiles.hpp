// The part of each of its producers that a block computes, and how that lies in shared memory.
#pragma once

#include "../analysis/envelope.hpp"
#include "../analysis/summarize.hpp"
#include "../kernel/kernel_draft.hpp"
#include "storage.hpp"

namespace pleat::detail {

inline constexpr int64 max_shared_bytes = 227 << 10;  // Of any device. A call checks what its own has.

// One dimension of a producer's tile.
struct tile_dimension {
  envelope needed = {};
  int64 grain = 1;   // Every definition's cells divide it.
  int64 extent = 0;  // 0 if only the call knows it.
  bool is_fixed = false;
  int phase = 0;
};

// The part of a producer that a block holds.
struct shared_tile {
  stage_id stage = no_stage;
  list<tile_dimension> dimensions = {};
};

// Works back from the kernel's own tile.
class tile_finder {
 public:
  constexpr tile_finder(program& p, const dependence_table& deps, const summaries<list>& tables, summarizer& summaries,
                        const list<stage_id>& fused_producers)
      : p_(p), deps_(deps), tables_(tables), summaries_(summaries), fused_producers_(fused_producers) {
    for (const stage_id stage : fused_producers) needs_.push({p.stages[stage].rank, {}});
  }

  constexpr envelope envelope_of_range(variable_id id) const {
    const node& begin = p_.nodes[p_.variables[id].begin];
    const node& end = p_.nodes[p_.variables[id].end];
    if (begin.op != opcode::constant || end.op != opcode::constant) return inexact(false);
    return between(begin.value(), greater(begin.value(), end.value() - 1));
  }

  constexpr void note_reads(definition_id d, const list<envelope>& variables) {
    for (const stage_id producer : producers_of(p_, deps_[d]))
      if (const int fused_producer = fused_producers_.find(producer); fused_producer != none) {
        const int number = summaries_.add_footprint(d, producer, deps_[d].reads, false);
        include_footprint(tables_, tables_.footprints[number], variables, needs_[fused_producer]);
      }
  }

  // Once its readers are noted. `tilings` are of its definitions, and learn how many copies all_of_it is.
  constexpr shared_tile tile_of(int fused_producer, list<tiling>& tilings) {
    const stage_id stage = fused_producers_[fused_producer];
    const list<definition_id>& definitions = p_.stages[stage].definitions;
    list<envelope>& all = needs_[fused_producer];
    const stage_summary summary = tables_.stages[stage];
    for (int d = 0; d < all.size(); ++d)
      if (summary.is_promised(d) &&
          (all[d].kind != reach::linear || (slidable_dimensions(p_, deps_, stage) >> d & 1) == 0))
        all[d] = between(summary.promises[d].begin, summary.promises[d].end - 1);
    for (int ordinal = definitions.size() - 1; ordinal > 0; --ordinal) {
      const definition_id d = definitions[ordinal];
      const int number = summaries_.add_footprint(d, stage, own_accesses(p_, d, deps_[d]), false);
      include_footprint(tables_, tables_.footprints[number], variables_of(d, all), all);
    }
    shared_tile tile{stage};
    for (int dimension = 0; dimension < all.size() && !p_.refused(); ++dimension)
      tile.dimensions.push(settle(stage, dimension, tilings, all[dimension]));
    for (const definition_id d : definitions)
      if (!p_.refused()) note_reads(d, variables_of(d, all));
    return tile;
  }

 private:
  constexpr list<envelope> variables_of(definition_id d, const list<envelope>& dimensions) const {
    list<envelope> variables;
    for (const free_variable v : deps_[d].variables)
      variables.push(v.dimension != none ? dimensions[v.dimension] : envelope_of_range(v.id));
    return variables;
  }

  // Rounds `e` out to whole cells, since a block computes all of those.
  constexpr tile_dimension settle(stage_id stage, int dimension, list<tiling>& tilings, envelope& e) {
    int followed = 0;
    for (int i = 0; i < e.sum.count; ++i) followed += e.sum.atoms[i] < 0 ? 1 : 0;
    if (e.kind == reach::unknown || followed > 2)
      refuse_stage(p_, stage, "is computed for each block, but what a block needs of its dimension ", dimension,
                   " has no constant size; read it at offsets with constant bounds, put any edge on its input, ",
                   "or use compute_root");

    tile_dimension result{e};
    result.is_fixed = e.kind == reach::linear && e.sum.count == 0 && fits_int(e.lo - 4096) && fits_int(e.hi + 4096);
    const int64 needed = e.kind == reach::linear ? cover_of(e, 1).runs : 0;
    for (int ordinal = 0; ordinal < tilings.size(); ++ordinal) {
      const dependences& deps = deps_[p_.stages[stage].definitions[ordinal]];
      for (int v = 0; v < deps.variables.size(); ++v) {
        if (deps.variables[v].dimension != dimension) continue;
        int& copies = tilings[ordinal].of[v].copies;
        if (copies == all_of_it) copies = static_cast<int>(lesser<int64>(needed, INT_MAX));
        if (copies == all_of_it || copies > max_copies) refuse_unrolling(p_, stage, deps.variables[v].id, copies);
        if (!p_.refused()) result.grain = std::lcm(result.grain, int64{copies});
      }
    }
    if (result.grain > 4096) refuse_unrolling(p_, stage, no_variable, max_copies + 1);
    if (e.kind != reach::linear || p_.refused()) return result;

    // A single cell starts where it is needed, so that its coordinates are constants.
    const cover runs = result.is_fixed && needed <= result.grain ? cover{1, between(e.lo, e.lo + result.grain - 1)}
                                                                 : cover_of(e, result.grain);
    e = runs.all;
    result.extent = runs.runs * result.grain;
    if (result.is_fixed) result.phase = static_cast<int>(e.lo);
    return result;
  }

  program& p_;
  const dependence_table& deps_;
  const summaries<list>& tables_;
  summarizer& summaries_;
  const list<stage_id>& fused_producers_;
  list<list<envelope>> needs_;
};

// The pass numbered `pass` places it. Strides are constants up to the first extent that is not. In scratch, the call
// chooses them all.
constexpr gpu_descriptor descriptor_of(const shared_tile& tile, const stage_info& stage, int pass, bool is_in_scratch,
                                       kernel_draft& draft) {
  const int size = size_of(stage.stored_type());
  gpu_descriptor descriptor{tile.stage, ~pass, {}, 1, 1};
  const auto next_stride = [&] {
    return descriptor.elements != 0 ? static_cast<int>(descriptor.elements) : ~draft.new_words(1);
  };
  for (const int d : draft.storage_order(tile.stage)) {
    const tile_dimension& each = tile.dimensions[d];
    descriptor.strides[d] = next_stride();
    int64 extent = is_in_scratch ? 0 : each.extent;
    if (d == draft.storage_order(tile.stage)[0]) {
      const int64 aligned = each.grain | each.phase;
      descriptor.alignment = static_cast<int>(aligned & -aligned);
      // Else the threads that read a column would all queue for one bank.
      if (extent != 0 && each.grain == 1 && tile.dimensions.size() > 1 && extent * size % (int64{4} * warp_size) == 0)
        extent += greater(4 / size, 1);
    }
    descriptor.elements = lesser(descriptor.elements * lesser<int64>(extent, INT_MAX), int64{INT_MAX});
  }
  if (stage.value_count > 1) descriptor.strides[stage.rank] = next_stride();
  descriptor.elements = lesser(descriptor.elements * stage.value_count, int64{INT_MAX});
  return descriptor;
}

// A producer's axis along one dimension of its tile.
constexpr void follow(const tile_dimension& dimension, axis_shape& a, kernel_draft& draft) {
  const envelope& e = dimension.needed;
  a.cells = dimension.extent != 0 ? static_cast<int>(dimension.extent / a.copies) : ~draft.new_words(2);
  a.phase = dimension.phase;
  a.grain = static_cast<int>(dimension.grain);
  if (dimension.is_fixed) return;
  a.divisor = static_cast<int>(e.divisor * dimension.grain);
  if (e.kind != reach::linear) return;
  draft.terms.push({a.words, none, e.lo});
  for (int i = 0, followed = 0; i < e.sum.count; ++i)
    if (e.sum.atoms[i] >= 0) {
      draft.terms.push({a.words, e.sum.atoms[i], e.sum.coefficients[i]});
    } else {
      a.follows[followed] = ~e.sum.atoms[i];
      a.rates[followed++] = static_cast<int>(e.sum.coefficients[i]);
    }
}

}  // namespace pleat::detail
