// A user's memory, for scratch.
#pragma once

#include <concepts>
#include <cstddef>

namespace pleat {

// Points to a std::pmr::memory_resource, or to anything else with its allocate() and deallocate().
class allocator_ref {
 public:
  constexpr allocator_ref() = default;

  template <class Resource>
    requires requires(Resource& resource, void* memory, std::size_t size) {
      { resource.allocate(size, size) } -> std::convertible_to<void*>;
      resource.deallocate(memory, size, size);
    }
  allocator_ref(Resource* resource)
      : object_(resource),
        allocate_([](void* r, std::size_t bytes, std::size_t alignment) -> void* {
          return static_cast<Resource*>(r)->allocate(bytes, alignment);
        }),
        deallocate_([](void* r, void* memory, std::size_t bytes, std::size_t alignment) {
          static_cast<Resource*>(r)->deallocate(memory, bytes, alignment);
        }) {}

  explicit operator bool() const { return object_ != nullptr; }
  void* allocate(std::size_t bytes, std::size_t alignment) const { return allocate_(object_, bytes, alignment); }
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) const {
    deallocate_(object_, memory, bytes, alignment);
  }

 private:
  void* object_ = nullptr;
  void* (*allocate_)(void*, std::size_t, std::size_t) = nullptr;
  void (*deallocate_)(void*, void*, std::size_t, std::size_t) = nullptr;
};

}  // namespace pleat
