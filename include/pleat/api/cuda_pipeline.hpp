// pipeline<def>(gpu{}, ...): a definition's kernels, as __global__ functions.
#pragma once

#include "../cuda/block.hpp"
#include "../cuda/copy.hpp"
#include "../cuda/step_graph.hpp"
#include "gpu_code.hpp"
#include "gpu_time_steps.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Its name holds no instructions, so profilers can show it, and nvcc's host passes need not expand them. Most arrays
// overlap no other, and only parameters can tell the compiler so, which lets it load ahead of stores.
// Without the bound of one block, ptxas spills registers to fit more.
template <class Definition, int Number, int Threads, int Words, class... Pointer>
__global__ void __launch_bounds__(Threads, 1)
    kernel([[maybe_unused]] const __grid_constant__ kernel_words<Words> words, [[maybe_unused]] Pointer... arrays) {
#ifdef __CUDA_ARCH__
  __builtin_assume(threadIdx.x < Threads);
  cuda_block block;
  char* const all[] = {arrays...};
  run_block(typename Definition::template kernel<Number>{}, all, words.at, block);
#endif
}

template <bool MayAlias> using array_pointer = std::conditional_t<MayAlias, char*, char* __restrict__>;

}  // namespace PLEAT_ISA

// nvcc's stubs cannot spell a function as a template argument, but can a type that holds one. It is local to the file,
// and they cannot spell an inline namespace that has no name either.
namespace local {
namespace {
template <definition_function Def> struct of {
  template <int Number> using kernel = compiled_gpu_kernel<gpu_code_of<Def>, Number>;
};
}  // namespace
}  // namespace local

inline namespace {

template <definition_function Def, int Number, int... Array>
const void* kernel_address(std::integer_sequence<int, Array...>) {
  constexpr gpu_kernel k = kernels_of<gpu_code_of<Def>>.items[Number];
  return reinterpret_cast<const void*>(&kernel<local::of<Def>, k.original, k.threads, k.words,
                                               array_pointer<(k.aliased & bit_for_array(Array)) != 0>...>);
}

template <definition_function Def, int... Number>
const void* const* kernel_addresses(std::integer_sequence<int, Number...>) {
  static const void* const all[] = {kernel_address<Def, Number>(
      std::make_integer_sequence<int, kernels_of<gpu_code_of<Def>>.items[Number].arrays>{})...};
  return all;
}

template <definition_function Def> const void* const* kernel_addresses() {
  return kernel_addresses<Def>(std::make_integer_sequence<int, gpu_code_of<Def>.kernels.size()>{});
}

#ifdef __CUDA_ARCH__
template <> struct device_code<gpu> {
  // The host's compiler reports a refusal.
  template <definition_function Def> static void instantiate() {
    if constexpr (is_evaluated<gpu_code_within<Def>>)
      if constexpr (gpu_code_of<Def>.kernels.size() > 0) {
        kernel_addresses<Def>();
        instantiate_specialized<Def>(std::make_integer_sequence<int, gpu_code_of<Def>.specializations.size()>{});
      }
  }

 private:
  template <definition_function Def, int... I> static void instantiate_specialized(std::integer_sequence<int, I...>) {
    (kernel_addresses<specialized<Def, I + 1>>(), ...);
  }
};
#endif

template <> struct elsewhere<gpu> {
  static constexpr bool on_device = true;
  using recorder = cuda_step_graph;

  template <definition_function Def> static cuda_device make(gpu where) {
    return cuda_device(where, kernel_addresses<Def>());
  }

  template <definition_function Def, class... Given> static auto call(gpu where, Given&&... given) {
    if constexpr (is_host_compiler<Def>)
      return call_on_gpu<Def, elsewhere>(where, std::forward<Given>(given)...);
    else
      device_code<gpu>::instantiate<Def>();
  }
};

}  // namespace

template <> inline constexpr bool says_where<gpu> = true;

}  // namespace pleat::detail

#include "../core/end.hpp"
