// The devices' memory. Nothing is mapped at its addresses, so the host crashes if it reads one; and none is used twice.
#pragma once

#include <map>

#include "fault.hpp"
#include "mnemonic.hpp"

namespace simulated {

inline constexpr int any_device = -1;
inline constexpr std::byte poison{0xCD};  // What memory holds until it is written.

struct allocation {
  bits address = 0;
  bits bytes = 0;
  int device = any_device;
  bool is_on_host = false;  // It is pinned, and lies at its address.
  bool is_usable = false;   // One from a pool is, only between two points of a stream.
  std::vector<std::byte> contents = {};

  bool holds(bits first, bits count) const { return first - address < bytes && count <= bytes - (first - address); }
  std::byte* at(bits first) { return contents.data() + (first - address); }

  void open() {
    contents.assign(bytes, poison);
    is_usable = true;
  }

  void close() {
    contents = std::vector<std::byte>();
    is_usable = false;
  }
};

class device_memory {
 public:
  // It is not yet usable.
  allocation& reserve(bits bytes, int device) {
    constexpr bits alignment = 256;  // CUDA promises no more.
    constexpr bits gap = 1 << 20;
    const bits address = end_;
    end_ += (bytes + gap) / (2 * alignment) * (2 * alignment);
    return all_[address] = {address, bytes, device};
  }

  allocation& allocate_on_host(bits bytes) {
    allocation made{0, bytes, any_device, true};
    made.open();
    made.address = reinterpret_cast<std::uintptr_t>(made.contents.data());
    return all_[made.address] = std::move(made);
  }

  void forget(bits address) { all_.erase(address); }

  // The one that holds an address; or null.
  allocation* find(bits address) {
    const auto after = all_.upper_bound(address);
    if (after == all_.begin()) return nullptr;
    allocation& before = std::prev(after)->second;
    return before.holds(address, 1) ? &before : nullptr;
  }

  allocation& usable(bits address, bits bytes) {
    allocation* const found = find(address);
    if (found == nullptr || !found->holds(address, bytes))
      fail(bytes, " bytes at 0x", std::hex, address, " are outside every allocation");
    if (!found->is_usable) fail("the memory at 0x", std::hex, address, " is freed, or not yet allocated");
    return *found;
  }

  bool is_device_address(bits address) const { return address >= begin && address < end_; }

 private:
  static constexpr bits begin = (bits{0x2000} << 32) + 256;

  std::map<bits, allocation> all_;
  bits end_ = begin;
};

}  // namespace simulated
