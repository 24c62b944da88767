// The variant `copy`: what it costs only to read a workload's inputs and write its output.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace bench {

void move_once(int threads, const std::vector<std::span<const std::byte>>& inputs, std::span<std::byte> output);

}  // namespace bench
