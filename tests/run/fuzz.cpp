// Random pipelines, schedules, sizes, origins and strides, against the oracle.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/run/call.hpp>
#include <pleat/schedule/loops.hpp>

#include "support/random/census.hpp"
#include "support/random/runners.hpp"
#include "support/samples.hpp"

using namespace support;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr int usual_cases = 3000;

// `damage` may spoil each plan, to show that the fuzzer would notice.
case_runner on_cpu(const std::function<void(plan<list>&)>& damage = {}) {
  return [damage](choices& pick, std::string* description) {
    const machine target = random_cpu(pick);
    const model::pipeline written = model::random_pipeline(pick);
    program p = model::program_for(written, target);
    add_random_schedule(p, pick);
    if (description != nullptr)
      *description = source_of(written) + source_of_schedule(p) + "vectors of " + std::to_string(target.vector_bytes) +
                     " bytes, runs of " + std::to_string(target.min_run) + (target.has_fma ? ", with fma\n" : "\n");
    plan<list> built = plan_for(p);
    if (p.refused()) return skipped("refused");
    if (damage) damage(built);
    return check_random_call(written, runner_for(built, 1 + pick.below(4)), target.has_fma, pick);
  };
}

// Saves a call on other data at other addresses, and at times with another param. Then makes the real call.
case_runner after_a_saved_call(int& replays) {
  return [&replays](choices& pick, std::string* description) {
    const machine target = random_cpu(pick);
    const model::pipeline written = model::random_pipeline(pick);
    program p = model::program_for(written, target);
    if (pick.one_in(2)) add_random_schedule(p, pick);
    if (description != nullptr) *description = source_of(written) + source_of_schedule(p);
    const plan<list> built = plan_for(p);
    if (p.refused()) return skipped("refused");
    const plan<table> tables = borrowed(built);
    const int changed = pick.below(2 * tables.arguments.size());

    const auto call = [&](arrays& given) {
      const auto state = std::make_unique<kept_state>();
      const auto run = [&](arrays& these) {
        arrays copy = these;
        runner_for(built, 1)(copy);  // Throws if the call is refused, or is too large.
        const std::vector<array_argument> arguments = arguments_of(these);
        if (!is_small_call(tables, arguments.data())) throw too_much_work{};
        back_end machine = interpreting_back_end();
        machine.poisons = true;
        const pleat::cpu where{.threads = 2};
        return replay_or_save(tables, machine, arguments.data(), team(where, state->memory), state->small_calls);
      };

      arrays earlier = given;
      for (int a = 0; a < tables.arguments.size(); ++a)
        if (tables.arguments[a].stage != none)
          earlier[a].randomize(a);
        else if (a == changed)
          earlier[a].set({}, is_float(tables.arguments[a].type) ? to_raw(1.0) : 1);
      try {
        run(earlier);
      } catch (const pleat::error&) {  // NOLINT(bugprone-empty-catch): a refused call must leave no saved call.
      }
      replays += run(given) ? 1 : 0;
    };
    return check_random_call(written, call, target.has_fma, pick);
  };
}

// No user writes these, so they are looked for in the plan.
bool is_idiom(opcode op) {
  return op == opcode::average_down || op == opcode::average_up || op == opcode::add_saturated ||
         op == opcode::subtract_saturated;
}

std::string name_of_cast(element from, element to) { return std::string(name_of(from)) + " to " + name_of(to); }

std::string name_of_stage(stage_kind kind, int rank) {
  return (kind == stage_kind::input ? "an input of rank " : "a stage of rank ") + std::to_string(rank);
}

std::string name_of_constant(double x) {
  if (!std::isfinite(x) || x == 0) return std::to_string(std::isnan(x) ? std::fabs(x) : x);
  return x == std::floor(x) ? "a whole number" : "a fraction";
}

missing_things all_of_the_language() {
  missing_things all;
  for (int t = 0; t < element_count; ++t) {
    const auto type = static_cast<element>(t);
    all.expect(std::string("a param of ") + name_of(type));
    for (int i = 0; i < operation_count; ++i) {
      const auto op = static_cast<opcode>(i);
      if (is_idiom(op))
        all.expect(name_of_use(op, element::u8));
      else if (op != opcode::scale && admits(entry_of(op).about.takes, type))  // Only gradients make a scale.
        all.expect(name_of_use(op, type));
    }
    if (type == element::boolean) continue;  // Its casts become comparisons and selects, and it is reduced as a byte.
    for (const opcode combine : {opcode::add, opcode::multiply, opcode::min, opcode::max})
      all.expect("a reduction by " + name_of_use(combine, type));
    for (int to = 0; to < element_count; ++to)
      if (to != t && element(to) != element::boolean) all.expect(name_of_cast(type, element(to)));
  }
  for (int rank = 0; rank <= 6; ++rank)
    for (const stage_kind kind : {stage_kind::input, stage_kind::declared}) all.expect(name_of_stage(kind, rank));
  for (const double x : {double{NAN}, infinity, -infinity, -0.0, 0.5}) all.expect(name_of_constant(x));
  for (int kind = 0; kind < static_cast<int>(directive_kind::update); ++kind) all.expect(name_of(directive_kind(kind)));
  return all;
}

void note_contents(const program& p, missing_things& missing) {
  for (const directive& d : p.directives) missing.note(name_of(d.kind));
  for_each_live_node(p, [&](const node& n) {
    if (is_elementwise(n.op)) missing.note(name_of_use(n.op, operand_type(p.nodes, n)));
    if (n.op == opcode::cast) missing.note(name_of_cast(p.nodes[n.in[0]].type, n.type));
    if (n.op == opcode::reduce) missing.note("a reduction by " + name_of_use(n.combiner(), n.type));
    if (n.op == opcode::param) missing.note(std::string("a param of ") + name_of(n.type));
    if (n.op == opcode::read) missing.note(name_of_stage(p.stages[n.stage()].kind, n.count));
    if (n.op == opcode::constant && is_float(n.type)) missing.note(name_of_constant(from_raw<double>(n.value())));
  });
}

// For one of each_function_alone(), with every awkward value along each axis.
std::string mismatch_on_samples(const model::pipeline& written, int64 gain) {
  const element type = model::element_for(written.gain_type);
  const std::vector<int64> samples = samples_of(type);
  const pleat::interval all{0, static_cast<int>(samples.size())};
  array in(type, box_of({all}));
  for (int i = 0; i < all.end; ++i) in.set({i}, samples[i]);
  const array out(model::element_for(written.stages.back().holds), box_of({all, all}));
  arrays given{in, in, array::param(0), array::param(gain), out};

  program p = model::program_for(written, test_machine);
  const plan<list> built = plan_for(p);
  if (p.refused()) return refusal_of(p);
  runner_for(built, 1)(given);
  return compared_with_oracle(written, given, false).failure;
}

// The same term, with an awkward constant in place of each argument.
model::term with_constants(const model::term& each, choices& pick) {
  if (each->is == model::form::read || each->is == model::form::param) {
    const int64 sample = pick.among(samples_of(model::element_for(each->gives)));
    return is_float(each->gives) ? model::real(from_raw<double>(sample), each->gives)
                                 : model::constant(each->gives, {sample});
  }
  model::node copy = *each;
  for (model::term& operand : copy.in) operand = with_constants(operand, pick);
  return model::make(copy);
}

}  // namespace

TEST_CASE("each function has the oracle's value for awkward operands") {
  choices pick(0);
  for (const model::pipeline& written : model::each_function_alone()) {
    INFO(source_of(written));
    CHECK(mismatch_on_samples(written, pick.among(samples_of(model::element_for(written.gain_type)))) == "");
  }
}

TEST_CASE("each function has the oracle's value for awkward constants") {
  choices pick(0);
  for (model::pipeline written : model::each_function_alone()) {
    std::vector<model::definition>& definitions = written.stages.back().definitions;
    for (int i = 0; i < (is_float(written.gain_type) ? 2 : 32); ++i) {
      model::node target = *definitions[0].target;
      target.in = {model::integer(i / 2), model::integer(i % 2)};
      const model::term value = with_constants(definitions[0].value, pick);
      definitions.push_back({model::make(target), value});
    }
    INFO(source_of(written));
    CHECK(mismatch_on_samples(written, 0) == "");
  }
}

// Kernels would round it as they load it, but bounds take a constant as it is.
TEST_CASE("a constant is never folded to a value that its type cannot hold") {
  node_table nodes;
  for (const int64 sample : {(1 << 24) + 1, -(1 << 24) - 1, INT_MAX}) {
    const node_id id = make_cast(nodes, element::f32, make_constant(nodes, element::i32, sample));
    CHECK((nodes[id].op != opcode::constant || nodes[id].value() == to_raw(static_cast<float>(sample))));
  }
}

TEST_CASE("no schedule changes a result") { CHECK(fuzz_as_asked(usual_cases, on_cpu()) == ""); }

TEST_CASE("no saved call changes a result") {
  int replays = 0;
  CHECK(fuzz_as_asked(usual_cases / 4, after_a_saved_call(replays)) == "");
  CHECK(replays > usual_cases / 40);
}

TEST_CASE("the random pipelines have every operation on every type, every rank and every directive") {
  missing_things missing = all_of_the_language();
  for (int seed = 0; seed < 2 * usual_cases; ++seed) {
    choices pick(static_cast<std::uint64_t>(seed));
    machine target = random_cpu(pick);
    target.is_gpu = seed % 100 == 0;
    const model::pipeline written = model::random_pipeline(pick);
    program p = model::program_for(written, target);
    add_random_schedule(p, pick);
    if (target.is_gpu) {
      for (const directive& d : p.directives)
        if (d.kind == directive_kind::gpu_blocks || d.kind == directive_kind::gpu_threads)
          missing.note(name_of(d.kind));
      continue;
    }
    const list<directive> asked = p.directives;
    const plan<list> built = plan_for(p);
    if (p.refused()) continue;
    program as_written = model::program_for(written, target);
    as_written.directives = asked;
    note_contents(as_written, missing);
    for (const instruction& i : built.code)
      if (is_idiom(i.op)) missing.note(name_of_use(i.op, type_in(i.out)));
  }
  CHECK(missing.text() == "");
}

// The planted faults stay inside their storage, so that only a wrong value can give them away.
TEST_CASE("the fuzzer catches a window that slides one row short") {
  const fuzz_result result = fuzz(0, 3000, on_cpu([](plan<list>& built) {
                                    for (const visit& v : built.visits) {
                                      if (!built.stages[v.stage].kept || built.stages[v.stage].folded == 0) continue;
                                      for (int n = v.footprints.begin; n < v.footprints.end; ++n) {
                                        const slice spans = built.bounds.footprints[built.numbers[n]].spans;
                                        for (int i = spans.begin; i < spans.end; ++i)
                                          if (span& s = built.bounds.spans[i];
                                              (built.stages[v.stage].folded >> s.dimension & 1) != 0 && s.high > s.low)
                                            --s.high;
                                      }
                                    }
                                  }));
  CHECK_THAT(result.report, ContainsSubstring("shrunk to") && ContainsSubstring(", not "));
}

TEST_CASE("the fuzzer catches a tail that repeats part of an update") {
  const fuzz_result result = fuzz(0, 3000, on_cpu([](plan<list>& built) {
                                    for (instruction& i : built.code)
                                      if (i.op == opcode::store && i.step == store_is_masked) i.step = 0;
                                  }));
  CHECK_THAT(result.report, ContainsSubstring("shrunk to") && ContainsSubstring(", not "));
}
