// Memory that a tape keeps from one recording to the next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include "../core/message.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// Contiguous, and grown by realloc, which moves large blocks by remapping their pages rather than by copying.
class growing_block {
 public:
  std::byte* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  void reserve(std::size_t bytes) {
    if (!try_reserve(bytes)) fail_to_allocate();
  }

  bool try_reserve(std::size_t bytes) noexcept {
    if (bytes <= size_) return true;
    const std::size_t size = std::max({bytes, 2 * size_, std::size_t{1000}});
    std::byte* const old = data_.release();
    void* const grown = std::realloc(old, size);
    data_.reset(grown ? static_cast<std::byte*>(grown) : old);
    if (grown) size_ = size;
    return grown != nullptr;
  }

 private:
  struct release {
    void operator()(std::byte* data) const { std::free(data); }
  };
  std::unique_ptr<std::byte, release> data_;
  std::size_t size_ = 0;
};

// A stack of arrays that never move.
class arena {
 public:
  struct mark {
    std::size_t block = 0, offset = 0, bytes = 0;
  };

  // Gives back, when it dies, what was taken while it lived.
  class scope {
   public:
    explicit scope(arena& owner) : owner_(owner), start_(owner.top_) {}
    scope(const scope&) = delete;
    ~scope() { owner_.top_ = start_; }

   private:
    arena& owner_;
    mark start_;
  };

  // Uninitialised. Arrays of a few cache lines or more start on one, for the sake of vector loads.
  template <class X> std::span<X> take(std::size_t count) {
    const std::size_t bytes = count * sizeof(X);
    const std::size_t alignment = std::max(alignof(X), bytes >= 4 * cache_line ? cache_line : 1);
    for (;;) {
      if (top_.block == blocks_.size()) blocks_.emplace_back();
      growing_block& block = blocks_[top_.block];
      if (top_.offset == 0) block.reserve(std::max({bytes + alignment, top_.bytes / 2, smallest_block}));
      void* start = block.data() + top_.offset;
      std::size_t room = block.size() - top_.offset;
      if (!std::align(alignment, bytes, start, room)) {
        ++top_.block;
        top_.offset = 0;
        continue;
      }
      top_.offset = block.size() - room + bytes;
      top_.bytes += bytes;
      return {static_cast<X*>(start), count};
    }
  }

  std::size_t bytes() const { return top_.bytes; }
  mark top() const { return top_; }
  void rewind(mark to) { top_ = to; }

 private:
  static constexpr std::size_t cache_line = 64, smallest_block = 16384;
  std::vector<growing_block> blocks_;
  mark top_;
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
