// The gallery's other stencils and numerics, at the sizes of the CPU's benchmarks.
#include "gallery/iir_blur.hpp"
#include "gallery/matmul.hpp"
#include "gallery/readme_blur.hpp"
#include "gallery/stencil_chain.hpp"
#include "measure.hpp"
#include "reference/iir_blur.hpp"
#include "reference/matmul.hpp"
#include "reference/readme_blur.hpp"
#include "reference/stencil_chain.hpp"

int main() {
  using bench::measure, bench::noise, reference::array, std::uint16_t;
  constexpr int w = 1536, h = 2560, n = 1024, large = 8192;
  measure<gallery::readme_blur>("readme_blur", reference::readme_blur, array<float, 2>({large, large}), 1e-6,
                                noise<float, 2>({large, large}, 0, 1), 2.0f);
  measure<gallery::stencil_chain>("stencil_chain", reference::stencil_chain<32>, array<uint16_t, 2>({w, h}), 0,
                                  noise<uint16_t, 2>({w, h}, 0, 65535));
  measure<gallery::iir_blur>("iir_blur", reference::iir_blur, array<float, 3>({w, h, 3}), 1e-5,
                             noise<float, 3>({w, h, 3}, 0, 1), 0.5f);
  measure<gallery::matmul>("matmul", reference::matmul, array<float, 2>({n, n}), 1e-3, noise<float, 2>({n, n}, -1, 2),
                           noise<float, 2>({n, n}, 0, 1));
  return bench::has_failed ? 1 : 0;
}
