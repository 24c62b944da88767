// pleat's macros.
#pragma once

// clang-format off
#include "begin.hpp"
#include "end.hpp"
// clang-format on
