#include "reversed.hpp"

#include <pleat/gradient/whole_pipeline.hpp>

namespace support {

void reverse(program& p, const std::vector<model::wanted>& wanted, bool is_second_order, bool keeps_outputs) {
  list<destination> destinations;
  for (const model::wanted each : wanted) destinations.push({argument_id{each.argument}, false});
  if (is_second_order) {
    turn_into_gradient(p, destinations, false);
    for (argument_id a{int{model::argument_count}}; a < p.arguments.size(); ++a) p.arguments[a].label.push('1');
  }
  for (int i = 0; i < destinations.size(); ++i) destinations[i].accumulates = wanted[i].accumulates;
  turn_into_gradient(p, destinations, keeps_outputs);
}

// A destination that accumulates is also an input.
runner in_order_of_plan(const runner& planned, const std::vector<model::wanted>& wanted) {
  return [planned, wanted](arrays& given) {
    const std::size_t first_destination = given.size() - wanted.size();
    arrays all;
    for (std::size_t a = 0; a < first_destination; ++a) all.push_back(array::alias_of(given[a]));
    for (std::size_t i = 0; i < wanted.size(); ++i)
      if (wanted[i].accumulates) all.push_back(array::alias_of(given[first_destination + i]));
    for (std::size_t a = first_destination; a < given.size(); ++a) all.push_back(array::alias_of(given[a]));
    planned(all);
  };
}

}  // namespace support
