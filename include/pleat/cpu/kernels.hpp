// Compiles a constant plan's kernels. Each becomes a type made only of integers, so equal kernels share their code.
#pragma once

#include "../ir/own_table.hpp"
#include "../run/partial_totals.hpp"
#include "copy.hpp"
#include "steps.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// The instructions in [Begin, End) that are in no inner loop.
template <const auto& Code, int Begin, int End> struct outline {
  struct places {
    int at[End - Begin + 1];
    int count;
  };
  static constexpr places found = [] {
    places all{};
    for (int i = Begin; i < End; ++i) {
      all.at[all.count++] = i;
      if (Code.items[i].op == opcode::loop) i += static_cast<int>(Code.items[i].payload);
    }
    return all;
  }();
};

template <const auto& Code, int Begin, int End> constexpr auto block_for();

// The type of the instruction at `At`. An alias costs g++ less than a function would.
template <opcode Op, class Operands> struct spelling;

template <opcode Op, int... In> struct spelling<Op, std::integer_sequence<int, In...>> {
  template <const auto& Code, int At>
  using type = step<Op, Code.items[At].out, Code.items[At].payload, Code.items[At].extra, Code.items[At].in[In]...>;
};

template <int... In> struct spelling<opcode::load, std::integer_sequence<int, In...>> {
  template <const auto& Code, int At>
  using type = load_step<Code.items[At].out, Code.items[At].payload, Code.items[At].extra, Code.items[At].step != 0,
                         Code.items[At].in[0]>;
};

template <int... In> struct spelling<opcode::store, std::integer_sequence<int, In...>> {
  template <const auto& Code, int At>
  using type = store_step<Code.items[At].out, Code.items[At].payload, Code.items[At].extra != 0,
                          Code.items[At].step != 0, Code.items[At].in[In]...>;
};

template <const auto& Code, int At> constexpr auto loop_at() {
  constexpr instruction i = Code.items[At];
  using body = decltype(block_for<Code, At + 1, At + 1 + i.payload>());
  if constexpr (is_branch(i))
    return rare_branch<i.in[0], i.in[1], body>{};
  else if constexpr (i.count == 2)
    return range_loop<i.out, i.in[0], i.in[1], body>{};
  else
    return variable_loop<i.out, i.extra, i.step, varies(i.in[0]), body>{};
}

template <int... In> struct spelling<opcode::loop, std::integer_sequence<int, In...>> {
  template <const auto& Code, int At> using type = decltype(loop_at<Code, At>());
};

template <const auto& Code, int At>
using step_at = typename spelling<Code.items[At].op,
                                  std::make_integer_sequence<int, Code.items[At].count>>::template type<Code, At>;

template <const auto& Code, class Outline, int... I> constexpr auto steps_in(std::integer_sequence<int, I...>) {
  return block<step_at<Code, Outline::found.at[I]>...>{};
}

template <const auto& Code, int Begin, int End> constexpr auto block_for() {
  using top = outline<Code, Begin, End>;
  return steps_in<Code, top>(std::make_integer_sequence<int, top::found.count>{});
}

// How many slots of each kind a kernel has. Spare ones cost nothing, and let more kernels share their steps' functions.
struct census {
  int kinds[slot_kinds];
  int counts[slot_kinds];
  int size;
};

constexpr census census_of(table<instruction> code) {
  const slots_by_kind counts = slots_of_each_kind(code);
  census all{};
  for (int kind = 0; kind < slot_kinds; ++kind)
    if (counts.of[kind] > 0)
      all.kinds[all.size] = kind, all.counts[all.size++] = static_cast<int>(ceil_divide(counts.of[kind], 32) * 32);
  return all;
}

template <class Frame, class Body> void run_kernel(const kernel_arguments& arguments) {
  const kernel_arguments own = arguments;  // No store can alias a copy.
  Frame f;
  f.arguments = &own;
  Body::run(f);
  if (own.streams) finish_streaming();
}

using kernel_function = void (*)(const kernel_arguments&);

template <const plan<table>& Plan, int Begin, int End, int Lanes> struct compiled_kernel {
  static constexpr auto code = copy_of<End - Begin>(Plan.code, {Begin, End});
  static constexpr census slots = census_of({code.items, End - Begin});

  template <int... I>
  static frame<Lanes, bank<slots.kinds[I], Lanes, slots.counts[I]>...> frame_of(std::integer_sequence<int, I...>);

  static constexpr kernel_function function =
      run_kernel<decltype(frame_of(std::make_integer_sequence<int, slots.size>{})),
                 decltype(block_for<code, 0, End - Begin>())>;
};

template <const plan<table>& Plan, class Kernels = std::make_integer_sequence<int, Plan.kernels.size()>,
          class Definitions = std::make_integer_sequence<int, Plan.definitions.size()>>
struct compiled_back_end;

template <const plan<table>& Plan, int... Kernel, int... Definition>
struct compiled_back_end<Plan, std::integer_sequence<int, Kernel...>, std::integer_sequence<int, Definition...>> {
  static void run(const plan<table>&, int kernel, const kernel_arguments& arguments) {
    static constexpr kernel_function functions[] = {
        compiled_kernel<Plan, Plan.kernels[Kernel].code.begin, Plan.kernels[Kernel].code.end,
                        Plan.kernels[Kernel].lanes>::function...};
    functions[kernel](arguments);
  }

  template <class T> static constexpr auto copier() {
    constexpr bool is_used = [] {
      for (const stage_summary& s : Plan.bounds.stages)
        if (s.is_live && size_of(s.stored_type) == sizeof(T)) return true;
      return false;
    }();
    if constexpr (is_used)
      return plane_copier<T>::copy;
    else
      return nullptr;
  }

  // Only the operations and types that this plan keeps private totals of are compiled.
  template <int D> static constexpr totals_functions totals_for() {
    if constexpr (keeps_totals(Plan, D))
      return totals_of<Plan.definitions[D].combine,
                       type_of<Plan.bounds.stages[Plan.bounds.definitions[D].stage].stored_type>>::functions;
    else
      return {};
  }

  static totals_functions totals(const plan<table>&, int definition) {
    static constexpr totals_functions functions[] = {totals_for<Definition>()...};
    return functions[definition];
  }

  static constexpr back_end machine{
      run, {copier<std::uint8_t>(), copier<std::uint16_t>(), copier<std::uint32_t>(), copier<std::uint64_t>()}, totals};
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
