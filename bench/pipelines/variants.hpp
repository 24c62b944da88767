// Makes a workload's variants from functions that take the same arguments, the output last.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include "harness/harness.hpp"
#include "pipelines/copy.hpp"
#include "pipelines/with_halide.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/grid.hpp"

// The build lists the functions that Halide's autoschedulers made of this workload's twin.
#ifdef BENCH_AUTOSCHEDULED
extern "C" bench::twin BENCH_AUTOSCHEDULED;
#else
#define BENCH_AUTOSCHEDULED
#endif

namespace bench {

template <class... Args> auto last_of(Args... args) { return std::get<sizeof...(Args) - 1>(std::tuple(args...)); }

template <class T, int N> std::span<const std::byte> bytes_read(reference::grid<const T, N> input) {
  return std::as_bytes(std::span(input.data, input.size()));
}
std::span<const std::byte> bytes_read(auto /*scalar_or_output*/) { return {}; }

// `loops` comes first, as the one that the others must match. It uses one thread, however many it is offered.
template <class... Args>
std::vector<variant> loops_and_pleat(void (*pleat)(int, Args...), void (*loops)(Args...),
                                     std::type_identity_t<Args>... args) {
  // All write to the same memory, so that none is luckier in the caches. Spoiling it shows up one that leaves gaps.
  const auto take_output = [out = last_of(args...)] {
    std::vector<double> values(out.data, out.data + out.size());
    std::memset(out.data, 0x7b, out.size() * sizeof *out.data);
    return values;
  };
  return {{"loops", [=](int /*threads*/) { loops(args...); }, take_output},
          {"pleat", [=](int threads) { pleat(threads, args...); }, take_output}};
}

// Of several variants with one name, the fastest counts.
template <class... Args>
void add_autoscheduled(std::vector<variant>& all, std::initializer_list<twin*> twins, Args... args) {
  for (twin* each : twins)
    all.push_back({"halide_auto", [=](int threads) { call_twin(each, threads, args...); }, all.front().output});
}

// Another form of the twin that is scheduled by hand.
template <class... Args> void add_form(std::vector<variant>& all, twin* form, Args... args) {
  const variant added{"halide", [=](int threads) { call_twin(form, threads, args...); }, all.front().output};
  all.insert(std::ranges::find(all, "halide", &variant::name), added);
}

template <class... Args>
std::vector<variant> variants(void (*pleat)(int, Args...), void (*pleat_auto)(int, Args...),
                              void (*pleat_profiled)(int, Args...), twin* halide, void (*loops)(Args...),
                              std::type_identity_t<Args>... args) {
  const auto out = last_of(args...);
  const std::vector<std::span<const std::byte>> inputs{bytes_read(args)...};
  const auto output = std::as_writable_bytes(std::span(out.data, out.size()));

  std::vector<variant> all = loops_and_pleat(pleat, loops, args...);
  all.push_back({"pleat_auto", [=](int threads) { pleat_auto(threads, args...); }, all.front().output});
  all.push_back({"pleat_profiled", [=](int threads) { pleat_profiled(threads, args...); }, all.front().output});
  all.push_back({"halide", [=](int threads) { call_twin(halide, threads, args...); }, all.front().output});
  add_autoscheduled(all, {BENCH_AUTOSCHEDULED}, args...);
  all.push_back({"copy", [=](int threads) { move_once(threads, inputs, output); }});
  return all;
}

// For a pipeline that has no hand schedule.
template <class... Args>
std::vector<variant> automatic_variants(void (*pleat)(int, Args...), void (*loops)(Args...),
                                        std::type_identity_t<Args>... args) {
  std::vector<variant> all = loops_and_pleat(pleat, loops, args...);
  all.back().name = "pleat_auto";
  add_autoscheduled(all, {BENCH_AUTOSCHEDULED}, args...);
  return all;
}

}  // namespace bench
