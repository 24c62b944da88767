// The runtime's functions for devices and errors.
#include <iostream>
#include <utility>

#include "machine.hpp"

using namespace simulated;

cudaError_t simulated::status_of(const std::function<void(machine&)>& body) {
  machine& m = the_machine();
  const std::lock_guard lock(m.guard);
  try {
    require(m.first_fault.empty(), cudaErrorLaunchFailure);
    body(m);
    return cudaSuccess;
  } catch (const refusal& refused) {
    return this_thread.last_error = refused.code;
  } catch (const fault& found) {
    m.first_fault = found.what();
    std::cerr << "The simulated device stops: " << found.what() << '\n';
    return this_thread.last_error = cudaErrorLaunchFailure;
  }
}

cudaError_t cudaGetLastError() { return std::exchange(this_thread.last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorLaunchFailure) return the_machine().first_fault.c_str();
  thread_local std::string message;
  message = "CUDA error " + std::to_string(error);
  return message.c_str();
}

const char* cudaGetErrorName(cudaError_t error) { return cudaGetErrorString(error); }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = device_count;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = this_thread.device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return status_of([&](machine&) {
    require(device >= 0 && device < device_count, cudaErrorInvalidDevice);
    this_thread.device = device;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  static const std::map<cudaDeviceAttr, int> known{{cudaDevAttrMaxSharedMemoryPerBlockOptin, most_shared_bytes},
                                                   {cudaDevAttrPageableMemoryAccess, 0}};
  return status_of([&](machine&) {
    require(device >= 0 && device < device_count, cudaErrorInvalidDevice);
    require(known.contains(attr), cudaErrorNotSupported);
    *value = known.at(attr);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return status_of([](machine& m) { m.streams.synchronize_all(); });
}

cudaError_t cudaDeviceReset() {
  machine& m = the_machine();
  const std::lock_guard lock(m.guard);
  m.streams.drop_all_work();
  m.first_fault.clear();
  this_thread.last_error = cudaSuccess;
  return cudaSuccess;
}
