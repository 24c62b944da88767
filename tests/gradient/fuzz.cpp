// Gradients and second derivatives of random pipelines, on both back ends, against the oracle on dual numbers.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/gradient/whole_pipeline.hpp>

#include "dual_oracle.hpp"
#include "random_floats.hpp"
#include "support/fuzzer.hpp"
#include "support/interpreted_gpu.hpp"

using namespace support;
using Catch::Matchers::ContainsSubstring;

namespace {

using plan_runner = std::function<void(arrays&)>;

// Nothing if the graph is refused.
plan_runner runner_for(program& p, int threads) {
  if (p.target.is_gpu) {
    const auto built = std::make_shared<gpu_plan<list>>(gpu_plan_for(p));
    if (p.refused()) return {};
    return [built](arrays& given) { run_within_budget(borrowed(*built), given, {}); };
  }
  const auto built = std::make_shared<plan<list>>(plan_for(p));
  if (p.refused()) return {};
  return [built, threads](arrays& given) {
    back_end machine = interpreting_back_end();
    machine.poisons = true;
    machine.work_per_thread = machine.terms_per_total = 1;
    run_plan(borrowed(*built), budget::limit(machine), arguments_of(given).data(), pleat::cpu{threads});
  };
}

array destination_for(const program& p, const arrays& given, int argument, choices& pick) {
  return {p.arguments[argument].type, given[argument].extent(), random_layout(pick)};
}

struct gradient_case {
  bool is_gpu = false;
  bool is_second_order = false;
  std::function<void(program&)> damage = {};

  outcome operator()(choices& pick, std::string* description) const try {
    machine target{pick.among({16, 32, 0}), pick.one_in(2),      false, 50000,
                   pick.among({32, 32, 1}), pick.among({1, 256})};
    program as_written{target}, forward{target};
    if (is_gpu) target.vector_bytes = 16, target.is_gpu = true;
    program reverse{target};
    for (program* p : {&as_written, &forward}) {
      choices again = pick;
      random_floats(*p, again).add();
    }
    random_floats(reverse, pick).add();
    if (description != nullptr) *description = describe(as_written);

    list<destination> wanted;
    for (const int argument : {0, 1, 3})
      if (!pick.one_in(3) || (argument == 3 && wanted.empty())) wanted.push({argument, false});
    if (is_second_order) {
      turn_into_gradient(reverse, wanted, false);
      for (int a = 4; a < reverse.arguments.size(); ++a) reverse.arguments[a].label.push('1');
    }
    for (destination& each : wanted) each.accumulates = pick.one_in(4);
    turn_into_gradient(reverse, wanted, false);
    const bool is_scheduled = !reverse.refused() && pick.one_in(3);
    if (is_scheduled) add_random_schedule(reverse, pick);
    if (description != nullptr) *description += "which becomes\n" + describe(reverse);

    const plan_runner run_forward = runner_for(forward, 1), run_reverse = runner_for(reverse, 1 + pick.below(3));
    if (!run_forward) return {};
    if (!run_reverse) return is_scheduled || is_second_order ? outcome{} : outcome{true, string_of(reverse.refusal)};
    if (damage) damage(as_written);

    arrays given;
    if (!make_random_call(as_written, run_forward, pick, given).ran) return {};
    for (const int a : {0, 1}) given[a] = filled(given[a], a, -2, 3);
    for (std::size_t a = 4; a < given.size(); ++a) given[a] = filled(given[a], 4, -2, 2);
    return check(as_written, given, wanted, run_reverse, pick);
  } catch (budget::spent) {
    return {};
  } catch (dual_numbers::too_large) {
    return {};
  } catch (const pleat::error& e) {
    return {true, e.what()};
  }

  // `given` ends with the cotangents.
  outcome check(const program& p, arrays given, const list<destination>& wanted, const plan_runner& run,
                choices& pick) const {
    const arrays cotangents(given.begin() + 4, given.end());
    direction_of_change inner;
    for (const destination each : wanted)
      if (is_second_order)
        inner.emplace(each.argument,
                      given.emplace_back(filled(destination_for(p, given, each.argument, pick), 5, -1, 2)));

    // A destination that accumulates starts at 1, and is also an input.
    const std::size_t first = given.size();
    arrays destinations;
    for (const destination each : wanted)
      destinations.push_back(filled(destination_for(p, given, each.argument, pick), 0, 1, 1));
    for (int i = 0; i < wanted.size(); ++i)
      if (wanted[i].accumulates) given.push_back(array::alias_of(destinations[i]));
    for (const array& each : destinations) given.push_back(array::alias_of(each));
    run(given);
    given.resize(first, given[0]);

    direction_of_change gradients;
    for (int i = 0; i < wanted.size(); ++i) {
      array& got = gradients.emplace(wanted[i].argument, destinations[i]).first->second;
      if (wanted[i].accumulates)
        for_each_point(got.extent(),
                       [&](const point& at) { got.set(at, to_cell(from_cell<double>(got.get(at)) - 1)); });
    }
    return {true, gradient_mismatch(p, given, cotangents, gradients, is_second_order ? &inner : nullptr, 1 << 22)};
  }
};

}  // namespace

TEST_CASE("no gradient differs from the oracle's") { CHECK(fuzz_as_asked(1500, gradient_case{}) == ""); }

TEST_CASE("no gradient on a GPU differs from the oracle's") { CHECK(fuzz_as_asked(500, gradient_case{true}) == ""); }

TEST_CASE("no gradient of a gradient differs from the oracle's") {
  CHECK(fuzz_as_asked(300, gradient_case{false, true}) == "");
}

TEST_CASE("the fuzzer catches a gradient of the wrong updates") {
  const auto drop_last_update = [](program& p) {
    stage_info& output = p.stages[p.outputs[0]];
    if (output.definitions.size() > 1) output.definitions.pop();
  };
  CHECK_THAT(fuzz(0, 500, gradient_case{false, false, drop_last_update}).report, ContainsSubstring(", not "));
}
