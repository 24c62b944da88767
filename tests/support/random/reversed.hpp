// The gradient of a graph that was built at run time.
#pragma once

#include "runners.hpp"

namespace support {

// Turns `p` into its gradient, or into the gradient of that.
void reverse(program& p, const std::vector<model::wanted>& wanted, bool is_second_order = false,
             bool keeps_outputs = false);

// Takes the arguments of a gradient<>, and gives them to `planned` as its plan takes them.
runner in_order_of_plan(const runner& planned, const std::vector<model::wanted>& wanted);

}  // namespace support
