// Uses the tape, whose functions the linker takes from the first file that has them.
#include <pleat/ad.hpp>

double SLOPE(double at) {
  pleat::ad::tape<double> tape;
  const pleat::ad::var<double> x = tape.input(at);
  tape.backward(x * x * x);
  return tape.grad(x);
}
