// A definition's gradient, built at run time and run by the interpreters of both back ends.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include <pleat/gradient/whole_pipeline.hpp>
#include <pleat/pleat.hpp>

#include "dual_oracle.hpp"
#include "support/interpreted_gpu.hpp"

namespace support {

using numbers = std::vector<double>;

inline array doubles(std::initializer_list<double> values, int begin = 0) { return array_of<double>(values, begin); }
inline array real_param(double value) { return array::param(to_raw(value)); }
inline array scalar(double value) {
  array a(element::f64, {0, false});
  a.set({}, to_raw(value));
  return a;
}
inline array random_doubles(std::initializer_list<pleat::interval> box, unsigned seed) {
  return filled({element::f64, box_of(box)}, seed, -3, 4);
}

class differentiated {
 public:
  // `wanted` are places among the arguments.
  differentiated(const definition_code& define, const std::vector<int>& wanted, machine target = test_machine)
      : wanted_(wanted),
        reverse_([=](pleat::graph& g) {
          define(g);
          list<destination> destinations;
          for (const int argument : wanted) destinations.push({argument_id{argument}, false});
          turn_into_gradient(pleat::detail::access::program_of(g), destinations, false);
        }),
        cpu(reverse_, target) {
    define(forward_);
  }

  // `given` are the arguments, then the cotangents. Returns the gradients.
  direction_of_change on_cpu(const arrays& given, int threads = 2) {
    arrays all = with_destinations(given);
    cpu.run(all, threads);
    return destinations_in(all);
  }

  direction_of_change on_gpu(const arrays& given, const emulator& where = {}) {
    arrays all = with_destinations(given);
    interpreted_gpu gpu(reverse_);
    REQUIRE(gpu.refusal() == "");
    run_interpreted(borrowed(gpu.plan), all, where);
    return destinations_in(all);
  }

  gpu_plan<list> plan_for_gpu() const { return interpreted_gpu(reverse_).plan; }

  // Both back ends must give just these.
  void expect(const arrays& given, const std::vector<numbers>& expected) {
    for (const direction_of_change& got : {on_cpu(given), on_gpu(given)})
      for (std::size_t i = 0; i < wanted_.size(); ++i) CHECK(values_of<double>(got.at(wanted_[i])) == expected[i]);
  }

  // Beside the oracle.
  std::string mismatch(const arrays& given) { return mismatch_of(on_cpu(given), given); }
  std::string mismatch_on_gpu(const arrays& given, const emulator& where = {}) {
    return mismatch_of(on_gpu(given, where), given);
  }

  int64 bytes_held() const { return cpu.counts().most_bytes_held; }

  // Of every stage whose label starts so.
  int64 points_of(std::string_view start) const { return cpu.counts().total(cpu.counts().points, start); }
  int64 scalar_points_of(std::string_view start) const { return cpu.counts().total(cpu.counts().scalar_points, start); }

  // In the plain kernels of all the definitions.
  int instructions_in_all(opcode op) const {
    const plan<table>& tables = cpu.tables();
    int count = 0;
    for (const plan_definition& each : tables.definitions) {
      if (each.kernels.size() == 0) continue;
      for (const instruction& i : tables.code[tables.kernels[each.kernels.end - 1].code]) count += i.op == op ? 1 : 0;
    }
    return count;
  }

 private:
  std::string mismatch_of(const direction_of_change& got, const arrays& given) {
    const program& p = pleat::detail::access::program_of(forward_);
    return gradient_mismatch(p, given, {given.begin() + p.arguments.size(), given.end()}, got);
  }

  arrays with_destinations(arrays all) {
    const program& p = pleat::detail::access::program_of(forward_);
    for (const int argument : wanted_)
      all.push_back(p.arguments[argument_id{argument}].stage != none
                        ? all[argument].blank()
                        : array(p.arguments[argument_id{argument}].type, {0, false}));
    return all;
  }

  direction_of_change destinations_in(const arrays& all) const {
    direction_of_change found;
    for (std::size_t i = 0; i < wanted_.size(); ++i) found.emplace(wanted_[i], all[all.size() - wanted_.size() + i]);
    return found;
  }

  std::vector<int> wanted_;
  definition_code reverse_;
  pleat::graph forward_{test_machine};

 public:
  interpreted cpu;
};

}  // namespace support
