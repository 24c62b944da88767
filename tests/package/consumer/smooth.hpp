// A pipeline behind an ordinary function.
#pragma once

#include <pleat/types.hpp>

// Returns how many floats the build that ran has in a vector.
int smooth(pleat::view<const float, 2> in, pleat::view<float, 2> out);
