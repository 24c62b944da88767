// What pleat makes of a definition, and what happens in its calls.
#pragma once

#include "api/inspection.hpp"
#include "api/watched.hpp"
#include "pleat.hpp"
