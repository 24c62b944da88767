// Calls that XLA makes for JAX, through its foreign function interface. They do not need the GIL.
#pragma once

#include <string>

#include "function.hpp"

namespace pleat::detail::python {

// A compiled program names its function by a key, since it may outlive the process.
void offer_to_xla(const std::string& key, const function& offered);

// What jax.ffi.register_ffi_target takes.
void* xla_handler_for_cpu();
void* xla_handler_for_cuda();

}  // namespace pleat::detail::python
