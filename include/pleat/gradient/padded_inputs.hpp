// A copy reads its inputs through edges, and where those act it runs a point at a time. For a long stencil that would
// cost as much as all the rest, so it reads them from padded stages, which the schedule may store.
#pragma once

#include "builder.hpp"

namespace pleat::detail {

class input_padder {
 public:
  // For the values of a stage with these axes.
  constexpr input_padder(builder& b, const node_list& axes) : b_(b), axes_(axes) {}

  list<stage_id> made;

  constexpr node_list run(const node_list& values) {
    const node_list order = b_.nodes_under(make_sequence(b_.p.nodes, values));
    if (order.size() < b_.p.target.long_stencil) return values;
    node_list reads;
    bool has_borders = false;
    for (const node_id id : order) {
      if (!is_near_read_of_input(b_[id])) continue;
      reads.push(id);
      has_borders = has_borders || b_[b_[id].in[0]].in[0] != axes_[0];
    }
    if (!has_borders) return values;

    replacements replaced;
    for (const node_id id : reads) {
      const node read = b_[id];
      node_list indices;
      for (int d = 0; d < read.count; ++d) indices.push(b_[read.in[d]].in[0]);
      replaced.set(id, b_.read(padded(read.stage(), reads), indices, read.which_value()));
    }
    return items_of(b_.p.nodes, substitute(b_.p.nodes, order, replaced));
  }

 private:
  // Each index is the axis of its dimension, with a small offset, and is brought to the input's nearest element.
  constexpr bool is_near_read_of_input(node read) {
    constexpr int64 furthest = 64;
    if (read.op != opcode::read || read.count == 0 || read.count != axes_.size()) return false;
    const stage_info& source = b_.p.stages[read.stage()];
    if (source.kind != stage_kind::input || read.type != source.type_of_value(read.which_value())) return false;
    for (int d = 0; d < read.count; ++d) {
      const node edge = b_[read.in[d]];
      if (!is_clamping_edge(edge.op) || ends{edge.in[1], edge.in[2]} != b_.shape_of(read.stage(), d)) return false;
      const affine index = affine_of(b_.p.nodes, edge.in[0]);
      if (index.count != 1 || index.coefficient_of(axes_[d]) != 1) return false;
      if (index.offset > furthest || index.offset < -furthest) return false;
    }
    return true;
  }

  // Nothing is owed beyond an edge_constant, so the adjoint of that needs no folding.
  constexpr opcode edge_for(stage_id input, int d, const node_list& reads) const {
    for (const node_id id : reads)
      if (b_[id].stage() == input && b_[b_[id].in[d]].op == opcode::edge_clamp) return opcode::edge_clamp;
    return opcode::edge_constant;
  }

  constexpr stage_id padded(stage_id input, const node_list& reads) {
    if (const int known = inputs_.find(input); known != none) return made[known];
    const node_list axes = b_.new_axes(axes_);
    node_list indices;
    for (int d = 0; d < axes.size(); ++d) {
      const ends shape = b_.shape_of(input, d);
      indices.push(b_.op(edge_for(input, d, reads), axes[d], shape.begin, shape.end));
    }
    const stage_id reader = std::exchange(b_.subject, input);
    const stage_id stage = b_.new_stage("padded ", axes, make_reads(b_.p, input, indices));
    b_.subject = reader;
    inputs_.push(input);
    return made[made.push(stage)];
  }

  builder& b_;
  const node_list& axes_;
  list<stage_id> inputs_;  // Of those that were made.
};

}  // namespace pleat::detail
