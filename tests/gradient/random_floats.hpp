// Random graphs of floats. Their values are small whole numbers, so sums are exact in any order, and ties are common.
#pragma once

#include "support/random_pipeline.hpp"

namespace support {

// It has a fourth argument, the float "gain".
class random_floats : public random_graph {
 public:
  using random_graph::random_graph;
  constexpr ~random_floats() override {}  // NOLINT(modernize-use-equals-default): as in its base.

 private:
  constexpr element any_type() override { return pick_.among({element::f64, element::f64, element::f32}); }

  constexpr node_id gain(element type) {
    if (p_.arguments.size() == 3) p_.arguments.push({joined("gain"), element::f64});
    return make_cast(p_.nodes, type, make_leaf(p_.nodes, opcode::param, element::f64, 3));
  }

  template <class Term> constexpr node_id reduction(list<int> variables, element type, Term term) {
    const int r = variables[variables.push(add_range(variable_kind::reduced))];
    const opcode combine = pick_.among({opcode::add, opcode::add, opcode::max, opcode::min, opcode::multiply});
    node_id each = term(variables);
    if (combine == opcode::multiply) each = op({opcode::clamp, each, number(-1, type), number(2, type)});
    const node_id total =
        p_.nodes.intern({opcode::reduce, type, 2, {variable(r), each}, 0, static_cast<int>(combine), 0});
    // Over an empty range an extreme is infinite.
    return combine == opcode::max || combine == opcode::min
               ? op({opcode::clamp, total, number(-9, type), number(9, type)})
               : total;
  }

  constexpr node_id combined(node_id a, node_id b) {
    const element type = p_.nodes[a].type;
    switch (pick_.below(10)) {
      case 0: return op({opcode::add, op({opcode::multiply, a, number(pick_.among({2, -1, 3}), type)}), b});
      case 1:
      case 2: return op({opcode::multiply, a, b});
      case 3: return op({pick_.among({opcode::min, opcode::max}), a, b});
      case 4:
        return op({opcode::select, op({opcode::less, a, b}), op({opcode::multiply, b, b}), op({opcode::negate, a})});
      case 5: return op({opcode::abs, op({opcode::subtract, a, b})});
      case 6: return op({opcode::subtract, op({opcode::multiply, a, gain(type)}), b});
      case 7:
        return op({opcode::multiply, op({opcode::add, a, b}), op({opcode::subtract, op({opcode::detach, a}), b})});
      case 8: return op({opcode::lerp, a, b, op({opcode::clamp, a, number(-1, type), gain(type)})});
      default: return op({opcode::add, a, b});
    }
  }

  constexpr node_id floats(const list<int>& variables, element type, int size) {
    if (size <= 1 && pick_.one_in(12))
      return variables.empty() || pick_.one_in(2) ? gain(type)
                                                  : make_cast(p_.nodes, type, variable(pick_.among(variables)));
    if (size <= 1) return read(variables, type);
    if (pick_.one_in(6))
      return reduction(variables, type, [&](const list<int>& inside) { return floats(inside, type, size - 1); });
    const node_id a = floats(variables, type, size / 2), b = floats(variables, type, size - size / 2);
    return combined(a, b);
  }

  constexpr node_id value(const list<int>& variables, element type) override {
    gain(type);
    return floats(variables, type, 1 + pick_.below(4));
  }

  // Half are recurrences of every kind: several ranges, reads of any element, and reductions over the stage itself.
  constexpr void add_update(int stage, list<int> variables, list<node_id> at) override {
    if (pick_.one_in(2)) return random_graph::add_update(stage, variables, at);
    const element type = p_.stages[stage].type;
    list<int> moved, ranges;
    for (int d = at.size() - 1; d >= 0; --d)
      if (pick_.one_in(2)) moved.push(d), variables.erase(d);
    for (int count = pick_.among({1, 1, 2, 0, moved.size()}); count > 0; --count)
      ranges.push(add_range(variable_kind::range));
    variables.append(ranges);
    for (int i = 0; i < moved.size(); ++i)
      at[moved[i]] = i < ranges.size() && !pick_.one_in(3) ? variable(ranges[i]) : index(ranges, 0, 0);

    const node_id target = make_read(p_, stage, at);
    const auto itself = [&](const list<int>& inside) {
      list<node_id> other = at;
      for (const int d : moved)
        other[d] = inside.size() > variables.size() ? op({opcode::add, variable(inside.back()), number(pick_.below(2))})
                   : pick_.one_in(8)                ? small(make_cast(p_.nodes, element::i32, target))
                   : pick_.one_in(5)                ? index(ranges, 0, 0)
                                                    : op({opcode::add, at[d], number(pick_.signed_up_to(1))});
      return make_read(p_, stage, other);
    };
    const auto step = [&](const list<int>& inside) {
      const node_id own = itself(inside);
      return combined(own, floats(inside, type, 1));
    };
    node_id result = pick_.one_in(4) ? reduction(variables, type, step) : step(variables);
    if (pick_.one_in(2)) result = combined(itself(variables), result);
    add_definition(p_, target, op({opcode::clamp, result, number(-6, type), number(7, type)}));
  }
};

}  // namespace support
