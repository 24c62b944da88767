// The part of each of its producers that a block computes, and how that lies in shared memory.
#pragma once

#include "../analysis/envelope.hpp"
#include "../analysis/summarize.hpp"
#include "kernel_draft.hpp"
#include "storage.hpp"

namespace pleat::detail {

inline constexpr cell max_shared_bytes = 227 << 10;  // Of any device. A call checks what its own has.

struct tile_dimension {
  envelope needed = {};
  cell grain = 1;   // Every definition's cells divide it.
  cell extent = 0;  // 0 if only the call knows it.
  bool is_fixed = false;
  int phase = 0;
};

struct shared_tile {
  int stage = none;
  list<tile_dimension> dimensions = {};
};

// Works back from the kernel's own tile.
class tile_finder {
 public:
  constexpr tile_finder(program& p, const survey& facts, const summaries<list>& tables, summarizer& summaries,
                        const list<int>& guests)
      : p_(p), facts_(facts), tables_(tables), summaries_(summaries), guests_(guests) {
    for (const int stage : guests) needs_.push({p.stages[stage].rank, {}});
  }

  constexpr envelope envelope_of_range(int id) const {
    const node &begin = p_.nodes[p_.variables[id].begin], &end = p_.nodes[p_.variables[id].end];
    if (begin.op != opcode::constant || end.op != opcode::constant) return inexact(false);
    return between(begin.payload, greater(begin.payload, end.payload - 1));
  }

  constexpr void note_reads(int d, const list<envelope>& variables) {
    for (const int producer : producers_of(p_, facts_[d]))
      if (const int guest = guests_.find(producer); guest != none) {
        const int number = summaries_.add_footprint(d, producer, facts_[d].reads, false);
        include_footprint(tables_, tables_.footprints[number], variables, needs_[guest]);
      }
  }

  // Once its readers are noted. `tilings` are of its definitions, and learn how many copies all_of_it is.
  constexpr shared_tile tile_of(int guest, list<tiling>& tilings) {
    const int stage = guests_[guest];
    const list<int>& definitions = p_.stages[stage].definitions;
    list<envelope>& all = needs_[guest];
    const stage_summary summary = tables_.stages[stage];
    for (int d = 0; d < all.size(); ++d)
      if (summary.is_promised(d) &&
          (all[d].kind != reach::linear || (slidable_dimensions(p_, facts_, stage) >> d & 1) == 0))
        all[d] = between(summary.promises[d].begin, summary.promises[d].end - 1);
    for (int step = definitions.size() - 1; step > 0; --step) {
      const int d = definitions[step];
      list<node_id> touched = facts_[d].self_reads;
      touched.push(p_.nodes[p_.definitions[d].root].in[0]);
      const int number = summaries_.add_footprint(d, stage, touched, false);
      include_footprint(tables_, tables_.footprints[number], variables_of(d, all), all);
    }
    shared_tile tile{stage};
    for (int dimension = 0; dimension < all.size() && !p_.refused(); ++dimension)
      tile.dimensions.push(settle(stage, dimension, tilings, all[dimension]));
    for (const int d : definitions)
      if (!p_.refused()) note_reads(d, variables_of(d, all));
    return tile;
  }

 private:
  constexpr list<envelope> variables_of(int d, const list<envelope>& dimensions) const {
    list<envelope> variables;
    for (const free_variable v : facts_[d].variables)
      variables.push(v.dimension != none ? dimensions[v.dimension] : envelope_of_range(v.id));
    return variables;
  }

  // Rounds `e` out to whole cells, since a block computes all of those.
  constexpr tile_dimension settle(int stage, int dimension, list<tiling>& tilings, envelope& e) {
    int followed = 0;
    for (int i = 0; i < e.sum.count; ++i) followed += e.sum.atoms[i] < 0 ? 1 : 0;
    if (e.kind == reach::unknown || followed > 2)
      refuse_stage(p_, stage, "is computed for each block, but what a block needs of its dimension ", dimension,
                   " has no constant size; read it at offsets with constant bounds, put any edge on its input, ",
                   "or use compute_root");

    tile_dimension result{e};
    result.is_fixed = e.kind == reach::linear && e.sum.count == 0 && fits_int(e.lo - 4096) && fits_int(e.hi + 4096);
    const cell needed = e.kind == reach::linear ? cover_of(e, 1).runs : 0;
    for (int step = 0; step < tilings.size(); ++step) {
      const definition_facts& facts = facts_[p_.stages[stage].definitions[step]];
      for (int v = 0; v < facts.variables.size(); ++v) {
        if (facts.variables[v].dimension != dimension) continue;
        int& copies = tilings[step].of[v].copies;
        if (copies == all_of_it) copies = static_cast<int>(lesser<cell>(needed, INT_MAX));
        if (copies == all_of_it || copies > max_copies) refuse_unrolling(p_, stage, facts.variables[v].id, copies);
        if (!p_.refused()) result.grain = std::lcm(result.grain, cell{copies});
      }
    }
    if (result.grain > 4096) refuse_unrolling(p_, stage, none, max_copies + 1);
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
  const survey& facts_;
  const summaries<list>& tables_;
  summarizer& summaries_;
  const list<int>& guests_;
  list<list<envelope>> needs_;
};

// The pass numbered `pass` places it. Strides are constants up to the first extent that is not.
constexpr gpu_port port_of(const shared_tile& tile, int size, int pass, kernel_draft& draft) {
  gpu_port port{tile.stage, ~pass, {}, 1, 1};
  for (const int d : draft.storage_order(tile.stage)) {
    const tile_dimension& each = tile.dimensions[d];
    port.strides[d] = port.elements != 0 ? static_cast<int>(port.elements) : ~draft.new_words(1);
    cell extent = each.extent;
    if (d == draft.storage_order(tile.stage)[0]) {
      const cell aligned = each.grain | each.phase;
      port.alignment = static_cast<int>(aligned & -aligned);
      // Else the threads that read a column would all queue for one bank.
      if (extent != 0 && each.grain == 1 && tile.dimensions.size() > 1 && extent * size % (4 * warp_size) == 0)
        extent += greater(4 / size, 1);
    }
    port.elements = lesser(port.elements * lesser<cell>(extent, INT_MAX), cell{INT_MAX});
  }
  return port;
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
    if (e.sum.atoms[i] >= 0)
      draft.terms.push({a.words, e.sum.atoms[i], e.sum.coefficients[i]});
    else
      a.follows[followed] = ~e.sum.atoms[i], a.rates[followed++] = static_cast<int>(e.sum.coefficients[i]);
}

}  // namespace pleat::detail
