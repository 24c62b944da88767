// Places each stage that the directives leave open wherever it costs least: inline, in its readers' group, or at root.
// Consumers come first, so that it is known how often each stage would be evaluated, and for which groups.
#pragma once

#include "groups.hpp"
#include "schedule.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

// Why a stage is where it is.
struct appraisal {
  enum class ground { directive, price, stray_reads, confinement, shared_loop } is = ground::directive;
  double inlined = infinity;  // These are infinite for a place that is ruled out.
  double fused = infinity;
  double at_root = infinity;
  int groups = 0;  // That read it.
};

// What the choice of loops needs to know.
struct grouping {
  list<group> groups;
  list<int> led;        // By each definition, or none.
  list<double> rows;    // That each stage gains at a step of its group; 0 if it is in none.
  list<double> reads;   // For a point of each definition, before inlining.
  list<double> points;  // Of each definition, in the likely call.
  list<appraisal> appraisals;
};

class placement_chooser {
 public:
  // `given` has what the directives say so far.
  constexpr placement_chooser(program& p, const survey& facts, const likely_call& likely, const list<roles>& parts,
                              const loop_names& names, const list<wishes>& asked, const given_loops& given)
      : p_(p),
        facts_(facts),
        likely_(likely),
        whole_(likely.state),
        tables_(*likely.state.tables),
        names_(names),
        asked_(asked),
        given_(given),
        prices_(prices_on(p.target)),
        play_(likely),
        roles_(parts),
        work_(p.definitions.size(), {}),
        readers_(p.stages.size(), {}),
        result_{{},
                list<int>(p.definitions.size(), none),
                list<double>(p.stages.size(), 0),
                list<double>(p.definitions.size(), 0),
                list<double>(p.definitions.size(), 0),
                list<appraisal>(p.stages.size(), {})} {}

  constexpr grouping run() {
    count_work();
    for (int i = tables_.order.size() - 1; i >= 0; --i)
      if (!p_.stages[tables_.order[i]].definitions.empty()) place(tables_.order[i]);
    for (const int stage : tables_.order)
      if (const int g = readers_[stage].home; g != none) result_.rows[stage] *= result_.groups[g].least_rows;
    return static_cast<grouping&&>(result_);
  }

 private:
  enum class choice { inlined, fused, root };

  // What the stages placed so far ask of another.
  struct readers {
    int count = 0;          // Reads of it in the whole graph, as written.
    double operations = 0;  // For one of its own points, with those of stages that only it reads, once.
    double evaluations = 0;
    double gathers = 0;     // Among those.
    unsigned gathered = 0;  // The dimensions that they pick in.
    double exposure = 0;    // The work of the kernels that it would be inlined into.
    list<int> groups = {};
    bool is_plain = true;
    int terms = 0;  // These two add up through inlined stages, and a GPU's tiles can follow only so many.
    int divisions = 0;
    site confined_to = {};  // Where the user has put something that it reads, which is gone outside that loop.
    int home = none;        // The group that it joined.
  };

  constexpr void count_work() {
    for (const int stage : tables_.order)
      for (const int d : p_.stages[stage].definitions) {
        result_.points[d] = volume(whole_.boxes[d]);
        work_[d] = work_counter(p_, d, facts_[d], roles_[d], likely_).run();
        for (const use& u : work_[d].uses) readers_[u.stage].count += u.reads == 1 ? 1 : 2, result_.reads[d] += u.reads;
      }
    for (const int stage : tables_.order)
      for (const int d : p_.stages[stage].definitions) {
        double operations = work_[d].operations;
        for (const use& u : work_[d].uses) confine(d, u.stage);
        for (const use& u : work_[d].uses)
          if (readers_[u.stage].count == 1 && may_inline(u.stage)) operations += readers_[u.stage].operations;
        readers_[stage].operations += operations * volume(whole_.boxes[d]) / greater(volume(whole_.stored(stage)), 1.0);
      }
  }

  // A reduction of no terms reads nothing once it is written out. For a GPU, uses are checked before that.
  constexpr bool goes_on_reading(int d, int producer) const {
    const auto stays = [&](node_id, const node& n) {
      return p_.target.is_gpu || n.op != opcode::reduce || !given_.unrolled[d].contains(range_of(p_, n).handle) ||
             constant_extent_of(p_, p_.nodes[n.in[0]].index()) != 0;
    };
    for (const node_id id : traversal()(p_.nodes, p_.definitions[d].root, stays))
      if (p_.nodes[id].op == opcode::read && p_.nodes[id].payload == producer) return true;
    return false;
  }

  constexpr void confine(int d, int producer) {
    const int stage = p_.definitions[d].stage;
    const wishes& w = asked_[producer];
    const site at = w.is_placed && !w.place.inlined ? w.place.compute : readers_[producer].confined_to;
    site& own = readers_[stage].confined_to;
    if (at.is_root() || at.stage == p_.stages[stage].owner || !goes_on_reading(d, producer)) return;
    if (own.is_root() || is_inside(at, own)) own = at;
  }

  constexpr bool is_inside(site a, site b) const {
    for (const int stage : tables_.order)
      if (a.stage != b.stage && (stage == a.stage || stage == b.stage)) return stage == a.stage;
    for (const int d : p_.stages[a.stage].definitions)
      if (const int position = given_.nests[d].position_of(a.name); position != none)
        return position < given_.nests[d].position_of(b.name);
    return false;
  }

  constexpr bool may_inline(int stage) const {
    return asked_[stage].is_placed ? asked_[stage].place.inlined : !asked_[stage].must_be_stored;
  }

  constexpr unsigned slidable(int stage) const { return p_.target.is_gpu ? 0 : slidable_dimensions(p_, facts_, stage); }

  constexpr void place(int stage) {
    const wishes& w = asked_[stage];
    if (w.place.inlined) return pass_through(stage);
    if (p_.stages[stage].owner != stage) return stand_alone(stage, false);
    if (w.place.is_alongside) {
      const list<int>& leader = p_.stages[w.place.compute.stage].definitions;
      const int g = leader.empty() ? none : result_.led[leader[0]];
      const bool can_lead = g != none && result_.groups[g].loop == w.place.compute.name && has_one_shape(stage, g);
      return can_lead ? follow(stage, g) : stand_alone(stage, false);
    }
    if (w.is_placed && !w.place.compute.is_root())
      return is_enclosed(stage, w.place.compute) ? join(stage) : stand_alone(stage, false);
    for (const int g : leaders_) {
      if (!is_free_output(stage) || !has_one_shape(stage, g)) continue;
      result_.appraisals[stage].is = appraisal::ground::shared_loop;
      note(directive_kind::compute_with, stage, {result_.groups[g].loop},
           p_.definitions[result_.groups[g].definition].stage);
      return follow(stage, g);
    }
    if (w.is_placed) return stand_alone(stage, true);

    const site needed = readers_[stage].confined_to;
    const choice best = cheapest(stage);
    if (best == choice::inlined) return note(directive_kind::compute_inline, stage), pass_through(stage);
    if (!w.has_storage_order && !p_.target.is_gpu) choose_storage_order(stage);
    if (!needed.is_root()) {
      result_.appraisals[stage].is = appraisal::ground::confinement;
      note(directive_kind::compute_at, stage, {needed.name}, needed.stage);
      return is_enclosed(stage, needed) ? join(stage) : stand_alone(stage, false);
    }
    if (best == choice::root) return note(directive_kind::compute_root, stage), stand_alone(stage, true);
    const group& g = result_.groups[readers_[stage].groups[0]];
    note(directive_kind::compute_at, stage, {g.loop}, p_.definitions[g.definition].stage);
    if (!w.has_store && !p_.target.is_gpu) note(directive_kind::store_root, stage);
    join(stage);
  }

  constexpr void note(directive_kind kind, int stage, const list<int>& names = {}, int consumer = none) {
    p_.directives.push({kind, stage, 0, names, false, 0, 0, consumer, true});
  }

  constexpr choice cheapest(int stage) {
    const readers& r = readers_[stage];
    appraisal& a = result_.appraisals[stage] = {appraisal::ground::stray_reads};
    // An edge may be read anywhere at all, and what it would then have to store has no bound.
    if (p_.stages[stage].kind == stage_kind::edge && !r.is_plain && may_inline(stage)) return choice::inlined;
    const double width = width_of(p_.stages[stage].type);
    const double loads = r.evaluations * prices_.load * width + r.gathers * prices_.gather;
    a.is = appraisal::ground::confinement, a.groups = r.groups.size();
    a.at_root = cost_at_root(stage) + loads;
    const double stranding = cost_of_stranding(stage);
    if (may_join(stage)) a.fused = cost_in_group(stage) + loads + stranding;
    // On a GPU only some reads can be given a tile, and the user asked for none.
    if (may_inline(stage) && p_.target.is_gpu && !r.confined_to.is_root()) return choice::inlined;
    a.is = appraisal::ground::price;
    if (may_inline(stage)) a.inlined = cost_inlined(stage) + stranding;
    if (may_inline(stage) && a.inlined <= lesser(a.at_root, a.fused)) return choice::inlined;
    return a.fused < a.at_root ? choice::fused : choice::root;
  }

  // Each group after the first fetches a region again.
  constexpr double cost_of_rereading(int stage, const region& part, int groups) const {
    const double words = volume(part) * width_of(p_.stages[stage].type);
    return (groups - 1) * words * (4 * words > prices_.cache_bytes / 4 ? prices_.in_memory : prices_.cached) / 2;
  }

  constexpr double cost_at_root(int stage) const {
    const region& all = whole_.stored(stage);
    return prices_.launch + volume(all) * readers_[stage].operations +
           cost_of_rereading(stage, all, 2 + readers_[stage].groups.size());
  }

  // What scans just before a stage lose if it has its readers' strips, which may run across theirs, and not its own.
  constexpr double cost_of_stranding(int stage) {
    const int d = p_.stages[stage].definitions[0], v = roles_[d].strips;
    if (!is_in_one_group(stage) || p_.stages[stage].definitions.size() > 1 || v == none) return 0;
    const double given = cost_of_uncut_scans(d, play_.need(first_take, stage));
    return given == 0 ? 0 : greater(given - cost_of_uncut_scans(d, cut_to(whole_.boxes[d], v, 1)), 0.0);
  }

  // A scan that a strip needs all of is stored whole, and each of its definitions is then a trip to memory.
  constexpr double cost_of_uncut_scans(int d, const region& strip, int depth = 2) const {
    double cost = 0;
    for (const footprint& f : tables_.footprints[tables_.definitions[d].footprints]) {
      const list<int>& theirs = p_.stages[f.stage].definitions;
      if (theirs.empty() || readers_[f.stage].count != 1 || asked_[f.stage].is_placed) continue;
      const region part = whole_.touched(f, strip), &all = whole_.needs[f.stage];
      if (part.empty) continue;
      if (theirs.size() == 1) {
        if (depth > 0) cost += cost_of_uncut_scans(theirs[0], part, depth - 1);
        continue;
      }
      bool is_cut = false;
      for (int v = 0; v < part.rank; ++v)
        is_cut = is_cut || ((slidable(f.stage) >> v & 1) != 0 && 2 * part.of[v].extent() <= all.of[v].extent());
      if (!is_cut) cost += cost_of_rereading(f.stage, all, 2 * theirs.size() + 1);
    }
    return cost;
  }

  constexpr double cost_inlined(int stage) const {
    constexpr double largest_kernel = 2048;
    const readers& r = readers_[stage];
    const int d = p_.stages[stage].definitions[0];
    if (r.operations > largest_kernel && plain_reductions(p_, facts_[d]).empty()) return infinity;
    double cost = r.evaluations * r.operations;
    for (const use& u : work_[d].uses) {
      // What another group reads too cannot be stored in this one, so each evaluation may have to repeat it.
      if (const readers& theirs = readers_[u.stage];
          may_inline(u.stage) && !theirs.groups.empty() && !(theirs.groups == r.groups))
        cost += greater(r.evaluations - volume(whole_.stored(stage)), 0.0) * u.reads * theirs.operations;
      if ((u.variables & r.gathered) != 0 && u.gathered == 0) cost += r.gathers * u.reads * prices_.gather;
      if (r.groups.size() > 1) cost += cost_of_rereading(u.stage, whole_.needs[u.stage], r.groups.size());
    }
    if (p_.stages[stage].kind != stage_kind::edge || p_.target.is_gpu || roles_[d].lanes == none) return cost;

    // The columns where an edge acts are computed one by one.
    const int lanes = roles_[d].lanes;
    const region inside = whole_.touched(tables_.footprints[tables_.definitions[d].footprints.begin], whole_.boxes[d]);
    if (inside.empty || inside.rank <= lanes) return cost;
    const double share =
        static_cast<double>(inside.of[lanes].extent()) / static_cast<double>(whole_.boxes[d].of[lanes].extent());
    if (share >= 1) return cost;
    for (const int g : r.groups) cost += cost_of_not_streaming(result_.groups[g]);
    return cost + (1 - share) * r.exposure * p_.target.vector_bytes / 4;
  }

  // Rows with a border are not whole cache lines, so a result too large for any cache is fetched before it is written.
  constexpr double cost_of_not_streaming(const group& g) const {
    const double words = volume(whole_.boxes[g.definition]) * width_of(p_.target_of(g.definition).type);
    return g.guests == 0 && 4 * words >= 32 * prices_.cache_bytes ? words * prices_.in_memory / 3 : 0;
  }

  constexpr bool is_in_one_group(int stage) const {
    const list<int>& groups = readers_[stage].groups;
    return groups.size() == 1 && result_.groups[groups[0]].loop != none;
  }

  constexpr bool may_join(int stage) {
    const wishes& w = asked_[stage];
    if (!is_in_one_group(stage) || w.is_host() || w.has_threads || w.has_helpers) return false;
    if (play_.need(first_take, stage) == play_.need(next_take, stage)) return false;
    if (!p_.target.is_gpu) return true;

    constexpr int max_guests = 16;
    const readers& r = readers_[stage];
    const group& g = result_.groups[r.groups[0]];
    const region &near = play_.need(first_take, stage), &far = play_.need(next_take, stage);
    for (int d = 0; d < near.rank; ++d)
      if (near.of[d].extent() != far.of[d].extent()) return false;
    return r.is_plain && r.terms <= 2 && r.divisions <= 3 && g.guests < max_guests && !w.must_be_stored &&
           g.row_bytes + volume(near) * size_of(p_.stages[stage].type) <= prices_.cache_bytes;
  }

  constexpr double cost_in_group(int stage) {
    const group& g = result_.groups[readers_[stage].groups[0]];
    play_.ask(stage, slidable(stage), next_take + 1);
    const double fresh = play_.computed(next_take, stage), cold = play_.computed(first_take, stage);
    const double points = g.steps * fresh + g.runs * greater(cold - fresh, 0.0);
    // Strips can be cut to a quarter of the rehearsal's height, and of its width; and a volume's into bands too.
    const int cuts = g.position != none ? 1 : roles_[g.definition].across > 0 ? 128 : 4;
    const double bytes = play_.held(stage) * size_of(p_.stages[stage].type);
    const bool fits = p_.target.is_gpu || bytes <= cuts * prices_.cache_bytes;
    const double keeping = (fits ? prices_.cached : prices_.in_memory * 0.75) * width_of(p_.stages[stage].type);
    return g.steps * prices_.step + points * (readers_[stage].operations + keeping);
  }

  // Whether the group's loop lies outside the one where the user has put the stage.
  constexpr bool is_enclosed(int stage, site at) const {
    if (!is_in_one_group(stage) || p_.target.is_gpu) return false;
    const group& g = result_.groups[readers_[stage].groups[0]];
    return at.stage != p_.definitions[g.definition].stage ||
           given_.nests[g.definition].position_of(at.name) <= g.position;
  }

  // Outputs that nothing reads can share one loop, and so their producers.
  constexpr bool is_free_output(int stage) const {
    const wishes& w = asked_[stage];
    return !p_.target.is_gpu && p_.outputs.contains(stage) && readers_[stage].count == 0 && !w.has_loops &&
           !w.is_host() && tables_.stages[stage].promised == 0 && p_.stages[stage].definitions.size() == 1;
  }

  constexpr bool has_one_shape(int stage, int g) const {
    const int d = p_.stages[stage].definitions.back(), other = result_.groups[g].definition;
    return whole_.boxes[other].rank == whole_.boxes[d].rank && whole_.boxes[other] == whole_.boxes[d] &&
           roles_[other].lanes == roles_[d].lanes;
  }

  constexpr void follow(int stage, int number) {
    const int d = p_.stages[stage].definitions.back();
    group& g = result_.groups[readers_[stage].home = number];
    ++g.guests, result_.rows[stage] = 1;
    g.row_bytes += volume(play_.box(first_take, g.definition)) / g.step * size_of(p_.stages[stage].type);
    for (int take = 0; take < g.takes; ++take) play_.box(take, d) = play_.box(take, g.definition);
    tell_producers(d, {evaluations_of(d), {number}}, stage);
  }

  constexpr void stand_alone(int stage, bool may_lead) {
    for (const int d : p_.stages[stage].definitions) {
      group_opener open(p_, d, facts_[d], roles_[d], whole_.boxes[d], play_);
      const nest& n = given_.nests[d];
      const bool is_given = given_.is_given[d];
      const int g = result_.led[d] =
          result_.groups.push(!may_lead || (p_.target.is_gpu && asked_[stage].is_host()) ? group{d}
                              : p_.target.is_gpu ? (is_given ? open.in_given_blocks(n) : open.in_blocks())
                              : is_given         ? open.in_given_loops(n)
                                                 : open.in_strips(names_.strip));
      if (is_free_output(stage) && result_.groups[g].loop != none) leaders_.push(g);
      tell_producers(d, {evaluations_of(d), {g}}, stage);
    }
  }

  constexpr void join(int stage) {
    const int number = readers_[stage].home = readers_[stage].groups[0];
    group& g = result_.groups[number];
    play_.ask(stage, slidable(stage), g.takes);
    const double size = size_of(p_.stages[stage].type), fresh = play_.computed(next_take, stage);
    ++g.guests;
    g.row_bytes += size * fresh / g.step, g.halo_bytes += size * (play_.held(stage) - fresh);
    for (int take = short_rows; take < g.takes; ++take)
      if (play_.computed(take, stage) >
          greater(play_.computed(first_take, stage) / 2, volume(play_.box(take, g.definition)) / 4))
        g.uncut |= 1U << take;
    note_pace(stage, g);

    for (const int d : p_.stages[stage].definitions)
      tell_producers(d, {evaluations_of(d), {number}, 0, 0, true, 0, readers_[stage].divisions}, stage);
  }

  // A strip must bring a guest enough rows to unroll; or, if it is transposed, enough columns to fill its lanes.
  constexpr void note_pace(int stage, group& g) {
    const region &first = play_.need(first_take, stage), &next = play_.need(next_take, stage);
    const int d = p_.stages[stage].definitions[0];
    for (int v = 0; v < first.rank && !first.empty && !next.empty; ++v) {
      const cell moved = cell{next.of[v].end} - first.of[v].end;
      if (moved == 0) continue;
      const double pace = static_cast<double>(greater(moved, -moved)) / g.step;
      const int phases = phases_of(p_.nodes, facts_[d].nodes, p_.target_of(d).in[v]);
      const bool is_crossed = v == roles_[d].lanes && roles_[g.definition].strips != roles_[g.definition].lanes;
      const double wanted = is_crossed ? 128 : lesser(4 * phases * phases / pace, 16.0);
      g.least_rows = greater(g.least_rows, static_cast<int>(std::bit_ceil(static_cast<unsigned>(wanted))));
      if (v == roles_[d].strips) result_.rows[stage] = g.position == none ? pace : pace * g.step / g.least_rows;
    }
  }

  // Where a definition is evaluated, and how often.
  struct caller {
    double evaluations;
    list<int> groups;
    double gathers = 0;
    double exposure = 0;
    bool is_plain = true;
    int terms = 0;
    int divisions = 0;
  };

  // What is inlined into a loop with no lanes costs many times as much.
  constexpr double evaluations_of(int d) const {
    return volume(whole_.boxes[d]) *
           (roles_[d].is_scalar && !p_.target.is_gpu ? greater(p_.target.vector_bytes / 2, 1) : 1);
  }

  constexpr void pass_through(int stage) {
    const readers& r = readers_[stage];
    if (is_in_one_group(stage)) play_.ask(stage, 0, result_.groups[r.groups[0]].takes);
    // An index that has been divided is no longer a sum, so nothing more can be added to it.
    const bool is_plain = r.is_plain && !(p_.target.is_gpu && r.divisions > 0);
    tell_producers(p_.stages[stage].definitions[0],
                   {r.evaluations, r.groups, r.gathers, r.exposure, is_plain, r.terms, r.divisions}, stage);
  }

  constexpr void tell_producers(int d, const caller& from, int stage) {
    const table<footprint> footprints = tables_.footprints[tables_.definitions[d].footprints];
    for (int i = 0; i < footprints.size(); ++i) {
      const use& u = work_[d].uses[i];
      if (p_.stages[u.stage].kind == stage_kind::input) continue;
      readers& theirs = readers_[u.stage];
      const double share = unshared_reads(d, u), evaluations = from.evaluations * share;
      theirs.evaluations += evaluations;
      if (u.gathered != 0)
        theirs.gathers += evaluations, theirs.gathered |= u.gathered;
      else if (from.gathers > 0 && (u.variables & readers_[stage].gathered) != 0)
        theirs.gathers += from.gathers * share, theirs.gathered = ~0U;
      theirs.exposure += from.exposure + from.evaluations * work_[d].operations;
      theirs.is_plain = theirs.is_plain && from.is_plain && u.is_plain;
      theirs.terms = greater(theirs.terms, from.terms + u.terms);
      theirs.divisions = greater(theirs.divisions, from.divisions + (u.is_divided ? 1 : 0));
      for (const int g : from.groups) theirs.groups.include(g);
      if (const wishes& w = asked_[u.stage];
          is_in_one_group(u.stage) && (!w.is_placed || w.place.inlined || !w.place.compute.is_root()))
        play_.pass_on(footprints[i], result_.groups[theirs.groups[0]].takes);
    }
  }

  // For each point, once unrolled rows and cases have shared what they can.
  constexpr double unshared_reads(int d, const use& u) const {
    const double size = u.reads * readers_[u.stage].operations, copies = size <= 48 ? 4 : size <= 144 ? 2 : 1;
    const double rows = lesser(u.rows, u.reads);
    double reads = rows < 1 ? 0 : u.reads * (rows + copies - 1) / (rows * copies);
    for (const int v : roles_[d].cases)
      if ((u.variables >> v & 1) == 0) reads /= static_cast<double>(greater<cell>(roles_[d].extents[v], 1));
    return reads;
  }

  // The lanes' dimension comes first, unless gathers could then fetch several short planes at once.
  constexpr void choose_storage_order(int stage) {
    const int d = p_.stages[stage].definitions[0], lanes = roles_[d].lanes;
    if (lanes == none) return;
    int first = lanes;
    for (const int v : roles_[d].cases)
      if (readers_[stage].gathered != 0 && (readers_[stage].gathered >> v & 1) == 0 && roles_[d].extents[v] > 1 &&
          roles_[d].extents[v] <= max_short_extent && p_.stages[stage].definitions.size() == 1)
        first = v;
    if (first == 0) return;
    list<int> order{loop_name(p_, facts_[d], first)};
    for (int v = 0; v < first; ++v) order.push(loop_name(p_, facts_[d], v));
    note(directive_kind::reorder_storage, stage, order);
  }

  program& p_;
  const survey& facts_;
  const likely_call& likely_;
  const demand& whole_;
  const summaries<table>& tables_;
  const loop_names& names_;
  const list<wishes>& asked_;
  const given_loops& given_;
  price_list prices_;
  rehearsal play_;
  const list<roles>& roles_;
  list<work> work_;
  list<readers> readers_;
  list<int> leaders_;  // Groups that other outputs may join.
  grouping result_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
