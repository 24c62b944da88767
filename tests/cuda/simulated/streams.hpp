// Streams and their capture. Work is done as late as CUDA allows, so a wait that is missing shows as a wrong result.
#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <vector>

namespace simulated {

using work = std::function<void()>;

// Thrown for a call that CUDA would turn down.
struct refusal {
  cudaError_t code;
};

inline void require(bool holds, cudaError_t otherwise) {
  if (!holds) throw refusal{otherwise};
}

}  // namespace simulated

// The runtime's headers declare these names for its handles.

struct CUgraph_st {
  std::vector<simulated::work> steps;
};

struct CUstream_st {
  // The first so many things that are asked of a stream.
  struct mark {
    CUstream_st* stream = nullptr;
    std::size_t count = 0;
  };

  struct queued {
    simulated::work run;
    std::vector<mark> after;
  };

  bool waits_for_default = true;
  std::deque<queued> pending = {};
  std::size_t done = 0;
  std::unique_ptr<CUgraph_st> capture = nullptr;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeRelaxed;
  bool is_capture_spoilt = false;

  mark now() { return {this, done + pending.size()}; }
};

namespace simulated {

class stream_set {
 public:
  using mark = CUstream_st::mark;

  // It outlives its handle, since work may still be queued on it.
  cudaStream_t create(bool waits_for_default) { return &all_.emplace_back(CUstream_st{waits_for_default}); }

  CUstream_st& operator[](cudaStream_t handle) {
    if (handle == nullptr || handle == cudaStreamLegacy) return *default_;
    return handle == cudaStreamPerThread ? *per_thread_ : *handle;
  }

  void enqueue(cudaStream_t handle, work run) {
    CUstream_st& stream = (*this)[handle];
    require(!stream.is_capture_spoilt, cudaErrorStreamCaptureInvalidated);
    if (stream.capture != nullptr) return stream.capture->steps.push_back(std::move(run));
    stream.pending.push_back({std::move(run), implicit_waits_of(stream)});
  }

  static void finish(mark until) {
    CUstream_st& stream = *until.stream;
    while (stream.done < until.count) {
      const CUstream_st::queued next = std::move(stream.pending.front());
      for (const mark earlier : next.after) finish(earlier);
      stream.pending.pop_front();
      ++stream.done;
      next.run();
    }
  }

  void synchronize(cudaStream_t handle) {
    CUstream_st& stream = (*this)[handle];
    forbid_capture_of(stream, cudaErrorStreamCaptureUnsupported);
    enqueue(handle, [] {});
    finish(stream.now());
  }

  void synchronize_all() {
    for (CUstream_st& each : all_) forbid_capture_of(each, cudaErrorStreamCaptureUnsupported);
    for (CUstream_st& each : all_) finish(each.now());
  }

  // For calls such as cudaMalloc, unless the thread's own mode is relaxed.
  void forbid_strict_captures() {
    for (CUstream_st& each : all_)
      if (each.capture_mode != cudaStreamCaptureModeRelaxed) forbid_capture_of(each, cudaErrorStreamCaptureUnsupported);
  }

  void drop_all_work() {
    for (CUstream_st& each : all_) {
      each.done = each.now().count;
      each.pending.clear();
    }
  }

 private:
  static void forbid_capture_of(CUstream_st& stream, cudaError_t code) {
    stream.is_capture_spoilt = stream.capture != nullptr;
    require(!stream.is_capture_spoilt, code);
  }

  // The default stream waits for the others, and they for it, unless they were made not to.
  std::vector<mark> implicit_waits_of(CUstream_st& stream) {
    if (!stream.waits_for_default) return {};
    if (&stream != default_) return {default_->now()};
    std::vector<mark> marks;
    for (CUstream_st& other : all_) {
      if (&other == default_ || !other.waits_for_default) continue;
      forbid_capture_of(other, cudaErrorStreamCaptureImplicit);
      marks.push_back(other.now());
    }
    return marks;
  }

  std::list<CUstream_st> all_;
  cudaStream_t default_ = create(true);
  cudaStream_t per_thread_ = create(true);
};

}  // namespace simulated
