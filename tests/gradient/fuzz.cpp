// Gradients and second derivatives of random pipelines, on both back ends, against the oracle's forward derivatives.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/api/adjoints.hpp>

#include "support/interpreted_gpu.hpp"
#include "support/random/census.hpp"
#include "support/random/reversed.hpp"

using namespace support;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr int usual_cases = 1500;

// Rounds each float output, which alone would stop its gradient, and gives that a rule which passes the adjoint on.
void round_outputs_with_rules(program& p) {
  builder b(p);
  for (stage_id& output : p.outputs) {
    if (!is_float(p.stages[output].type)) continue;
    b.subject = output;
    const node_list axes = b.new_axes(b.axes_of(output));
    const stage_id rounded = b.new_stage("rounded ", axes, b.op(opcode::round, b.read(output, axes)));
    const stage_id stand_in = add_stand_in(p, "the adjoint of ", {rounded});
    p.rules.push({rounded, {output}, b.new_stage("the share of ", axes, b.read(stand_in, axes)), stand_in});
    output = rounded;
  }
}

// Runs the plan of a value_and_gradient, which takes its outputs just before the last `destinations` arrays.
outcome run_with_outputs(const runner& planned, const arrays& given, std::size_t destinations,
                         const model::pipeline& written, bool may_fuse) {
  arrays forward(given.begin(), given.begin() + model::argument_count);
  for (std::size_t i = 0; i < written.outputs.size(); ++i) {
    const array& cotangent = given[model::argument_count + i];
    forward.emplace_back(cotangent.type(), cotangent.extent());
  }
  arrays all(given.begin(), given.end() - destinations);
  for (std::size_t a = model::argument_count; a < forward.size(); ++a) all.push_back(array::alias_of(forward[a]));
  all.insert(all.end(), given.end() - destinations, given.end());
  planned(all);
  return compared_with_oracle(written, forward, may_fuse);
}

// Gives each half of the last `destinations` arrays in a call of its own, where the others are empty and have no
// memory.
void run_in_halves(const runner& planned, const arrays& given, std::size_t destinations) {
  for (const std::size_t half : {0, 1}) {
    arrays some;
    for (std::size_t a = 0; a < given.size(); ++a) {
      const bool is_left_out = a + destinations >= given.size() && a % 2 == half;
      some.push_back(is_left_out ? array(given[a].type(), {given[a].extent().rank, true}) : array::alias_of(given[a]));
    }
    planned(some);
  }
}

enum class asks_for { gradient, second_order, values_too, rules, halves };

struct gradient_case {
  bool is_gpu = false;
  asks_for what = asks_for::gradient;
  std::function<void(model::pipeline&)> damage = {};  // Done only to what the oracle sees.

  outcome operator()(choices& pick, std::string* description) const {
    const bool is_second_order = what == asks_for::second_order;
    machine target = random_cpu(pick);
    model::pipeline written = model::random_pipeline(pick, model::purpose::gradient);
    const std::vector<model::wanted> wanted = model::random_wanted(pick);
    program forward = model::program_for(written, target);
    if (is_gpu) target.vector_bytes = test_gpu.vector_bytes;
    target.is_gpu = is_gpu;
    program backward = model::program_for(written, target);
    if (what == asks_for::rules) round_outputs_with_rules(backward);
    reverse(backward, wanted, is_second_order, what == asks_for::values_too);
    const bool is_scheduled = !backward.refused() && pick.one_in(3);
    if (is_scheduled) add_random_schedule(backward, pick);
    if (description != nullptr)
      *description =
          source_of(written) + (is_scheduled ? "with its gradient scheduled\n" + source_of_schedule(backward) : "");

    const plan<list> forward_plan = plan_for(forward);
    if (forward.refused()) return failed(refusal_of(forward));
    const plan<list> on_cpu = is_gpu ? plan<list>{} : plan_for(backward);
    const gpu_plan<list> on_gpu = is_gpu ? gpu_plan_for(backward) : gpu_plan<list>{};
    if (backward.refused()) return is_scheduled || is_second_order ? skipped("refused") : failed(refusal_of(backward));
    if (damage) damage(written);

    const runner emulated = [&](arrays& given) { run_within_budget(borrowed(on_gpu), given, {}); };
    const runner planned = is_gpu ? emulated : runner_for(on_cpu, 1 + pick.below(3));
    outcome values;
    const runner with_outputs = [&](arrays& given) {
      values = run_with_outputs(planned, given, wanted.size(), written, target.has_fma);
    };
    const runner in_halves = [&](arrays& given) { run_in_halves(planned, given, wanted.size()); };
    const runner chosen = what == asks_for::values_too ? with_outputs : what == asks_for::halves ? in_halves : planned;
    const runner call = in_order_of_plan(chosen, wanted);
    const outcome slopes = check_random_gradient(
        written, {wanted, call, target.has_fma, is_second_order, runner_for(forward_plan, 1)}, pick);
    return values.failure.empty() ? slopes : values;
  }
};

}  // namespace

TEST_CASE("no gradient differs from the oracle's") { CHECK(fuzz_as_asked(usual_cases, gradient_case{}) == ""); }

TEST_CASE("no gradient on a GPU differs from the oracle's") { CHECK(fuzz_as_asked(500, gradient_case{true}) == ""); }

TEST_CASE("a reduction shares no loop with one that has a copy of it inside") {
  CHECK(fuzz(4003746, 1, gradient_case{true}).report == "");
}

TEST_CASE("no gradient of a gradient differs from the oracle's") {
  CHECK(fuzz_as_asked(300, gradient_case{false, asks_for::second_order}) == "");
}

TEST_CASE("no gradient that comes with its outputs differs from the oracle's, nor do they") {
  CHECK(fuzz_as_asked(300, gradient_case{false, asks_for::values_too}) == "");
}

TEST_CASE("no gradient through a custom adjoint differs from the oracle's") {
  CHECK(fuzz_as_asked(300, gradient_case{false, asks_for::rules}) == "");
}

// Python asks so for only the gradients that are wanted.
TEST_CASE("no gradient differs from the oracle's when other destinations are empty") {
  CHECK(fuzz_as_asked(300, gradient_case{false, asks_for::halves}) == "");
  CHECK(fuzz_as_asked(150, gradient_case{true, asks_for::halves}) == "");
}

TEST_CASE("each function has the oracle's first and second derivatives") {
  const std::vector<model::wanted> wanted{{model::edged, false}, {model::raw, false}, {model::gain, false}};
  for (const model::pipeline& written : model::each_function_alone()) {
    if (!is_float(written.gain_type) || !is_float(written.stages.back().holds)) continue;
    for (const bool is_second_order : {false, true}) {
      program p = model::program_for(written, test_machine);
      reverse(p, wanted, is_second_order);
      const plan<list> built = plan_for(p);
      INFO(source_of(written));
      REQUIRE(refusal_of(p) == "");
      const gradient_call gradient{wanted, in_order_of_plan(runner_for(built, 1), wanted), false, is_second_order};
      const fuzz_result result =
          fuzz(0, 6, [&](choices& pick, std::string*) { return check_random_gradient(written, gradient, pick); });
      CHECK(result.report == "");
      CHECK(result.compared > 0);
    }
  }
}

TEST_CASE("the random gradients have every operation on floats") {
  missing_things missing;
  for (int i = 0; i < operation_count; ++i)
    for (const element type : {element::f32, element::f64})
      if (const auto op = static_cast<opcode>(i); op != opcode::scale && admits(entry_of(op).about.takes, type))
        missing.expect(name_of_use(op, type));
  for (int seed = 0; seed < usual_cases; ++seed) {
    choices pick(static_cast<std::uint64_t>(seed));
    const machine target = random_cpu(pick);
    const program p = model::program_for(model::random_pipeline(pick, model::purpose::gradient), target);
    for_each_live_node(p, [&](const node& n) {
      if (is_elementwise(n.op) && (n.depends & on_data) != 0) missing.note(name_of_use(n.op, operand_type(p.nodes, n)));
    });
  }
  CHECK(missing.text() == "");
}

TEST_CASE("the fuzzer catches a gradient of the wrong updates") {
  const auto drop_last_update = [](model::pipeline& written) {
    std::vector<model::definition>& definitions = written.stages[written.outputs[0]].definitions;
    if (definitions.size() > 1) definitions.pop_back();
  };
  CHECK_THAT(fuzz(0, 500, gradient_case{false, asks_for::gradient, drop_last_update}).report,
             ContainsSubstring(", not "));
}
