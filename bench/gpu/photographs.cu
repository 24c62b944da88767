// The gallery's pipelines that index by data, at the sizes of the CPU's benchmarks.
#include "gallery/bilateral_grid.hpp"
#include "gallery/camera_pipe.hpp"
#include "gallery/hist.hpp"
#include "gallery/local_laplacian.hpp"
#include "measure.hpp"
#include "reference/bilateral_grid.hpp"
#include "reference/camera_pipe.hpp"
#include "reference/hist.hpp"
#include "reference/local_laplacian.hpp"

int main() {
  using bench::measure, bench::noise, bench::scene, reference::array, std::uint16_t, std::uint8_t;
  constexpr int w = 1536, h = 2560;
  measure<gallery::bilateral_grid>("bilateral_grid", reference::bilateral_grid, array<float, 2>({w, h}), 1e-5,
                                   scene<float, 2>({w, h}, 1), 0.1f);
  measure<gallery::hist>("hist", reference::hist, array<uint8_t, 3>({w, h, 3}), 1, scene<uint8_t, 3>({w, h, 3}, 255));
  measure<gallery::camera_pipe>("camera_pipe", reference::camera_pipe, array<uint8_t, 3>({2560, 1920, 3}), 2,
                                scene<uint16_t, 2>({2592, 1968}, 1023), noise<float, 2>({4, 3}, -0.2f, 1),
                                noise<float, 2>({4, 3}, 0, 1), 3700.0f, 2.0f, 50.0f, 1.0f, 25, 1023);
  measure<gallery::local_laplacian>("local_laplacian", reference::local_laplacian<8>, array<uint16_t, 3>({w, h, 3}), 4,
                                    scene<uint16_t, 3>({w, h, 3}, 65535), 8, 1.0f / 7, 1.0f);
  return bench::has_failed ? 1 : 0;
}
