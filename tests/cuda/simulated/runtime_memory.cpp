// The runtime's functions for memory and its pools.
#include <algorithm>
#include <climits>
#include <cstring>

#include "machine.hpp"

using namespace simulated;

struct CUmemPoolHandle_st {
  int device;
  bits used = 0;
  bits reserved = 0;
  bits release_threshold = 0;

  void trim_to(bits kept) { reserved = std::max(used, std::min(reserved, kept)); }
};

namespace {

std::map<bits, cudaMemPool_t> pool_of_allocation;

void* pointer_to(const allocation& a) {
  return reinterpret_cast<void*>(a.address);  // NOLINT(performance-no-int-to-ptr)
}

allocation& allocation_at(machine& m, const void* pointer) {
  allocation* const found = m.memory.find(address_of(pointer));
  require(found != nullptr && found->address == address_of(pointer), cudaErrorInvalidValue);
  return *found;
}

// It waits for the device.
cudaError_t free_now(const void* pointer, bool is_on_host) {
  return status_of([&](machine& m) {
    if (pointer == nullptr) return;
    forbid_while_capturing(m);
    require(allocation_at(m, pointer).is_on_host == is_on_host, cudaErrorInvalidValue);
    m.streams.synchronize_all();
    m.memory.forget(address_of(pointer));
  });
}

bool is_pageable(machine& m, const void* pointer) {
  return !m.memory.is_device_address(address_of(pointer)) && m.memory.find(address_of(pointer)) == nullptr;
}

void require_room(machine& m, const void* pointer, bits bytes) {
  const allocation* const found = m.memory.find(address_of(pointer));
  require(found != nullptr && found->holds(address_of(pointer), bytes), cudaErrorInvalidValue);
}

std::byte* bytes_at(machine& m, const void* pointer, bits bytes) {
  if (is_pageable(m, pointer)) return static_cast<std::byte*>(const_cast<void*>(pointer));
  return m.memory.usable(address_of(pointer), bytes).at(address_of(pointer));
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return status_of([&](machine& m) {
    forbid_while_capturing(m);
    require(bytes <= memory_bytes, cudaErrorMemoryAllocation);
    allocation& made = m.memory.reserve(bytes, this_thread.device);
    made.open();
    *pointer = pointer_to(made);
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return status_of([&](machine& m) {
    forbid_while_capturing(m);
    *pointer = pointer_to(m.memory.allocate_on_host(bytes));
  });
}

cudaError_t cudaFree(void* pointer) { return free_now(pointer, false); }
cudaError_t cudaFreeHost(void* pointer) { return free_now(pointer, true); }

// Another device's memory has a pointer too, though no kernel of this one may use it.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* about, const void* pointer) {
  return status_of([&](machine& m) {
    *about = {};
    const allocation* const found = m.memory.find(address_of(pointer));
    if (found == nullptr) return;
    about->type = found->is_on_host ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    about->device = std::max(found->device, 0);
    about->devicePointer = const_cast<void*>(pointer);
  });
}

cudaError_t cudaMemsetAsync(void* pointer, int value, size_t bytes, cudaStream_t stream) {
  return status_of([&](machine& m) {
    if (bytes == 0) return;
    require_room(m, pointer, bytes);
    m.streams.enqueue(stream, [=, &m] { std::memset(bytes_at(m, pointer, bytes), value, bytes); });
  });
}

// The manual lets a copy with pageable memory return at once too, so it does.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  return status_of([&](machine& m) {
    if (bytes == 0) return;
    if (!is_pageable(m, to)) require_room(m, to, bytes);
    if (!is_pageable(m, from)) require_room(m, from, bytes);
    m.streams.enqueue(stream, [=, &m] { std::memcpy(bytes_at(m, to, bytes), bytes_at(m, from, bytes), bytes); });
  });
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  const cudaError_t status = cudaMemcpyAsync(to, from, bytes, kind, nullptr);
  return status == cudaSuccess ? cudaStreamSynchronize(nullptr) : status;
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  cudaError_t status = status_of([&](machine&) {
    require(width <= std::min(to_pitch, from_pitch), cudaErrorInvalidPitchValue);
    require(std::max(to_pitch, from_pitch) <= INT_MAX, cudaErrorInvalidPitchValue);
  });
  for (size_t row = 0; row < height && status == cudaSuccess; ++row)
    status = cudaMemcpyAsync(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
                             width, kind, stream);
  return status;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return status_of([&](machine& m) {
    forbid_while_capturing(m);
    require(properties->allocType == cudaMemAllocationTypePinned, cudaErrorInvalidValue);
    require(properties->location.type == cudaMemLocationTypeDevice, cudaErrorInvalidValue);
    *pool = new CUmemPoolHandle_st{properties->location.id};
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attr, void* value) {
  return status_of([&](machine& m) {
    forbid_while_capturing(m);
    require(attr == cudaMemPoolAttrReleaseThreshold, cudaErrorNotSupported);
    pool->release_threshold = *static_cast<bits*>(value);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attr, void* value) {
  return status_of([&](machine&) {
    require(attr == cudaMemPoolAttrUsedMemCurrent || attr == cudaMemPoolAttrReservedMemCurrent, cudaErrorNotSupported);
    *static_cast<bits*>(value) = attr == cudaMemPoolAttrUsedMemCurrent ? pool->used : pool->reserved;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept) {
  return status_of([&](machine&) { pool->trim_to(kept); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return status_of([&](machine& m) {
    require(bytes <= memory_bytes, cudaErrorMemoryAllocation);
    allocation& made = m.memory.reserve(bytes, pool->device);
    m.streams.enqueue(stream, [&made, pool] {
      made.open();
      pool->used += made.bytes;
      pool->reserved = std::max(pool->reserved, pool->used);
    });
    pool_of_allocation[made.address] = pool;
    *pointer = pointer_to(made);
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return status_of([&](machine& m) {
    allocation& freed = allocation_at(m, pointer);
    const auto owner = pool_of_allocation.extract(freed.address);
    require(!owner.empty(), cudaErrorInvalidValue);
    m.streams.enqueue(stream, [&freed, pool = owner.mapped()] {
      freed.close();
      pool->used -= freed.bytes;
      pool->trim_to(pool->release_threshold);
    });
  });
}
