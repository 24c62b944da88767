// Built for three instruction sets, unoptimised.
#include "dispatched.hpp"

#include <pleat/dispatch.hpp>

int calls = 0;

sighting look(int by) noexcept {
  calls += by;
  return {vector_bytes(), &pleat::detail::the_pool};
}

sighting look_at_best_build() { return pleat::dispatch<look>(1); }
sighting look_at_ordinary_build() { return look(1); }
std::string_view level() { return pleat::dispatched_level(); }
