// Places the stages that the directives leave open: cheap ones inline, stencils in their consumer's strips.
#pragma once

#include "default_loops.hpp"
#include "placement.hpp"

namespace pleat::detail {

inline constexpr int max_fused_halo = 24;  // Rows that each thread computes twice.

constexpr int cost_of(const node& n) {
  if (n.is_uniform() || n.op == opcode::variable || n.op == opcode::assign || is_edge(n.op)) return 0;
  if (is_approximate(n.op)) return 24;
  if (n.op == opcode::reduce) return 64;
  if (n.op == opcode::divide || n.op == opcode::modulo || n.op == opcode::sqrt) return 4;
  return 1;
}

// About how many times a read evaluates each point of its stage.
constexpr int repeats_of(const program& p, const node& read, const definition_facts& reader) {
  int repeats = 1;
  list<int> used;
  for (int d = 0; d < read.count; ++d) {
    const index_form form = index_form_of(p.nodes, read.in[d]);
    int moving = 0;
    for (int i = 0; i < form.numerator.count; ++i) {
      const node& atom = p.nodes[form.numerator.atoms[i]];
      if (atom.op == opcode::variable)
        used.include(atom.index());
      else if (!atom.is_uniform())
        return 16;
      moving += atom.is_uniform() ? 0 : 1;
    }
    repeats = lesser(repeats * (moving > 1 ? 8 : 1) * static_cast<int>(form.divisor), 64);
  }
  int loops = reader.variables.size();
  for (const node_id id : reader.nodes) loops += p.nodes[id].op == opcode::reduce ? 1 : 0;
  return used.size() < loops ? repeats * 3 : repeats;
}

constexpr void choose_inlining(const program& p, const survey& facts, const list<int>& order, list<wishes>& stages) {
  // For each point, about what storing and loading it again would cost: in the cache, or in a GPU's main memory.
  const int max_wasted_operations = p.target.is_gpu ? 48 : 12;
  // Reads are distinct nodes, but what an inlined consumer reads is counted once however often that is read.
  list<int> uses(p.stages.size(), 0), cost(p.stages.size(), 1);
  const auto is_open = [&](int s) { return !stages[s].is_placed && !stages[s].must_be_stored; };
  for (const int s : order)
    for (const int d : p.stages[s].definitions)
      for (const node_id id : facts[d].reads)
        if (const int producer = p.nodes[id].index(); is_open(producer) && uses[producer] <= max_wasted_operations)
          uses[producer] += repeats_of(p, p.nodes[id], facts[d]);
  // An edge passes its readers on to its source.
  for (int i = order.size() - 1; i >= 0; --i)
    if (p.stages[order[i]].kind == stage_kind::edge)
      for (const node_id id : facts[p.stages[order[i]].definitions[0]].reads)
        uses[p.nodes[id].index()] += uses[order[i]] - 1;

  for (const int s : order) {
    if (!is_open(s) && !stages[s].place.inlined) continue;
    int total = 0;
    bool is_data = false;
    for (const node_id id : facts[p.stages[s].definitions[0]].nodes) {
      const node& n = p.nodes[id];
      const bool is_index = n.type == element::i32 && (n.depends & on_data) == 0 && n.op <= opcode::multiply;
      total += n.op == opcode::read ? (n.payload == s ? 0 : cost[n.index()]) : is_index ? 0 : cost_of(n);
      is_data = is_data || (n.op == opcode::read && n.payload != s);
    }
    const bool is_cheap = (total - 1) * (uses[s] - 1) <= max_wasted_operations || (!is_data && total <= 2);
    if (is_open(s)) stages[s].place.inlined = p.stages[s].kind == stage_kind::edge || is_cheap;
    if (stages[s].place.inlined) cost[s] = lesser(total, 1 << 16);
  }
}

// How a stage's rows follow the strips of the root stage that all its consumers lead to.
struct row_link {
  int head = none;
  int dimension = none;
  int halo = 0;
  bool broken = false;
  bool mixes_planes = false;  // One plane of the head needs others of this stage.
};

// The link that one footprint offers its stage, where the reader's variable `row` follows the strips.
constexpr row_link link_through(const summaries<table>& tables, const footprint& f, int row, const row_link& reader) {
  row_link link{reader.head, none, reader.halo, reader.broken || row == none, reader.mixes_planes};
  const auto follows_rows = [&](const span& s) {
    for (int i = 0; i < s.count; ++i)
      if (s.sources[i] == ~row && s.coefficients[i] > 0) return s.edge <= opcode::edge_constant;
    return false;
  };
  for (const span& s : tables.spans[f.spans])
    if (follows_rows(s) && link.dimension == none) link.dimension = s.dimension;
  for (const span& s : tables.spans[f.spans]) {
    const bool is_stencil = s.count > 1 || (s.count == 1 && s.high > s.low);
    if (s.dimension == link.dimension)
      link.halo += static_cast<int>(lesser<cell>(s.high - s.low, 1024)) + 4 * (s.count - 1);
    link.broken = link.broken || (s.dimension == link.dimension) != follows_rows(s);
    link.mixes_planes = link.mixes_planes || (link.dimension != none && s.dimension > link.dimension &&
                                              (is_stencil || s.count == 0 || s.sources[0] >= 0 || s.divisor > 1));
  }
  link.broken = link.broken || link.dimension == none || (link.dimension == 0 && tables.stages[f.stage].rank > 1);
  return link;
}

constexpr int variable_in_dimension(const definition_facts& facts, int dimension) {
  for (int v = 0; v < facts.variables.size(); ++v)
    if (facts.variables[v].dimension == dimension && dimension != none) return v;
  return none;
}

// The dimension that default loops cut into strips.
constexpr int strip_dimension(const stage_summary& stage) {
  list<int> long_dimensions;
  for (int d = 0; d < stage.rank; ++d)
    if (!is_short(stage, d)) long_dimensions.push(d);
  return long_dimensions.empty() ? none : long_dimensions[long_dimensions.size() > 1 ? 1 : 0];
}

// A stage slides down its head's strips, and a thread that takes the next strip carries on where it was.
constexpr void choose_sites(const program& p, const survey& facts, const summaries<table>& tables,
                            list<wishes>& stages) {
  list<row_link> links(p.stages.size(), {});
  for (int i = tables.order.size() - 1; i >= 0; --i) {
    const int s = tables.order[i];
    wishes& w = stages[s];
    row_link& link = links[s];
    const list<int>& definitions = p.stages[s].definitions;
    if (definitions.empty()) continue;

    if (!w.place.inlined) {
      bool joins = !w.is_placed && !w.has_loops && !w.is_host && p.stages[s].owner == s && !link.broken &&
                   link.halo <= max_fused_halo && link.dimension != none &&
                   (tables.stages[s].promised >> link.dimension & 1) == 0;
      for (const int d : definitions) joins = joins && variable_in_dimension(facts[d], link.dimension) != none;
      if (joins) {
        const definition_facts& head = facts[p.stages[link.head].definitions[0]];
        w.place.compute = {link.head, p.variables[head.variables[links[link.head].dimension].id].handle};
        stages[link.head].keeps_planes_together |=
            link.mixes_planes || definitions.size() > 1 || p.stages[s].rank < p.stages[link.head].rank;
      } else {
        const bool can_lead = w.place.compute.is_root() && !w.has_loops && !w.is_host && definitions.size() == 1 &&
                              (p.stages[s].rank < 2 || w.place.storage_order[0] == 0);
        link = {s, strip_dimension(tables.stages[s]), 0, !can_lead};
      }
    }
    for (const int d : definitions)
      for (const footprint& f : tables.footprints[tables.definitions[d].footprints]) {
        const row_link offer = link_through(tables, f, variable_in_dimension(facts[d], link.dimension), link);
        row_link& theirs = links[f.stage];
        const bool clashes = theirs.head != none && (theirs.head != offer.head || theirs.dimension != offer.dimension);
        theirs = {offer.head, offer.dimension, greater(theirs.halo, offer.halo),
                  theirs.broken || offer.broken || clashes, theirs.mixes_planes || offer.mixes_planes};
      }
  }
}

}  // namespace pleat::detail
