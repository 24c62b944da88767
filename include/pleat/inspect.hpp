// What pleat makes of a definition, and what happens in its calls.
#pragma once

#include "api/inspection.hpp"
#include "api/watched.hpp"
#include "core/link_order.hpp"
#include "pleat.hpp"
