// Runs the time steps of a definition that is built at run time, and their gradient, through the interpreter.
#pragma once

#include <pleat/gradient/time_steps.hpp>
#include <pleat/time/run_steps.hpp>
#include <pleat/transform/over_ranks.hpp>

#include "interpreted.hpp"

namespace support {

class interpreted_steps {
 public:
  // `named` are the positions of the inputs and params that a gradient is in.
  explicit interpreted_steps(const definition_code& define, const list<int>& named = {}, bool is_over_ranks = false)
      : has_gradient_(!named.empty()),
        is_over_ranks_(is_over_ranks),
        forward_(prepared([&](pleat::graph& g) { turn_into_one_step(defined(define, g)); })),
        outline_([&](pleat::graph& g) { write_whole_outline(define, named, access::program_of(g)); }) {
    pleat::graph own{test_machine};
    about_ = step_tables_of(defined(define, own), named);
    if (!has_gradient_) return;
    backward_ = std::make_unique<interpreted>(
        prepared([&](pleat::graph& g) { turn_into_backward_step(defined(define, g), named); }));
    totals_ = std::make_unique<interpreted>(
        prepared([&](pleat::graph& g) { write_totals(access::program_of(own), about_, access::program_of(g)); }));
  }

  const plan<table>& outline() const { return outline_.tables(); }

  // Tiles are made to fit a cache of this size.
  int cache_bytes = 1 << 30;

  // For a gradient, `given` has the inputs and params, the cotangents, the outputs, and then the destinations.
  int run(const pleat::steps& run, arrays& given, int threads = 1) {
    return run_with(run, arguments_of(given), [&](const step_job& job) { return run_steps(job, pleat::cpu{threads}); });
  }

  int run_with(const pleat::steps& run, const std::vector<array_argument>& arguments,
               const std::function<int(const step_job&)>& run_job) {
    back_end machine = interpreting_back_end();
    machine.poisons = true;
    machine.work_per_thread = machine.terms_per_total = machine.scattered_terms_per_total = 1;
    machine.cache_bytes = machine.last_cache_bytes = cache_bytes;
    back_end forward = machine;
    back_end backward = machine;
    forward.watch = (forward_counts_ = std::make_unique<tally>(forward_.tables())).get();

    const step_tables<table> about = borrowed(about_);
    step_job job{&about, &outline_.tables(), arguments.data(), run, {{&forward_.tables(), &forward}}};
    if (has_gradient_) {
      if (!backward_->refusal().empty()) throw std::logic_error(backward_->refusal());
      backward.watch = (backward_counts_ = std::make_unique<tally>(backward_->tables())).get();
      job.backward = {{&backward_->tables(), &backward}};
      job.totals = {{&totals_->tables(), &machine}};
    }
    return run_job(job);
  }

  // Of the last run.
  int64 points(std::string_view label) { return forward_counts_->points[forward_.stage_labelled(label)]; }
  int64 backward_points(std::string_view label) { return backward_counts_->total(backward_counts_->points, label); }
  int64 forward_tiles() const { return forward_counts_->calls - forward_counts_->whole_calls; }
  int64 backward_tiles() const { return backward_counts_->calls - backward_counts_->whole_calls; }

 private:
  definition_code prepared(const definition_code& define) const {
    return [&](pleat::graph& g) {
      define(g);
      if (is_over_ranks_) prepare_for_ranks(access::program_of(g), true);
    };
  }

  static program& defined(const definition_code& define, pleat::graph& g) {
    define(g);
    return access::program_of(g);
  }

  static void write_whole_outline(const definition_code& define, const list<int>& named, program& p) {
    pleat::graph own{test_machine};
    write_outline(defined(define, own), p);
    list<destination> destinations;
    for (const int position : named) destinations.push({first_pieces(p)[position], false});
    if (!named.empty()) turn_into_gradient(p, destinations, true);
  }

  bool has_gradient_;
  bool is_over_ranks_;
  interpreted forward_;
  interpreted outline_;
  std::unique_ptr<interpreted> backward_;
  std::unique_ptr<interpreted> totals_;
  step_tables<list> about_;
  std::unique_ptr<tally> forward_counts_;
  std::unique_ptr<tally> backward_counts_;
};

}  // namespace support
