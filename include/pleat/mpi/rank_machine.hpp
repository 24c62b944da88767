// What a shared call needs of the processor or the GPU that one rank computes on.
#pragma once

#include <vector>

#include "../gpu/array_copy.hpp"
#include "../run/planned_part.hpp"
#include "../run/team.hpp"
#include "../time/arrays.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// Messages are in the host's memory, and all else is in the machine's.
enum class copy_route : std::uint8_t { within, to_host, from_host };

// What can be done to a plan's stages apart from each other.
struct plan_traits {
  std::vector<bool> stands_alone;  // Whether a stage is computed at root, by loops of its own.
  std::vector<opcode> combine;     // Of each definition.
};

// Some memory, and the array that lies in it.
struct array_shape {
  array_argument array;
  int64 bytes;
};

class rank_machine {
 public:
  rank_machine() = default;
  rank_machine(const rank_machine&) = delete;
  rank_machine& operator=(const rank_machine&) = delete;
  virtual ~rank_machine() = default;

  virtual void* allocate(int64 bytes) = 0;
  virtual void release(void* memory) = 0;
  virtual void clear(void* memory, int64 bytes) = 0;
  // If either side is the host's, it has finished when this returns.
  virtual void copy(const array_copy& c, copy_route route) = 0;

  virtual plan_traits traits_of(const plan_with_kernels& plan) const = 0;
  // As the plan's kernels expect a stage that is no input to be laid out.
  virtual array_shape shape_in_scratch(const plan_with_kernels& plan, int stage, const region& window) const = 0;
  virtual void compute(const plan_with_kernels& plan, const planned_part& part) = 0;
  // If it is a processor.
  virtual const team* threads() const { return nullptr; }
};

// `size` is that of the destination's numbers. Both arrays have `box`.
inline array_copy copy_of(const array_argument& to, const array_argument& from, const region& box, int values, int size,
                          bool narrows = false) {
  const array_argument into = part_of(to, box, size);
  const array_argument out_of = part_of(from, box, narrows ? 2 * size : size);
  array_copy c{const_cast<void*>(into.data), out_of.data, size, box.rank + (values > 1 ? 1 : 0), {}, {}, {}, narrows};
  for (int d = 0; d < c.rank; ++d) {
    c.extents[d] = d < box.rank ? box.of[d].extent() : values;
    c.to_strides[d] = to.strides[d];
    c.from_strides[d] = from.strides[d];
  }
  return c.simplified();
}

// With its values side by side, and no gaps.
inline array_shape dense_shape(const region& box, int values, int size) {
  array_argument array{nullptr, box};
  int64 count = box.empty ? 0 : values;
  array.strides[box.rank] = 1;
  for (int d = 0; d < box.rank; ++d) {
    array.strides[d] = count;
    count = checked_product(count, box.of[d].extent());
  }
  return {array, count * size};
}

// Gives back all that it took.
class machine_memory {
 public:
  explicit machine_memory(rank_machine& machine) : machine_(machine) {}
  machine_memory(const machine_memory&) = delete;
  machine_memory& operator=(const machine_memory&) = delete;
  ~machine_memory() {
    for (void* each : taken_) machine_.release(each);
  }

  void* take(int64 bytes) {
    taken_.reserve(taken_.size() + 1);
    return taken_.emplace_back(machine_.allocate(bytes));
  }

  array_argument take(const array_shape& shape) {
    constexpr int64 slack = 64;  // Narrow elements are gathered as words.
    if (shape.array.extent.empty) return shape.array;
    return moved_by(shape.array, reinterpret_cast<std::intptr_t>(take(shape.bytes + slack)));
  }

  array_argument take_like_argument(const stage_summary& stage, const region& window) {
    const array_stock stock = stock_for(stage, window);
    return take({stock.first, stock.pitch});
  }

 private:
  rank_machine& machine_;
  std::vector<void*> taken_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
