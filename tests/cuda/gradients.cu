#include "on_gpu.hpp"

#include <pleat/bridge.hpp>

template <class T, int N> using tested_array = pleat::ad::device_array<T, N>;
using tested_place = pleat::gpu;

#include "bridge/loops.hpp"
#include "gradient/calls.hpp"
