// Prints the automatic directives as C++ that can be pasted into the definition.
#pragma once

#include "../schedule/schedule.hpp"

namespace pleat::detail {

constexpr bool is_identifier(const text& label) {
  for (const char c : label)
    if (c != '_' && !(c >= 'a' && c <= 'z') && !(c >= 'A' && c <= 'Z') && !(c >= '0' && c <= '9')) return false;
  return !label.empty() && !(label[0] >= '0' && label[0] <= '9');
}

// The user's stages and variables are taken to be called what they are labelled.
class directive_printer {
 public:
  // `p` has been through the passes, and had so many variables before them.
  constexpr directive_printer(const program& p, int users_variables) : p_(p), users_variables_(users_variables) {}

  constexpr text run() {
    text lines;
    for (stage_id stage{}; stage < p_.stages.size(); ++stage)
      for (int ordinal = 0; ordinal < p_.stages[stage].definitions.size(); ++ordinal)
        write(lines, line_for(stage, ordinal));
    text all;
    for (const variable_id axis : added_)
      write(all, joined("axis ", new_name(axis), "{g, \"", new_name(axis), "\"};\n"));
    write(all, lines);
    return all;
  }

 private:
  // Then its update answers to the stage's own directives.
  constexpr bool is_one_reduction(stage_id stage) const { return p_.stages[stage].lifted == lifting::in_place; }

  constexpr int stages_labelled(const text& label) const {
    int count = 0;
    for (const stage_info& s : p_.stages) count += is_users(s.kind) && s.label == label ? 1 : 0;
    return count;
  }

  constexpr int variables_labelled(const text& label) const {
    int count = 0;
    for (variable_id v{}; v < users_variables_; ++v)
      count += p_.variables[v].handle == v && p_.variables[v].label == label;
    return count;
  }

  // These two give nothing for what the definition has no name for.
  constexpr text stage_text(stage_id stage) const {
    // Directives would change which reductions are given helpers.
    if (p_.stages[stage].lifted == lifting::to_helpers) return {};
    for (const relative& each : p_.relatives) {
      if (each.stage != stage || each.of.is_param()) continue;
      const text of = stage_text(each.of.stage);
      if (!of.empty()) return joined(each.is == kinship::adjoint ? "adjoint(" : "recomputed(", of, ")");
    }
    const stage_info& s = p_.stages[stage];
    if (!is_users(s.kind) || !is_identifier(s.label) || stages_labelled(s.label) > 1) return {};
    return s.label;
  }

  constexpr text loop_text(stage_id stage, variable_id name) const {
    if (name >= users_variables_ && p_.variables[name].handle == name && is_identifier(p_.variables[name].label))
      return new_name(name);
    const variable_info& v = p_.variables[name];
    if (v.handle == name && is_identifier(v.label) && variables_labelled(v.label) == 1) return v.label;
    const node& target = p_.target_of(p_.stages[stage].definitions[0]);
    for (int d = 0; d < target.count && !stage_text(stage).empty(); ++d)
      if (p_.variables[p_.nodes[target.in[d]].variable()].handle == name)
        return joined(stage_text(stage), ".axis(", d, ")");
    return {};
  }

  constexpr text new_name(variable_id axis) const {
    text name = p_.variables[axis].label;
    while (stages_labelled(name) + variables_labelled(name) > 0 || is_param(name)) name.push('_');
    return name;
  }

  constexpr bool is_param(const text& name) const {
    for (const argument& each : p_.arguments)
      if (each.label == name) return true;
    return false;
  }

  constexpr text line_for(stage_id stage, int ordinal) {
    text calls;
    list<variable_id> names;
    bool can_be_pasted = !stage_text(stage).empty();
    for (const directive& d : p_.directives) {
      if (!d.is_automatic || d.stage != stage || d.ordinal != ordinal) continue;
      if (is_one_reduction(stage) && ordinal == 0 && shapes_loops(d.kind)) continue;
      list<text> arguments;
      if (d.consumer != none) arguments.push(stage_text(d.consumer));
      for (const variable_id name : d.names) arguments.push(loop_text(d.consumer != none ? d.consumer : stage, name));
      if (d.has_factor) arguments.push(joined(d.factor));
      names.append(d.names);
      write(calls, joined(".", name_of(d.kind), "("));
      for (int i = 0; i < arguments.size(); ++i) {
        can_be_pasted = can_be_pasted && !arguments[i].empty();
        write(calls, joined(i == 0 ? "" : ", ", arguments[i], arguments[i].empty() ? "?" : ""));
      }
      calls.push(')');
    }
    if (calls.empty()) return {};
    text update;
    if (ordinal > 0 && !is_one_reduction(stage)) update = joined(".update(", ordinal - 1, ")");
    if (!can_be_pasted) return comment(joined(stage_name(p_, stage), ": ", update, calls, ";"));
    for (const variable_id name : names)
      if (name >= users_variables_ && loop_text(stage, name) == new_name(name)) added_.include(name);
    return joined(stage_text(stage), update, calls, ";\n");
  }

  // A label must not be able to end it.
  static constexpr text comment(text words) {
    for (char& c : words) c = c == '\n' || c == '\r' ? ' ' : c;
    return joined("// ", words, "\n");
  }

  const program& p_;
  int users_variables_;
  list<variable_id> added_;
};

}  // namespace pleat::detail
