// Random directives for a graph. Some are illegal, and must be refused.
#pragma once

#include <string>

#include <pleat/ir/program.hpp>

#include "choices.hpp"

namespace support {

void add_random_schedule(pleat::detail::program& p, choices& pick);

// The graph's directives as C++, to follow the source of the model that it was built from.
std::string source_of_schedule(const pleat::detail::program& p);

}  // namespace support
