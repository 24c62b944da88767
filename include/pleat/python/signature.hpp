// What a definition takes and gives, for callers that learn of it only at run time.
#pragma once

#include "../api/gradient.hpp"
#include "interface.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::python {

constexpr int name_in(signature<list>& all, const text& name) {
  const int start = all.names.size();
  add_name(all.names, name);
  return start;
}

// An array of Python's has one type of number.
constexpr void refuse_mixed_numbers(program& p, const text& label) {
  refuse(p, "'", label, "' is a struct whose numbers differ in type or have gaps between them, which an array of ",
         "Python's cannot hold; give each member an input, a param or an output of its own");
}

constexpr argument_summary summary_of_array(program& p, signature<list>& all, stage_id stage, role is) {
  const stage_info& about = p.stages[stage];
  const text& label = p.stages[about.owner].label;
  for (int value = 0; value < about.value_count; ++value)
    if (about.whole.pieces > 1 || about.type_of_value(value) != about.type) refuse_mixed_numbers(p, label);
  return {.is = is,
          .label = name_in(all, label),
          .subject = name_in(all, stage_name(p, stage)),
          .type_name = name_in(all, about.whole.name),
          .number = about.type,
          .format = about.format,
          .numbers = about.value_count,
          .rank = about.rank};
}

constexpr argument_summary summary_of_param(program& p, signature<list>& all, argument_id first) {
  const argument& about = p.arguments[first];
  for (int piece = 1; piece < about.whole.pieces; ++piece)
    if (p.arguments[argument_id{first + piece}].type != about.type) refuse_mixed_numbers(p, about.label);
  return {.is = role::param,
          .label = name_in(all, about.label),
          .subject = name_in(all, joined("param '", about.label, "'")),
          .type_name = name_in(all, about.whole.name),
          .number = about.type,
          .numbers = about.whole.pieces};
}

constexpr signature<list> signature_of(program& p, const list<int>& differentiated) {
  signature<list> all;
  for (const argument_id each : first_pieces(p)) {
    const stage_id input = p.arguments[each].stage;
    if (input == none)
      all.arguments.push(summary_of_param(p, all, each));
    else
      all.arguments.push(summary_of_array(p, all, input, role::input));
  }
  for (int i = 0; i < p.outputs.size() && p.outputs[i] != none; ++i) {
    argument_summary output = summary_of_array(p, all, p.outputs[i], role::output);
    output.is_of_each_step = p.outputs_of_each_step.contains(i);
    if (output.is_of_each_step) ++output.rank;
    all.arguments.push(output);
  }
  all.differentiated = differentiated;
  all.takes_steps.push(p.takes_steps);
  return all;
}

inline namespace PLEAT_ISA {

template <capacities Capacity, int... Named> constexpr kept_tables<signature<list>, Capacity> summarized(program& p) {
  const signature<list> all = signature_of(p, {Named...});
  return {all, p};
}

template <definition_function Def, capacities Capacity, int... Named>
inline constexpr auto signature_within =
    the_definition_and_its_helpers_must_be_constexpr<summarized<Capacity, Named...>>(Def);

inline constexpr capacities usual_signature_capacity = each_table(256);

template <definition_function Def, int... Named>
inline constexpr const auto& kept_signature =
    signature_within<Def, signature_within<Def, usual_signature_capacity, Named...>.capacity_needed, Named...>;

}  // namespace PLEAT_ISA
}  // namespace pleat::detail::python

#include "../core/end.hpp"
