#include "on_gpu.hpp"

#include "time/everywhere.hpp"

// Only the simulated device has it.
[[gnu::weak]] extern int simulated_graph_launches;

TEST_CASE("a long run is replayed as a CUDA graph") {
  using namespace stepped;
  if (&simulated_graph_launches == nullptr) SKIP("a real device does not count its graphs");
  ring_state now{2, 7, 1, 8}, before{}, last{};
  const int earlier = simulated_graph_launches;
  tested::pipeline<ring<false>>(pleat::steps{240}, of(now), of(before), of(last));
  CHECK(last == ring_after(240, false, now, before));
  CHECK(simulated_graph_launches - earlier >= 15);
}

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
