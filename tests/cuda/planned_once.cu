// nvcc's device compiler and the host's each plan a pipeline once, and its front end not at all.
#include "on_gpu.hpp"

#include "gallery/hist.hpp"

using namespace pleat;

namespace {

// It does not compile if the front end evaluates it.
template <int Any> constexpr void ramp(graph& g) {
  if (detail::this_compiler<Any> == detail::compiler_role::front_end) throw 0;
  const axis x{g, "x"};
  const stage<int, 1> out{g, "out"};
  out(x) = 3 * x;
  g.output(out);
}

template <detail::definition_function Def> bool fits_at_first() {
  if constexpr (detail::is_host_compiler<Def>)
    return std::is_same_v<decltype(detail::kept_gpu_plan<Def>), decltype((detail::gpu_plan_within<Def>))>;
  else
    return false;
}

#ifdef __CUDA_ARCH__
static_assert(
    std::is_same_v<decltype(detail::kept_gpu_code<gallery::hist>), decltype((detail::gpu_code_within<gallery::hist>))>);
#endif

}  // namespace

TEST_CASE("the host's compiler plans a pipeline once, and nvcc's front end does not") {
  CHECK(fits_at_first<ramp<0>>());
  tested::skip_if_absent();
  buffer<int, 1> out{9};
  tested::pipeline<ramp<0>>(view<int, 1>(out));
  CHECK(out(8) == 24);
}
