// Reads NumPy's own arrays. On a small one, an exchange through DLPack would take longer than the pipeline.
#pragma once

#include <optional>

#include "call.hpp"

namespace pleat::detail::python {

// Comes first.
void import_numpy();

// Nothing for any other object, or for an array that a call cannot use. Its shape and strides are put in `memory`.
std::optional<tensor> numpy_tensor(nanobind::handle given, bool is_written, std::pmr::memory_resource& memory);

}  // namespace pleat::detail::python
