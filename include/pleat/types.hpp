// Only the types that a call takes and throws, for callers of a pipeline that is compiled in another file.
#pragma once

#include "core/buffer.hpp"
#include "core/error.hpp"
#include "run/cpu.hpp"
