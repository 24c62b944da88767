// What pleat makes of a definition.
#pragma once

#include "api/schedule_text.hpp"
#include "pleat.hpp"
