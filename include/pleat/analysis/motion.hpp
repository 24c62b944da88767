// Which way an index moves as a variable rises.
#pragma once

#include "../ir/traversal.hpp"

namespace pleat::detail {

// Two bits: whether it may rise, and whether it may fall.
enum class direction : std::uint8_t { still, up, down, either };

constexpr direction both(direction a, direction b) {
  return static_cast<direction>(static_cast<int>(a) | static_cast<int>(b));
}
constexpr direction opposite(direction d) {
  return d == direction::up ? direction::down : d == direction::down ? direction::up : d;
}

constexpr direction direction_of(const node_table& nodes, node_id index, node_id variable) {
  node_map<int> known;
  const list<node_id> walked = traversal{}(nodes, index);
  for (const node_id id : walked) {
    const node& n = nodes[id];
    const auto of = [&](int i) { return static_cast<direction>(known[n.in[i]]); };
    direction all = id == variable ? direction::up : direction::still;
    for (int i = 0; i < n.count; ++i) all = both(all, of(i));

    const bool is_scaled = (n.op == opcode::multiply || n.op == opcode::divide || n.op == opcode::shift_right) &&
                           nodes[n.in[1]].op == opcode::constant;
    const bool keeps_order = n.op == opcode::add || n.op == opcode::variable || is_min_max_or_clamp(n.op) ||
                             n.op == opcode::edge_clamp || n.op == opcode::edge_constant;
    if (all != direction::still) {
      if (n.type != element::i32)
        all = direction::either;
      else if (n.op == opcode::subtract)
        all = both(of(0), opposite(of(1)));
      else if (n.op == opcode::negate || (is_scaled && nodes[n.in[1]].value() < 0))
        all = opposite(all);
      else if (!is_scaled && !keeps_order)
        all = direction::either;
    }
    known.set(id, static_cast<int>(all));
  }
  return static_cast<direction>(known[index]);
}

}  // namespace pleat::detail
