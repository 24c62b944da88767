#include "expressions.hpp"

#include <algorithm>
#include <cmath>

namespace model {

using enum function;

namespace {

term shift_param() { return make({form::param, type::i32, {}, shift}); }

}  // namespace

type random_expressions::any_type() {
  if (use_ == purpose::gradient) return pick_.among({type::f64, type::f64, type::f32});
  if (pick_.one_in(4)) return pick_.among({type::f32, type::f64});
  return pick_.among({type::i32, type::u8, type::f32, type::u16, type::i16, type::i64, type::f64, type::u32, type::i8,
                      type::u64, type::boolean, type::i32});
}

int random_expressions::new_range() {
  const int id = static_cast<int>(p_.variables.size());
  const int first = pick_.signed_up_to(2);
  variable range{"r" + std::to_string(id), integer(first), integer(first + pick_.among({3, 2, 1, 0, 5, 9}))};
  if (pick_.one_in(5)) range.end = offset(shift_param(), first + 1);
  if (pick_.one_in(40)) range.end = integer(first + 37);  // More than any vector's lanes, and than is unrolled.
  if (pick_.one_in(50)) range.end = offset(shift_param(), first + 140);  // More than a float total takes at once.
  if (p_.stages[edged].rank > 0 && pick_.one_in(20)) {
    const int d = pick_.below(p_.stages[edged].rank);
    range.begin = make({form::begin, type::i32, {}, d});
    range.end = make({form::end, type::i32, {}, d});
  }
  p_.variables.push_back(range);
  return id;
}

term random_expressions::any_constant(type t) {
  const bool is_extreme = use_ == purpose::values && pick_.one_in(4);
  if (!is_extreme && is_float(t)) return real(pick_.among({2.0, 1.0, 0.0, -1.0, 0.5, 3.0, -2.5, 0.1, 1 / 3.0}), t);
  if (!is_extreme) return integer(pick_.among({3, 2, 1, 0, 4, 7, 8, -1, -2, -3, 10, 100}), t);
  if (is_float(t)) return real(pick_.among<double>({-0.0, NAN, HUGE_VAL, -HUGE_VAL, 1e30, 1e-40, 0x1p31, 255.5}), t);
  if (pick_.one_in(2)) return constant(t, pick_.among({lowest_of(t), highest_of(t)}));
  return integer(pick_.among<std::int64_t>({bits_of(t) - 1, bits_of(t), 255, 1 << 24, (1 << 24) + 1, 1LL << 32}), t);
}

term random_expressions::gain_as(type t) { return converted(t, make({form::param, p_.gain_type, {}, gain})); }

term random_expressions::read_of(int stage, std::vector<term> at) const {
  return make({form::read, p_.stages[stage].holds, std::move(at), stage});
}

// Offsets are rare in the later dimensions, or the regions of a high rank would be too large to check.
term random_expressions::usual_index(const scope& variables, int d) {
  const bool is_own = d < std::ssize(variables) && !pick_.one_in(8);
  const term v = variable_at(is_own ? variables[d] : pick_.among(variables));
  return d < 3 || pick_.one_in(6) ? offset(v, pick_.signed_up_to(d < 3 ? 2 : 1)) : v;
}

term random_expressions::index(const scope& variables, int d) {
  if (variables.empty() || (d >= 3 && d >= std::ssize(variables))) return integer(pick_.signed_up_to(2));
  term moved = usual_index(variables, d);
  if (!pick_.one_in(d < 3 ? 3 : 12)) return moved;
  switch (pick_.below(15)) {
    case 0: return call(add, {moved, variable_at(variables.back())});
    case 1: {
      const term scaled = call(multiply, {moved, integer(d == 0 ? pick_.among({2, 3, 4, 5}) : 2)});
      return offset(scaled, pick_.signed_up_to(1));
    }
    case 2:
    case 3: {
      const term divided = call(divide, {moved, integer(pick_.among({2, 2, 3, 4, -2}))});
      return offset(divided, pick_.signed_up_to(1));
    }
    case 4: return call(subtract, {integer(pick_.below(5)), moved});
    case 5: return call(modulo, {moved, integer(pick_.among({2, 3, 7}))});
    case 6: return integer(pick_.signed_up_to(2));
    case 7: return call(add, {moved, shift_param()});
    case 8: return call(clamp, {moved, integer(pick_.signed_up_to(2)), integer(pick_.below(24))});
    case 9: return call(pick_.among({min, max}), {moved, call(multiply, {shift_param(), integer(5)})});
    case 10: return call(add, {moved, variable_at(pick_.among(variables))});
    case 11: {
      const function f = pick_.among({shift_right, bit_and, shift_left, bit_xor, bit_or});
      return call(f, {moved, integer(f == shift_left ? 1 : pick_.among({1, 3}))});
    }
    case 12: return call(pick_.among({negate, abs, bit_not}), {moved});
    default: return is_in_index_ ? moved : call(add, {moved, index_from_data(variables)});
  }
}

// Under the clamp, the bounds of any function decide how much is read.
term random_expressions::index_from_data(const scope& variables) {
  const bool was_in_index = std::exchange(is_in_index_, true);
  term result = call(bit_and, {read(variables, type::i32), integer(3)});
  if (pick_.one_in(2)) {
    const type t = any_type();
    const term other = pick_.one_in(2) ? any_constant(t) : converted(t, call(subtract, {integer(2), result}));
    const term mixed = any_function(variables, converted(t, result), other);
    result = call(clamp, {converted(type::i32, mixed), integer(-3), integer(5)});
  }
  is_in_index_ = was_in_index;
  return result;
}

std::vector<term> random_expressions::indices_into(int stage, const scope& variables) {
  std::vector<term> at(p_.stages[stage].rank);
  for (int d = 0; d < p_.stages[stage].rank; ++d) at[d] = index(variables, d);
  return at;
}

term random_expressions::read(const scope& variables, type t) {
  const int source = pick_.one_in(3) ? pick_.among(sources) : sources.back();
  std::vector<term> at = indices_into(source, variables);
  return converted(t, read_of(source, at), pick_.one_in(6) ? form::saturate : form::cast);
}

term random_expressions::leaf(const scope& variables, type t) {
  if (!pick_.one_in(6)) return read(variables, t);
  const int kind = pick_.below(4);
  if (kind == 0 && !variables.empty()) return converted(t, variable_at(pick_.among(variables)));
  if (kind == 1) return converted(t, any_constant(pick_.one_in(2) ? any_type() : t));
  return gain_as(t);
}

// Neighbours with weights that have a common factor, which integers may regroup.
term random_expressions::row_of_taps(const scope& variables, type t) {
  const int source = sources.back();
  std::vector<term> at = indices_into(source, variables);
  term total;
  for (int taps = 2 + pick_.below(3); taps > 0; --taps) {
    const term tap = call(multiply, {converted(t, read_of(source, at)), integer(pick_.among({2, 4, 6, 3, -2}), t)});
    total = total ? call(add, {total, tap}) : tap;
    const std::size_t d = pick_.one_in(3) ? 1 : 0;
    if (d < at.size()) at[d] = offset(at[d], 1);
  }
  return total;
}

term random_expressions::expression(const scope& variables, type t, int size) {
  if (size <= 1) return leaf(variables, t);
  if (pick_.one_in(use_ == purpose::gradient ? 7 : 12)) {
    scope inside = variables;
    // A range may serve several reductions.
    const int latest = static_cast<int>(p_.variables.size()) - 1;
    const bool is_free = latest >= max_rank && std::ranges::count(variables, latest) == 0;
    inside.push_back(is_free && pick_.one_in(4) ? latest : new_range());
    return reduction(inside.back(), expression(inside, t, size - 1));
  }
  if (t != type::boolean && pick_.one_in(16)) return row_of_taps(variables, t);
  const type inner = pick_.one_in(t == type::boolean ? 2 : 6) ? any_type() : t;
  const term a = expression(variables, inner, size / 2);
  const term b = expression(variables, inner, size - size / 2);
  return converted(t, combined(variables, a, b), pick_.one_in(4) ? form::saturate : form::cast);
}

term random_expressions::reduction(int range, const term& each) {
  const type t = each->gives;
  function how = t == type::boolean ? pick_.among({max, min}) : pick_.among({add, add, max, min, multiply});
  if (is_float(t) && pick_.one_in(10)) how = log;
  const bool is_tamed = use_ == purpose::gradient;
  const term step = is_tamed && how == multiply ? call(clamp, {each, integer(-1, t), integer(2, t)}) : each;
  const term total = wrapping(make({form::reduce, t, {step}, range, how}));
  // Over an empty range an extreme is infinite.
  return is_tamed && how != add && how != multiply ? call(clamp, {total, integer(-9, t), integer(9, t)}) : total;
}

term random_expressions::condition(const scope& variables, const term& a, const term& b) {
  const int kind = variables.empty() ? 0 : pick_.below(4);
  if (kind < 2) return call(a->gives == type::boolean ? not_equal : pick_.among({less, greater_equal}), {a, b});
  const term v = variable_at(pick_.among(variables));
  if (kind == 2) return call(equal, {call(modulo, {v, integer(2)}), integer(0)});
  return call(pick_.among({equal, less}), {v, integer(pick_.below(3))});
}

// About half keep all that both operands say, so that a wrong element upstream still shows in the output.
term random_expressions::combined(const scope& variables, const term& a, const term& b) {
  const type t = a->gives;
  const int kind = pick_.below(12);
  if (kind >= 7) {
    const term result = converted(t, any_function(variables, a, b));
    return pick_.one_in(2) ? result : call(t == type::boolean ? bit_xor : add, {result, b});
  }
  if (kind == 6) return select({condition(variables, a, b), b, pick_.one_in(4) ? any_constant(t) : a});
  if (t == type::boolean) return call(bit_xor, {a, b});
  if (kind >= 4 && is_integer(t) && bits_of(t) <= 16) return narrowed_idiom(a, b);
  if (kind == 5) return call(pick_.among({multiply, min, max}), {a, b});
  if (kind == 4) return call(multiply, {a, b});
  if (kind == 3) return call(subtract, {b, call(multiply, {a, pick_.one_in(2) ? gain_as(t) : integer(3, t)})});
  return call(add, {call(multiply, {a, integer(pick_.among({3, 1, 2, 6}), t)}), b});
}

term random_expressions::any_function(const scope& variables, const term& a, const term& b) {
  const type t = a->gives;
  std::vector<function> admitted;
  for (int i = 0; i < function_count; ++i)
    if (admits(function(i), t)) admitted.push_back(function(i));
  const function f = pick_.among(admitted);
  const int arity = signature_of(f).arity;

  // Constants on every side reach the folding of constants.
  const bool is_constant = pick_.one_in(use_ == purpose::gradient ? 40 : 10);
  std::vector<term> in{is_constant ? any_constant(t) : in_domain_of(f, a)};
  if (arity > 1) {
    const type second = second_operand_of(f, t);
    in.push_back(pick_.one_in(is_constant ? 2 : 4) || (is_constant && pick_.one_in(2)) ? any_constant(second)
                                                                                       : converted(second, b));
    if ((f == shift_left || f == shift_right || second != t) && pick_.one_in(2))
      in[1] = call(bit_and, {in[1], integer(7, second)});
  }
  if (arity > 2) in.push_back(pick_.one_in(2) || is_in_index_ ? any_constant(t) : leaf(variables, t));
  return call(f, in);
}

term random_expressions::in_domain_of(function f, const term& a) {
  const type t = a->gives;
  if (!is_float(t) || !(use_ == purpose::gradient ? !pick_.one_in(4) : pick_.one_in(3))) return a;
  double middle = 0;
  if (f == asin || f == acos || f == atanh || f == tan || f == log1p || f == exp || f == modf_fraction) middle = 0.125;
  if (f == sqrt || f == log || f == log2 || f == log10 || f == pow || f == acosh) middle = 2;
  if (f == tgamma || f == lgamma) middle = pick_.among({2.0, -0.875});
  if (middle == 0) return a;
  return call(add, {call(multiply, {call(clamp, {a, real(-3, t), real(3, t)}), real(0.25, t)}), real(middle, t)});
}

// Widening, adding and narrowing again, which one instruction may do; and near misses, which it may not.
term random_expressions::narrowed_idiom(const term& a, const term& b) {
  const type t = a->gives;
  const type wide = integer_type(pick_.among({32, 2 * bits_of(t)}), is_signed(t) || !pick_.one_in(3));
  const function f = pick_.one_in(3) ? subtract : add;
  const term other = pick_.one_in(5) ? integer(pick_.among({100, 1, 300}), wide) : converted(wide, b);
  // A signed type of twice the width holds the sum and the difference, so no cast need excuse them.
  term total = make({form::call, wide, {converted(wide, a), other}, 0, f});
  if (!is_signed(wide)) total = wrapping(total);
  if (pick_.one_in(2)) return converted(t, total, form::saturate);
  if (pick_.one_in(2)) total = make({form::call, wide, {total, integer(pick_.among({1, 1, 2}), wide)}, 0, add});
  if (!is_signed(wide)) total = wrapping(total);
  const bool is_shift = pick_.one_in(2);
  return converted(
      t, make({form::call, wide, {total, integer(is_shift ? 1 : 2, wide)}, 0, is_shift ? shift_right : divide}));
}

}  // namespace model
