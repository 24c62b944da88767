// The functions through which Python runs a pipeline or its gradient.
#pragma once

#include <cstdio>
#include <exception>
#include <new>

#include "../api/time_steps.hpp"
#include "interface.hpp"

#ifdef __CUDACC__
#include "../api/cuda_pipeline.hpp"
#endif

namespace pleat::detail::python {

// Local to the file, like all that is named after a definition.
namespace {

template <class Request, void (*Serve)(const Request&)> void guarded(const Request& request, outcome& result) {
  try {
    Serve(request);
  } catch (const std::bad_alloc&) {
    result.is = status::out_of_memory;
  } catch (const std::exception& problem) {
    result.is = status::failed;
    std::snprintf(result.message, sizeof result.message, "%s", problem.what());
  }
}

#ifdef __CUDACC__
// Makes a device the current one for a while.
class device_scope {
 public:
  explicit device_scope(int device) : before_(current_device()) {
    check_cuda(cudaSetDevice(device), "CUDA device %d cannot be used", device);
  }
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope() { cudaSetDevice(before_); }

 private:
  int before_;
};

inline void download(const download_request& request) {
  const device_scope scope(request.device);
  const auto stream = static_cast<cudaStream_t>(request.stream);
  check_cuda(cudaMemcpyAsync(request.to, request.from, request.bytes, cudaMemcpyDeviceToHost, stream),
             "a param cannot be read from CUDA device %d", request.device);
  check_cuda(cudaStreamSynchronize(stream), "the stream of CUDA device %d has failed", request.device);
}

constexpr entry<download_request> download_entry = guarded<download_request, download>;
#else
constexpr entry<download_request> download_entry = nullptr;
#endif

template <bool TakesSteps, class Where> auto first_argument(const Where& where, [[maybe_unused]] const steps& run) {
  if constexpr (TakesSteps)
    return stepping<Where>{where, run};
  else
    return where;
}

// With no names it is the pipeline, and else its gradient in the arguments at those positions.
template <definition_function Def, bool TakesSteps, int... Named> struct erased_call {
  static void run(const call_request& request) {
#ifdef __CUDACC__
    if (request.device != on_host) {
      const device_scope scope(request.device);
      return run_at(gpu{static_cast<cudaStream_t>(request.stream)}, request);
    }
#endif
    run_at(request.where, request);
  }

  template <class Where> static void run_at(const Where& where, const call_request& request) {
    const auto first = first_argument<TakesSteps>(where, request.run);
    if constexpr (sizeof...(Named) == 0)
      compiled_pipeline<Def>{}(first, erased_arguments{request.arguments});
    else
      call_gradient<Def, false, 0, Named...>(first, erased_arguments{request.arguments});
  }
};

template <definition_function Def, bool TakesSteps, int... Named>
constexpr entry<call_request> call_entry = guarded<call_request, erased_call<Def, TakesSteps, Named...>::run>;

}  // namespace
}  // namespace pleat::detail::python
