// Stages that a function of the user's computes.
//
// Each array that the function is given is a helper stage. The one that it fills has an update that is never run, but
// writes and reads what the function does, so that the passes need know no more.
#pragma once

#include "../core/view.hpp"
#include "edges.hpp"
#include "reductions.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {

// A name, and where the user gave it.
struct placed_name {
  std::string_view text;
  int line;
  const char* file;

  template <std::convertible_to<std::string_view> Name>
  constexpr placed_name(const Name& name, int in_line = __builtin_LINE(), const char* in_file = __builtin_FILE())
      : text(name), line(in_line), file(in_file) {}
};

template <class T, int N> struct needed_part {
  stage<T, N> source;
  symbolic_box<N> region;
};

// What a parameter of the function stands for: by default, one element.
template <class Parameter> struct external_parameter {
  using element_type = Parameter;
  static constexpr int rank = 0;
  static constexpr bool is_written = false;

  [[gnu::always_inline]] static Parameter from(const external_array& array) {
    return *static_cast<Parameter*>(array.data);
  }
};

template <class T, int N> struct external_parameter<view<T, N>> {
  using element_type = std::remove_const_t<T>;
  static constexpr int rank = N;
  static constexpr bool is_written = !std::is_const_v<T>;

  [[gnu::always_inline]] static view<T, N> from(const external_array& array) {
    return from(array, std::make_integer_sequence<int, N>{});
  }

  template <int... D>
  [[gnu::always_inline]] static view<T, N> from(const external_array& array, std::integer_sequence<int, D...>) {
    const view<T, N> from_zero{static_cast<T*>(array.data), {array.region[D].extent()...}};
    return from_zero.with_origin({array.region[D].begin...});
  }
};

template <class Pointer> struct external_signature {
  static_assert(never<Pointer>, "pleat: external<f> takes a plain function that returns void");
};

template <class... Parameter, bool IsNoexcept> struct external_signature<void (*)(Parameter...) noexcept(IsNoexcept)> {
  template <std::size_t I>
  using parameter = external_parameter<std::remove_cvref_t<std::tuple_element_t<I, std::tuple<Parameter...>>>>;

  static constexpr std::size_t sources = sizeof...(Parameter) - 1;
  using result = parameter<sources>;
  static constexpr bool fills_last =
      result::is_written && (0 + ... + external_parameter<std::remove_cvref_t<Parameter>>::is_written) == 1;
  static constexpr bool takes_packed_elements =
      (is_packed<typename external_parameter<std::remove_cvref_t<Parameter>>::element_type> && ...);
};

template <auto Function> using signature_of = external_signature<decltype(+Function)>;

inline namespace PLEAT_ISA {
template <auto Function, std::size_t... I> void call_external(const external_array* arrays) {
  Function(signature_of<Function>::template parameter<I>::from(arrays[I])...);
}
}  // namespace PLEAT_ISA

template <int N> constexpr list<variable_id> ranges_over(program& p, stage_id subject, const symbolic_box<N>& region) {
  if (region.size != N) refuse_stage(p, subject, "has an array of rank ", N, "; give it one {begin, end} for each");
  list<variable_id> ranges;
  for (const symbolic_interval& each : region.intervals) {
    const node_id begin = access::emit(each.begin, p);
    const node_id end = access::emit(each.end, p);
    if (!p.nodes[begin].is_uniform() || !p.nodes[end].is_uniform())
      refuse_stage(p, subject, "has a region whose ends vary; make them of params, shapes and constants");
    ranges.push(add_variable(p, {{}, variable_kind::range, no_variable, begin, end}));
  }
  return ranges;
}

constexpr list<node_id> variable_nodes(program& p, const list<variable_id>& variables) {
  list<node_id> all;
  for (const variable_id v : variables) all.push(make_variable(p.nodes, v));
  return all;
}

// A double that reads all of a stage over some ranges.
constexpr node_id make_use_of(program& p, stage_id stage, const list<variable_id>& ranges) {
  node_id all = make_number(p.nodes, element::f64, 0);
  for (const node_id read : make_reads(p, stage, variable_nodes(p, ranges)))
    all = make(p.nodes, opcode::max, all, make_cast(p.nodes, element::f64, read));
  return make_reduction(p, opcode::max, ranges, all);
}

template <class T>
constexpr stage_id add_array_for(program& p, stage_id subject, int rank, const list<node_id>& axes,
                                 const list<node_id>& values) {
  const stage_info& about = p.stages[subject];
  const stage_id array = add_stage(p, holding<T>({about.label, stage_kind::helper, {}, rank, about.file, about.line}));
  define_numbers(p, make_reads(p, array, axes), values);
  return array;
}

// Each copies one argument to a stage of its own, and returns a use of that.
template <class Parameter, class T, int N>
constexpr node_id use_of_argument(program& p, stage_id subject, const needed_part<T, N>& part) {
  static_assert(std::same_as<T, typename Parameter::element_type> && N == Parameter::rank,
                "pleat: a stage that is given to an external function has the element and rank of the function's view");
  const list<node_id> axes = make_axes(p, N);
  const list<node_id> reads = reads_of_element(p, access::id(part.source), axes);
  return make_use_of(p, add_array_for<T>(p, subject, N, axes, reads), ranges_over(p, subject, part.region));
}

template <class Parameter, class T, int N>
constexpr node_id use_of_argument(program& p, stage_id subject, const input<T, N>& in) {
  return use_of_argument<Parameter>(p, subject, needed_part<T, N>{in, shape_of(in)});
}

template <class Parameter, class E> constexpr node_id use_of_argument(program& p, stage_id subject, const E& e) {
  using T = typename Parameter::element_type;
  constexpr bool fits = whole_operand<E> && Parameter::rank == 0;
  static_assert(fits, "pleat: for a view, give an external function an input, or needed(stage, region)");
  if constexpr (fits)
    return make_use_of(p, add_array_for<T>(p, subject, 0, {}, emit_numbers(expr<read_as<T>>(e), p)), {});
  else
    return make_number(p.nodes, element::f64, 0);
}

constexpr void add_external_update(program& p, stage_id array, const list<variable_id>& ranges,
                                   const list<node_id>& uses) {
  node_id all = make_number(p.nodes, element::f64, 0);
  for (const node_id use : uses) all = make(p.nodes, opcode::max, all, use);
  list<assignment> assignments;
  list<extremes> values;
  for (const node_id target : make_reads(p, array, variable_nodes(p, ranges))) {
    assignments.push({target, make_cast(p.nodes, p.nodes[target].type, all)});
    values.push(any_value(p.nodes[target].type));
  }
  // With a range, it is never taken for a plain definition, whose values could be worked out.
  const node_id once = make_variable(
      p.nodes, add_range(p, "", make_constant(p.nodes, element::i32, 0), make_constant(p.nodes, element::i32, 1)));
  add_definition(p, make_assignments(p.nodes, assignments, {&once, 1}));
  p.stages[array].values = values;
  p.stages[array].values_as_of = p.stages[array].definitions.size();
}

template <auto Function, int N, std::size_t... I, class... Sources>
constexpr void add_external_call(program& p, stage_id subject, stage_id array, const symbolic_box<N>& region,
                                 std::index_sequence<I...>, const Sources&... sources) {
  list<node_id> uses;
  (uses.push(use_of_argument<typename signature_of<Function>::template parameter<I>>(p, subject, sources)), ...);
  add_external_update(p, array, ranges_over(p, subject, region), uses);
  p.stages[array].external = {call_external<Function, I..., sizeof...(I)>, true};
}

}  // namespace detail

// The region of a stage that an external function is given.
template <class T, int N>
constexpr auto needed(const stage<T, N>& f, const detail::not_deduced<detail::symbolic_box<N>>& region) {
  return detail::needed_part<T, N>{f, region};
}

// A stage that `Function(sources..., result)` computes over `region`, once in each call that reads it. It is 0
// elsewhere.
template <auto Function, class... Sources>
constexpr auto external(graph& g, const detail::placed_name& name,
                        const detail::symbolic_box<detail::signature_of<Function>::result::rank>& region,
                        const Sources&... sources) {
  using namespace detail;
  using signature = signature_of<Function>;
  using T = typename signature::result::element_type;
  constexpr int rank = signature::result::rank;
  static_assert(
      signature::fills_last,
      "pleat: an external function takes views of const elements or single values, and then the view to fill");
  static_assert(signature::takes_packed_elements,
                "pleat: an external function takes only elements whose numbers have one size and no gaps");
  static_assert(signature::sources < external_call::max_arrays, "pleat: an external function takes up to 16 arguments");
  constexpr bool has_all = sizeof...(Sources) == signature::sources;
  static_assert(has_all, "pleat: after the region, give one source for each parameter of the function but the last");

  const stage<T, rank> result{g, name.text, name.line, name.file};
  if constexpr (has_all && signature::fills_last) {
    program& p = program_of(&g);
    const stage_id subject = access::id(result);
    const list<node_id> zeros = emit_numbers(expr<read_as<T>>(read_as<T>{}), p);
    const stage_id array = add_array_for<T>(p, subject, rank, make_axes(p, rank), zeros);
    add_external_call<Function>(p, subject, array, region, std::index_sequence_for<Sources...>{}, sources...);

    const auto padded = edge_constant(access::make<stage<T, rank>>(&g, array), read_as<T>{}, region);
    const list<node_id> axes = make_axes(p, rank);
    define_numbers(p, make_reads(p, subject, axes), make_reads(p, access::id(padded), axes));
  }
  return result;
}

}  // namespace pleat

#include "../core/end.hpp"
