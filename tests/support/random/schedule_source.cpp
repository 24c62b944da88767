#include <pleat/schedule/loops.hpp>

#include "schedule.hpp"

namespace support {

using namespace pleat::detail;

std::string source_of_schedule(const program& p) {
  const auto string_of = [](const text& label) { return std::string(view_of(label)); };
  std::string all;
  // The model declares neither the loops that directives make, v7, nor the axes of its edges, a2_0.
  for (const variable_info& v : p.variables) {
    const std::string name = string_of(v.label);
    if (name.starts_with('v')) all += "  const axis " + name + "{g};\n";
    if (const std::size_t gap = name.find('_'); gap != std::string::npos)
      all += "  [[maybe_unused]] const axis " + name + " = f" + name.substr(1, gap - 1) + ".axis(" +
             name.substr(gap + 1) + ");\n";
  }
  for (const directive& d : p.directives) {
    if (d.kind == directive_kind::bound) continue;
    std::string arguments = d.consumer != none ? ", " + string_of(p.stages[d.consumer].label) : "";
    for (const variable_id name : d.names) arguments += ", " + string_of(p.variables[name].label);
    if (d.has_factor) arguments += ", " + std::to_string(d.factor);
    all += "  " + string_of(p.stages[d.stage].label);
    if (d.ordinal > 0) all += ".update(" + std::to_string(d.ordinal - 1) + ")";
    all += std::string(".") + name_of(d.kind) + "(" + arguments.erase(0, 2) + ");\n";
  }
  return all;
}

}  // namespace support
