// The kernel's node for each node of a definition, in each unrolled copy.
#pragma once

#include "../ir/traversal.hpp"

namespace pleat::detail {

class copy_values {
 public:
  constexpr bool has(node_id id) const { return places_[id] != none; }
  // Whether one value serves every copy.
  constexpr bool is_shared(node_id id) const { return places_[id] % 2 == 0; }

  constexpr node_id of(node_id id, int copy) const {
    const int place = places_[id];
    return values_[place / 2 + place % 2 * copy];
  }

  // `n`, with its operands' values in place of its operands.
  constexpr node with_operands_of(node n, int copy) const {
    for (int i = 0; i < n.count; ++i) n.in[i] = of(n.in[i], copy);
    return n;
  }

  // The values that are pushed next are those of `id`: one if it is shared, else one for each copy.
  constexpr void start(node_id id, bool is_shared) { places_.set(id, 2 * values_.size() + (is_shared ? 0 : 1)); }
  constexpr void push(node_id value) { values_.push(value); }

  constexpr void set(node_id id, const list<node_id>& each_copy) {
    bool are_equal = true;
    for (const node_id value : each_copy) are_equal = are_equal && value == each_copy[0];
    start(id, are_equal);
    if (are_equal)
      values_.push(each_copy[0]);
    else
      values_.append(each_copy);
  }

  constexpr void forget(node_id id) { places_.set(id, none); }
  constexpr void forget_all() { places_.forget_all(); }

 private:
  node_map<int> places_;  // Twice the index of its first value, plus one if each copy has its own.
  list<node_id> values_;
};

}  // namespace pleat::detail
