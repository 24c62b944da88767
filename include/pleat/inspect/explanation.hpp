// For each stage: what was chosen, and why.
#pragma once

#include "accesses.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

class explainer {
 public:
  explicit explainer(const pass_results& w) : w_(w), p_(w.p), plan_(w.tables()), gpu_(borrowed(w.for_gpu)) {}

  document run() {
    explain_gradient();
    for (const stage_id stage : plan_.bounds.order) {
      if (p_.stages[stage].kind == stage_kind::input) continue;
      out_.add(0, w_.stage(stage));
      out_.add(1, keyword("place"), ": ", place_of(stage));
      out_.add(1, keyword("why"), ": ", reason_for(stage));
      if (p_.stages[stage].holds != forward_values::nothing)
        out_.add(1, keyword("gradient"), ": ", role_in_gradient(stage));
      if (w_.is_computed(stage) && !plan_.stages[stage].is_whole && !p_.target.is_gpu) {
        out_.add(1, keyword("sliding"), ": ", sliding_of(stage));
        out_.add(1, keyword("folding"), ": ", folding_of(stage));
      }
      for (const definition_id d : p_.stages[stage].definitions) explain_definition(d);
    }
    return std::move(out_);
  }

 private:
  const placement& placed(stage_id stage) const { return w_.chosen.placements[stage]; }

  phrase loop_at(loop_level at) const {
    return at.is_root() ? said("root") : said(w_.variable(at.name), " of ", w_.stage(at.stage));
  }

  phrase place_of(stage_id stage) const {
    const placement& place = placed(stage);
    if (merged_into(stage) != none) return said("a plane of ", w_.stage(merged_into(stage)));
    if (place.inlined) return said(place.compute.is_root() ? "inline" : "in each thread's registers");
    if (!w_.is_computed(stage)) return said("nowhere, since no read of it is left once its readers are simplified");
    if (place.is_alongside) return said("computed along with ", loop_at(place.compute));
    if (place.compute.is_root()) return said("computed at root");
    if (p_.target.is_gpu) return said("computed at ", loop_at(place.compute), ", in shared memory");
    return said("computed at ", loop_at(place.compute),
                place.store == place.compute ? phrase{} : said(", stored at ", loop_at(place.store)));
  }

  stage_id merged_into(stage_id stage) const {
    if (!placed(stage).inlined) return no_stage;
    const node& value = p_.nodes[p_.value_of(p_.stages[stage].definitions[0])];
    return value.op == opcode::read && value.stage() >= w_.cost_breakdowns.size() ? value.stage() : no_stage;
  }

  phrase reason_for(stage_id stage) const {
    if (stage >= w_.cost_breakdowns.size() || merged_into(stage) != none)
      return said("stages that read the same and are read alike share one loop, and so their loads");
    if (p_.stages[stage].owner != stage)
      return said("a reduction that needs loops of its own goes wherever ", w_.stage(p_.stages[stage].owner), " does");
    const cost_breakdown& a = w_.cost_breakdowns[stage];
    switch (a.is) {
      case cost_breakdown::reason::lowest_cost: return costs_of(stage, a);
      case cost_breakdown::reason::stray_reads:
        return said("an edge that is read at irregular indices could need storage without bound");
      case cost_breakdown::reason::confinement: return said("it reads a stage that a directive keeps inside a loop");
      case cost_breakdown::reason::shared_loop:
        return said("outputs of one shape share a loop, and so their producers");
      default:
        if (p_.outputs.contains(stage) && !placed(stage).is_alongside) return said("it is an output");
        return said("a directive says so",
                    p_.stages[stage].kind == stage_kind::helper ? ", which differentiation may have written" : "");
    }
  }

  phrase costs_of(stage_id stage, const cost_breakdown& a) const {
    const auto cost = [](double operations, const char* excuse) {
      return operations == infinity ? said("is ruled out, since ", excuse) : said(formatted("%.3g", operations));
    };
    return said("it is cheapest, in operations for a likely call: at root ", cost(a.at_root, ""), "; inline ",
                cost(a.inlined, p_.stages[stage].definitions.size() > 1
                                    ? "it has updates"
                                    : "it is too large, or has loops or storage of its own"),
                "; in its reader's loop ",
                cost(a.fused, a.groups > 1 ? "several loop nests read it"
                                           : "no step of that needs only a part of it that may go there"));
  }

  bool is_saved(stage_id stage) const { return !placed(stage).inlined && w_.is_computed(stage); }

  phrase role_in_gradient(stage_id stage) const {
    const char* const until =
        plan_.stages[stage].is_whole ? "saved whole, until its last reader" : "saved a piece at a time";
    if (p_.stages[stage].holds == forward_values::history) return said("what each step of a recurrence read, ", until);
    return said("forward values, ", is_saved(stage) ? until : "recomputed wherever they are read");
  }

  void explain_gradient() {
    std::vector<phrase> saved;
    std::vector<phrase> recomputed;
    for (const stage_id stage : plan_.bounds.order)
      if (p_.stages[stage].holds != forward_values::nothing)
        (is_saved(stage) ? saved : recomputed).push_back(said(w_.stage(stage)));
    if (p_.relatives.empty()) return;
    out_.add(0, "the forward values that the gradient needs, all worked out from the inputs in the same call");
    out_.add(1, keyword("saved"), " for their readers: ", saved.empty() ? said("none") : listed(saved));
    out_.add(1, keyword("recomputed"), " at each read: ", recomputed.empty() ? said("none") : listed(recomputed));
  }

  phrase dimensions_of(stage_id stage, auto is_wanted) const {
    std::vector<phrase> all;
    for (int d = 0; d < p_.stages[stage].rank; ++d)
      if (is_wanted(d)) all.push_back(said(w_.dimension_of(stage, d)));
    return listed(all, " and ");
  }

  phrase sliding_of(stage_id stage) const {
    const phrase moving = dimensions_of(stage, [&](int d) { return w_.seen->steps_along(stage, d); });
    switch (plan_.stages[stage].verdict) {
      case slide_verdict::slides: return said("yes", moving.empty() ? "" : ", along ", moving);
      case slide_verdict::not_kept:
        return said("no, since its storage lasts for one step; store_root or store_at would keep it");
      case slide_verdict::nothing_moves: return said("no, since each step needs the same part");
      case slide_verdict::several_move: return said("no, since each step moves along ", moving, " at once");
      case slide_verdict::not_monotonic: return said("no, since its reads do not move in one direction");
      case slide_verdict::scatters: return said("no, since an update runs along the dimension that moves");
      case slide_verdict::regroups:
        return said("no, since its float totals would then be grouped by how threads share the loop");
      default: return said("no, since one step needs nothing of what the last did");
    }
  }

  phrase folding_of(stage_id stage) const {
    const plan_stage& s = plan_.stages[stage];
    if (s.folded != 0)
      return said("a ring along ", dimensions_of(stage, [&](int d) { return (s.folded >> d & 1) != 0; }));
    if (!s.kept) return said("no, since it holds only one step's part anyway");
    if (s.verdict == slide_verdict::scatters) return said("no, since an update needs all of that dimension");
    if (s.verdict == slide_verdict::regroups) return said("no, since it does not slide");
    if (p_.stages[stage].rank > 0 && w_.seen->moves(stage, s.storage_order[0]))
      return said("no, since rows stay contiguous; what is still needed of one moves to its front");
    return said("no, since each step needs all of it");
  }

  void explain_definition(definition_id d) {
    const stage_id stage = w_.stage_of(d);
    const int ordinal = p_.stages[stage].definitions.find(d);
    const std::size_t before = out_.lines.size();
    const int depth = ordinal == 0 ? 1 : 2;
    for (const directive& each : p_.directives)
      if (each.stage == stage && each.ordinal == ordinal && (shapes_loops(each.kind) || shapes_storage(each.kind)))
        out_.add(depth, keyword(each.is_automatic ? "chosen" : "given"), ": ", w_.call_of(each),
                 each.is_automatic ? purpose_of(each, d) : "");
    if (w_.is_computed(stage)) explain_loads(d, depth);
    explain_caps(d, depth);
    if (ordinal > 0 && out_.lines.size() > before)
      out_.lines.insert(out_.lines.begin() + static_cast<std::ptrdiff_t>(before), {1, w_.definition(d)});
  }

  const char* purpose_of(const directive& each, definition_id d) const {
    const bool is_range = !each.names.empty() && p_.variables[each.names[0]].kind != variable_kind::axis;
    switch (each.kind) {
      case directive_kind::vectorize:
        return is_range ? ", since its terms lie along that range" : ", since it is stored along that axis";
      case directive_kind::unroll:
        if (w_.chosen.unrolled[d].contains(each.names[0])) return ", since the reduction is short";
        return each.has_factor ? ", so that neighbours share loads and hide latency" : ", since it is short";
      case directive_kind::split:
        return p_.target.is_gpu ? ", so that a block's tiles fit in shared memory"
                                : ", for pieces that threads share and the cache holds";
      case directive_kind::grain: return ", so that a step repays the cost of starting it";
      case directive_kind::reorder_storage: return ", so that lanes or gathers find neighbours in memory";
      default: return "";
    }
  }

  // Of the fastest code.
  void explain_loads(definition_id d, int depth) {
    std::map<stage_id, std::map<std::string, int>> counts;
    const auto count = [&](table<instruction> code, const access_notes& notes) {
      for (const auto& [at, note] : notes)
        if (is_load(code[at].op)) ++counts[note.stage][note.kind];
    };
    if (!p_.target.is_gpu) {
      const plan_kernel& k = plan_.kernels[plan_.definitions[d].kernels.begin];
      count(part_of(plan_.code, k.code), accesses_in(plan_, k));
    }
    for (const gpu_kernel& k : gpu_.kernels)
      for (int number = 0; number < k.notes.size(); ++number) {
        if (const pass_notes& n = gpu_.notes[k.notes.begin + number];
            n.definition != d || (n.role != pass_role::producer && n.role != pass_role::own) || !counts.empty())
          continue;
        const auto source = source_of(gpu_, k);
        const pass_shape& pass = source.passes[number];
        const slice code = pass.has_interior ? pass.fast : pass.plain;
        count(source.code[code], accesses_in(gpu_, k, code));
      }
    for (const auto& [stage, kinds] : counts) {
      std::vector<phrase> all;
      for (const auto& [kind, loads] : kinds) all.push_back(said(loads, " ", kind));
      out_.add(depth, keyword("loads"), " of ", w_.stage(stage), ": ", listed(all));
    }
  }

  void explain_caps(definition_id d, int depth) {
    std::set<stage_id> too_many;
    std::set<stage_id> too_deep;
    std::set<stage_id> too_long;
    for (const footprint& f : plan_.bounds.footprints) {
      if (f.definition == d && f.whole != 0) too_many.insert(f.stage);
      if (f.definition == d && f.is_cut_short) too_deep.insert(f.stage);
    }
    for (const node_id id : w_.deps[d].reads)
      for (int i = 0; i < p_.nodes[id].count; ++i)
        if (const affine form = index_form_of(p_.nodes, p_.nodes[id].in[i]).numerator;
            form.count == 1 && adds_or_subtracts(p_.nodes[form.atoms[0]].op) && !p_.nodes[form.atoms[0]].is_uniform())
          too_long.insert(p_.nodes[id].stage());
    const auto report = [&](const std::set<stage_id>& stages, const auto&... what) {
      for (const stage_id stage : stages)
        out_.add(depth, keyword("cap"), ": it reads ", w_.stage(stage), " at ", what...);
    };
    report(too_many, "more than PLEAT_MAX_ACCESSES = ", p_.target.max_accesses,
           " unrelated indices, so each piece is taken to need all of it");
    report(too_deep, "an index that comes through too many stages to follow, so the bounds are loose");
    report(too_long, "a sum of more than ", max_terms,
           " terms, or too deep or large a one, so the bounds may be loose and the loads gathers");
  }

  const pass_results& w_;
  const program& p_;
  const plan<list>& plan_;
  gpu_plan<table> gpu_;
  document out_;
};

}  // namespace pleat::detail

#include "../core/end.hpp"
