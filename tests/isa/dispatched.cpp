// Built for three instruction sets, unoptimised.
#include "dispatched.hpp"

#include <pleat/ad.hpp>
#include <pleat/dispatch.hpp>
#include <pleat/run/thread_pool.hpp>

int calls = 0;

sighting look(int by) noexcept {
  calls += by;
  return {vector_bytes(), &pleat::detail::the_pool};
}

double slope_of_cube(double at) {
  pleat::ad::tape<double> tape;
  const pleat::ad::var<double> x = tape.input(at);
  tape.backward(x * x * x);
  return tape.grad(x);
}

double slope_in_best_build(double at) { return pleat::dispatch<slope_of_cube>(at); }
sighting look_at_best_build() { return pleat::dispatch<look>(1); }
sighting look_at_ordinary_build() { return look(1); }
std::string_view level() { return pleat::dispatched_level(); }
