// What the scheduler takes things to cost. The unit is one cheap operation on one four-byte point, in lanes.
#pragma once

#include "roles.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

struct price_list {
  double load;
  double gather;
  double cached;     // Keeping a point in the cache, or in shared memory.
  double in_memory;  // Writing a point to main memory, and fetching it again.
  double step;       // Starting a stage in one strip or block.
  double launch;     // Starting it at root.
  double cache_bytes;
};

constexpr price_list prices_on(const machine& target) {
  if (target.is_gpu) return {2, 4, 16, 64, 1024, 4e6, 32 << 10};
  return {1.5, 24, 5, 64, 8000, 1e5, 1 << 20};
}

constexpr double width_of(element type) { return size_of(type) / 4.0; }

constexpr double cost_of(const node& n) {
  const bool is_index = (n.type == element::i32 || n.type == element::boolean) && (n.depends & on_data) == 0;
  if (n.is_uniform() || is_index || n.op == opcode::assign) return 0;
  const bool divides = n.op == opcode::divide || n.op == opcode::modulo || n.op == opcode::sqrt;
  return width_of(n.type) * (is_approximate(n.op) ? 24 : !divides ? 1 : is_float(n.type) ? 12 : 3);
}

// How one definition reads one stage.
struct use {
  int stage = none;
  double reads = 0;  // For each point.
  double rows = 1;   // Along the strips. Neighbouring points share all but one of them.
  int stride = 1;    // Along the lanes.
  unsigned variables = 0;
  unsigned gathered = 0;  // A bit for each dimension.
  bool is_plain = true;   // Each index is a small multiple of one variable, plus small constants.
  bool is_divided = false;
  int terms = 0;  // The most ranges and multiples in one index.
};

// Of one point.
struct work {
  double operations = 0;
  list<use> uses;  // In the order of the definition's footprints.
};

class work_counter {
 public:
  constexpr work_counter(const program& p, int d, const definition_facts& facts, const roles& parts,
                         const likely_call& likely)
      : p_(p), d_(d), facts_(facts), roles_(parts), likely_(likely), tables_(*likely.state.tables) {}

  constexpr work run() {
    work all;
    list<int> producers;
    for (const footprint& f : tables_.footprints[tables_.definitions[d_].footprints])
      all.uses.push(use_in(f)), producers.push(f.stage);

    const price_list prices = prices_on(p_.target);
    const list<node_id> loops = plain_reductions(p_, facts_);
    node_map repeats;
    for (int place = facts_.nodes.size() - 1; place >= 0; --place) {
      const node_id id = facts_.nodes[place];
      const node& n = p_.nodes[id];
      const int times = loops.empty() ? 1 : greater(repeats[id], 1);
      if (n.op != opcode::read) {
        all.operations += times * cost_of(n);
      } else if (const int producer = producers.find(n.index()); producer != none) {
        use& u = all.uses[producer];
        u.reads += times;
        for (int i = 0; i < n.count; ++i)
          if ((p_.nodes[n.in[i]].depends & on_data) != 0) u.gathered |= 1U << i, u.is_plain = false;
      }
      if (loops.empty()) continue;
      const double trips = loops.contains(id) ? likely_.extent_of_range(p_.nodes[n.in[0]].index()) : 1;
      for (int i = 0; i < n.count; ++i)
        repeats.set(n.in[i], greater(repeats[n.in[i]], static_cast<int>(lesser(times * trips, 1e9))));
    }
    for (const use& u : all.uses)
      all.operations +=
          u.reads *
          (u.gathered != 0 ? prices.gather : prices.load * (2 * u.stride - 1) * width_of(p_.stages[u.stage].type));
    return all;
  }

 private:
  constexpr use use_in(const footprint& f) const {
    constexpr int max_rate = 4, max_offset = 1024;
    list<unsigned> variables_under;
    const auto variables_of = [&](int step) {
      return step < f.steps.begin ? 0 : variables_under[step - f.steps.begin];
    };
    for (const value_step& step : tables_.steps[f.steps]) {
      unsigned all = step.op == opcode::variable ? 1U << step.in[0] : 0;
      for (int i = 0; i < step.count; ++i) all |= variables_of(step.in[i]);
      variables_under.push(all);
    }

    use u{f.stage};
    for (const span& s : tables_.spans[f.spans]) {
      double reach = static_cast<double>(s.high - s.low);
      int variables = 0, terms = 0;
      bool follows_strips = false;
      for (int i = 0; i < s.count; ++i) {
        const int source = s.sources[i], rate = greater(s.coefficients[i], -s.coefficients[i]);
        const unsigned moving = source < 0 ? 1U << ~source : variables_of(source);
        const bool is_regular = (source < 0 || moving == 0) && rate <= max_rate && s.divisor <= max_rate;
        if (!is_regular && !roles_.is_scalar && (moving >> roles_.lanes & 1) != 0) u.gathered |= 1U << s.dimension;
        if (is_regular && source == ~roles_.lanes && source < 0) u.stride = greater(u.stride, rate);
        u.variables |= moving;
        u.is_plain = u.is_plain && is_regular;
        terms += (source >= 0 ? 1 : 0) + (s.coefficients[i] != 1 ? 1 : 0);
        if (source < 0) {
          const cell extent = roles_.extents[~source];
          ++(extent != 0 && extent <= max_offset && s.count > 1 ? terms : variables);
          follows_strips = follows_strips || (~source == roles_.strips && rate == 1);
          continue;
        }
        const value_step& range = tables_.steps[source];
        const bool is_near =
            range.op == opcode::constant && range.known.lo >= -max_offset && range.known.hi <= max_offset;
        u.is_plain = u.is_plain && is_near;
        if (is_near) reach += range.known.hi - range.known.lo;
      }
      if (follows_strips && roles_.strips != roles_.lanes) u.rows = greater(u.rows, reach + 1);
      u.is_plain = u.is_plain && variables <= 1 && s.begin == none && s.low >= -max_offset && s.high <= max_offset;
      u.is_divided = u.is_divided || s.divisor > 1;
      u.terms = greater(u.terms, terms);
    }
    return u;
  }

  const program& p_;
  int d_;
  const definition_facts& facts_;
  const roles& roles_;
  const likely_call& likely_;
  const summaries<table>& tables_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
