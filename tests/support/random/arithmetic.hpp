// The value of each function on plain scalars, as docs/language.md defines it.
#pragma once

#include "model.hpp"

namespace model {

using operands = std::array<scalar, 3>;

// `t` is the type of the first operand.
scalar value_of(function f, type t, const operands& in);

// Of a function of floats that gives a float, in more precision than any element has.
long double precise_value_of(function f, const std::array<long double, 3>& in);

scalar cast(type to, type from, scalar x);
scalar saturate(type to, type from, scalar x);

// For floats, these are the infinities.
scalar lowest_of(type t);
scalar highest_of(type t);

}  // namespace model
