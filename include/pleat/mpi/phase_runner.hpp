// One rank's side of one phase: it sends what others need, computes its tasks, and delivers their results.
#pragma once

#include "delivery.hpp"
#include "interior.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// What the phases of one call have in common.
struct call_on_rank {
  const rank_context& context;
  part_bounds& bounds;
  const std::vector<spread_array>& arrays;
  const division_limits& limits;
  machine_memory& memory;
  std::vector<bool> is_constant;       // Whether an input is the same each time that the call is made.
  std::vector<array_argument> blocks;  // The rank's own, for each spread array.
  const array_argument* frame = nullptr;

  array_argument take_array(int stage, const region& window) const {
    const stage_summary& about = bounds.bounds().stages[stage];
    if (about.kind == stage_kind::input) return memory.take_like_argument(about, window);
    return memory.take(context.machine.shape_in_scratch(bounds.compiled(), stage, window));
  }
};

class phase_runner {
 public:
  phase_runner(const call_on_rank& call, const phase& work)
      : call_(call),
        together_(call.context.together),
        bounds_(call.bounds.bounds()),
        phase_(work),
        stage_(work.target.definition == none ? none
                                              : static_cast<int>(bounds_.definitions[work.target.definition].stage)),
        varying_(call.context),
        constant_(call.context),
        row_ends_(call.context),
        given_(frame_size(call.bounds.tables())),
        stored_(bounds_.stages.size()) {
    if (stage_ != none) results_.emplace(call.context, bounds_.stages[stage_], work.combine, false);
    for (int number = 0; number < static_cast<int>(work.tasks.size()); ++number) add_task(number);
    varying_.parcels().allocate();
    constant_.parcels().allocate();
    row_ends_.parcels().allocate();
    if (results_) results_->allocate();
    if (work.combine != opcode::assign) neutral_ = neutral_of(work.combine, bounds_.stages[stage_].stored_type);
  }

  // Of a phase that has at most one task on this rank.
  region interior() const { return !pieces_.empty() && !pieces_[0].waits ? pieces_[0].box : region{phase_.all.rank}; }

  // A part of the interior may be `done` already.
  void run(const region& done) {
    const auto block_of_parcel = [&](const parcel& each) { return call_.blocks[each.array]; };
    row_ends_.parcels().start(block_of_parcel);
    if (!has_run_) constant_.parcels().start(block_of_parcel);
    varying_.parcels().start(block_of_parcel);
    row_ends_.parcels().wait();
    together_.attempt([&] {
      fill_margins(row_ends_);
      start_totals();
      for (const piece& each : pieces_)
        if (!each.waits)
          for (const region& box : slabs_around(each.box, intersection(done, each.box)))
            compute_while_polling(each, box);
    });
    constant_.parcels().wait();
    varying_.parcels().wait();
    together_.attempt([&] {
      fill_margins(varying_);
      for (const auto& [number, array] : own_results_)
        if (fetches_own_stage()) varying_.assemble(array, number, stage_, call_.arrays[stage_], call_.blocks[stage_]);
      for (const piece& each : pieces_)
        if (each.waits) assemble_and_compute(each);
    });
    if (results_) results_->run(call_.blocks[stage_], [&](int number) { return own_results_.at(number); });
    has_run_ = true;
  }

 private:
  struct copy_of_source {
    int stage;
    array_argument array;
  };

  // A part of a halo that arrives in the margin of a block.
  struct margin_part {
    int task;
    int stage;
    region box;
    const fetcher* from;
  };

  // A part of a task. It has its own copy of whatever it needs that does not all lie in the rank's block or its
  // margins.
  struct piece {
    int task;
    region box;
    bool waits;
    std::vector<copy_of_source> copies = {};
    std::vector<stage_need> in_margins = {};
  };

  bool fetches_own_stage() const {
    return bounds_.definitions[phase_.target.definition].own_footprint != none && phase_.combine == opcode::assign;
  }

  fetcher& fetch_for(int stage) { return call_.is_constant[stage] ? constant_ : varying_; }

  void add_task(int number) {
    const rank_task& task = phase_.tasks[number];
    const bool is_own = task.rank == together_.rank();
    bool needs_halos = false;
    for (const stage_need& need : task.needs) {
      const spread_array& array = call_.arrays[need.stage];
      if (contains(array.blocks[task.rank], need.box)) continue;
      if (array.fits_in_margins(task.rank, need.box))
        fetch_into_margins(number, need);
      else if (need.stage != stage_ || fetches_own_stage())
        fetch_for(need.stage).add_need(task.rank, number, need.stage, array, need.box);
      needs_halos = needs_halos || need.stage != stage_;
      if (need.stage != stage_) continue;
      results_->add_result(task.rank, number, need.box, array.blocks);
      if (is_own) own_results_[number] = call_.take_array(stage_, need.box);
    }
    if (!is_own) return;

    region inner = task.box;
    if (needs_halos && volume_of(task.box) >= call_.limits.points_worth_cutting)
      inner = interior_finder(call_.bounds, call_.arrays, phase_, task).run();
    if (!inner.empty) add_piece(number, inner);
    for (const region& slab : slabs_around(task.box, inner)) add_piece(number, slab);
  }

  void fetch_into_margins(int number, const stage_need& need) {
    const int rank = phase_.tasks[number].rank;
    const spread_array& array = call_.arrays[need.stage];
    const auto fetch_slabs = [&](fetcher& from, const region& outer, const region& inner) {
      for (const region& slab : slabs_around(outer, intersection(inner, outer))) {
        from.add_need(rank, number, need.stage, array, slab);
        if (rank == together_.rank()) margin_parts_.push_back({number, need.stage, slab, &from});
      }
    };
    const region rows = intersection(array.rows_at_hand(rank, need.box), need.box);
    fetch_slabs(row_ends_, rows, array.blocks[rank]);
    fetch_slabs(varying_, need.box, rows);
  }

  // The rank's block of a stage, seen over a box that reaches into its margins.
  array_argument window_on(int stage, const region& box) const {
    return seen_as_whole(call_.blocks[stage], box, nullptr, call_.arrays[stage].format.size);
  }

  void fill_margins(const fetcher& from) const {
    for (const margin_part& each : margin_parts_)
      if (each.from == &from)
        from.assemble(window_on(each.stage, each.box), each.task, each.stage, call_.arrays[each.stage],
                      call_.blocks[each.stage]);
  }

  void add_piece(int number, const region& box) {
    const rank_task& task = phase_.tasks[number];
    piece made{number, box, own_results_.contains(number) && fetches_own_stage()};
    call_.bounds.ask(phase_.target, box, task.surveyed);
    for (const stage_need& each : task.needs) {
      const region& need = call_.bounds.state().needs[each.stage];
      const spread_array& array = call_.arrays[each.stage];
      if (each.stage == stage_ || contains(array.blocks[task.rank], need)) continue;
      if (array.fits_in_margins(task.rank, each.box))
        made.in_margins.push_back({each.stage, need});
      else
        made.copies.push_back({each.stage, call_.take_array(each.stage, need)});
      made.waits = made.waits || !contains(array.rows_at_hand(task.rank, each.box), need);
    }
    pieces_.push_back(std::move(made));
  }

  void start_totals() {
    if (phase_.combine == opcode::assign) return;
    const stage_summary& about = bounds_.stages[stage_];
    int64 bits = 0;
    write_element(about.stored_type, &bits, neutral_);
    for (const auto& [number, array] : own_results_) {
      const array_copy c =
          copy_of(array, {&bits, array.extent}, array.extent, about.value_count, size_of(about.stored_type));
      call_.context.machine.copy(c, copy_route::from_host);
    }
  }

  // It takes a slice at a time until the messages have arrived, since they move only while MPI is called.
  void compute_while_polling(const piece& of, region left) {
    constexpr int64 slices = 8;
    const int v = left.rank - 1;
    const bool can_slice =
        v >= 0 && (phase_.may_cut >> v & 1) != 0 && volume_of(left) >= slices * call_.limits.points_worth_cutting;
    const int64 thickness = can_slice ? ceil_divide(left.of[v].extent(), slices) : 0;
    while (can_slice && left.of[v].extent() > thickness && !varying_.parcels().has_arrived()) {
      const int64 end = left.of[v].begin + thickness;
      compute(of, with_interval(left, v, left.of[v].begin, end));
      left.set(v, end, left.of[v].end);
    }
    compute(of, left);
  }

  void assemble_and_compute(const piece& of) {
    for (const copy_of_source& each : of.copies)
      if (!has_run_ || !call_.is_constant[each.stage])
        fetch_for(each.stage)
            .assemble(each.array, of.task, each.stage, call_.arrays[each.stage], call_.blocks[each.stage]);
    compute(of, of.box);
  }

  void compute(const piece& of, const region& box) {
    const plan<table>& tables = call_.bounds.tables();
    stored_ = call_.blocks;
    for (const copy_of_source& each : of.copies) stored_[each.stage] = each.array;
    for (const stage_need& each : of.in_margins) stored_[each.stage] = window_on(each.stage, each.box);
    if (own_results_.contains(of.task)) stored_[stage_] = own_results_.at(of.task);

    const int inputs = tables.arguments.size();
    for (int a = 0; a < inputs; ++a) {
      const int stage = tables.arguments[a].stage;
      given_[a] = call_.frame[a];
      if (stage != none && call_.arrays[stage].exists()) given_[a] = std::exchange(stored_[stage], {});
    }
    for (int i = 0; i < bounds_.outputs.size(); ++i) given_[inputs + i] = left_out(call_.frame[inputs + i]);
    for (const int i : phase_.target.outputs)
      given_[inputs + i] = part_of(call_.frame[inputs + i], box, size_of(summary_at(tables, inputs + i).type));

    call_.bounds.ask(phase_.target, box, phase_.tasks[of.task].surveyed);
    call_.context.machine.compute(call_.bounds.compiled(),
                                  {given_.data(), stored_.data(), call_.bounds.state(), call_.bounds.uniforms()});
  }

  const call_on_rank& call_;
  collective& together_;
  const summaries<table>& bounds_;
  const phase& phase_;
  int stage_;  // That it defines, or none.
  fetcher varying_;
  fetcher constant_;
  fetcher row_ends_;  // Of blocks with margins. Even the interior waits for these, so that its rows are whole.
  std::vector<margin_part> margin_parts_;
  std::optional<delivery> results_;
  std::map<int, array_argument> own_results_;  // Of the tasks that touch more of the stage than the rank's block.
  std::vector<piece> pieces_;
  std::vector<array_argument> given_;
  std::vector<array_argument> stored_;
  int64 neutral_ = 0;
  bool has_run_ = false;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
