// The kernels that one small call ran, kept so that a call of the same shape can run them again. On 8 x 8 points, the
// driver's checks and bounds would take three times as long as the kernels.
#pragma once

#include "erased_array.hpp"
#include "overlap.hpp"
#include "storage.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// A list that never allocates.
template <class T, int Capacity> class short_list {
 public:
  int size() const { return size_; }
  bool has_room_for(int more) const { return size_ + more <= Capacity; }
  void clear() { size_ = 0; }
  T& push(const T& item) { return items_[size_++] = item; }

  T& operator[](int i) { return items_[i]; }
  const T& operator[](int i) const { return items_[i]; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }

 private:
  T items_[Capacity];
  int size_ = 0;
};

// An argument of the saved call.
struct saved_array {
  array_argument shape;  // `data` is null for a param.
  int64 lowest;          // Its bytes, counted from its first element.
  int64 end;
};

// A descriptor, whose origin moves with an argument or with a block of scratch.
struct saved_descriptor {
  buffer_descriptor at;
  int base;  // An argument, or after those a block.
  std::uintptr_t offset;
};

struct saved_kernel {
  int kernel;
  kernel_arguments arguments;
};

// A uniform that bounds depend on.
struct saved_uniform {
  int number;
  int64 value;
};

// Its members point to each other, so it is never copied.
struct saved_call {
  static constexpr int max_arguments = 12;
  static constexpr int max_blocks = 8;
  static constexpr int max_uniforms = 64;

  const plan<table>* tables = nullptr;  // Null unless it is complete.
  int threads = 0;
  short_list<saved_array, max_arguments> arguments;
  short_list<saved_uniform, max_uniforms> bounding;
  short_list<std::size_t, max_blocks> block_bytes;
  short_list<saved_descriptor, 16> descriptors;
  short_list<const buffer_descriptor*, 96> uses;
  short_list<int64, 160> limits;
  short_list<saved_kernel, 32> kernels;
  int64 uniforms[max_uniforms] = {};

  // Returns false, having written nothing, unless the driver would admit the call and run just these kernels.
  bool replay(const back_end& machine, const array_argument* given, scratch& memory) {
    if (!has_shapes_of(given) || !lie_apart(given) || !has_bounds_of(machine, given)) return false;

    std::uintptr_t bases[max_arguments + max_blocks];
    std::uintptr_t* const blocks = bases + arguments.size();
    for (int a = 0; a < arguments.size(); ++a) bases[a] = address_of(given[a]);
    memory.reclaim();
    for (int b = 0; b < block_bytes.size(); ++b) {
      void* const block = memory.take(block_bytes[b]);
      if (machine.poisons) std::memset(block, poison, block_bytes[b]);
      blocks[b] = reinterpret_cast<std::uintptr_t>(block);
    }
    for (saved_descriptor& each : descriptors) each.at.origin = bases[each.base] + each.offset;
    for (const saved_kernel& each : kernels) machine.run(*tables, each.kernel, each.arguments);
    for (int b = 0; b < block_bytes.size(); ++b) memory.give_back(at_address<void>(blocks[b]));
    return true;
  }

  // Whether each output's bytes are wholly before or after every other array's. If not, the driver looks closer.
  bool lie_apart(const array_argument* given) const {
    for (int out = tables->arguments.size(); out < arguments.size(); ++out)
      for (int other = 0; other < out; ++other) {
        const int64 gap = bytes_between(given[other].data, given[out].data);
        if (is_array(other) && gap + arguments[out].lowest < arguments[other].end &&
            arguments[other].lowest < gap + arguments[out].end)
          return false;
      }
    return true;
  }

  static std::uintptr_t address_of(const array_argument& a) { return reinterpret_cast<std::uintptr_t>(a.data); }

 private:
  bool is_array(int a) const { return arguments[a].shape.data != nullptr; }

  bool has_shapes_of(const array_argument* given) const {
    for (int a = 0; a < arguments.size(); ++a) {
      if (!is_array(a)) continue;
      const array_argument& shape = arguments[a].shape;
      if (given[a].data == nullptr) return false;
      for (int d = 0; d < shape.extent.rank; ++d)
        if (given[a].extent.of[d] != shape.extent.of[d] || given[a].strides[d] != shape.strides[d]) return false;
    }
    return true;
  }

  // Works out the call's uniforms. Those from shapes and bounds queries stay as they were.
  bool has_bounds_of(const back_end& machine, const array_argument* given) {
    for (int i = 0; i < tables->uniforms.size(); ++i)
      if (const plan_uniform& u = tables->uniforms[i]; u.op == opcode::param)
        uniforms[i] = *static_cast<const int64*>(given[u.argument].data);
    machine.run(*tables, 0, {nullptr, nullptr, uniforms});
    for (const saved_uniform& each : bounding)
      if (uniforms[each.number] != each.value) return false;
    return true;
  }
};

// Those of one thread's latest small calls.
class saved_calls {
 public:
  bool replay(const plan<table>& tables, const back_end& machine, const array_argument* given, int threads,
              scratch& memory) {
    for (saved_call& each : all_)
      if (each.tables == &tables && each.threads == threads && each.replay(machine, given, memory)) return true;
    return false;
  }

  // The oldest, unless the last that this gave was never completed.
  saved_call& next_to_replace() {
    if (all_[next_].tables != nullptr) next_ = (next_ + 1) % count;
    return all_[next_];
  }

 private:
  static constexpr int count = 8;

  saved_call all_[count];
  int next_ = 0;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
