// Defines IS_SANITIZED under AddressSanitizer and ThreadSanitizer.
#pragma once

#include <pleat/core/begin.hpp>

#ifdef PLEAT_SANITIZED
#define IS_SANITIZED
#endif

#include <pleat/core/end.hpp>
