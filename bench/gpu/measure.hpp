// Checks a pipeline on the GPU against its plain loops, then times it beside a copy of as many bytes.
#pragma once

#include <cmath>
#include <cstdio>
#include <functional>
#include <tuple>

#include <pleat/cuda.hpp>

#include "reference/view_of.hpp"

namespace bench {

// In [0, 1), and the same in peers.py.
inline float noise_at(std::size_t i) {
  return static_cast<float>(static_cast<std::uint32_t>(i * 2654435761U) >> 8) * 0x1p-24f;
}

template <class T, int N> reference::array<T, N> noise(std::array<int, N> extent, float low, float range) {
  reference::array<T, N> a(extent);
  for (std::size_t i = 0; i < a.size(); ++i) a.data[i] = static_cast<T>(low + range * noise_at(i));
  return a;
}

// Neighbouring pixels are alike, as in a photograph, which matters to lookups and atomics.
template <class T, int N> reference::array<T, N> scene(std::array<int, N> extent, float top) {
  reference::array<T, N> a(extent);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto x = static_cast<float>(i % extent[0]), y = static_cast<float>(i / extent[0]);
    a.data[i] = static_cast<T>(top * (0.45f + 0.4f * std::sin(x / 150) * std::cos(y / 230) + 0.1f * noise_at(i)));
  }
  return a;
}

template <class T, int N> pleat::device_buffer<T, N> on_device(const reference::grid<T, N>& a) {
  pleat::device_buffer<T, N> result{view_of(a).region()};
  pleat::copy(view_of(a), result);
  return result;
}
auto on_device(std::convertible_to<double> auto number) { return number; }

template <class T, int N> std::size_t bytes_of(const reference::grid<T, N>& a) { return a.size() * sizeof(T); }
std::size_t bytes_of(std::convertible_to<double> auto) { return 0; }

// The best of rounds that alternate between the two, each of several calls in a row.
inline std::array<double, 2> best_times(const std::array<std::function<void()>, 2>& variants) {
  constexpr int rounds = 8, calls = 10;
  std::array<double, 2> best{1e9, 1e9};
  cudaEvent_t start = nullptr, stop = nullptr;
  cudaEventCreate(&start), cudaEventCreate(&stop);
  for (int round = 0; round < 2 * rounds; ++round) {
    variants[round % 2]();
    cudaEventRecord(start);
    for (int call = 0; call < calls; ++call) variants[round % 2]();
    cudaEventRecord(stop);
    pleat::detail::check_cuda(cudaEventSynchronize(stop), "a timed call failed");
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
    best[round % 2] = std::min(best[round % 2], 1e-3 * milliseconds / calls);
  }
  cudaEventDestroy(start), cudaEventDestroy(stop);
  return best;
}

// Whether any workload has given a wrong answer. The others are measured all the same.
inline bool has_failed = false;

// Prints workload,variant,seconds,checksum. The checksum, a mean square, lets the peers show that they agree.
template <pleat::detail::definition_function Def, class T, int N>
void measure(const char* name, auto loops, const reference::array<T, N>& expected, double tolerance,
             const auto&... arguments) {
  const std::tuple inputs{on_device(arguments)...};
  pleat::device_buffer<T, N> out{view_of(expected).region()};
  const auto call = [&] {
    std::apply([&](const auto&... each) { pleat::pipeline<Def>(pleat::gpu{}, each..., out); }, inputs);
  };

  const reference::array<T, N> got(expected.extent, expected.origin);
  call();
  pleat::copy(out, view_of(got));
  loops(arguments..., expected);
  double outliers = 0, checksum = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    outliers += std::abs(1.0 * got.data[i] - expected.data[i]) <= tolerance ? 0 : 1;
    checksum += 1.0 * got.data[i] * got.data[i] / static_cast<double>(got.size());
  }
  if (outliers > (tolerance == 0 ? 0 : 1e-3 * static_cast<double>(got.size()))) {
    std::fprintf(stderr, "%s differs from its plain loops at %.0f points\n", name, outliers);
    has_failed = true;
    return;
  }

  const std::size_t bytes = (bytes_of(expected) + ... + bytes_of(arguments)) / 2;
  pleat::device_buffer<char, 1> from{bytes}, to{bytes};
  pleat::copy(view_of(noise<char, 1>({static_cast<int>(bytes)}, 0, 127)), from);
  const auto [own, copied] =
      best_times({call, [&] { cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDeviceToDevice); }});
  std::printf("%s,pleat,%.4g,%.9g\n%s,copy,%.4g,\n", name, own, checksum, name, copied);
  std::fflush(stdout);
}

}  // namespace bench
