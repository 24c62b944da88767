#include "on_gpu.hpp"

#include "time/everywhere.hpp"

TEST_CASE("a long run can be captured in the caller's own graph") {
  using namespace stepped;
  tested::skip_if_absent();
  ring_state first{2, 7, 1, 8}, got{};
  pleat::device_buffer<unsigned, 1> now{size}, before{size}, last{size};
  copy(of(first), now);
  pleat::gpu where;
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t ready = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&where.stream, cudaStreamNonBlocking) == cudaSuccess);
  REQUIRE(cudaStreamBeginCapture(where.stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  pleat::pipeline<ring<false>>(where, pleat::steps{100}, now, before, last);
  REQUIRE(cudaStreamEndCapture(where.stream, &captured) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&ready, captured) == cudaSuccess);
  REQUIRE(cudaGraphLaunch(ready, where.stream) == cudaSuccess);
  copy(where, last, of(got));
  CHECK(got == ring_after(100, false, first, {}));
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(captured);
  cudaStreamDestroy(where.stream);
}
