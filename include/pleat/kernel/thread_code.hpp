// Writes the instructions for one point of a GPU pass. Templates repeat them for each point of a cell, and the
// compiler shares what the copies have in common: that is far cheaper than doing so in constant evaluation.
#pragma once

#include "../analysis/long_sums.hpp"
#include "kernel_draft.hpp"
#include "spills.hpp"

namespace pleat::detail {

inline constexpr int widest_access = 16;  // Bytes.

// As on the CPU, but for these:
//   kind          operands                    payload           extra                   step
//   uniform                                   which word
//   counter                                   which variable    its copies              copies between its steps
//   loop          begin and end, or none      its body's length which variable, or none steps to unroll
//   load                                      which access
//   store         the value                   which access
//   scatter       the value                   which access      the opcode that combines 1 to skip a neutral value
//   assign        a thread's total
//   total
class thread_coder {
  // These two stand above their callers, or clang would not have instantiated them in time.

  // Only a short innermost loop is unrolled unasked. What was worked out inside a loop is gone after it.
  template <class Body> constexpr void in_loop(node_id variable, slot begin, slot end, int v, Body body) {
    constexpr int usual_unrolling = 4;
    constexpr int short_body = 1024;
    const int at = code().size();
    const int known = values_.size();
    const int outer = loop_;
    const int loops_before = ++loops_;
    loop_ = at;
    remember(variable, add(opcode::loop, element::i32, {begin, end}, 0, v), 0);
    body();
    forget_since(known);
    loop_ = outer;
    instruction& made = code()[at];
    made.payload = code().size() - at - 1;
    const bool is_short = loops_ == loops_before && made.payload * (is_fast_ ? copies : 1) <= short_body;
    made.step = v != none && tiles_.of[v].copies > 1 ? lesser(tiles_.of[v].copies, 32) : is_short ? usual_unrolling : 1;
  }

  // The ranges up to the axis at `position`, which is the outermost.
  template <class Body> constexpr void in_loops(int position, Body body) {
    if (position < 0 || !axes_[position].is_range) return body();
    const int v = axes_[position].variable;
    in_loop(make_variable(p_.nodes, deps_.variables[v].id), none, none, v, [&] { in_loops(position - 1, body); });
  }

 public:
  // `axes` are in the order of a pass. `target_descriptor` is where the stage is written.
  constexpr thread_coder(program& p, kernel_draft& draft, definition_id d, const dependences& deps,
                         const list<axis_shape>& axes, const tiling& tiles, int target_descriptor)
      : p_(p),
        draft_(draft),
        deps_(deps),
        axes_(axes),
        tiles_(tiles),
        d_(d),
        target_descriptor_(target_descriptor),
        every_(deps.variables.size(), 1),
        counts_(deps.variables.size(), 1) {
    for (const bool is_vector : {true, false})
      for (const axis_shape& a : axes)
        if (!a.is_range && (a.variable == tiles.vector_variable) == is_vector) {
          every_[a.variable] = copies;
          copies *= counts_[a.variable] = a.copies;
        }
  }

  int copies = 1;
  list<assumption> assumptions;  // Of all the fast code so far.

  // `root` is the definition's, perhaps stripped of edges.
  constexpr slice definition(node_id root, sharing shares, bool is_fast) {
    start(is_fast);
    const list<assignment> all = assignments_in(p_.nodes, root);
    const bool has_ranges = !axes_.empty() && axes_.back().is_range;
    if (shares == sharing::atomics)
      in_loops(axes_.size() - 1, [&] { combine_atomically(all); });
    else if (has_ranges && works_on_one_element(p_, d_, deps_))
      store_after_loops(all, shares == sharing::tree);
    else
      in_loops(axes_.size() - 1, [&] { store_at_this_step(all); });
    return end();
  }

  constexpr slice finish() {
    start(false);
    const node_id target = p_.assignments_of(d_)[0].target;
    write(opcode::store, target, combined_with(target, add(opcode::total, stored_type(target)), deps_.combine));
    return end();
  }

  // These two take a stage's first definition, whose variables are its dimensions.
  constexpr slice clear(opcode combine) {
    start(false);
    for (const assignment& a : p_.assignments_of(d_))
      write(opcode::store, a.target, neutral(combine, stored_type(a.target)));
    return end();
  }

  constexpr slice flush(int from_descriptor, opcode combine) {
    start(false);
    for (const assignment& a : p_.assignments_of(d_)) {
      write(opcode::scatter, a.target, load(p_.nodes[a.target], from_descriptor), combine);
      code().back().step = 1;
    }
    return end();
  }

 private:
  // Wide loads from one row may share any piece that lies between the first and the last of them.
  struct window {
    int descriptor;
    node_id base;
    int loop;
    list<int> accesses;
  };

  constexpr list<instruction>& code() { return draft_.source.code; }
  constexpr element stored_type(node_id target) const { return p_.stored_type_of(p_.nodes[target]); }

  constexpr void combine_atomically(const list<assignment>& all) {
    for (const assignment& a : all) {
      const slot nothing = remember(a.target, neutral(deps_.combine, p_.nodes[a.target].type), 0);
      const slot term = value_of(a.value);
      write(opcode::scatter, a.target, if_made(a, term, nothing), deps_.combine);
    }
  }

  // A long sum starts from nothing, since its target may already be too large to take its terms one by one.
  constexpr void store_after_loops(const list<assignment>& all, bool is_tree) {
    const bool is_long = is_long_sum(p_, d_, deps_);
    list<slot> totals;
    for (const assignment& a : all) {
      const element type = p_.nodes[a.target].type;
      const slot first = is_tree || is_long ? neutral(deps_.combine, type) : value_of(a.target);
      totals.push(remember(a.target, add(opcode::accumulator, type, {first}), ~0U));
    }
    spill_writer spills;
    if (is_long) spills = {code(), used_, totals, spill_period_of(deps_.terms)};
    in_loops(axes_.size() - 1, [&] {
      list<slot> next;
      for (int k = 0; k < all.size(); ++k) next.push(after_step(all[k], totals, k));
      for (int k = 0; k < all.size(); ++k) accumulate(totals[k], next[k]);
      if (is_long) spills.write_step();
    });
    if (is_long) spills.write_finish();

    for (int k = 0; k < all.size(); ++k) {
      const node_id target = all[k].target;
      if (is_tree)
        add(opcode::assign, stored_type(target), {converted(totals[k], stored_type(target))});
      else
        write(opcode::store, target, is_long ? combined_with(target, totals[k], opcode::add) : totals[k]);
    }
  }

  // What an assignment makes of total `k`.
  constexpr slot after_step(const assignment& a, const list<slot>& totals, int k) {
    slot next = value_of(a.value);
    if (a.adds) next = elementwise(opcode::add, type_in(next), {totals[k], next});
    next = if_made(a, next, totals[k]);
    // Another total may change before this one does.
    return next != totals[k] && totals.contains(next) ? add(opcode::accumulator, type_in(next), {next}) : next;
  }

  constexpr void store_at_this_step(const list<assignment>& all) {
    const bool is_long = is_long_sum(p_, d_, deps_);
    list<slot> values;
    list<int> accesses;
    for (const assignment& a : all) {
      if (is_long && !a.adds) remember(a.target, neutral(opcode::add, p_.nodes[a.target].type), 0);
      values.push(value_of(a.value));
      if (a.condition != none) value_of(a.condition);
      accesses.push(access_to(p_.nodes[a.target], target_descriptor_, true));
    }
    for (int k = 0; k < all.size(); ++k) {
      const assignment& a = all[k];
      const element type = stored_type(a.target);
      slot value = converted(values[k], type);
      if (a.adds || is_long || a.condition != none) {
        const slot before = load(p_.nodes[a.target], target_descriptor_);
        if (a.adds || is_long) value = elementwise(opcode::add, type, {before, value});
        value = if_made(a, value, before);
      }
      add(opcode::store, type, {value}, accesses[k], static_cast<int>(opcode::assign));
    }
  }

  constexpr slot if_made(const assignment& a, slot value, slot otherwise) {
    if (a.condition == none) return value;
    return elementwise(opcode::select, type_in(value), {value_of(a.condition), value, otherwise});
  }

  constexpr void start(bool is_fast) {
    is_fast_ = is_fast;
    first_ = code().size();
    for (int& count : used_) count = 0;
    forget_since(0);
  }

  constexpr slice end() {
    list<memory_access>& accesses = draft_.source.accesses;
    while (!windows_.empty()) {
      const list<int> members = windows_.pop().accesses;
      int first = INT_MAX;
      int last = INT_MIN;
      for (const int a : members) {
        first = lesser(first, accesses[a].first);
        last = greater(last, accesses[a].last);
      }
      for (const int a : members) {
        accesses[a].first = first;
        accesses[a].last = last;
      }
    }
    return {first_, code().size()};
  }

  constexpr slot add(opcode op, element type, std::initializer_list<slot> operands = {}, int64 payload = 0,
                     int extra = 0, int step = 0) {
    instruction made{op, make_slot(type, false, used_[static_cast<int>(type)]++), 0, {}, payload, extra, step};
    for (const slot operand : operands)
      if (operand != none) made.in[made.count++] = operand;
    code().push(made);
    return made.out;
  }

  constexpr slot elementwise(opcode op, element type, std::initializer_list<slot> operands) {
    return add(op, result_of(op, type), operands, 0, static_cast<int>(type));
  }
  constexpr slot neutral(opcode combine, element type) {
    return add(opcode::constant, type, {}, neutral_of(combine, type));
  }
  constexpr slot converted(slot value, element type) {
    return type_in(value) == type ? value : add(opcode::cast, type, {value});
  }
  constexpr void accumulate(slot total, slot next) { code().push({opcode::accumulate, total, 1, {next}, 0, 0, 0}); }

  // In the type that its stage is stored in.
  constexpr slot load(node read, int descriptor) {
    const int access = access_to(read, descriptor, false);
    return add(opcode::load, p_.stored_type_of(read), {}, access);
  }

  constexpr slot combined_with(node_id target, slot value, opcode combine) {
    const slot before = load(p_.nodes[target], target_descriptor_);
    return elementwise(combine, stored_type(target), {before, converted(value, stored_type(target))});
  }

  constexpr void write(opcode op, node_id target, slot value, opcode combine = opcode::assign) {
    const int access = access_to(p_.nodes[target], target_descriptor_, true);
    add(op, stored_type(target), {converted(value, stored_type(target))}, access, static_cast<int>(combine));
  }

  // `variables` has a bit for each variable that the value depends on.
  constexpr slot remember(node_id id, slot s, unsigned variables) {
    known_.set(id, values_.push({id, s, variables}));
    return s;
  }
  constexpr void forget_since(int count) {
    while (values_.size() > count) known_.set(values_.pop().id, none);
  }
  constexpr slot slot_of(node_id id) const { return values_[known_[id]].at; }
  constexpr unsigned variables_of(node_id id) const { return values_[known_[id]].variables; }

  // A cell's points share their loops, so only a point on its own can skip one.
  constexpr bool skips_loop(const node& n) const { return !is_fast_ && guards_reduction(p_.nodes, n); }

  constexpr slot value_of(node_id root) {
    const auto is_open = [&](node_id id, const node& n) {
      return known_[id] == none && !n.is_uniform() && n.op != opcode::reduce && n.op != opcode::read && !skips_loop(n);
    };
    if (known_[root] == none && !is_open(root, p_.nodes[root])) evaluate(root);
    if (known_[root] == none)
      for (const node_id id : walk_(p_.nodes, root, is_open))
        if (known_[id] == none) evaluate(id);
    return slot_of(root);
  }

  constexpr slot evaluate(node_id id) {
    const node n = p_.nodes[id];
    if (n.op == opcode::constant) return remember(id, add(n.op, n.type, {}, n.value()), 0);
    if (n.is_uniform()) return remember(id, add(opcode::uniform, n.type, {}, draft_.word_for(id)), 0);
    if (n.op == opcode::reduce) return evaluate_reduction(id, n);
    if (n.op == opcode::variable) {
      const int v = deps_.position_of(n.variable());
      return remember(id, add(opcode::counter, n.type, {}, v, counts_[v], every_[v]), 1U << v);
    }
    if (n.op == opcode::read) {
      const slot stored = load(n, draft_.descriptor_for(n.stage()));
      return remember(id, converted(stored, n.type), variables_in_access_);
    }
    if (skips_loop(n)) {
      value_of(n.in[0]);
      value_of(n.in[2]);
    }
    const bool is_guarded = skips_loop(n) && known_[n.in[1]] == none;
    if (is_guarded) evaluate_reduction(n.in[1], node(p_.nodes[n.in[1]]), slot_of(n.in[0]));
    slot in[3] = {none, none, none};
    unsigned variables = 0;
    for (int i = 0; i < n.count; ++i) {
      in[i] = slot_of(n.in[i]);
      variables |= variables_of(n.in[i]);
    }
    if (is_guarded) known_.set(n.in[1], none);
    if (n.op == opcode::cast) return remember(id, add(n.op, n.type, {in[0]}), variables);

    // The compiler cannot see that a Euclidean quotient or remainder by a power of two is a shift or a mask.
    opcode op = n.op;
    if ((op == opcode::divide || op == opcode::modulo) && is_integer(n.type))
      if (const auto k = static_cast<std::uint64_t>(period_of(p_.nodes, n)); std::has_single_bit(k)) {
        in[1] =
            add(opcode::constant, n.type, {}, op == opcode::divide ? std::countr_zero(k) : static_cast<int64>(k - 1));
        op = op == opcode::divide ? opcode::shift_right : opcode::bit_and;
      }
    return remember(id, elementwise(op, operand_type(p_.nodes, n), {in[0], in[1], in[2]}), variables);
  }

  constexpr slot evaluate_reduction(node_id id, const node& n, slot is_wanted = none) {
    const slot first = add(opcode::constant, n.type, {}, identity_of(n.combiner(), n.type));
    const slot total = add(opcode::accumulator, n.type, {first});
    const bool is_long = is_long_sum(p_, n);
    spill_writer spills;
    if (is_long) spills = {code(), used_, {total}, spill_period_of(1)};
    const unsigned variables = add_terms_to(total, n, is_wanted, is_long, spills);
    if (is_long) spills.write_finish();
    return remember(id, total, variables);
  }

  // Returns the variables that the terms depend on.
  constexpr unsigned add_terms_to(slot total, const node& n, slot is_wanted, bool is_long, spill_writer& spills) {
    const slot begin = value_of(p_.variables[reduced_variable(p_.nodes, n)].begin);
    slot end = value_of(p_.variables[reduced_variable(p_.nodes, n)].end);
    if (is_wanted != none) end = elementwise(opcode::select, element::i32, {is_wanted, end, begin});
    unsigned variables = 0;
    in_loop(n.in[0], begin, end, none, [&] {
      const node term = p_.nodes[n.in[1]];
      if (is_long && is_float_sum(term) && known_[n.in[1]] == none) {
        variables = add_terms_to(total, term, none, true, spills);
        return;
      }
      if (n.fuses_product() && term.op == opcode::multiply) {
        const slot a = value_of(term.in[0]);
        const slot b = value_of(term.in[1]);
        accumulate(total, elementwise(opcode::fma, n.type, {a, b, total}));
        variables = variables_of(term.in[0]) | variables_of(term.in[1]);
      } else {
        accumulate(total, elementwise(n.combiner(), n.type, {total, value_of(n.in[1])}));
        variables = variables_of(n.in[1]);
      }
      if (is_long) spills.write_step();
    });
    return variables;
  }

  // An index less its constant. A sum is made in 64 bits, since it could wrap where the whole index does not.
  constexpr node_id base_of(const affine& form) {
    if (form.count == 1 && form.coefficients[0] == 1) return form.atoms[0];
    node_id sum = no_node;
    for (int i = 0; i < form.count; ++i) {
      node_id term = make_cast(p_.nodes, element::i64, form.atoms[i]);
      if (form.coefficients[i] != 1)
        term = make(p_.nodes, opcode::multiply, term, make_constant(p_.nodes, element::i64, form.coefficients[i]));
      sum = sum == none ? term : make(p_.nodes, opcode::add, sum, term);
    }
    return sum;
  }

  struct placed_index {
    access_index index;
    node_id base = no_node;
    unsigned variables = 0;
    int follows = none;  // A variable that is a term of it.
    bool is_multiple = false;
  };

  constexpr placed_index place(node_id id, amount stride) {
    const affine form = affine_of(p_.nodes, id);
    placed_index result{{none, false, 1, 1, 0, form.offset, stride, false}, base_of(form)};
    if (result.base == none) return result;
    access_index& index = result.index;
    index.base = value_of(result.base);
    result.variables = variables_of(result.base);
    result.is_multiple = form.count == 1;
    for (int i = 0; i < form.count; ++i) {
      const node& atom = p_.nodes[form.atoms[i]];
      if (atom.is_uniform() || variables_of(form.atoms[i]) == 0) continue;
      const int v = atom.op == opcode::variable ? deps_.position_of(atom.variable()) : none;
      for (int other = 0; other < counts_.size(); ++other)
        if (counts_[other] > 1 && (variables_of(form.atoms[i]) >> other & 1) != 0)
          index.is_own = index.is_own || v == none || index.count > 1;
      if (v == none || index.count > 1) continue;
      result.follows = v;
      index.every = every_[v];
      index.count = counts_[v];
      index.rate = static_cast<int>(form.coefficients[i]);
    }
    if (index.is_own) index.count = 1;
    return result;
  }

  // How many elements a piece may have.
  constexpr int width_of(const placed_index& row, const gpu_descriptor& descriptor, bool is_store) const {
    const access_index& index = row.index;
    const bool is_own = descriptor.stage == p_.definitions[d_].stage;
    const bool may_meet_neighbours = is_own && (!deps_.self_reads.empty() || deps_.targets_may_meet);
    if (row.follows != tiles_.vector_variable || !row.is_multiple || index.rate < 1 ||
        index.rate > (is_store ? 1 : 4) || index.offset < -4096 || index.offset > 4096 || may_meet_neighbours)
      return 1;
    for (const axis_shape& a : axes_)
      if (a.variable == row.follows && a.phase % a.copies != 0) return 1;
    const int span = index.rate * index.count;
    const int width = lesser(span & -span, widest_access / size_of(p_.stages[descriptor.stage].stored_type()));
    return descriptor.array < 0 ? lesser(width, descriptor.alignment) : width;
  }

  constexpr int access_to(node read, int descriptor_number, bool is_store) {
    list<access_index> indices;
    placed_index row{};
    unsigned elsewhere = 0;
    for (const int d : draft_.storage_order(read.stage())) {
      const placed_index each = place(read.in[d], draft_.descriptors[descriptor_number].strides[d]);
      if (indices.push(each.index) == 0)
        row = each;
      else
        elsewhere |= each.variables;
    }
    variables_in_access_ = elsewhere | row.variables;

    const gpu_descriptor& descriptor = draft_.descriptors[descriptor_number];
    if (p_.stages[read.stage()].value_count > 1)
      indices.push({none, false, 1, 1, 0, read.which_value(), descriptor.strides[read.count], false});
    memory_access made{descriptor.array, {}, 1, 0, 0};
    if (is_fast_ && row.follows != none) {
      indices[0].is_unit = true;
      if ((elsewhere >> row.follows & 1) == 0) made.width = width_of(row, descriptor, is_store);
      if (descriptor.array >= 0) assumptions.include({descriptor_number, is_store ? 1 : made.width});
    }
    made.indices = add_all(draft_.source.indices, indices);
    if (made.width == 1 || is_store) return draft_.source.accesses.push(made);

    made.first = static_cast<int>(row.index.offset);
    made.last = made.first + row.index.rate * (row.index.count - 1);
    int at = 0;
    while (at < windows_.size() && (windows_[at].descriptor != descriptor_number || windows_[at].base != row.base ||
                                    windows_[at].loop != loop_))
      ++at;
    if (at == windows_.size()) windows_.push({descriptor_number, row.base, loop_, {}});
    windows_[at].accesses.push(draft_.source.accesses.push(made));
    return windows_[at].accesses.back();
  }

  struct known_value {
    node_id id;
    slot at;
    unsigned variables;
  };

  program& p_;
  kernel_draft& draft_;
  const dependences& deps_;
  const list<axis_shape>& axes_;
  const tiling& tiles_;
  definition_id d_;
  int target_descriptor_;
  list<int> every_;  // For each variable, as in an access_index.
  list<int> counts_;
  traversal walk_;
  node_map<int> known_;
  list<known_value> values_;
  list<window> windows_;
  int used_[element_count] = {};
  unsigned variables_in_access_ = 0;
  int first_ = 0;
  int loop_ = none;
  int loops_ = 0;
  bool is_fast_ = false;
};

}  // namespace pleat::detail
