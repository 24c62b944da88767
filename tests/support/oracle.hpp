// What a graph means: its definitions, evaluated point by point. It knows nothing of bounds, schedules or kernels.
#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include "array.hpp"
#include "evaluate.hpp"

namespace support {

// What the oracle computes with.
struct plain_numbers {
  using value = cell;

  static cell bits_of(cell x) { return x; }
  static cell constant(element, cell x) { return x; }
  static cell given(int, const point&, element, cell x) { return x; }
  static cell cast(element to, element from, cell x) { return convert(to, from, x); }
  static cell apply(opcode op, element type, const cell* operands) { return evaluate(op, type, operands); }
};

template <class Numbers = plain_numbers> class oracle {
 public:
  using number = typename Numbers::value;

  oracle(const program& p, const arrays& given, Numbers numbers = {}) : p_(p), given_(given), numbers_(numbers) {}

  number value(int stage, const point& at) { return value(stage, p_.stages[stage].definitions.size(), at); }

 private:
  using bindings = std::map<int, cell>;
  using sparse = std::map<point, number>;

  // An update in progress, whose own reads see what it has written so far.
  struct context {
    bindings variables;
    int stage = none;
    const sparse* written = nullptr;
  };

  int argument_of(int stage) const {
    int a = 0;
    while (p_.arguments[a].stage != stage) ++a;
    return a;
  }
  const array& input(int stage) const { return given_[argument_of(stage)]; }

  // After the stage's first `steps` definitions.
  number value(int stage, int steps, const point& at) {
    if (p_.stages[stage].kind == stage_kind::input) {
      if (!input(stage).contains(at)) throw std::logic_error("the oracle read outside an input that the call accepted");
      return numbers_.given(argument_of(stage), at, p_.stages[stage].type, input(stage).get(at));
    }
    const int d = p_.stages[stage].definitions[steps - 1];
    const node& target = p_.target_of(d);
    context c{{}, stage};
    point fixed{};
    for (int i = 0; i < target.count; ++i) {
      const node& index = p_.nodes[target.in[i]];
      if (index.op == opcode::variable && p_.variables[index.index()].kind == variable_kind::axis &&
          !c.variables.contains(index.index()))
        c.variables[index.index()] = fixed[i] = at[i];
    }
    // With its axes fixed, a definition is run once, over all of its ranges.
    auto found = results_.find({d, fixed});
    if (found == results_.end()) {
      sparse written;
      c.written = &written;
      run(d, ranges_of(d), c, written);
      found = results_.emplace(std::pair{d, fixed}, std::move(written)).first;
    }
    return found->second.contains(at) ? found->second.at(at) : value(stage, steps - 1, at);
  }

  const std::vector<int>& ranges_of(int d) {
    const auto [found, is_new] = ranges_.try_emplace(d);
    if (!is_new) return found->second;
    for (const node_id id : traversal{}(p_.nodes, p_.definitions[d].root))
      if (p_.nodes[id].op == opcode::variable && p_.variables[p_.nodes[id].index()].kind == variable_kind::range)
        found->second.push_back(p_.nodes[id].index());
    std::sort(found->second.begin(), found->second.end());
    return found->second;
  }

  void run(int d, std::vector<int> ranges, context& c, sparse& written) {
    if (ranges.empty()) {
      const number result = evaluate(p_.value_of(d), c);
      written[indices_of(p_.target_of(d), c)] = result;
      return;
    }
    const int outermost = ranges.back();
    ranges.pop_back();
    for (cell r = integer(p_.variables[outermost].begin, c); r < integer(p_.variables[outermost].end, c); ++r) {
      c.variables[outermost] = r;
      run(d, ranges, c, written);
    }
  }

  point indices_of(const node& read, context& c) {
    point at{};
    for (int i = 0; i < read.count; ++i) at[i] = static_cast<int>(integer(read.in[i], c));
    return at;
  }

  cell integer(node_id id, context& c) { return Numbers::bits_of(evaluate(id, c)); }

  number evaluate(node_id id, context& c) {
    const node& n = p_.nodes[id];
    switch (n.op) {
      case opcode::constant: return Numbers::constant(n.type, n.payload);
      case opcode::param: return numbers_.given(n.index(), {}, n.type, given_[n.index()].get({}));
      case opcode::shape: {
        const pleat::interval all = input(n.index()).extent().of[n.extra / 2];
        return Numbers::constant(n.type, n.extra % 2 == 0 ? all.begin : all.end);
      }
      case opcode::variable: return Numbers::constant(n.type, c.variables.at(n.index()));
      case opcode::cast: return Numbers::cast(n.type, p_.nodes[n.in[0]].type, evaluate(n.in[0], c));
      case opcode::select: return evaluate(n.in[integer(n.in[0], c) != 0 ? 1 : 2], c);
      case opcode::read: {
        const point at = indices_of(n, c);
        return n.payload == c.stage && c.written->contains(at) ? c.written->at(at) : value(n.index(), n.extra, at);
      }
      case opcode::reduce: {
        const int range = p_.nodes[n.in[0]].index();
        number operands[3] = {Numbers::constant(n.type, identity_of(static_cast<opcode>(n.extra), n.type)), {}};
        for (cell r = integer(p_.variables[range].begin, c); r < integer(p_.variables[range].end, c); ++r) {
          c.variables[range] = r;
          operands[1] = evaluate(n.in[1], c);
          operands[0] = numbers_.apply(static_cast<opcode>(n.extra), n.type, operands);
        }
        return operands[0];
      }
      default: {
        number operands[3] = {};
        for (int i = 0; i < n.count; ++i) operands[i] = evaluate(n.in[i], c);
        return numbers_.apply(n.op, operand_type(p_.nodes, n), operands);
      }
    }
  }

  const program& p_;
  const arrays& given_;
  Numbers numbers_;
  std::map<std::pair<int, point>, sparse> results_;
  std::map<int, std::vector<int>> ranges_;
};

}  // namespace support
