// A gallery pipeline as it was scheduled by hand, or with no directive at all.
#pragma once

#include <pleat/pleat.hpp>

#include "pipelines/with_pleat.hpp"

namespace bench {

// Each workload's pleat.cpp is compiled once for each.
#ifdef BENCH_AUTOMATIC
inline constexpr scheduling compiled = automatic;
#else
inline constexpr scheduling compiled = by_hand;
#endif

template <auto Definition, scheduling How = compiled> constexpr void as_asked(pleat::graph& g) {
  Definition(g);
  if (How == automatic) pleat::detail::access::program_of(g).directives.clear();
}

}  // namespace bench
