#include "on_emulator.hpp"

#include "time/everywhere.hpp"

TEST_CASE("steps are recorded for replay only if they repeat") {
  using namespace stepped;
  ring_state now{}, before{}, last{};
  support::emulator::record seen;
  const support::emulator where{.seen = &seen};
  pleat::pipeline<ring<true>>(where, pleat::steps{200}, of(now), of(before), of(last));
  pleat::pipeline<ring<false>>(where, pleat::steps{40}, of(now), of(before), of(last));
  CHECK(seen.recordings == 0);
  pleat::pipeline<ring<false>>(where, pleat::steps{200}, of(now), of(before), of(last));
  CHECK(seen.recordings == 1);
}
