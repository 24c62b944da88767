// Recognises updates of several numbers whose steps may be regrouped: totals, complex products, and the best of terms.
#pragma once

#include "../ir/assignment.hpp"
#include "../ir/traversal.hpp"
#include "combining.hpp"

namespace pleat::detail {

// One number that an update carries, in its own type. The stage may hold it in a wider one.
struct carried_number {
  node_id target = no_node;
  node_id old = no_node;
  node_id next = no_node;
  opcode combine = opcode::assign;  // If it is a total of its own.
};

// The condition under which a step's terms replace what is there.
struct selection_test {
  node_id term_key = no_node;
  node_id key = no_node;            // The same function of the old numbers.
  opcode compare = opcode::assign;  // Of term_key with key.
  bool replaces_nan = false;        // Whether any term that is a number replaces a key that is not.
  node_id mask = no_node;           // What else must hold, if anything.

  friend constexpr bool operator==(const selection_test&, const selection_test&) = default;
};

// Some numbers that are replaced together.
struct selection {
  selection_test test = {};
  list<int> numbers = {};
  list<node_id> terms = {};
};

// Two numbers that are multiplied as a complex one.
struct complex_pair {
  int real;
  int imaginary;
};

struct associative_form {
  bool is_found = false;
  list<carried_number> numbers = {};
  list<selection> selections = {};
  list<complex_pair> products = {};
};

constexpr bool is_ordering(opcode op) { return op >= opcode::less && op <= opcode::greater_equal; }
constexpr bool is_strict(opcode ordering) { return ordering == opcode::less || ordering == opcode::greater; }
constexpr bool prefers_less(opcode ordering) { return ordering == opcode::less || ordering == opcode::less_equal; }

constexpr opcode ordering_of(bool less, bool strict) {
  if (less) return strict ? opcode::less : opcode::less_equal;
  return strict ? opcode::greater : opcode::greater_equal;
}

// What holds of two numbers where `ordering` does not.
constexpr opcode opposite_of(opcode ordering) { return ordering_of(!prefers_less(ordering), !is_strict(ordering)); }

// For an update whose assignments all replace elements that its ranges do not move.
class associativity_finder {
 public:
  // `ranges` are the variables along which its steps depend on each other.
  constexpr associativity_finder(node_table& nodes, const list<assignment>& all, const list<node_id>& ranges)
      : nodes_(nodes), ranges_(ranges) {
    for (const assignment& each : all) {
      targets_.push(each.target);
      const node value = nodes[each.value];
      if (is_widening(value))
        form_.numbers.push({each.target, make_cast(nodes, nodes[value.in[0]].type, each.target), value.in[0]});
      else
        form_.numbers.push({each.target, each.target, each.value});
    }
  }

  constexpr associative_form run() {
    list<bool> is_placed(targets_.size(), false);
    for (int i = 0; i < targets_.size(); ++i)
      if (!is_placed[i] && !find_total(i) && !find_product(i, is_placed) && !find_selection(i)) return {};
    for (const selection& each : form_.selections)
      if (!compares_like_with_like(each)) return {};
    form_.is_found = true;
    return static_cast<associative_form&&>(form_);
  }

 private:
  constexpr bool is_widening(const node& n) const {
    if (n.op != opcode::cast) return false;
    const element from = nodes_[n.in[0]].type;
    return size_of(from) < size_of(n.type) && is_float(from) == is_float(n.type);
  }

  // Whether `root` uses one of `wanted`, other than through `except`.
  constexpr bool uses(node_id root, const list<node_id>& wanted, node_id except = no_node) {
    const list<node_id> walked = walk_(nodes_, root, [&](node_id id, const node&) { return id != except; });
    for (const node_id id : walked)
      if (id != except && wanted.contains(id)) return true;
    return false;
  }

  constexpr bool find_total(int i) {
    carried_number& own = form_.numbers[i];
    if (uses(own.next, targets_, own.old)) return false;
    for (const carried_number& other : form_.numbers)
      if (other.target != own.target && uses(other.next, {own.target})) return false;
    own.combine = combination_of(nodes_, walk_(nodes_, own.next), own.old, own.next).op;
    return own.combine != opcode::assign;
  }

  // What a number becomes in the steps that count, and the conditions for those.
  struct guarded_value {
    node_id value = no_node;
    list<node_id> conditions = {};
  };

  constexpr void add_conditions(node_id id, list<node_id>& all) const {
    if (nodes_[id].op != opcode::bit_and) {
      all.include(id);
      return;
    }
    add_conditions(nodes_[id].in[0], all);
    add_conditions(nodes_[id].in[1], all);
  }

  constexpr guarded_value guarded(const carried_number& number) {
    guarded_value found{number.next};
    for (;;) {
      const node n = nodes_[found.value];
      if (n.op != opcode::select || (n.in[1] != number.old && n.in[2] != number.old)) return found;
      const bool keeps_if_true = n.in[1] == number.old;
      add_conditions(keeps_if_true ? make(nodes_, opcode::bit_not, n.in[0]) : n.in[0], found.conditions);
      found.value = n.in[keeps_if_true ? 2 : 1];
    }
  }

  // The other operand, if `id` is a product of `factor` and a term; else none.
  constexpr node_id term_times(node_id id, node_id factor) {
    const node n = nodes_[id];
    if (n.op != opcode::multiply || (n.in[0] != factor && n.in[1] != factor)) return no_node;
    const node_id term = n.in[n.in[0] == factor ? 1 : 0];
    return uses(term, targets_) ? no_node : term;
  }

  // Looks for (a c - b d, a d + b c), where a is number `i` and b the next.
  constexpr bool find_product(int i, list<bool>& is_placed) {
    if (i + 1 == targets_.size()) return false;
    guarded_value real = guarded(form_.numbers[i]);
    guarded_value imaginary = guarded(form_.numbers[i + 1]);
    const node difference = nodes_[real.value];
    const node sum = nodes_[imaginary.value];
    if (difference.op != opcode::subtract || sum.op != opcode::add || real.conditions != imaginary.conditions)
      return false;
    for (const node_id condition : real.conditions)
      if (uses(condition, targets_)) return false;

    const node_id a = form_.numbers[i].old;
    const node_id b = form_.numbers[i + 1].old;
    const node_id c = term_times(difference.in[0], a);
    const node_id d = term_times(difference.in[1], b);
    const int side = term_times(sum.in[0], a) != none ? 0 : 1;
    if (c == none || d == none || term_times(sum.in[side], a) != d || term_times(sum.in[1 - side], b) != c)
      return false;
    form_.products.push({i, i + 1});
    is_placed[i + 1] = true;
    return true;
  }

  // Writes min(old, term) as the term, on a condition; and max likewise.
  constexpr void spell_out_extremum(guarded_value& step, node_id old) {
    const node n = nodes_[step.value];
    const int side = n.in[0] == old ? 0 : 1;
    if ((n.op != opcode::min && n.op != opcode::max) || n.in[side] != old || regroupable_as(n, side) != n.op) return;
    step.value = n.in[1 - side];
    step.conditions.push(make(nodes_, ordering_of(n.op == opcode::min, true), step.value, old));
  }

  // Fills in all but the mask, if `condition` compares a term with the old numbers.
  constexpr bool read_comparison(node_id condition, const list<node_id>& others, selection_test& test) {
    const bool is_negated = nodes_[condition].op == opcode::bit_not;
    const node n = nodes_[is_negated ? nodes_[condition].in[0] : condition];
    if (!is_ordering(n.op)) return false;
    const int side = uses(n.in[0], targets_) ? 1 : 0;
    test.term_key = n.in[side];
    test.key = n.in[1 - side];
    test.compare = ordering_of(prefers_less(n.op) == (side == 0), is_strict(n.op));
    if (is_negated) test.compare = opposite_of(test.compare);
    test.replaces_nan = is_negated && is_float(nodes_[test.key].type);
    // A NaN that could be taken would make the order matter.
    return !test.replaces_nan || others.contains(make(nodes_, opcode::equal, test.term_key, test.term_key));
  }

  constexpr bool find_selection(int i) {
    guarded_value step = guarded(form_.numbers[i]);
    spell_out_extremum(step, form_.numbers[i].old);
    if (uses(step.value, targets_)) return false;
    selection_test test;
    for (const node_id condition : step.conditions) {
      if (!uses(condition, targets_))
        test.mask = test.mask == none ? condition : make(nodes_, opcode::bit_and, test.mask, condition);
      else if (test.key != none || !read_comparison(condition, step.conditions, test))
        return false;
    }
    if (test.key == none) return false;

    int at = 0;
    while (at < form_.selections.size() && form_.selections[at].test != test) ++at;
    if (at == form_.selections.size()) form_.selections.push({test});
    form_.selections[at].numbers.push(i);
    form_.selections[at].terms.push(step.value);
    return true;
  }

  // Whether the key that a step's terms have, once they are taken, is the very one that they were taken for.
  constexpr bool compares_like_with_like(const selection& found) {
    replacements taken;
    bool has_products = false;
    for (int k = 0; k < found.numbers.size(); ++k) {
      const node_id old = form_.numbers[found.numbers[k]].old;
      node term = nodes_[taken.set(old, found.terms[k])];
      if (is_widening(term)) term = nodes_[taken.set(make_cast(nodes_, nodes_[term.in[0]].type, old), term.in[0])];
      has_products = has_products || term.op == opcode::multiply;
    }
    const auto is_arithmetic = [&](node_id id, const node&) { return !targets_.contains(id); };
    const list<node_id> order = walk_(nodes_, found.test.key, is_arithmetic);
    for (const node_id id : order) {
      const bool may_be_fused = has_products && is_float(nodes_[id].type) && adds_or_subtracts(nodes_[id].op);
      if (may_be_fused) return false;
    }
    if (uses(found.test.key, ranges_) || uses(found.test.term_key, targets_)) return false;
    return substitute(nodes_, order, taken) == found.test.term_key;
  }

  node_table& nodes_;
  const list<node_id>& ranges_;
  list<node_id> targets_;
  associative_form form_;
  traversal walk_;
};

}  // namespace pleat::detail
