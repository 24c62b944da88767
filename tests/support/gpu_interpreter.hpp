// Stands in for compiled GPU code, instruction by instruction, so that a plan made at run time needs no compiler.
#pragma once

#include <vector>

#include <pleat/core/message.hpp>
#include <pleat/gpu/block.hpp>
#include <pleat/gpu/memory.hpp>
#include <pleat/run/raw_elements.hpp>

#include "evaluate.hpp"

#include <pleat/core/begin.hpp>

namespace pleat::detail {
inline namespace PLEAT_ISA {

template <class Point> class cell_interpreter {
 public:
  cell_interpreter(const kernel_source<table>& source, const pass_shape& pass, version which, Point& point)
      : source_(source),
        pass_(pass),
        version_(which),
        point_(point),
        copies_(which <= version::narrow ? pass.copies : 1) {}

  void run(slice code) {
    int slots = 0;
    for (const instruction& i : source_.code[code]) slots = greater(slots, i.out + 1);
    cells_.resize(static_cast<std::size_t>(slots) * copies_);
    run(code.begin, code.end);
  }

 private:
  int64& at(slot s, int copy) { return cells_[s * copies_ + copy]; }

  void run(int begin, int end) {
    for (int next = begin; next < end; ++next) {
      const instruction& i = source_.code[next];
      if (i.op == opcode::loop) {
        run_loop(i, next + 1);
        next += static_cast<int>(i.payload);
        continue;
      }
      // Straight code runs for one copy after another.
      int last = next;
      while (!takes_whole_cell(i) && last + 1 < end && !takes_whole_cell(source_.code[last + 1])) ++last;
      for (int copy = 0; copy < copies_; ++copy)
        for (const instruction& each : source_.code[{next, last + 1}]) run(each, copy);
      next = last;
    }
  }

  void run(const instruction& i, int copy) {
    const int64 result = result_of(i, copy);
    if (i.op != opcode::store && i.op != opcode::scatter && i.op != opcode::assign) at(i.out, copy) = result;
  }

  void run_loop(const instruction& i, int body) {
    int64 stride = 1;
    for (const axis_shape& a : source_.axes[pass_.axes]) stride = a.variable == i.extra ? a.copies : stride;
    const int64 begin = i.extra == none ? at(i.in[0], 0) : point_.at[i.extra];
    const int64 steps = i.extra == none ? at(i.in[1], 0) - begin : point_.steps[i.extra];
    for (int64 step = 0; step < steps; ++step) {
      for (int copy = 0; copy < copies_; ++copy) at(i.out, copy) = begin + step * stride;
      run(body, body + static_cast<int>(i.payload));
      if (at(i.out, 0) == past_any_end) break;
    }
  }

  static int64 constant_of(const access_index& index, int copy) {
    return index.offset + int64{index.rate} * (copy / index.every % index.count);
  }

  static bool is_past_cell(const access_index& index, int copy) {
    return index.past_cell != none && (constant_of(index, copy) < 0 || constant_of(index, copy) >= index.count);
  }

  const memory_access& access_of(const instruction& i) const { return source_.accesses[static_cast<int>(i.payload)]; }

  char* address(const instruction& i, int copy) {
    const memory_access& a = access_of(i);
    std::uint64_t elements = 0;
    for (const access_index& index : source_.indices[a.indices]) {
      const int64 base = index.base == none ? 0 : at(index.base, index.is_own ? copy : 0);
      const int64 whole = is_past_cell(index, copy) ? at(index.past_cell, copy) : base + constant_of(index, copy);
      const bool is_dense = index.dense_stride != 0 && version_ <= version::narrow;
      elements += static_cast<std::uint64_t>(whole) *
                  (is_dense ? index.dense_stride : amount_in(point_.block.words, index.stride));
    }
    const std::uint64_t bytes =
        (version_ == version::wide ? static_cast<int>(elements) : elements) * size_of(type_in(i.out));
    if (a.array >= 0) return moved(point_.block.arrays[a.array], bytes);
    return moved(point_.block.shared, static_cast<unsigned>(point_.block.tiles[~a.array] + bytes));
  }

  // Reads the whole piece, so that a sanitizer sees how far it reaches.
  int64 load(const instruction& i, int copy) {
    const memory_access& a = access_of(i);
    for (const access_index& index : source_.indices[a.indices])
      if (index.loaded_before != none && copy / index.every % index.count > 0)
        return at(index.loaded_before, copy - index.every);
    if (a.width == 1 || version_ > version::narrow || (version_ == version::narrow && a.array >= 0) ||
        is_past_cell(source_.indices[a.indices.begin], copy))
      return read_element(type_in(i.out), address(i, copy));
    int offset = 0;
    for (const access_index& index : source_.indices[a.indices])
      offset += index.dense_stride * static_cast<int>(index.dense_stride == 0 ? 0 : constant_of(index, copy));
    const int width = piece_width(offset, a.width, a.first, a.last), size = size_of(type_in(i.out));
    const int skipped = (offset & (width - 1)) * size;
    const char* const first = address(i, copy) - skipped;
    if (reinterpret_cast<std::uintptr_t>(first) % (width * size) != 0)
      fail("a load of %d bytes is misaligned", width * size);
    char whole[16];
    std::memcpy(whole, first, static_cast<std::size_t>(width) * size);
    return read_element(type_in(i.out), whole + skipped);
  }

  int64 result_of(const instruction& i, int copy) {
    const element type = type_in(i.out);
    int64 operands[3] = {};
    for (int k = 0; k < i.count; ++k) operands[k] = at(i.in[k], copy);
    switch (i.op) {
      case opcode::constant: return i.payload;
      case opcode::uniform: return read_element(type, point_.block.words + i.payload);
      case opcode::coordinate: return int64{i.payload == none ? 0 : point_.at[i.payload]} + copy / i.step % i.extra;
      case opcode::cast: return convert(type, type_in(i.in[0]), operands[0]);
      case opcode::bit_cast: return with_bits_of(type, type_in(i.in[0]), operands[0]);
      case opcode::across_lanes:
        for (int other = 0; other < copies_; ++other) {
          operands[1] = at(i.in[0], other);
          operands[0] = evaluate(static_cast<opcode>(i.extra), type, operands);
        }
        return operands[0];
      case opcode::counter:
      case opcode::accumulator:
      case opcode::accumulate: return operands[0];
      case opcode::assign: return point_.total = operands[0];
      case opcode::across_threads: return point_.total;
      case opcode::load: return load(i, copy);
      case opcode::scatter:
        operands[1] = std::exchange(operands[0], read_element(type, address(i, copy)));
        operands[0] = evaluate(static_cast<opcode>(i.extra), type, operands);
        [[fallthrough]];
      case opcode::store: write_element(type, address(i, copy), operands[0]); return 0;
      default: return evaluate(i.op, static_cast<element>(i.extra), operands);
    }
  }

  const kernel_source<table>& source_;
  const pass_shape& pass_;
  version version_;
  Point& point_;
  int copies_;
  std::vector<int64> cells_;
};

struct interpreted_pass {
  static constexpr int variables = max_variables;
  static constexpr bool may_be_tree = true, may_be_scan = true, may_have_interior = true, may_have_wide_loads = true;

  const kernel_source<table>* source;
  int number;

  const pass_shape& shape() const { return source->passes[number]; }
  int64 neutral() const { return identity_of(shape().combine, shape().type); }
  int64 combine(int64 a, int64 b) const {
    const int64 operands[] = {a, b};
    return evaluate(shape().combine, shape().type, operands);
  }

  template <class Function> void each_axis(Function f) const {
    for (const axis_shape& a : source->axes[shape().axes]) f(a);
  }

  template <version Version, class Point> void run(Point& point) const {
    const pass_shape& s = shape();
    cell_interpreter(*source, s, Version, point)
        .run(Version == version::finish  ? s.finish
             : Version == version::plain ? s.plain
                                         : s.fast);
  }
};

struct interpreted_gpu_kernel {
  static constexpr int variables = max_variables, passes = max_passes;

  kernel_source<table> source;
  const gpu_kernel& about;

  amount steps() const { return about.steps; }
  tile_memory tiles() const { return about.tiles; }
  interpreted_pass last_pass() const { return {&source, source.passes.size() - 1}; }
  template <class Function> void each_pass(Function f) const {
    for (int number = 0; number < source.passes.size(); ++number) f(interpreted_pass{&source, number});
  }
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include <pleat/core/end.hpp>
