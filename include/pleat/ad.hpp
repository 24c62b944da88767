// Automatic differentiation of ordinary C++. See docs/tape.md.
#pragma once

#include "core/error.hpp"
#include "core/link_order.hpp"
#include "tape/check.hpp"
#include "tape/checkpoint.hpp"
#include "tape/complex_hooks.hpp"
#include "tape/derivatives.hpp"
#include "tape/limits.hpp"
#include "tape/math.hpp"
#include "tape/rule.hpp"
#include "tape/sigmoid.hpp"
#include "tape/special.hpp"
#include "tape/tape.hpp"
