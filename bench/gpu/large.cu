// Stencils on arrays far larger than a GPU's cache.
#include "gallery/blur.hpp"
#include "gallery/harris.hpp"
#include "gallery/heat.hpp"
#include "gallery/unsharp.hpp"
#include "measure.hpp"
#include "reference/blur.hpp"
#include "reference/harris.hpp"
#include "reference/heat.hpp"
#include "reference/unsharp.hpp"

int main() {
  using bench::measure, bench::noise, reference::array;
  constexpr int n = 8192, side = 512;
  measure<gallery::blur>("blur", reference::blur, array<std::uint16_t, 2>({n, n}), 0,
                         noise<std::uint16_t, 2>({n + 8, n + 2}, 0, 4096));
  const auto colour = noise<float, 3>({n, n, 3}, 0.5f, 0.5f);
  measure<gallery::harris>("harris", reference::harris, array<float, 2>({n - 6, n - 6}, {3, 3}), 1e-7, colour);
  measure<gallery::unsharp>("unsharp", reference::unsharp, array<float, 3>({n, n, 3}), 1e-5, colour);
  measure<gallery::heat>("heat", reference::heat, array<float, 3>({side, side, side}), 1e-6,
                         noise<float, 3>({side, side, side}, 0, 1));
  return bench::has_failed ? 1 : 0;
}
