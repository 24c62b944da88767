// The one traversal of the graph.
#pragma once

#include "make.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// A number or an id for some nodes, and none for the rest. All can be forgotten at once. It is hashed, so that a pass
// over a small part of a large graph costs only that part.
template <class Value> class node_map {
 public:
  constexpr node_map() = default;
  node_map(const node_map&) = delete;
  constexpr node_map(node_map&&) = default;
  constexpr node_map& operator=(node_map&&) = default;
  constexpr ~node_map() = default;

  constexpr void forget_all() {
    ++epoch_;
    count_ = 0;
  }

  constexpr Value operator[](node_id id) const {
    if (count_ == 0) return Value{none};
    for (unsigned at = id * spread >> shift_; first_[at].epoch == epoch_; at = (at + 1) & mask_)
      if (first_[at].id == id) return first_[at].value;
    return Value{none};
  }

  constexpr Value set(node_id id, Value value) {
    if (count_ >= mask_ / 2) grow();
    unsigned at = id * spread >> shift_;
    while (first_[at].epoch == epoch_ && first_[at].id != id) at = (at + 1) & mask_;
    count_ += first_[at].epoch != epoch_ ? 1 : 0;
    first_[at] = {epoch_, id, value};
    return value;
  }

 private:
  struct entry {
    int epoch;
    node_id id;
    Value value;
  };
  static constexpr unsigned spread = 0x9E3779B1;

  constexpr void grow() {
    const list<entry> old = static_cast<list<entry>&&>(entries_);
    shift_ -= old.empty() ? 5 : 2;
    mask_ = ~0U >> shift_;
    entries_ = list<entry>(static_cast<int>(mask_) + 1, {0, no_node, Value{none}});
    first_ = entries_.begin();
    count_ = 0;
    for (const entry& e : old)
      if (e.epoch == epoch_) set(e.id, e.value);
  }

  list<entry> entries_;
  entry* first_ = nullptr;
  unsigned count_ = 0;
  unsigned mask_ = 0;
  int shift_ = 32;
  int epoch_ = 1;
};

// For each of some nodes, another to stand in its place.
using replacements = node_map<node_id>;

// Lists the nodes of an expression. One object may serve many walks, and keeps its memory between them.
class traversal {
 public:
  // The nodes under `root`, once each, operands first and left to right. Every one of them, of whatever kind, is
  // offered to `enter`, and its operands are visited if that agrees. It is a loop, since long sums are deep.
  template <class Predicate>
  constexpr list<node_id> operator()(const node_table& nodes, node_id root, Predicate enter) {
    seen_.forget_all();
    list<node_id> order;
    list<node_id> pending{root};
    while (!pending.empty()) {
      const node_id id = pending.pop();
      if (id < 0) {
        order.push(node_id{~id});
      } else if (seen_[id] == none) {
        seen_.set(id, 0);
        const node& n = nodes[id];
        if (!enter(id, n) || n.count == 0) {
          order.push(id);
          continue;
        }
        pending.push(node_id{~id});
        for (int i = n.count - 1; i >= 0; --i) pending.push(n.in[i]);
      }
    }
    return order;
  }

  constexpr list<node_id> operator()(const node_table& nodes, node_id root) {
    return (*this)(nodes, root, [](node_id, const node&) { return true; });
  }

 private:
  node_map<int> seen_;
};

// Swaps each operand that `replaced` knows for its value there. Returns whether there was any.
constexpr bool take_operands(node& n, const replacements& replaced) {
  bool changed = false;
  for (int i = 0; i < n.count; ++i) {
    const node_id operand = replaced[n.in[i]];
    if (operand == none) continue;
    n.in[i] = operand;
    changed = true;
  }
  return changed;
}

// Remakes `order`, which is a traversal's, with each node that `replaced` knows swapped for its value there.
constexpr node_id substitute(node_table& nodes, const list<node_id>& order, replacements& replaced) {
  for (const node_id id : order) {
    if (replaced[id] != none) continue;
    if (node n = nodes[id]; take_operands(n, replaced)) replaced.set(id, remake(nodes, n));
  }
  return replaced[order.back()] == none ? order.back() : replaced[order.back()];
}

}  // namespace pleat::detail

#include "../core/end.hpp"
