// Compiles one kernel of a constant plan into types, which run_block runs.
#pragma once

#include "../ir/own_table.hpp"
#include "block.hpp"
#include "instructions.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// The plan is touched once for each group of kernels, and a group only to give each kernel its own copy of its source.
inline constexpr int kernels_per_group = 8;

template <const auto& Plan>
inline constexpr auto kernels_of = copy_of<Plan.kernels.size()>(Plan.kernels, {0, Plan.kernels.size()});

// Where the sources of a group's own kernels are, as if they were one kernel's.
template <int Count> constexpr gpu_kernel span_of_group(const own_table<gpu_kernel, Count>& all, int group) {
  gpu_kernel span{};
  span.original = none;
  for (int i = group * kernels_per_group; i < (group + 1) * kernels_per_group && i < Count; ++i) {
    const gpu_kernel& k = all.items[i];
    if (k.original != i) continue;
    if (span.original == none) span = k;
    span.passes.end = k.passes.end;
    span.axes.end = k.axes.end;
    span.code.end = k.code.end;
    span.accesses.end = k.accesses.end;
    span.indices.end = k.indices.end;
  }
  return span;
}

template <const auto& Plan, int Group> struct source_group {
  static constexpr gpu_kernel span = span_of_group(kernels_of<Plan>, Group);

  struct tables {
    own_table<pass_shape, span.passes.size()> passes;
    own_table<axis_shape, span.axes.size()> axes;
    own_table<instruction, span.code.size()> code;
    own_table<memory_access, span.accesses.size()> accesses;
    own_table<access_index, span.indices.size()> indices;
  };
  static constexpr tables all{copy_of<span.passes.size()>(Plan.sources.passes, span.passes),
                              copy_of<span.axes.size()>(Plan.sources.axes, span.axes),
                              copy_of<span.code.size()>(Plan.sources.code, span.code),
                              copy_of<span.accesses.size()>(Plan.sources.accesses, span.accesses),
                              copy_of<span.indices.size()>(Plan.sources.indices, span.indices)};
};

template <int Count, class T, int All> constexpr own_table<T, Count> part_of(const own_table<T, All>& all, int first) {
  return copy_of<Count>(table<T>(all.items, All), {first, first + Count});
}

// Of a kernel that is its own original.
template <const auto& Plan, int Number> struct source_slice {
  using group = source_group<Plan, Number / kernels_per_group>;
  static constexpr gpu_kernel kernel = kernels_of<Plan>.items[Number];
  static constexpr auto passes =
      part_of<kernel.passes.size()>(group::all.passes, kernel.passes.begin - group::span.passes.begin);
  static constexpr auto axes = part_of<kernel.axes.size()>(group::all.axes, kernel.axes.begin - group::span.axes.begin);
  static constexpr auto code = part_of<kernel.code.size()>(group::all.code, kernel.code.begin - group::span.code.begin);
  static constexpr auto accesses =
      part_of<kernel.accesses.size()>(group::all.accesses, kernel.accesses.begin - group::span.accesses.begin);
  static constexpr auto indices =
      part_of<kernel.indices.size()>(group::all.indices, kernel.indices.begin - group::span.indices.begin);
};

template <class Source, int At> constexpr auto term_at() {
  constexpr access_index i = Source::indices.items[At];
  return index_term<i.base, i.past_cell, i.loaded_before, i.is_own, i.every, i.count, i.rate, i.offset, i.stride,
                    i.dense_stride>{};
}

template <class Source, int Number, int... D> constexpr auto access_at(std::integer_sequence<int, D...>) {
  constexpr memory_access a = Source::accesses.items[Number];
  return compiled_access<a.array, a.width, a.first, a.last, decltype(term_at<Source, a.indices.begin + D>())...>{};
}

template <class Source, int Number>
using access_type = decltype(access_at<Source, Number>(
    std::make_integer_sequence<int, Source::accesses.items[Number].indices.size()>{}));

template <class Source, int At> constexpr auto thread_instruction_at() {
  constexpr instruction i = Source::code.items[At];
  // clang-format off
  if constexpr (i.op == opcode::load) return thread_load<i.out, access_type<Source, i.payload>>{};
  else if constexpr (i.op == opcode::store) return value_store<i.in[0], access_type<Source, i.payload>>{};
  else if constexpr (i.op == opcode::scatter) return thread_scatter<i.in[0], access_type<Source, i.payload>, static_cast<opcode>(i.extra), i.step != 0>{};
  else if constexpr (i.count == 0) return thread_instruction<i.op, i.out, i.payload, i.extra, i.step>{};
  else if constexpr (i.count == 1) return thread_instruction<i.op, i.out, 0, 0, 0, i.in[0]>{};
  else if constexpr (i.count == 2) return thread_instruction<i.op, i.out, 0, 0, 0, i.in[0], i.in[1]>{};
  else return thread_instruction<i.op, i.out, 0, 0, 0, i.in[0], i.in[1], i.in[2]>{};
  // clang-format on
}

template <template <class...> class Code, class Source, int Begin, int... I>
constexpr auto code_from(std::integer_sequence<int, I...>) {
  return Code<decltype(thread_instruction_at<Source, Begin + I>())...>{};
}

// Where each loop, store and run of straight code begins, and last where they all end.
template <int Most> struct code_parts {
  int starts[Most + 1];
  int count;
};

template <int Most> constexpr code_parts<Most> code_parts_of(const instruction* code, int begin, int end) {
  code_parts<Most> parts{};
  for (int i = begin; i < end;) {
    parts.starts[parts.count++] = i;
    if (code[i].op == opcode::store)
      i += code[i].step;
    else if (takes_whole_cell(code[i]))
      i += 1 + (code[i].op == opcode::loop ? static_cast<int>(code[i].payload) : 0);
    else
      while (i < end && !takes_whole_cell(code[i])) ++i;
  }
  parts.starts[parts.count] = end;
  return parts;
}

constexpr int stride_along(const axis_shape* axes, slice part, int variable) {
  for (int i = part.begin; i < part.end; ++i)
    if (axes[i].variable == variable) return axes[i].copies;
  return 1;
}

template <class Source, int Pass, int Begin, int End> struct compiled_code {
  static constexpr auto parts = code_parts_of<End - Begin>(Source::code.items, Begin, End);

  template <int From, int To> static constexpr auto part() {
    constexpr instruction i = Source::code.items[From];
    if constexpr (i.op == opcode::store)
      return code_from<cell_store, Source, From>(std::make_integer_sequence<int, To - From>{});
    else if constexpr (i.op == opcode::across_lanes)
      return across_cell<i.out, i.in[0], static_cast<opcode>(i.extra)>{};
    else if constexpr (i.op == opcode::loop)
      return cell_loop<i.out, i.extra, stride_along(Source::axes.items, Source::passes.items[Pass].axes, i.extra),
                       i.in[0], i.in[1], i.step, typename compiled_code<Source, Pass, From + 1, To>::type>{};
    else
      return code_from<straight_code, Source, From>(std::make_integer_sequence<int, To - From>{});
  }

  template <int... I> static constexpr auto all(std::integer_sequence<int, I...>) {
    return cell_code<decltype(part<parts.starts[I], parts.starts[I + 1]>())...>{};
  }

  using type = decltype(all(std::make_integer_sequence<int, parts.count>{}));
};

struct slot_counts {
  int of[element_count];
};

constexpr slot_counts count_slots(const instruction* code, slice part, bool are_kept) {
  slot_counts counts{};
  for (int i = part.begin; i < part.end; ++i) {
    int& count = counts.of[static_cast<int>(type_in(code[i].out))];
    if (varies(code[i].out) == are_kept) count = greater(count, number_of(code[i].out) + 1);
  }
  return counts;
}

template <class Source, int Begin, int End, bool AreKept> struct compiled_values {
  static constexpr slot_counts counts = count_slots(Source::code.items, {Begin, End}, AreKept);
  template <int... Type>
  static thread_values<values_of_type<static_cast<element>(Type), counts.of[Type]>...> of(
      std::integer_sequence<int, Type...>);
  using type = decltype(of(std::make_integer_sequence<int, element_count>{}));
};

template <class Source, int Number> struct compiled_pass {
  static constexpr pass_shape about = Source::passes.items[Number];
  static constexpr int axis_count = about.axes.size();
  static constexpr int variables = axis_count + 1;
  static constexpr bool may_be_tree = about.shares == sharing::tree;
  static constexpr bool may_be_scan = about.shares == sharing::scan;
  static constexpr bool may_have_interior = about.has_interior;
  static constexpr bool may_have_wide_loads = about.has_wide_loads;

  PLEAT_IN_KERNEL static pass_shape shape() {
    constexpr pass_shape copy = about;
    return copy;
  }

  template <class Function> PLEAT_IN_KERNEL static void each_axis(Function f) {
    each_axis(f, std::make_integer_sequence<int, axis_count>{});
  }

  template <version Version, class Point> PLEAT_IN_KERNEL static void run(Point& point) {
    constexpr slice code = Version == version::finish  ? about.finish
                           : Version == version::plain ? about.plain
                                                       : about.fast;
    using kept = typename compiled_values<Source, code.begin, code.end, true>::type;
    using temporaries = typename compiled_values<Source, code.begin, code.end, false>::type;
    point_frame<kept, temporaries> frames[Version <= version::narrow ? about.copies : 1];
    compiled_code<Source, Number, code.begin, code.end>::type::template run<Version>(frames, point);
  }

  PLEAT_IN_KERNEL static int64 neutral() { return to_bits(neutral_value<about.type>); }
  PLEAT_IN_KERNEL static int64 combine(int64 a, int64 b) {
    using T = type_of<about.type>;
    return to_bits(in_thread<about.combine>(from_bits<T>(a), from_bits<T>(b)));
  }

 private:
  template <element Type>
  static constexpr auto neutral_value = from_raw<type_of<Type>>(neutral_of(about.combine, Type));

  template <int I> PLEAT_IN_KERNEL static axis_shape axis_at() {
    constexpr axis_shape copy = Source::axes.items[about.axes.begin + I];
    return copy;
  }
  template <class Function, int... I>
  PLEAT_IN_KERNEL static void each_axis([[maybe_unused]] Function f, std::integer_sequence<int, I...>) {
    (f(axis_at<I>()), ...);
  }
};

template <const auto& Plan, int Number> struct compiled_gpu_kernel {
  using source = source_slice<Plan, Number>;
  static constexpr int passes = source::kernel.passes.size();
  static constexpr int variables = compiled_pass<source, passes - 1>::variables;
  static constexpr amount step_count = source::kernel.steps;

  PLEAT_IN_KERNEL static amount steps() { return step_count; }
  PLEAT_IN_KERNEL static tile_memory tiles() {
    constexpr tile_memory copy = source::kernel.tiles;
    return copy;
  }
  PLEAT_IN_KERNEL static auto last_pass() { return compiled_pass<source, passes - 1>{}; }
  template <class Function> PLEAT_IN_KERNEL static void each_pass(Function f) {
    each_pass(f, std::make_integer_sequence<int, passes>{});
  }

 private:
  template <class Function, int... I>
  PLEAT_IN_KERNEL static void each_pass(Function f, std::integer_sequence<int, I...>) {
    (f(compiled_pass<source, I>{}), ...);
  }
};

}  // namespace pleat::detail

#include "../core/end.hpp"
