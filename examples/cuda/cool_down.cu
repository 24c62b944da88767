// A hot cube cools on the GPU. Only one number comes back, every hundred steps.
#include <algorithm>
#include <cstdio>

#include <pleat/cuda.hpp>

#include "gallery/heat.hpp"

using namespace pleat;

constexpr void mean(graph& g) {
  input<float, 3> field{g, "field"};
  range i{g, 0, field.end(0)}, j{g, 0, field.end(1)}, k{g, 0, field.end(2)};
  stage<double, 0> out{g, "out"};
  out() = sum<double>(i, j, k, field(i, j, k)) / field.extent(0) / field.extent(1) / field.extent(2);
  g.output(out);
}

int main() try {
  constexpr int side = 256;
  buffer<float, 3> start{side, side, side};
  std::fill_n(start.data(), side * side * side, 100.0f);

  device_buffer<float, 3> now{start.region()}, next{start.region()};
  device_buffer<double, 0> on_device;
  buffer<double, 0> temperature;
  copy(start, now);
  for (int step = 1; step <= 500; ++step) {
    pipeline<gallery::heat>(gpu{}, now, next);
    std::swap(now, next);
    if (step % 100 != 0) continue;
    pipeline<mean>(gpu{}, now, on_device);
    copy(on_device, temperature);
    std::printf("after %d steps the mean is %.2f degrees\n", step, temperature());
  }
} catch (const error& e) {
  std::fprintf(stderr, "%s\n", e.what());
  return 1;
}
