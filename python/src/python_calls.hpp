// Calls whose arguments are Python's objects.
#pragma once

#include "call.hpp"

namespace pleat::detail::python {

// `given` are numbers, arrays with DLPack and DLPack's capsules; and None for a destination that is not wanted.
void call_with_objects(const function& called, bool is_gradient, const nanobind::tuple& given, call_options options);

}  // namespace pleat::detail::python
