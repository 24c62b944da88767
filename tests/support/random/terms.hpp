// Makes the terms of a model.
#pragma once

#include "arithmetic.hpp"

namespace model {

inline term make(node n) { return std::make_shared<const node>(std::move(n)); }

inline term constant(type t, scalar value) { return make({.is = form::constant, .gives = t, .value = value}); }
inline term integer(std::int64_t value, type t = type::i32) { return constant(t, cast(t, type::i64, {value})); }
inline term real(double value, type t) { return constant(t, cast(t, type::f64, {0, value})); }
inline term variable_at(int index) { return make({form::variable, type::i32, {}, index}); }

inline term converted(type to, const term& a, form how = form::cast) {
  return a->gives == to ? a : make({how, to, {a}});
}

// pleat refuses narrow arithmetic that may wrap unless a cast to its own type says that this is meant.
inline term wrapping(const term& a) {
  return is_integer(a->gives) && bits_of(a->gives) <= 16 ? make({form::cast, a->gives, {a}}) : a;
}

// Braces fix the order in which operands draw their decisions; a call's arguments would leave it to the compiler.
inline term call(function f, std::vector<term> in) {
  const type result = result_of(f, in[0]->gives);
  return wrapping(make({form::call, result, std::move(in), 0, f}));
}

inline term select(std::vector<term> in) {
  const type result = in[1]->gives;
  return make({form::select, result, std::move(in)});
}

inline term offset(const term& index, int by) { return call(function::add, {index, integer(by)}); }

}  // namespace model
