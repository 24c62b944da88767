// A user's programs, in a file that is built with -ffast-math.
#pragma once

#include <pleat/types.hpp>

namespace built_fast {

using floats = pleat::view<float, 1>;

// out(x, k) is the k-th of the formulas, of a(x) and b(x).
inline constexpr int formula_count = 14;
void formulas(floats a, floats b, pleat::view<float, 2> out);

// out(x) = table(cast<int>(min(max(in(x), 0), 1) * top))
void look_up(floats in, floats table, float top, floats out);

float total_of(floats in);

// The slope of weight * sqrt(x): on the tape as two statements and as one, and as a dual.
void slopes_of_root(const double& x, const double& weight, double* slopes);

// Whether a var of that value is NaN, infinite and finite.
void classify(const double& x, bool* kinds);

// Whether the user's own code, after pleat's headers, still has the flags.
bool is_own_code_fast();

}  // namespace built_fast
