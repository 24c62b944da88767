// One small pipeline, which compiles soonest, to tell whether anything runs on the device at all.
#include "on_gpu.hpp"

#include "gallery/compare.hpp"
#include "gallery/readme_blur.hpp"
#include "reference/readme_blur.hpp"

TEST_CASE("the README's blur runs on a device, and gives what its plain loops do") {
  tested::skip_if_absent();
  const pleat::box<2> plane{{0, 301}, {0, 139}};
  CHECK(support::disagreement<float>(tested::pipeline<gallery::readme_blur>, reference::readme_blur, plane, 1e-6,
                                     support::noise<float>(0, 1, 301, 139), 2.0f) == 0);
}
