// Adds the loads and stores of a kernel for the CPU, and keeps those of the stage's own elements in order.
#pragma once

#include "../analysis/summarize.hpp"
#include "addressing.hpp"
#include "open_loops.hpp"

namespace pleat::detail {

// assignments.hpp says what its members are for.
class access_builder {
 public:
  using location = lane_location;

  constexpr access_builder(const program& p, const list<plan_stage>& storage, summarizer& summaries, definition_id d,
                           const open_loops& nest, kernel_graph& graph)
      : addresses(p, storage, graph, nest.lane_counter),
        p_(p),
        summaries_(summaries),
        nest_(nest),
        graph_(graph),
        definition_(d),
        stage_(p.definitions[d].stage),
        latest_(nest.innermost) {}

  addressing addresses;
  list<list<node_id>> descriptor_reads;  // The graph's reads that go through each descriptor.
  bool rests_on_data = false;  // A table or footprint has some data's bounds, which a like definition's may pass.

  constexpr stage_id stage() const { return stage_; }
  // What an access to the stage's own elements must follow: the last store, or else the innermost loop.
  constexpr node_id latest() const { return latest_; }

  // `read` is the node `id` with the kernel's nodes for indices. The load stays inside `loops`, unless that is none.
  constexpr node_id load_value(node_id id, node read, node_id loops) {
    const element type = read.type;
    const bool is_own = read.stage() == stage_;
    const node_id pin = is_own ? graph_.pin_both(latest_, loops) : loops != none ? loops : integer(0);
    const interval entries = is_own ? interval{} : table_for(id, read);
    read = as_stored(read);
    if (!entries.empty()) {
      const location at = note_read(id, addresses.locate_table(read, entries));
      const node_id entry = graph_.add(opcode::lookup, read.type, {at.address, at.offsets, pin}, at.displacement,
                                       entries.end - entries.begin);
      return make_cast(graph_.nodes, type, entry);
    }
    const location at = locate(id, read, 0);
    if (nest_.row_counter != none && !is_own) addresses.prefetch(read, at, nest_.row_counter);
    return make_cast(graph_.nodes, type, load(at, pin));
  }

  constexpr location locate_target(node_id id, const node& target) {
    const location at = locate(id, as_stored(target), nest_.phases);
    addresses.descriptors[at.descriptor].written = true;
    return at;
  }

  constexpr node_id load_target(const location& at, node_id pin) { return load(at, pin); }

  // Combines each value with its target, unless `combine` is assign. Lanes that may collide do so one by one.
  constexpr void store_all(const list<location>& targets, list<node_id> values, opcode combine, node_id pin,
                           bool may_collide) {
    const element type = targets[0].type;
    for (int c = 0; c < targets.size(); ++c) {
      values[c] = make_cast(graph_.nodes, type, values[c]);
      if (combine != opcode::assign && !may_collide)
        values[c] = make(graph_.nodes, combine, load_target(targets[c], pin), values[c]);
    }
    if (!may_collide) combine = opcode::assign;

    for (int c = 0; c < targets.size();) {
      const location& at = targets[c];
      if (at.offsets != none || combine != opcode::assign || !starts_interleaving(targets, c)) {
        const node_id offsets = at.offsets != none ? at.offsets : lane_offsets(at);
        pin = graph_.add(opcode::scatter, type, {at.address, offsets, values[c++], pin}, at.displacement,
                         static_cast<int>(combine));
      } else {
        node store{opcode::store, type, 1, {at.address}, at.displacement, at.lane_stride != 0 ? 1 : 0, on_variables};
        for (int phase = 0; phase < greater(at.lane_stride, 1); ++phase) store.in[store.count++] = values[c++];
        store.in[store.count++] = pin;
        pin = graph_.nodes.intern(store);
      }
      latest_ = graph_.mark(pin, graph_.about(pin).loops, false);
      graph_.effects.push(pin);
    }
  }

  // Lanes that share a total and stand at one address are combined in their register first.
  constexpr void store_totals(const list<location>& targets, list<node_id> totals, opcode combine, node_id pin,
                              bool lanes_meet) {
    const bool has_one_address = targets[0].offsets == none && targets[0].lane_stride == 0;
    if (lanes_meet && has_one_address)
      for (node_id& total : totals) total = across_lanes(total, combine);
    store_all(targets, totals, combine, pin, lanes_meet && !has_one_address);
  }

 private:
  constexpr node_id across_lanes(node_id total, opcode combine) {
    const element type = graph_.nodes[total].type;
    const node_id folded = graph_.add(opcode::across_lanes, type, {total}, 0, static_cast<int>(combine));
    return graph_.mark(folded, graph_.about(total).loops, false);
  }

  constexpr node_id integer(int64 value) { return make_constant(graph_.nodes, element::i32, value); }

  // With the type and the indices of its element in memory.
  constexpr node as_stored(node read) {
    read.type = as_number(p_.stored_type_of(read));
    if (p_.stages[read.stage()].value_count > 1) read.in[read.count++] = integer(read.which_value());
    return read;
  }

  constexpr location locate(node_id id, const node& read, int allowed_stride) {
    const bool is_updated = read.stage() == stage_ && p_.stages[stage_].definitions[0] != definition_;
    return note_read(id, addresses.locate(read, allowed_stride, is_updated));
  }

  // The entries that a read picks among by data, if they are few and the same in every call.
  constexpr interval table_for(node_id id, const node& read) {
    if (read.count == 0 || p_.target.permuted_bytes == 0) return {};
    const node_id index = p_.nodes[id].in[0];
    if ((p_.nodes[index].depends & on_data) == 0) return {};
    for (int d = 0; d < read.count; ++d)
      if (graph_.about(read.in[d]).varying != (d == 0)) return {};
    rests_on_data = true;
    const extremes indices = summaries_.known_extremes(definition_, index);
    if (!addresses.fits_registers(read.stage(), indices)) return {};
    return {static_cast<int>(indices.lo), static_cast<int>(indices.hi) + 1};
  }

  constexpr location note_read(node_id id, const location& at) {
    descriptor_reads.grow_to(addresses.descriptors.size(), {});
    list<node_id>& reads = descriptor_reads[at.descriptor];
    if (addresses.descriptors[at.descriptor].dense == none || (!reads.empty() && reads.back() == id)) return at;
    reads.push(id);
    const node& read = p_.nodes[id];
    for (int d = 0; d < read.count; ++d) rests_on_data |= (p_.nodes[read.in[d]].depends & on_data) != 0;
    return at;
  }

  constexpr node_id load(const location& at, node_id pin) {
    if (at.offsets == none)
      return graph_.add(opcode::load, at.type, {at.address, pin}, at.displacement, at.lane_stride);
    const bool is_padded = addresses.is_scratch(addresses.descriptors[at.descriptor].stage);
    return graph_.add(opcode::gather, at.type, {at.address, at.offsets, pin}, at.displacement, is_padded ? 1 : 0);
  }

  // Whether copy `c` and the next are the phases of one row. In f(x, x % 2), they are not.
  constexpr bool starts_interleaving(const list<location>& targets, int c) const {
    const location& first = targets[c];
    const int64 size = size_of(first.type);
    if (first.lane_stride > 1 && c % nest_.phases != 0) return false;
    for (int phase = 1; phase < first.lane_stride; ++phase) {
      const location& next = targets[c + phase];
      if (next.offsets != none || next.address != first.address) return false;
      if (next.displacement != first.displacement + phase * size) return false;
    }
    return true;
  }

  constexpr node_id lane_offsets(const location& at) {
    if (at.lane_stride == 0) return integer(0);
    const node_id first = make_cast(graph_.nodes, element::i32, graph_.nodes[nest_.lane_counter].in[0]);
    const node_id stride = integer(at.lane_stride);
    const node_id lane = make(graph_.nodes, opcode::subtract, nest_.lane_counter, first);
    return make(graph_.nodes, opcode::multiply, lane, stride);
  }

  const program& p_;
  summarizer& summaries_;
  const open_loops& nest_;
  kernel_graph& graph_;
  definition_id definition_;
  stage_id stage_;
  node_id latest_;
};

}  // namespace pleat::detail
