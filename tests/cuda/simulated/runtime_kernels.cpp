// The runtime's functions for kernels, and those by which the code that nvcc writes registers and launches them.
#include <algorithm>
#include <climits>
#include <cstring>

#include "kernel.hpp"
#include "machine.hpp"

using namespace simulated;

namespace {

// What nvcc embeds of one file.
struct fat_binary {
  std::string_view contents;
  ptx_module parsed = {};
};

struct registered_kernel {
  fat_binary* file;
  std::string_view name;
  int shared_bytes = usual_shared_bytes;  // That a launch may ask for.
};

// By the address of each one's stub. They are registered before main.
std::map<const void*, registered_kernel>& kernels() {
  static std::map<const void*, registered_kernel> all;
  return all;
}

registered_kernel& kernel_at(const void* stub) {
  require(kernels().contains(stub), cudaErrorInvalidDeviceFunction);
  return kernels().at(stub);
}

const function& code_of(machine& m, const registered_kernel& kernel) {
  fat_binary& file = *kernel.file;
  if (file.parsed.empty()) {
    const std::size_t start = file.contents.find(".version ");
    if (start == std::string_view::npos) fail("the program has no plain PTX; give nvcc --compress-mode=none");
    file.parsed = parse(&file.contents[start], [&](const std::vector<std::byte>& contents) {
      allocation& made = m.memory.reserve(contents.size(), any_device);
      made.open();
      made.contents = contents;
      return made.address;
    });
  }
  return file.parsed.at(kernel.name);
}

void check_limits(const launch& l, const registered_kernel& kernel) {
  constexpr bits most_parameter_bytes = 32764;
  require(volume(l.grid) > 0 && l.grid[0] <= INT_MAX && l.grid[1] <= 65535 && l.grid[2] <= 65535,
          cudaErrorInvalidConfiguration);
  require(volume(l.block) > 0 && volume(l.block) <= std::min<bits>(l.kernel->most_threads, 1024) && l.block[2] <= 64,
          cudaErrorInvalidConfiguration);
  require(l.shared_bytes <= static_cast<bits>(kernel.shared_bytes), cudaErrorInvalidValue);
  require(l.kernel->parameter_bytes <= most_parameter_bytes, cudaErrorInvalidValue);
}

// What stands between <<< and >>>.
struct configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

thread_local configuration pushed;

}  // namespace

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return status_of([&](machine& m) {
    const function& code = code_of(m, kernel_at(stub));
    launch l{&code,
             {grid.x, grid.y, grid.z},
             {block.x, block.y, block.z},
             shared_bytes,
             std::vector<std::byte>(code.parameter_bytes),
             this_thread.device};
    check_limits(l, kernel_at(stub));
    for (const parameter each : code.parameters) std::memcpy(&l.parameters[each.offset], *arguments++, each.bytes);
    m.streams.enqueue(stream, [l, &m] { run_kernel(l, m.memory, m.clock); });
  });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attr, int value) {
  return status_of([&](machine&) {
    require(attr == cudaFuncAttributeMaxDynamicSharedMemorySize, cudaErrorNotSupported);
    require(value >= 0 && value <= most_shared_bytes, cudaErrorInvalidValue);
    kernel_at(stub).shared_bytes = value;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* about, const void* stub) {
  return status_of([&](machine& m) {
    *about = {};
    about->localSizeBytes = code_of(m, kernel_at(stub)).local_bytes;
  });
}

extern "C" {

// The wrapper's second word points to a header, whose second is the size of what follows it.
void** __cudaRegisterFatBinary(void* wrapper) {
  const char* const header = static_cast<const char* const*>(wrapper)[1];
  bits bytes = 0;
  std::memcpy(&bytes, header + sizeof bytes, sizeof bytes);
  return reinterpret_cast<void**>(new fat_binary{{header + 2 * sizeof bytes, bytes}});
}

void __cudaRegisterFatBinaryEnd(void** /*file*/) {}
char __cudaInitModule(void** /*file*/) { return 1; }
void __cudaUnregisterFatBinary(void** file) { delete reinterpret_cast<fat_binary*>(file); }

void __cudaRegisterFunction(void** file, const char* stub, char* /*on_device*/, const char* name, int, uint3*, uint3*,
                            dim3*, dim3*, int*) {
  kernels().try_emplace(stub, registered_kernel{reinterpret_cast<fat_binary*>(file), name});
}

// The host cannot reach a variable here, so only its module need know of it.
void __cudaRegisterVar(void** /*file*/, char*, char*, const char*, int, size_t, int, int) {}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  pushed = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  *grid = pushed.grid;
  *block = pushed.block;
  *shared_bytes = pushed.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = pushed.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(stub));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"
