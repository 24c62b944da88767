// The runtime's functions for streams, events and graphs.
#include <utility>

#include "machine.hpp"

using namespace simulated;

int simulated_graph_launches = 0;  // For tests to read.

struct CUgraphExec_st : CUgraph_st {};

struct CUevent_st {
  stream_set::mark place = {};
  std::shared_ptr<bits> time = std::make_shared<bits>();  // The stream may set it after the event is destroyed.

  bool has_happened() const { return place.stream != nullptr && place.stream->done >= place.count; }
};

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return status_of([&](machine& m) { *stream = m.streams.create((flags & cudaStreamNonBlocking) == 0); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return status_of([&](machine&) { require(stream != nullptr, cudaErrorInvalidResourceHandle); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return status_of([&](machine& m) { m.streams.synchronize(stream); });
}

// A stream is never ready until something waits for it.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  bool is_ready = false;
  const cudaError_t status = status_of([&](machine& m) { is_ready = m.streams[stream].pending.empty(); });
  return status == cudaSuccess && !is_ready ? cudaErrorNotReady : status;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, this_thread.capture_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return status_of([&](machine& m) {
    require(stream != nullptr && stream != cudaStreamLegacy, cudaErrorStreamCaptureUnsupported);
    require(m.streams[stream].capture == nullptr, cudaErrorIllegalState);
    m.streams[stream].capture = std::make_unique<CUgraph_st>();
    m.streams[stream].capture_mode = mode;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return status_of([&](machine& m) {
    *status = m.streams[stream].capture != nullptr ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return status_of([&](machine& m) {
    *graph = nullptr;
    std::unique_ptr<CUgraph_st> captured = std::move(m.streams[stream].capture);
    require(captured != nullptr, cudaErrorIllegalState);
    require(!std::exchange(m.streams[stream].is_capture_spoilt, false), cudaErrorStreamCaptureInvalidated);
    *graph = captured.release();
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* ready, cudaGraph_t graph, unsigned long long /*flags*/) {
  return status_of([&](machine&) { *ready = new CUgraphExec_st{*graph}; });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  return status_of([&](machine& m) {
    require(m.streams[stream].capture == nullptr, cudaErrorStreamCaptureUnsupported);
    for (const work& step : ready->steps) m.streams.enqueue(stream, step);
    ++simulated_graph_launches;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return status_of([&](machine&) { delete graph; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) {
  return status_of([&](machine&) { delete ready; });
}

// Graphs take their memory from the pools here.
cudaError_t cudaDeviceGraphMemTrim(int device) {
  return status_of([&](machine&) { require(device >= 0 && device < device_count, cudaErrorInvalidDevice); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return status_of([&](machine&) { *event = new CUevent_st; });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return status_of([&](machine&) { delete event; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return status_of([&](machine& m) {
    m.streams.enqueue(stream, [&m, time = event->time] { *time = m.clock; });
    event->place = m.streams[stream].now();
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return status_of([&](machine&) {
    if (event->place.stream == nullptr) return;
    require(event->place.stream->capture == nullptr, cudaErrorCapturedEvent);
    stream_set::finish(event->place);
  });
}

// An instruction counts as a nanosecond.
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return status_of([&](machine&) {
    require(start->has_happened() && end->has_happened(), cudaErrorNotReady);
    *milliseconds = static_cast<float>(*end->time - *start->time) / 1e6f;
  });
}
