// Random graphs and schedules, at run time or in constant evaluation.
#pragma once

#include <pleat/ir/program.hpp>

namespace support {

using namespace pleat::detail;

// A stream of decisions that can be replayed. 0 is always the simplest, so a case shrinks as its decisions do.
class choices {
 public:
  constexpr explicit choices(std::uint64_t seed) : state_(seed * 2 + 1) {}
  constexpr explicit choices(const list<int>& replayed) : made(replayed), is_replay_(true) {}

  list<int> made;

  constexpr int below(int count) {
    if (is_replay_) return next_ < made.size() ? made[next_++] % count : 0;
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return made[made.push(static_cast<int>(((state_ ^ state_ >> 29) * 0xBF58476D1CE4E5B9 >> 33) % count))];
  }
  constexpr bool one_in(int count) { return below(count) == count - 1; }
  constexpr int signed_up_to(int reach) {
    const int k = below(2 * reach + 1);
    return k % 2 == 0 ? -k / 2 : (k + 1) / 2;
  }
  template <class T> constexpr T among(std::initializer_list<T> options) {
    return options.begin()[below(static_cast<int>(options.size()))];
  }
  constexpr int among(const list<int>& options) { return options[below(options.size())]; }

 private:
  std::uint64_t state_ = 0;
  bool is_replay_ = false;
  int next_ = 0;
};

// Arguments: "edged", an input of any shape; "raw", one that must cover what is read; "shift", a small int.
class random_graph {
 public:
  constexpr random_graph(program& p, choices& pick) : p_(p), pick_(pick) {}
  random_graph(const random_graph&) = delete;
  constexpr virtual ~random_graph() {}  // NOLINT(modernize-use-equals-default): g++ 12 would not define it in time.

  constexpr void add() {
    for (const char* name : {"x", "y", "z"}) axes_.push(add_variable(p_, {joined(name)}));
    const int edged = add_input("edged");
    sources_.push(add_input("raw"));
    shift_ = make_leaf(p_.nodes, opcode::param, element::i32, p_.arguments.push({joined("shift")}));
    sources_.push(add_edge(edged));
    for (int count = 1 + pick_.below(5); count > 0; --count) {
      sources_.push(add_random_stage());
      if (count > 1 && pick_.one_in(10)) sources_.push(add_edge(sources_.back()));
    }
    p_.outputs.push(sources_.back());
    if (pick_.one_in(6)) p_.outputs.push(sources_[sources_.size() - 2]);
  }

 protected:
  constexpr node_id number(cell value, element type = element::i32) { return make_number(p_.nodes, type, value); }
  // Braces fix the order in which operands draw their decisions; a call's arguments would leave it to the compiler.
  struct application {
    opcode which;
    node_id a, b = none, c = none;
  };
  constexpr node_id op(application each) { return make(p_.nodes, each.which, each.a, each.b, each.c); }
  constexpr node_id variable(int id) { return make_variable(p_.nodes, id); }
  constexpr virtual element any_type() {
    return pick_.among({element::i32, element::u8, element::f32, element::u16, element::i16, element::i64, element::f64,
                        element::u32, element::boolean});
  }

  constexpr int add_input(const char* name) {
    const element type = any_type();
    const int stage = add_stage(p_, {joined(name), stage_kind::input, type, pick_.among({2, 1, 2, 3})});
    p_.arguments.push({joined(name), type, stage});
    return stage;
  }

  constexpr int add_edge(int source) {
    const stage_info from = p_.stages[source];
    const opcode rule = pick_.among(
        {opcode::edge_clamp, opcode::edge_constant, opcode::edge_wrap, opcode::edge_reflect, opcode::edge_symmetric});
    list<node_id> at, inside;
    node_id is_inside = make_constant(p_.nodes, element::boolean, 1);
    for (int d = 0; d < from.rank; ++d) {
      const bool is_input = from.kind == stage_kind::input;
      const node_id begin =
          is_input ? make_leaf(p_.nodes, opcode::shape, element::i32, source, 2 * d) : number(pick_.signed_up_to(2));
      const node_id end = is_input ? make_leaf(p_.nodes, opcode::shape, element::i32, source, 2 * d + 1)
                                   : number(3 + pick_.below(d == 0 ? 30 : 4));
      at.push(variable(axes_[d]));
      inside.push(op({rule, at[d], begin, end}));
      is_inside = op({opcode::bit_and, is_inside, op({opcode::inside, at[d], begin, end})});
    }
    node_id value = make_read(p_, source, inside);
    if (rule == opcode::edge_constant) value = op({opcode::select, is_inside, value, number(1, from.type)});
    const int stage = add_stage(p_, {joined("edge", p_.stages.size()), stage_kind::edge, from.type, from.rank});
    add_definition(p_, make_read(p_, stage, at), value);
    return stage;
  }

  constexpr int add_range(variable_kind kind) {
    const cell begin = pick_.signed_up_to(2);
    const node_id end = pick_.one_in(5) ? op({opcode::add, shift_, number(begin + 1)})
                                        : number(begin + pick_.among({3, 2, 1, 0, 5, 9}));
    return add_variable(p_, {joined("r", p_.variables.size()), kind, none, number(begin), end});
  }

  constexpr node_id index(const list<int>& variables, int d, int depth) {
    if (variables.empty()) return number(pick_.signed_up_to(2));
    const node_id v = variable(pick_.one_in(8) || d >= variables.size() ? pick_.among(variables) : variables[d]);
    const node_id moved = op({opcode::add, v, number(pick_.signed_up_to(2))});
    if (!pick_.one_in(3)) return moved;
    switch (pick_.below(12)) {
      case 0: return op({opcode::add, moved, variable(variables.back())});
      case 1:
        return op({opcode::add, op({opcode::multiply, v, number(d == 0 ? pick_.among({2, 3, 4, 5}) : 2)}),
                   number(pick_.signed_up_to(1))});
      case 2:
      case 3:
        return op({opcode::add, op({opcode::divide, moved, number(pick_.among({2, 2, 3, 4, -2}))}),
                   number(pick_.signed_up_to(1))});
      case 4: return op({opcode::subtract, number(pick_.below(5)), v});
      case 5: return op({opcode::modulo, moved, number(pick_.among({2, 3, 7}))});
      case 6: return number(pick_.signed_up_to(2));
      case 7: return op({opcode::add, moved, shift_});
      case 8: return op({opcode::clamp, moved, number(pick_.signed_up_to(2)), number(pick_.below(24))});
      case 9: return op({pick_.among({opcode::min, opcode::max}), moved, op({opcode::multiply, shift_, number(5)})});
      case 10: return op({opcode::add, moved, variable(pick_.among(variables))});
      default: return depth > 0 ? moved : op({opcode::add, v, small(read(variables, element::i32, depth + 1))});
    }
  }

  constexpr node_id small(node_id integer) { return op({opcode::bit_and, integer, number(3, p_.nodes[integer].type)}); }

  constexpr node_id read(const list<int>& variables, element type, int depth = 0) {
    const int source = sources_[sources_.size() - 1 - (pick_.one_in(3) ? pick_.below(sources_.size()) : 0)];
    list<node_id> at;
    for (int d = 0; d < p_.stages[source].rank; ++d) at.push(index(variables, d, depth));
    return make_cast(p_.nodes, type, make_read(p_, source, at));
  }

  // In an integer type, so that it is exact however it is scheduled.
  constexpr node_id expression(const list<int>& variables, element type, int size) {
    if (size <= 1)
      return !variables.empty() && pick_.one_in(10) ? make_cast(p_.nodes, type, variable(pick_.among(variables)))
                                                    : read(variables, type);
    const int kind = pick_.below(12);
    if (kind == 11) {
      list<int> inside = variables;
      const int r = inside[inside.push(add_range(variable_kind::reduced))];
      const node_id term = expression(inside, type, size - 1);
      return p_.nodes.intern({opcode::reduce,
                              type,
                              2,
                              {variable(r), term},
                              0,
                              static_cast<int>(pick_.among({opcode::add, opcode::max, opcode::min})),
                              0});
    }
    const node_id a = expression(variables, type, size / 2), b = expression(variables, type, size - size / 2);
    if (kind == 4)
      return op({opcode::add, op({opcode::multiply, a, number(6, type)}),
                 op({opcode::multiply, b, number(pick_.among({4, 3}), type)})});
    if (kind < 4) return op({opcode::add, op({opcode::multiply, a, number(pick_.among({3, 1, 2, 6}), type)}), b});
    if (kind == 5)
      return op({opcode::subtract,
                 op({pick_.among({opcode::divide, opcode::shift_right, opcode::modulo}), a, number(3, type)}), b});
    if (kind == 6) return op({opcode::select, op({opcode::less, a, b}), b, op({opcode::bit_not, a})});
    if (kind == 7 && !variables.empty()) {
      const node_id parity = op({opcode::modulo, variable(pick_.among(variables)), number(2)});
      return op({opcode::select, op({opcode::equal, parity, number(0)}), a, b});
    }
    if (kind == 8) {
      const node_id p = make_cast(p_.nodes, element::f32, small(a)), q = make_cast(p_.nodes, element::f32, small(b));
      return make_cast(p_.nodes, type, op({opcode::add, op({opcode::multiply, p, q}), p}));
    }
    return op({pick_.among({opcode::bit_xor, opcode::min, opcode::subtract, opcode::multiply}), a, b});
  }

  constexpr virtual node_id value(const list<int>& variables, element type) {
    const node_id whole = expression(variables, is_integer(type) ? type : element::i32, 1 + pick_.below(4));
    return make_cast(p_.nodes, type, is_integer(type) ? whole : small(whole));
  }

  constexpr int add_random_stage() {
    const element type = any_type();
    const int rank = pick_.among({2, 2, 2, 1, 1, 3, 2, 0});
    const int stage = add_stage(p_, {joined("f", p_.stages.size()), stage_kind::declared, type, rank});
    list<int> variables;
    list<node_id> at;
    for (int d = 0; d < rank; ++d) at.push(variable(variables[variables.push(axes_[d])]));
    const node_id first = value(variables, type);
    add_definition(p_, make_read(p_, stage, at), first);
    while (p_.stages[stage].definitions.size() < 4 && pick_.one_in(3)) add_update(stage, variables, at);
    return stage;
  }

  constexpr virtual void add_update(int stage, list<int> variables, list<node_id> at) {
    enum { pointwise, reduction, scan, scatter, one_place };
    const element type = p_.stages[stage].type;
    const int kind = at.empty() ? pick_.below(2) : pick_.below(5), d = at.empty() ? none : pick_.below(at.size());
    if (kind >= scan) variables.erase(d);
    if (kind != pointwise && kind != one_place)
      variables.insert(kind == reduction ? variables.size() : d, add_range(variable_kind::range));
    const node_id r = kind == scan ? variable(variables[d]) : none;
    if (kind != pointwise && pick_.one_in(4)) variables.push(add_range(variable_kind::range));

    if (kind == scan)
      at[d] = pick_.one_in(3)   ? op({opcode::subtract, number(4), r})
              : pick_.one_in(6) ? op({opcode::multiply, r, number(2)})
                                : r;
    const list<int> outermost(variables.empty() ? 0 : 1, variables.empty() ? none : variables.back());
    if (kind == scatter) at[d] = small(read(pick_.one_in(3) ? outermost : variables, element::i32));
    if (kind == one_place) at[d] = number(pick_.signed_up_to(2));
    const node_id target = make_read(p_, stage, at), term = value(variables, type);
    if (kind == scan && !pick_.one_in(4)) at[d] = op({opcode::add, at[d], number(pick_.among({-1, 1, -2}))});
    const node_id old = make_read(p_, stage, at);

    node_id result = term;
    if (type == element::boolean)
      result = op({pick_.among({opcode::bit_xor, opcode::bit_or}), old, term});
    else if (const int how = pick_.below(6); how < 4)
      result = op({pick_.among({opcode::add, opcode::add, opcode::max, opcode::subtract}), old, term});
    else if (how == 4 && is_integer(type))
      result = op({opcode::add, op({opcode::multiply, old, number(3, type)}), term});
    add_definition(p_, target, result);
  }

  program& p_;
  choices& pick_;
  list<int> axes_;
  list<int> sources_;
  node_id shift_ = none;
};

constexpr void add_random_graph(program& p, choices& pick) { random_graph(p, pick).add(); }

}  // namespace support
