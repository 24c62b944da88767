// A gallery pipeline as it was scheduled by hand, with no directive at all, or under the profiler.
#pragma once

#ifdef BENCH_PROFILED
#include <pleat/inspect.hpp>
#else
#include <pleat/pleat.hpp>
#endif

#include "pipelines/with_pleat.hpp"

namespace bench {

// Each workload's pleat.cpp is compiled once for each.
#ifdef BENCH_AUTOMATIC
constexpr scheduling compiled = automatic;
#elif defined(BENCH_PROFILED)
constexpr scheduling compiled = profiled;
#else
constexpr scheduling compiled = by_hand;
#endif

[[maybe_unused]] static auto on_cpu(int threads) {
#ifdef BENCH_PROFILED
  static pleat::profile figures;
  return pleat::profiled(figures, pleat::cpu{.threads = threads});
#else
  return pleat::cpu{.threads = threads};
#endif
}

template <auto Definition, scheduling How = compiled> constexpr void as_asked(pleat::graph& g) {
  Definition(g);
  if (How == automatic) pleat::detail::access::program_of(g).directives.clear();
}

}  // namespace bench
