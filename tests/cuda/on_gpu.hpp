// For test bodies that serve every back end: `tested` is a CUDA device, and with none they are skipped.
// If PLEAT_REQUIRE_GPU is set, they fail instead.
#pragma once

#include <cstdlib>
#include <deque>

#include <catch2/catch_test_macros.hpp>

#include <pleat/cuda.hpp>

#include "support/array.hpp"

namespace support {

inline bool has_device() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

// Copies of arrays on the device, with the same strides and no room to spare, so that the sanitizer sees past them.
class mirrors {
 public:
  void* add(const array_argument& a, int size) {
    if (a.extent.empty) return nullptr;
    lattice steps;
    const int64 lowest = steps.add(a, size);
    const pleat::view<char, 1> host{static_cast<char*>(const_cast<void*>(a.data)) + lowest, {steps.reach() + size}};
    for (auto& [known, copy] : all_)
      if (known.data() == host.data() && known.extent(0) == host.extent(0)) return copy.data() - lowest;
    auto& device = all_.emplace_back(host, pleat::device_buffer<char, 1>{host.extent(0)}).second;
    pleat::copy(host, device);
    return device.data() - lowest;
  }

  template <class T, int N> pleat::device_view<T, N> of(pleat::view<T, N> v) {
    return [&]<int... D>(std::integer_sequence<int, D...>) {
      T* const there = static_cast<T*>(add(erased_as_words(v), sizeof(word_of<std::remove_const_t<T>>)));
      const pleat::device_view<T, N> d{there, {v.extent(D)...}, {v.stride(D)...}};
      return d.with_origin({v.begin(D)...});
    }(std::make_integer_sequence<int, N>{});
  }
  template <class T>
    requires is_storable<T>
  T of(T number) {
    return number;
  }
  static pleat::steps of(const pleat::steps& run) { return run; }
  template <class View> auto of(const accumulated<View>& destination) {
    return pleat::accumulate(of(destination.target));
  }

  void copy_back() {
    for (auto& [host, device] : all_) pleat::copy(device, host);
  }

 private:
  std::deque<std::pair<pleat::view<char, 1>, pleat::device_buffer<char, 1>>> all_;
};

template <definition_function Def> struct mirrored_pipeline {
  void operator()(const auto&... given) const {
    mirrors on_device;
    pleat::pipeline<Def>(pleat::gpu{}, on_device.of(given)...);
    on_device.copy_back();
  }
};

}  // namespace support

struct tested {
  static void skip_if_absent() {
    if (support::has_device()) return;
    if (std::getenv("PLEAT_REQUIRE_GPU") != nullptr) FAIL("there is no CUDA device");
    SKIP("there is no CUDA device");
  }

  template <pleat::detail::definition_function Def> static constexpr support::mirrored_pipeline<Def> pipeline{};

  template <pleat::detail::definition_function Def, pleat::detail::label... Names>
  static void gradient(const auto&... given) {
    support::mirrors on_device;
    pleat::gradient<Def, Names...>(pleat::gpu{}, on_device.of(given)...);
    on_device.copy_back();
  }

  template <pleat::detail::definition_function Def> static void run(support::arrays& given) {
    if constexpr (pleat::detail::is_host_compiler<Def>)
      run_on_mirrors<Def>(given);
    else
      pleat::detail::device_code<pleat::gpu>::instantiate<Def>();
  }

 private:
  template <pleat::detail::definition_function Def> static void run_on_mirrors(support::arrays& given) {
    using namespace support;
    mirrors on_device;
    std::vector<array_argument> arguments = arguments_of(given);
    const table<plan_argument> declared = gpu_plan_of<Def>.common.arguments;
    for (int a = 0; a < static_cast<int>(given.size()); ++a)
      if (a >= declared.size() || declared[a].stage != none)
        arguments[a].data = on_device.add(arguments[a], size_of(given[a].type()));
    cuda_device device = elsewhere<pleat::gpu>::make<Def>({});
    run_compiled_gpu_plan<Def>(arguments.data(), device);
    on_device.copy_back();
  }
};
