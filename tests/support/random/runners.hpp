// Runs a graph that was built at run time through the real passes and driver, with interpreters in place of kernels.
#pragma once

#include "../interpreted.hpp"
#include "build.hpp"
#include "call.hpp"
#include "fuzzer.hpp"
#include "generator.hpp"
#include "schedule.hpp"
#include "source.hpp"

namespace support {

machine random_cpu(choices& pick);

inline std::string refusal_of(const program& p) { return std::string(view_of(p.refusal)); }

// `machine` then throws too_much_work, since random graphs can need a great deal of it.
back_end with_budget(back_end machine);

// With poisoned storage, and with threads however little work there is. `built` must outlive the result.
runner runner_for(const plan<list>& built, int threads);

}  // namespace support
