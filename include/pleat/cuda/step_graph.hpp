// Time steps as a CUDA graph, which launches many kernels for the price of one.
#pragma once

#include "../gpu/step_device.hpp"
#include "runtime.hpp"

namespace pleat::detail {

class cuda_step_graph final : public step_recorder {
 public:
  explicit cuda_step_graph(gpu where) : stream_(where.stream) {}
  ~cuda_step_graph() override { forget(); }

  // The caller's stream may be the default one, which cannot be captured, so the calls go to another.
  bool record(const std::function<void(const void* where)>& make_calls) override {
    cudaStreamCaptureStatus callers = cudaStreamCaptureStatusNone;
    check_cuda(cudaStreamIsCapturing(stream_, &callers), "the stream of a run of steps cannot be used");
    if (callers != cudaStreamCaptureStatusNone) return false;

    forget();
    capture own;
    make_calls(&own.where);
    check_cuda(own.instantiate(ready_), "steps cannot be made a CUDA graph");
    return true;
  }

  void replay() override { check_cuda(cudaGraphLaunch(ready_, stream_), "a CUDA graph of steps cannot be launched"); }

 private:
  // A stream that is being captured.
  struct capture {
    gpu where;
    cudaGraph_t graph = nullptr;
    bool has_ended = false;

    capture() {
      check_cuda(cudaStreamCreateWithFlags(&where.stream, cudaStreamNonBlocking), "a CUDA stream cannot be made");
      const cudaError_t status = cudaStreamBeginCapture(where.stream, cudaStreamCaptureModeRelaxed);
      if (status != cudaSuccess) cudaStreamDestroy(where.stream);
      check_cuda(status, "a CUDA stream cannot be captured");
    }
    capture(const capture&) = delete;
    capture& operator=(const capture&) = delete;
    ~capture() {
      if (!has_ended) cudaStreamEndCapture(where.stream, &graph);
      if (graph != nullptr) cudaGraphDestroy(graph);
      cudaStreamDestroy(where.stream);
    }

    cudaError_t instantiate(cudaGraphExec_t& ready) {
      has_ended = true;
      const cudaError_t status = cudaStreamEndCapture(where.stream, &graph);
      return status != cudaSuccess ? status : cudaGraphInstantiate(&ready, graph);
    }
  };

  // CUDA keeps it until its launches have run.
  void forget() {
    if (ready_ != nullptr) cudaGraphExecDestroy(std::exchange(ready_, nullptr));
  }

  cudaStream_t stream_;
  cudaGraphExec_t ready_ = nullptr;
};

}  // namespace pleat::detail
