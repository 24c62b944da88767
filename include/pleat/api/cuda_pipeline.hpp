// pipeline<def>(gpu{}, ...): a definition's kernels, as __global__ functions.
#pragma once

#include "../cuda/block.hpp"
#include "../cuda/copy.hpp"
#include "gpu_pipeline.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// nvcc's stubs cannot spell a function as a template argument, but can a type that holds one.
template <definition_function Def> struct of {
  template <int Number> using kernel = compiled_gpu_kernel<gpu_plan_of<Def>, Number>;
};

// Its name holds no instructions, so profilers can show it, and nvcc's host passes need not expand them.
template <class Definition, int Number, int Threads, int Arrays, int Words>
__global__ void __launch_bounds__(Threads)
    kernel([[maybe_unused]] const __grid_constant__ kernel_parameters<Arrays, Words> p) {
#ifdef __CUDA_ARCH__
  cuda_block block;
  run_block(typename Definition::template kernel<Number>{}, p.arrays, p.words, block);
#endif
}

template <definition_function Def, int Number> const void* kernel_address() {
  constexpr gpu_kernel k = gpu_plan_of<Def>.kernels[Number];
  constexpr int threads = gpu_plan_of<Def>.sources.passes[k.passes.begin].threads;
  return reinterpret_cast<const void*>(&kernel<of<Def>, k.original, threads, k.arrays, k.words>);
}

template <definition_function Def, int... Number>
const void* const* kernel_addresses(std::integer_sequence<int, Number...>) {
  static const void* const all[] = {kernel_address<Def, Number>()...};
  return all;
}

template <> struct elsewhere<gpu> {
  template <definition_function Def> static cuda_device make(gpu where) {
    return cuda_device(where,
                       kernel_addresses<Def>(std::make_integer_sequence<int, gpu_plan_of<Def>.kernels.size()>{}));
  }

  template <definition_function Def, class... Given> static auto call(gpu where, Given&&... given) {
    return call_on_gpu<Def, elsewhere, true>(where, std::forward<Given>(given)...);
  }
};

}  // namespace PLEAT_ISA

template <> inline constexpr bool says_where<gpu> = true;

}  // namespace pleat::detail
