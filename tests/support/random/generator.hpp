// Random programs.
#pragma once

#include "expressions.hpp"

namespace model {

pipeline random_pipeline(support::choices& pick, purpose use = purpose::values);

// For each function and type, a program whose output at (x, y) is the function of edged(x), raw(y) and gain.
std::vector<pipeline> each_function_alone();

// At least one of the float arguments of a program that was made for a gradient.
std::vector<wanted> random_wanted(support::choices& pick);

}  // namespace model
