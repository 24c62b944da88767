// Memory as one kernel sees it. Each access is held to CUDA's rules.
#pragma once

#include "device_memory.hpp"

namespace simulated {

enum class access : std::uint8_t { read, read_only, write, atomic };

// A kernel must stay inside what its device was given, and must not write what it loads as read-only.
class global_memory {
 public:
  global_memory(device_memory& memory, int device) : memory_(memory), device_(device) {}

  std::byte* at(bits address, bits bytes, access how) {
    touched& found = holder_of(address, bytes);
    if (how != access::read) {
      const use now = how == access::read_only ? use::read_only : use::written;
      found.uses.resize(found.whole->bytes);
      for (bits i = 0; i < bytes; ++i) {
        use& known = found.uses[address - found.whole->address + i];
        if (known != use::none && known != now) fail("the kernel writes memory that it loads as read-only");
        known = now;
      }
    }
    return found.whole->at(address);
  }

 private:
  enum class use : std::uint8_t { none, read_only, written };

  struct touched {
    allocation* whole;
    std::vector<use> uses = {};
  };

  touched& holder_of(bits address, bits bytes) {
    for (touched& each : touched_)
      if (each.whole->holds(address, bytes)) return each;
    allocation& found = memory_.usable(address, bytes);
    if (found.device != any_device && found.device != device_)
      fail("device ", device_, " uses the memory of device ", found.device);
    return touched_.emplace_back(touched{&found});
  }

  device_memory& memory_;
  int device_;
  std::vector<touched> touched_;
};

// Between two barriers, threads may share a byte only if they all read it, or all change it by atomics.
class shared_memory {
 public:
  explicit shared_memory(bits bytes) : contents_(bytes), uses_(bytes) {}

  void start_block() {
    std::fill(contents_.begin(), contents_.end(), poison);
    pass_barrier();
  }

  void pass_barrier() { ++phase_; }

  std::byte* at(bits offset, bits bytes, access how, int thread) {
    if (offset + bytes > contents_.size())
      fail(bytes, " bytes at ", offset, " are outside the block's ", contents_.size(), " of shared memory");
    for (bits i = offset; i < offset + bytes; ++i) {
      use& known = uses_[i];
      if (known.phase != phase_) known = {phase_, thread};
      known.is_shared = known.is_shared || known.thread != thread;
      known.kinds |= 1U << static_cast<int>(how);
      const bool is_safe = known.kinds == 1U << static_cast<int>(how) && how != access::write;
      if (known.is_shared && !is_safe) fail("threads race for byte ", i, " of shared memory");
    }
    return &contents_[offset];
  }

 private:
  struct use {
    std::int64_t phase = 0;
    int thread = 0;  // The first.
    bool is_shared = false;
    std::uint8_t kinds = 0;  // A bit for each kind of access.
  };

  std::vector<std::byte> contents_;
  std::vector<use> uses_;
  std::int64_t phase_ = 0;
};

}  // namespace simulated
