// Decides what is computed and released in each loop, and refuses placements that do not enclose every use.
#pragma once

#include "../analysis/summarize.hpp"
#include "plan.hpp"

namespace pleat::detail {

class site_builder {
 public:
  constexpr site_builder(program& p, const survey& facts, const schedule& chosen, summarizer& summaries,
                         plan<list>& out)
      : p_(p),
        facts_(facts),
        chosen_(chosen),
        summaries_(summaries),
        out_(out),
        rank_(p.stages.size(), none),
        producers_(p.definitions.size(), {}),
        footprints_(p.definitions.size(), {}),
        guests_(p.definitions.size(), {}),
        readers_(p.stages.size(), {}) {
    // Inlining may have folded the last read of a stage away.
    list<int> roots;
    for (const bool is_alongside : {true, false})
      for (const int output : p.outputs)
        if (chosen.placements[output].is_alongside == is_alongside) roots.push(output);
    for (const int stage : order_from(p, facts, roots)) {
      rank_[stage] = stored_.push(stage);
      for (const int d : p.stages[stage].definitions) {
        producers_[d] = producers_of(p, facts[d]);
        for (const int producer : producers_[d]) readers_[producer].push(d);
        for (const int output : roots)
          if (chosen.placements[output].is_alongside && host_of(output) == stage) producers_[d].include(output);
        footprints_[d].grow_to(producers_[d].size(), none);
      }
    }
  }

  // The stages that have storage, inputs included, producers first.
  constexpr const list<int>& stored() const { return stored_; }
  constexpr const list<int>& readers_of(int stage) const { return readers_[stage]; }
  constexpr const list<int>& guests_of(int d) const { return guests_[d]; }

  constexpr list<int> outputs_with(int d) const {
    list<int> all;
    for (const int guest : guests_[d])
      if (chosen_.placements[guest].is_alongside) all.push(guest);
    if (!all.empty()) all.push(p_.definitions[d].stage);
    return all;
  }

  constexpr void find_guests() {
    for (int stage = 0; stage < p_.stages.size(); ++stage)
      if (chosen_.placements[stage].is_alongside && rank_[stage] != none) check_alongside(stage);
    for (const int stage : stored_) check_host(stage);
    for (const int stage : stored_)
      for (const int d : p_.stages[stage].definitions)
        if (!p_.refused()) find_guests(d);
  }

  constexpr list<int> captures_of(int d) const {
    list<int> captures{p_.definitions[d].stage};
    for (const int reader : readers_in(d, guests_[d]))
      for (const int producer : producers_[reader])
        if (!guests_[d].contains(producer)) captures.include(producer);
    return captures;
  }

  constexpr int add_root_site() {
    list<int> inside;
    for (const int stage : stored_)
      if (p_.stages[stage].kind != stage_kind::input) inside.push(stage);
    return add_site(none, {}, inside);
  }

  // none if nothing happens at that loop.
  constexpr int add_loop_site(int d, int position) {
    const nest& n = chosen_.nests[d];
    const site here{owner_of(p_.definitions[d].stage), n.loops[n.order[position]].name};
    list<int> inside;
    bool is_used = false;
    for (const int guest : guests_[d]) {
      if (position_in(d, guest) <= position) inside.push(guest);
      is_used = is_used || chosen_.placements[guest].compute == here || chosen_.placements[guest].store == here;
    }
    return is_used ? add_site(d, here, inside) : none;
  }

 private:
  constexpr int owner_of(int stage) const { return p_.stages[stage].owner; }
  constexpr int host_of(int stage) const { return chosen_.placements[stage].compute.stage; }

  // `stage`, or the stage that it is computed inside, that is computed at a loop of `host`; none if there is none.
  constexpr int ancestor_under(int stage, int consumer) const {
    while (stage != none && host_of(stage) != consumer) stage = host_of(stage);
    return stage;
  }

  constexpr int position_in(int d, int guest) const {
    const int top = ancestor_under(guest, owner_of(p_.definitions[d].stage));
    return chosen_.nests[d].position_of(chosen_.placements[top].compute.name);
  }

  constexpr list<int> readers_in(int d, const list<int>& stages) const {
    list<int> readers;
    if (d != none) readers.push(d);
    for (const int stage : stages) readers.append(p_.stages[stage].definitions);
    return readers;
  }

  constexpr void refuse_site(int stage, const auto&... why) {
    detail::refuse_site(p_, stage, chosen_.placements[stage].compute, why...);
  }

  // Each point must be computed in just one step, and nothing may need it sooner.
  constexpr void check_alongside(int stage) {
    const site at = chosen_.placements[stage].compute;
    for (const int each : {stage, at.stage})
      if (!p_.outputs.contains(each) || !readers_[each].empty() || p_.stages[each].definitions.size() != 1 ||
          p_.stages[each].rank != p_.stages[stage].rank || out_.bounds.stages[each].promised != 0 ||
          chosen_.placements[at.stage].is_alongside)
        return refuse_stage(p_, stage, "is computed with ", stage_name(p_, at.stage),
                            ", but both must be outputs of one ",
                            "rank, with no update or bound, that nothing reads; remove its compute_with");
    const nest& n = chosen_.nests[p_.stages[at.stage].definitions[0]];
    for (int position = greater(n.position_of(at.name), 0); position < n.order.size(); ++position)
      if (const loop& l = n.loops[n.order[position]];
          n.tracks[l.track].variable == none || (l.coarser != none && n.order.find(l.coarser) < position))
        return refuse_site(stage, "whose steps overlap; name a loop with no fused or finer one outside it");
  }

  constexpr void check_host(int stage) {
    const placement& place = chosen_.placements[stage];
    if (!place.compute.is_root() && rank_[place.compute.stage] <= rank_[stage])
      refuse_site(stage, "which does not use it; name a consumer, or use compute_root");
    if (!p_.refused() && !place.store.is_root() && ancestor_under(stage, place.store.stage) == none)
      refuse_store(stage);
  }

  constexpr void refuse_store(int stage) {
    refuse_stage(p_, stage, "is stored at a loop that does not enclose its computation; ",
                 "store_at the loop that it is computed at or one outside, or use store_root");
  }

  constexpr void find_guests(int d) {
    const int stage = p_.definitions[d].stage, owner = owner_of(stage);
    for (const int producer : producers_[d]) {
      const int consumer = host_of(producer);
      if (consumer != none && consumer != owner && ancestor_under(stage, consumer) == none)
        refuse_site(producer, "which does not enclose its use by ", stage_name(p_, stage),
                    "; compute it further out, or at root");
    }
    list<int> found;
    for (list<int> pending{d}; !pending.empty();)
      for (const int producer : producers_[pending.pop()])
        if (ancestor_under(producer, owner) != none && !found.contains(producer)) {
          found.push(producer);
          pending.append(p_.stages[producer].definitions);
        }
    for (const int guest : found) {
      int at = 0;
      while (at < guests_[d].size() && rank_[guests_[d][at]] < rank_[guest]) ++at;
      guests_[d].insert(at, guest);
      if (host_of(guest) == owner && position_in(d, guest) == none)
        refuse_site(
            guest,
            "but a definition that uses it has no such loop; name a loop that they all have, or use compute_root");
    }
    for (const int guest : guests_[d]) {
      if (p_.refused()) return;
      const site store = chosen_.placements[guest].store;
      if (store.stage == owner && chosen_.nests[d].position_of(store.name) < position_in(d, guest)) refuse_store(guest);
      for (const int reader : p_.stages[guest].definitions)
        for (const int producer : producers_[reader])
          if (host_of(producer) == owner && position_in(d, producer) < position_in(d, guest))
            refuse_site(producer, "which does not enclose its use by ", stage_name(p_, guest),
                        "; compute it further out, or at root");
    }
  }

  constexpr int footprint_of(int reader, int stage) {
    int& known = footprints_[reader][producers_[reader].find(stage)];
    if (known != none) return known;
    if (!chosen_.placements[stage].is_alongside)
      return known = summaries_.add_footprint(reader, stage, facts_[reader].reads, true);
    const node target = p_.target_of(reader);
    return known = summaries_.add_footprint(reader, stage, {make_read(p_, stage, {target.in, target.count})}, true);
  }

  // The stage computed at `here` that `stage` is, or is computed inside; none if it is left to the loops inside.
  constexpr int computed_with(int stage, site here) const {
    const int top = ancestor_under(stage, here.stage);
    return top != none && chosen_.placements[top].compute == here ? top : none;
  }

  constexpr int add_site(int d, site here, const list<int>& inside) {
    // Which definitions read each stage, and the last stage computed here that its storage must outlive.
    list<list<int>> readers(p_.stages.size(), {});
    list<int> last_use(p_.stages.size(), none);
    list<bool> bounds_others(p_.stages.size(), false);
    const int body = stored_.size();
    for (const int reader : readers_in(d, inside)) {
      const int stage = p_.definitions[reader].stage, top = reader == d ? none : computed_with(stage, here);
      for (const int producer : producers_[reader]) {
        readers[producer].push(reader);
        last_use[producer] = greater(last_use[producer], top == none ? body : rank_[top]);
        bounds_others[stage] = bounds_others[stage] || bounds_others[producer] ||
                               (chosen_.placements[producer].compute == here && inside.contains(producer));
      }
    }
    list<list<int>> released(body + 1, {});
    for (const int stage : inside)
      if (chosen_.placements[stage].store == here && !p_.outputs.contains(stage)) released[last_use[stage]].push(stage);

    list<visit> visits;
    for (int i = inside.size() - 1; i >= 0; --i) {
      const int stage = inside[i];
      const bool computed = chosen_.placements[stage].compute == here;
      if (!computed && (here.is_root() || !bounds_others[stage])) continue;
      list<int> footprints;
      for (const int reader : readers[stage])
        if (!here.is_root()) footprints.push(footprint_of(reader, stage));
      visits.push({stage, add_all(out_.numbers, footprints), computed, add_all(out_.numbers, released[rank_[stage]])});
    }
    return out_.sites.push({add_all(out_.visits, visits), add_all(out_.numbers, released[body])});
  }

  program& p_;
  const survey& facts_;
  const schedule& chosen_;
  summarizer& summaries_;
  plan<list>& out_;
  list<int> stored_;
  list<int> rank_;  // Each stage's place in `stored_`.
  list<list<int>> producers_;
  list<list<int>> footprints_;
  list<list<int>> guests_;
  list<list<int>> readers_;  // Of each stage: definitions.
};

}  // namespace pleat::detail
