// A node of the graph, and the table that holds each distinct node once.
#pragma once

#include "../core/operations.hpp"
#include "list.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

using node_id = int;
inline constexpr int none = -1;
inline constexpr int max_rank = 8;  // Users have 6. The rest is for stages that passes make.

// What a node's value depends on.
enum dependence : unsigned char { on_arguments = 1, on_variables = 2, on_data = 4 };

// What is wrong with an expression, kept until a definition uses it and there is a stage to name.
enum class mistake { empty_handle, empty_expr, constant_does_not_fit, no_such_dimension, no_region };

// One end of the region over which a probe finds that a stage is computed, or an input read. If that is empty, 0.
struct probed_end {
  int probe;
  int dimension;
  bool is_end;

  constexpr int packed() const { return (probe * max_rank + dimension) * 2 + (is_end ? 1 : 0); }
  [[gnu::always_inline]] static constexpr probed_end of(int extra) {
    return {extra / 2 / max_rank, extra / 2 % max_rank, extra % 2 == 1};
  }
};

//   kind        operands        payload          extra
//   constant                    the value
//   param                       which argument
//   shape                       which input      2 * dimension, plus 1 for the end
//   probed                      which stage      a probed_end
//   variable                    which variable
//   read        the indices     which stage      how many definitions the stage had then
//   reduce      range, term                      the opcode that combines terms
//   assign      a read, value, and perhaps more ranges to loop over
//   mistake                     a number in it   which mistake
//   may_wrap and must_not_wrap have a value for operand, and are gone once it is part of a definition.
// Members have no initialisers, so that spare room in a list costs constant evaluation nothing.
struct node {
  opcode op;
  element type;
  int count;
  node_id in[max_rank];
  cell payload;
  int extra;
  unsigned char depends;

  // The same for every point of one call.
  constexpr bool is_uniform() const { return depends <= on_arguments; }
  constexpr int index() const { return static_cast<int>(payload); }
};

class node_table {
 public:
  constexpr int size() const { return size_; }
  constexpr const node& operator[](node_id id) const { return first_[id]; }

  constexpr node_table() = default;
  node_table(const node_table&) = delete;
  constexpr node_table(node_table&&) = default;
  constexpr node_table& operator=(node_table&&) = default;
  constexpr ~node_table() = default;

  // Operands are interned before their users, so ids are in dependency order. References to nodes do not survive this.
  constexpr node_id intern(const node& n) {
    if (size_ == bucket_count_) rehash();
    auto hash = static_cast<std::uint64_t>(n.payload) * 31 + static_cast<unsigned>(n.op) + 128U * n.extra;
    for (int i = 0; i < n.count; ++i) hash = hash * 1000003 + n.in[i];
    const auto key = static_cast<int>(hash * 0x9E3779B97F4A7C15 >> 33);

    node_id& bucket = buckets_[key % bucket_count_];
    for (node_id id = bucket; id != none; id = links_[id].next)
      if (links_[id].key == key && same(first_[id], n)) return id;

    const node_id id = size_++;
    first_[id] = n;
    for (int i = 0; i < n.count; ++i) first_[id].depends |= first_[n.in[i]].depends;
    links_[id] = {key, bucket};
    return bucket = id;
  }

 private:
  struct link {
    int key;
    node_id next;
  };

  static constexpr bool same(const node& a, const node& b) {
    if (a.op != b.op || a.type != b.type || a.payload != b.payload || a.extra != b.extra || a.count != b.count)
      return false;
    for (int i = 0; i < a.count; ++i)
      if (a.in[i] != b.in[i]) return false;
    return true;
  }

  constexpr void rehash() {
    bucket_count_ = 4 * bucket_count_ + 127;
    buckets_ = list<node_id>(bucket_count_, none);
    nodes_.extend_to(bucket_count_);
    links_.extend_to(bucket_count_);
    first_ = nodes_.begin();
    for (node_id id = 0; id < size_; ++id) {
      node_id& bucket = buckets_[links_[id].key % bucket_count_];
      links_[id].next = bucket;
      bucket = id;
    }
  }

  list<node> nodes_;
  node* first_ = nullptr;  // Saves a call on every lookup, which is what constant evaluation pays for.
  list<link> links_;
  list<node_id> buckets_;
  int size_ = 0;
  int bucket_count_ = 0;  // And how many nodes there is room for.
};

constexpr node_id make_leaf(node_table& nodes, opcode op, element type, cell payload, int extra = 0) {
  const bool is_given = (op >= opcode::param && op <= opcode::probed) || op == opcode::uniform;
  const unsigned char depends = op == opcode::constant ? 0 : is_given ? on_arguments : on_variables;
  return nodes.intern({op, type, 0, {}, payload, extra, depends});
}

constexpr node_id make_constant(node_table& nodes, element type, cell value) {
  return nodes.intern({opcode::constant, type, 0, {}, value, 0, 0});
}

constexpr node_id make_number(node_table& nodes, element type, cell whole) {
  return make_constant(nodes, type, is_float(type) ? to_cell(static_cast<double>(whole)) : whole);
}

constexpr node_id make_variable(node_table& nodes, int variable) {
  return make_leaf(nodes, opcode::variable, element::i32, variable);
}

constexpr node_id make_mistake(node_table& nodes, element type, mistake which, cell number = 0) {
  return make_leaf(nodes, opcode::mistake, type, number, static_cast<int>(which));
}

constexpr bool is_sum(const node& n) { return n.op == opcode::reduce && n.extra == static_cast<int>(opcode::add); }

// The type that an elementwise node computes in.
constexpr element operand_type(const node_table& nodes, const node& n) { return nodes[n.in[n.count - 1]].type; }

}  // namespace pleat::detail

#include "../core/end.hpp"
