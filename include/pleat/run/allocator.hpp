// A user's memory, for scratch.
#pragma once

#include <concepts>
#include <cstddef>

#include "../core/begin.hpp"

namespace pleat {
namespace detail {
inline namespace PLEAT_ISA {

template <class Resource> void* allocate_from(void* resource, std::size_t bytes, std::size_t alignment) {
  return static_cast<Resource*>(resource)->allocate(bytes, alignment);
}

template <class Resource> void deallocate_to(void* resource, void* memory, std::size_t bytes, std::size_t alignment) {
  static_cast<Resource*>(resource)->deallocate(memory, bytes, alignment);
}

}  // namespace PLEAT_ISA
}  // namespace detail

// Points to a std::pmr::memory_resource, or to anything else with its allocate() and deallocate().
class allocator_ref {
 public:
  [[gnu::always_inline]] constexpr allocator_ref() = default;

  template <class Resource>
    requires requires(Resource& resource, void* memory, std::size_t size) {
      { resource.allocate(size, size) } -> std::convertible_to<void*>;
      resource.deallocate(memory, size, size);
    }
  [[gnu::always_inline]] allocator_ref(Resource* resource)
      : object_(resource), allocate_(detail::allocate_from<Resource>), deallocate_(detail::deallocate_to<Resource>) {}

  [[gnu::always_inline]] explicit operator bool() const { return object_ != nullptr; }
  [[gnu::always_inline]] void* allocate(std::size_t bytes, std::size_t alignment) const {
    return allocate_(object_, bytes, alignment);
  }
  [[gnu::always_inline]] void deallocate(void* memory, std::size_t bytes, std::size_t alignment) const {
    deallocate_(object_, memory, bytes, alignment);
  }

 private:
  void* object_ = nullptr;
  void* (*allocate_)(void*, std::size_t, std::size_t) = nullptr;
  void (*deallocate_)(void*, void*, std::size_t, std::size_t) = nullptr;
};

}  // namespace pleat

#include "../core/end.hpp"
