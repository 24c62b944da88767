#include "on_emulator.hpp"

#include "gallery/photographs.hpp"
#include "gallery/stencils.hpp"
