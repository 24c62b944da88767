// The part of a GPU's plan that its kernels are made from, which is all that the device's compiler keeps.
#pragma once

#include "gpu_pipeline.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

#ifdef __CUDA_ARCH__

template <template <class> class Table> struct gpu_code {
  Table<int> specializations;
  Table<gpu_kernel> kernels;
  kernel_source<Table> sources;

  template <class Function> constexpr auto unpack(Function f) const {
    return f(specializations, kernels, sources.passes, sources.axes, sources.code, sources.accesses, sources.indices);
  }
};

// nvcc takes several KB of memory for each spare item. A pipeline that outgrows this is planned twice.
inline constexpr capacities usual_code_capacity{{16, 256, 64, 128, 1024, 256, 512}};

inline namespace PLEAT_ISA {

template <capacities Capacity> constexpr kept_tables<gpu_code<list>, Capacity> coded_for_gpu(program& p) {
  compilation c = compiled_for_gpu(p);
  gpu_plan<list> whole = make_gpu_plan(c);
  const gpu_code<list> code{std::move(whole.common.bounds.specializations), std::move(whole.kernels),
                            std::move(whole.sources)};
  return {code, c.p};
}

template <definition_function Def, capacities Capacity = usual_code_capacity>
inline constexpr auto gpu_code_within =
    the_definition_and_its_helpers_must_be_constexpr<coded_for_gpu<Capacity>>(Def, any_gpu);

template <definition_function Def>
inline constexpr const auto& kept_gpu_code = gpu_code_within<Def, gpu_code_within<Def>.capacity_needed>;

}  // namespace PLEAT_ISA

inline namespace {
// It has no kernels if the definition is refused.
template <definition_function Def>
inline constexpr auto gpu_code_of = constant_tables<gpu_code<table>, kept_gpu_code<Def>>();
}  // namespace

#else

inline namespace {
template <definition_function Def> inline constexpr const auto& gpu_code_of = gpu_plan_of<Def>;
}  // namespace

#endif

}  // namespace pleat::detail

#include "../core/end.hpp"
