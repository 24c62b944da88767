// Which compiler is reading the file. nvcc has three read it, and only the last needs the whole of a call.
#pragma once

#include <cstdint>

namespace pleat::detail {

enum class compiler_role : std::uint8_t {
  front_end,  // nvcc's, which only rewrites the file for the host's compiler.
  for_device,
  for_host,  // Also any compiler that is not nvcc.
};

// `Any` must be a template parameter of the code that asks, or the front end may write its own answer into the file.
#ifdef __CUDA_ARCH__
template <auto Any> inline constexpr compiler_role this_compiler = compiler_role::for_device;
#else
// No macro tells these two apart, but the front end removes the device's built-in functions.
template <auto Any>
inline constexpr compiler_role this_compiler =
    requires { __syncthreads_count(!Any); } ? compiler_role::front_end : compiler_role::for_host;
#endif

template <auto Any> inline constexpr bool is_host_compiler = this_compiler<Any> == compiler_role::for_host;

}  // namespace pleat::detail
