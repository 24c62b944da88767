// A graph and its directives as text, for the report of a failed case.
#pragma once

#include <string>

#include <pleat/schedule/loops.hpp>

namespace support {

using namespace pleat::detail;

inline std::string string_of(const text& t) { return {t.begin(), t.end()}; }

inline std::string describe(const program& p, node_id id) {
  const node& n = p.nodes[id];
  std::string operands;
  for (int i = 0; i < n.count; ++i) operands += (i == 0 ? "" : ", ") + describe(p, n.in[i]);
  switch (n.op) {
    case opcode::constant:
      return is_float(n.type) ? std::to_string(from_cell<double>(n.payload)) : std::to_string(n.payload);
    case opcode::param: return string_of(p.arguments[n.index()].label);
    case opcode::shape:
      return string_of(joined(p.stages[n.index()].label, n.extra % 2 == 0 ? ".begin" : ".end", n.extra / 2));
    case opcode::probed:
      return string_of(joined("#", n.index(), n.extra % 2 == 0 ? ".begin" : ".end", probed_end::of(n.extra).dimension));
    case opcode::variable: {
      const variable_info& v = p.variables[n.index()];
      return string_of(joined(v.label, "_", n.index())) +
             (v.begin == none ? "" : "[" + describe(p, v.begin) + ", " + describe(p, v.end) + ")");
    }
    case opcode::read: return string_of(joined(p.stages[n.index()].label, "#", n.index())) + "(" + operands + ")";
    case opcode::cast: return name_of(n.type) + ("(" + operands + ")");
    case opcode::reduce:
      return "reduce " + (entry_of(static_cast<opcode>(n.extra)).about.name + ("(" + operands + ")"));
    case opcode::assign: return describe(p, n.in[0]) + " = " + describe(p, n.in[1]);
    default: return entry_of(n.op).about.name + ("(" + operands + ")");
  }
}

inline std::string describe(const program& p) {
  std::string all;
  for (const definition& d : p.definitions) all += name_of(p.stages[d.stage].type) + (" " + describe(p, d.root) + "\n");
  for (const directive& d : p.directives) {
    text line = joined(p.stages[d.stage].label, "[", d.step, "].", name_of(d.kind), "(");
    if (d.consumer != none) write(line, joined(p.stages[d.consumer].label, " "));
    for (const int name : d.names) write(line, joined(p.variables[name].label, " "));
    if (d.has_factor) write(line, d.factor);
    all += string_of(line) + ")\n";
  }
  for (const int output : p.outputs) all += "output " + string_of(p.stages[output].label) + "\n";
  return all;
}

}  // namespace support
