// Array pipelines, compiled by the C++ compiler.
#pragma once

// An error lists each header on the way to the one that it is in, so those that hold most checks come first.
// clang-format off
#include "lang/expression.hpp"
#include "lang/compound_functions.hpp"
#include "lang/external.hpp"
#include "lang/misuse.hpp"
#include "lang/stage.hpp"
#include "api/refusal.hpp"
#include "api/pipeline.hpp"
// clang-format on

#include "api/adjoints.hpp"
#include "api/gradient.hpp"
#include "api/time_steps.hpp"
#include "core/packed.hpp"
#include "lang/cmath.hpp"
#include "lang/decompositions.hpp"
#include "lang/edges.hpp"
#include "lang/integers.hpp"
#include "lang/iterate.hpp"
#include "lang/random.hpp"
#include "lang/reductions.hpp"
#include "lang/sigmoid.hpp"
#include "lang/table.hpp"
#include "lang/where.hpp"
