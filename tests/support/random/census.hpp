// Counts what random graphs really contain, so that a test can fail when something in the language has no generator.
#pragma once

#include <set>
#include <string>

#include <pleat/analysis/order.hpp>

namespace support {

using namespace pleat::detail;

inline std::string name_of_use(opcode op, element type) {
  return std::string(entry_of(op).about.name) + " (operation " + std::to_string(static_cast<int>(op)) + ") of " +
         name_of(type);
}

// Calls f(node) for each that the outputs need.
template <class Function> void for_each_live_node(const program& p, Function f) {
  const dependence_table deps = analyze_dependences(p);
  for (const stage_id stage : realization_order(p, deps))
    for (const definition_id d : p.stages[stage].definitions)
      for (const node_id id : deps[d].nodes) f(p.nodes[id]);
}

// The things that should turn up, and have not yet.
class missing_things {
 public:
  void expect(const std::string& thing) { missing_.insert(thing); }
  void note(const std::string& thing) { missing_.erase(thing); }

  std::string text() const {
    std::string all;
    for (const std::string& thing : missing_) all += thing + "\n";
    return all;
  }

 private:
  std::set<std::string> missing_;
};

}  // namespace support
