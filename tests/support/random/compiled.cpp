#include "compiled.hpp"

#include <cstdio>

#include "fuzzer.hpp"
#include "generator.hpp"
#include "source.hpp"

namespace support {

drawn_program::drawn_program(int seed, int draw) : is_gradient(seed % 3 == 2), seed_(seed) {
  choices pick(static_cast<std::uint64_t>(seed) << 16 | static_cast<std::uint64_t>(draw));
  written = model::random_pipeline(pick, is_gradient ? model::purpose::gradient : model::purpose::values);
  if (is_gradient) wanted = model::random_wanted(pick);
}

outcome drawn_program::check_call(int number, const runner& call, bool may_fuse) const {
  choices pick(static_cast<std::uint64_t>(seed_) << 24 | static_cast<std::uint64_t>(number));
  if (is_gradient) return check_random_gradient(written, {wanted, call, may_fuse}, pick);
  return check_random_call(written, call, may_fuse, pick);
}

std::string drawn_program::check_calls(const std::vector<int>& numbers, const runner& call, bool may_fuse) const {
  fuzz_result all;
  for (const int number : numbers) {
    const outcome each = check_call(number, call, may_fuse);
    if (!each.failure.empty()) return source_of(written) + "call " + std::to_string(number) + ": " + each.failure;
    all.count(each);
  }
  std::printf("Calls of seed %d: %s\n", seed_, all.counts().c_str());
  return all.compared > 0 ? "" : "no element was checked";
}

}  // namespace support
