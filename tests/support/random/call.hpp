// Calls a random program on random sizes, origins, strides and values, and compares the result with the oracle's.
#pragma once

#include <functional>

#include "../array.hpp"
#include "choices.hpp"
#include "evaluator.hpp"
#include "outcome.hpp"

namespace support {

// Takes its arguments in the order of a call of pleat's.
using runner = std::function<void(arrays&)>;

layout random_layout(choices& pick);

// Leaves the arguments and the results in `given`. The raw input is exactly as large as the call says that it must be.
outcome make_random_call(const model::pipeline& written, const runner& call, choices& pick, arrays& given);

// `given` holds a call's arguments and results. `may_fuse` says whether its target has fused multiply-add.
outcome compared_with_oracle(const model::pipeline& written, const arrays& given, bool may_fuse);

// Both of those.
outcome check_random_call(const model::pipeline& written, const runner& call, bool may_fuse, choices& pick);

struct gradient_call {
  std::vector<model::wanted> wanted;
  runner call;
  bool may_fuse;
  // If so, `call` is the gradient of the gradient. It takes a second cotangent for each of `wanted`, after the first.
  bool is_second_order = false;
  runner forward = {};  // If given, the gradient must accept the smallest input that this does.
};

// Along a random direction for each argument that is wanted.
outcome check_random_gradient(const model::pipeline& written, const gradient_call& gradient, choices& pick);

model::values values_for_oracle(const array& a, model::type t);
std::vector<model::values> arguments_for_oracle(const model::pipeline& written, const arrays& given);

inline model::point for_oracle(const point& at) { return {at[0], at[1], at[2], at[3], at[4], at[5]}; }

// Nothing if `got` may be what the oracle `expected`.
std::string difference(int64 got, const model::number& expected, model::type t);

}  // namespace support
