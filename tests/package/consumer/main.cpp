// Prints the number of lanes, if a call gives the right values and a faulty one throws.
#include <cstdio>

#include "smooth.hpp"

#ifdef XSIMD_VERSION_MAJOR
#error "A caller must not pay for xsimd"
#endif

int main() {
  pleat::buffer<float, 2> in{1001, 500}, out{1000, 500};
  for (int x = 0; x <= 1000; ++x) in(x, 499) = static_cast<float>(2 * x);
  const int lanes = smooth(in, out);
  for (int x = 0; x < 1000; ++x)
    if (out(x, 499) != static_cast<float>(2 * x + 1)) return 1;
  try {
    smooth(out, in);
  } catch (const pleat::error&) {
    std::printf("%d\n", lanes);
  }
}
