// Array pipelines, compiled by the C++ compiler.
#pragma once

#include "api/adjoints.hpp"
#include "api/gradient.hpp"
#include "api/pipeline.hpp"
#include "core/buffer.hpp"
#include "lang/cmath.hpp"
#include "lang/edges.hpp"
#include "lang/reductions.hpp"
