// The memory of an array on a tape.
#pragma once

#include <atomic>
#include <cstring>
#include <functional>
#include <memory>
#include <mutex>

#include "../api/arguments.hpp"
#include "../core/checksum.hpp"
#include "../run/cpu.hpp"
#include "../run/storage.hpp"
#include "../tape/registry.hpp"

namespace pleat::detail::taping {

struct host_memory {
  template <class T, int N> using view = pleat::view<T, N>;
  template <class T, int N> using buffer = pleat::buffer<T, N>;

  static void check(cpu) {}
  static void* take(std::size_t bytes) { return allocate_reusable(bytes); }
  static void give_back(void* memory) { free_reusable(memory); }
  static void zero(void* memory, std::size_t bytes) { std::memset(memory, 0, bytes); }

  template <class T> static void add(T* to, const T* from, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) to[i] += from[i];
  }

  static std::uint64_t checksum(const void* memory, std::size_t bytes) { return checksum_of_bytes(memory, bytes); }

  // They have one region.
  template <class From, class To> static void copy(const From& from, To&& to) {
    static_assert(!is_on_device<From>, "pleat: this array is in device memory; make an ad::device_array of it");
    const array_argument source = erased_as_words(from);
    const array_argument target = erased_as_words(to);
    using Word = word_of<typename From::value_type>;
    store ends[2] = {};
    for (const int i : {0, 1}) {
      ends[i].window = source.extent;
      for (int d = 0; d < source.extent.rank; ++d) {
        ends[i].at.strides[d] = (i == 0 ? target : source).strides[d];
        ends[i].at.masks[d] = -1;
      }
      anchor(ends[i], (i == 0 ? target : source).data, sizeof(Word));
    }
    stage_allocator::for_each_plane(ends[0].at, ends[1].at, source.extent, sizeof(Word), copy_one_by_one<Word>);
  }
};

// Dense, and not initialised.
template <class T, int N, class Memory> class block {
 public:
  using view = typename Memory::template view<T, N>;
  using number = first_number_of<T>;

  explicit block(const box<N>& region) : shape_(nullptr, region) {
    shape_ = {static_cast<T*>(Memory::take(greater(shape_.bytes, sizeof(T)))), region};
  }
  block(const block&) = delete;
  block& operator=(const block&) = delete;
  ~block() { Memory::give_back(shape_.all.data()); }

  const box<N>& region() const { return shape_.all.region(); }
  std::size_t size() const { return shape_.bytes / sizeof(number); }  // In numbers.

  // Blocks with one fingerprint and one region have the same values, which need not have been computed to know that.
  std::uint64_t fingerprint = shared_registry().new_serial();

  // It is filled only if it is used.
  void fill_later(std::function<void()> fill) { fill_ = std::move(fill); }

  view all() const {
    if (fill_) std::exchange(fill_, nullptr)();
    if (is_blank_) write_zeros();
    return [&]<int... D>(std::integer_sequence<int, D...>) {
      return view{shape_.all.data(), {shape_.all.extent(D)...}}.with_origin({shape_.all.begin(D)...});
    }(std::make_integer_sequence<int, N>{});
  }

  void zero() {
    is_blank_ = true;
    fingerprint = 0;
  }
  void add(const block& more) {
    Memory::add(reinterpret_cast<number*>(all().data()), reinterpret_cast<const number*>(more.all().data()), size());
  }

  // Its values, for a call that reads each just before it writes it. Zeros are then one row, repeated.
  view values_to_replace() {
    if constexpr (N >= 2) {
      if (is_blank_ && size() > 0) {
        box<N> first = region();
        for (int d = 1; d < N; ++d) first[d].end = first[d].begin + 1;
        zero_row_ = std::make_unique<block>(first);
        zero_row_->zero();
        is_blank_ = false;
        return [&]<int... D>(std::integer_sequence<int, D...>) {
          return view{zero_row_->all().data(), {shape_.all.extent(D)...}, {int{D == 0}...}}.with_origin(
              {shape_.all.begin(D)...});
        }(std::make_integer_sequence<int, N>{});
      }
    }
    return all();
  }

  // These two reach the host's memory, first index fastest.
  void read(number* values) const {
    Memory::copy(all(), dense_array<T, N>(reinterpret_cast<T*>(values), region()).all);
  }
  void write(const number* values) {
    Memory::copy(dense_array<const T, N>(reinterpret_cast<const T*>(values), region()).all, all());
    fingerprint = shared_registry().new_serial();
  }

 private:
  // Several threads may be the first to read one passive array.
  void write_zeros() const {
    const std::lock_guard guard(zeroing_);
    if (is_blank_) Memory::zero(shape_.all.data(), shape_.bytes);
    is_blank_ = false;
  }

  dense_array<T, N> shape_;
  mutable std::function<void()> fill_;
  mutable std::atomic<bool> is_blank_ = false;
  mutable std::mutex zeroing_;
  std::unique_ptr<block> zero_row_;
};

}  // namespace pleat::detail::taping
