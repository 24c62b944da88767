// Writes a test file of random programs, in the language as a user would write them, with one program for each seed.
// Usage: write_programs <file> <header that defines `tested`> cpu|gpu <first seed> <count> <most instructions>
#include <fstream>
#include <iostream>

#include "../interpreted_gpu.hpp"
#include "compiled.hpp"
#include "reversed.hpp"

using namespace support;

namespace {

constexpr int calls_tried = 16;
constexpr int schedules_tried = 30;

// A file must compile for any of them.
std::vector<machine> machines_for(bool is_gpu) {
  if (is_gpu) return {{.vector_bytes = 16, .has_fma = true, .is_gpu = true}};
  return {{.vector_bytes = 32, .has_fma = true}, {.vector_bytes = 16}, {.vector_bytes = 64, .has_fma = true}};
}

class program_writer {
 public:
  program_writer(bool is_gpu, int most_instructions) : is_gpu_(is_gpu), most_instructions_(most_instructions) {}

  std::map<std::string, int> redrawn;  // By reason.

  std::string text_for(int seed) {
    for (int draw = 0;; ++draw) {
      const drawn_program drawn(seed, draw);
      program p = graph_of(drawn, accepted_schedule(drawn, seed), machines_for(is_gpu_)[0]);
      const std::string schedule = drawn.is_gradient ? "" : source_of_schedule(p);
      const std::vector<int> calls = calls_to_make(drawn, p);
      if (!calls.empty()) return definition_of(drawn, seed, schedule) + test_of(drawn, seed, draw, calls);
    }
  }

 private:
  static program graph_of(const drawn_program& drawn, std::optional<choices> schedule, machine target) {
    program p = model::program_for(drawn.written, target);
    if (schedule) add_random_schedule(p, *schedule);
    if (drawn.is_gradient) reverse(p, drawn.wanted);
    return p;
  }

  // Gradients, and a quarter of the rest, are left to the automatic schedule.
  std::optional<choices> accepted_schedule(const drawn_program& drawn, int seed) {
    for (int attempt = 0; attempt < schedules_tried && !drawn.is_gradient && seed % 4 != 0; ++attempt) {
      choices schedule(static_cast<std::uint64_t>(seed) * schedules_tried + attempt);
      const auto accepts = [&](machine target) {
        program p = graph_of(drawn, schedule, target);
        is_gpu_ ? void(gpu_plan_for(p)) : void(plan_for(p));
        return !p.refused();
      };
      if (std::ranges::all_of(machines_for(is_gpu_), accepts)) return schedule;
      ++redrawn["schedules that were refused"];
    }
    return {};
  }

  // Those that the interpreter gets through. Where it goes wrong the program is kept, so that its test fails.
  std::vector<int> calls_to_make(const drawn_program& drawn, program& p) {
    const plan<list> on_cpu = is_gpu_ ? plan<list>{} : plan_for(p);
    const gpu_plan<list> on_gpu = is_gpu_ ? gpu_plan_for(p) : gpu_plan<list>{};
    if (p.refused()) return {0};
    if (on_cpu.code.size() + on_gpu.sources.code.size() > most_instructions_) {
      ++redrawn["programs too long to compile"];
      return {};
    }
    const runner emulated = [&](arrays& given) { run_within_budget(borrowed(on_gpu), given, {}); };
    const runner call = in_order_of_plan(is_gpu_ ? emulated : runner_for(on_cpu, 1), drawn.wanted);
    std::vector<int> calls;
    for (int number = 0; number < calls_tried; ++number) {
      const outcome each = drawn.check_call(number, call, true);
      if (each.compared > 0 || !each.failure.empty()) calls.push_back(number);
    }
    if (calls.empty()) ++redrawn["programs with no call that could be checked"];
    return calls;
  }

  static std::string definition_of(const drawn_program& drawn, int seed, const std::string& schedule) {
    return "\nconstexpr void program_" + std::to_string(seed) + "(graph& g) {\n" + source_of(drawn.written) + schedule +
           "}\n";
  }

  static std::string call_of(const drawn_program& drawn, int seed) {
    const model::pipeline& written = drawn.written;
    int place = 0;
    const auto next = [&] { return "(given[" + std::to_string(place++) + "])"; };
    const auto view = [&](const std::string& qualifier, model::type t, int rank) {
      return "support::typed<" + qualifier + name_of(t) + ", " + std::to_string(rank) + ">" + next();
    };
    std::string arguments, names;
    for (const int input : {model::edged, model::raw})
      arguments += ", " + view("const ", written.type_of(input), written.stages[input].rank);
    for (const int param : {model::shift, model::gain})
      arguments += std::string(", support::value_of_param<") + name_of(written.type_of(param)) + ">" + next();
    for (const int output : written.outputs)
      arguments +=
          ", " + view(drawn.is_gradient ? "const " : "", written.stages[output].holds, written.stages[output].rank);
    for (const auto [a, accumulates] : drawn.wanted) {
      const std::string destination = view("", written.type_of(a), a == model::gain ? 0 : written.stages[a].rank);
      arguments += ", " + (accumulates ? "pleat::accumulate(" + destination + ")" : destination);
      names += std::string(", \"") + model::argument_names[a] + "\"";
    }
    const std::string callee = drawn.is_gradient ? "tested::gradient" : "tested::pipeline";
    return callee + "<program_" + std::to_string(seed) + names + ">(" + arguments.substr(2) + ")";
  }

  std::string test_of(const drawn_program& drawn, int seed, int draw, const std::vector<int>& calls) const {
    std::string numbers;
    for (const int number : calls) numbers += (numbers.empty() ? "" : ", ") + std::to_string(number);
    const std::string name = std::string("the compiled ") + (drawn.is_gradient ? "gradient" : "pipeline") +
                             " of seed " + std::to_string(seed) + (is_gpu_ ? " on a GPU" : "");
    return "\nTEST_CASE(\"" + name + " agrees with the oracle\") {\n  tested::skip_if_absent();\n" +
           "  const support::runner call = [](support::arrays& given) { " + call_of(drawn, seed) + "; };\n" +
           "  const support::drawn_program drawn(" + std::to_string(seed) + ", " + std::to_string(draw) + ");\n" +
           "  CHECK(drawn.check_calls({" + numbers + "}, call, " + (is_gpu_ ? "true" : "detail::host.has_fma") +
           ") == \"\");\n}\n";
  }

  bool is_gpu_;
  int most_instructions_;
};

}  // namespace

int main(int count, char** given) {
  if (count != 7) {
    std::cerr << "usage: write_programs <file> <header> cpu|gpu <first seed> <count> <most instructions>\n";
    return 2;
  }
  const int first = std::stoi(given[4]), programs = std::stoi(given[5]);
  program_writer writer(std::string_view(given[3]) == "gpu", std::stoi(given[6]));
  std::string text = std::string("#include <catch2/catch_test_macros.hpp>\n\n#include \"") + given[2] +
                     "\"\n#include \"support/random/compiled.hpp\"\n#include \"support/random/spellings.hpp\"\n\n"
                     "using namespace pleat;\nusing namespace spellings;\n\nnamespace {\n";
  for (int seed = first; seed < first + programs; ++seed) text += writer.text_for(seed);
  std::ofstream file(given[1]);
  file << text << "\n}  // namespace\n" << std::flush;

  std::cout << "Wrote " << programs << " random programs, from seed " << first;
  for (const auto& [reason, times] : writer.redrawn) std::cout << "; redrew " << reason << ": " << times;
  std::cout << '\n';
  return file ? 0 : 1;
}
