// The values that a definition gives, once they are seen to be the oracle's.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/pleat.hpp>

#include "support/interpreted.hpp"

using Catch::Matchers::ContainsSubstring;
using support::array_of;
using support::definition_code;

using ints = std::vector<int>;
using floats = std::vector<float>;

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr float infinite = std::numeric_limits<float>::infinity();

// Runs with producers computed for whole runs and for single points, on one thread and on three.
inline support::arrays checked_run(const definition_code& define, const support::arrays& given) {
  support::arrays result;
  for (const int min_run : {support::test_machine.min_run, 1}) {
    support::machine target = support::test_machine;
    target.min_run = min_run;
    support::interpreted pipeline(define, target);
    CAPTURE(min_run);
    pipeline.run(result = given);  // Throws a refusal's text.
    CHECK_THAT(pipeline.mismatch(given, 3), Catch::Matchers::Equals(""));
  }
  return result;
}

// The only output, first index fastest.
template <class T = int>
std::vector<T> results(std::initializer_list<pleat::interval> region, const definition_code& define,
                       support::arrays arguments = {}) {
  arguments.emplace_back(support::element_of<T>, support::box_of(region));
  return support::values_of<T>(checked_run(define, arguments).back());
}

// f(in(x)), for each value of the input.
template <class In, class Function> auto mapped(std::initializer_list<In> values, Function f) {
  using T = typename decltype(f(pleat::expr<In>{}))::value_type;
  const auto define = [&](pleat::graph& g) {
    const pleat::axis x{g, "x"};
    const pleat::input<In, 1> in{g, "in"};
    const pleat::stage<T, 1> out{g, "out"};
    out(x) = f(pleat::expr<In>(in(x)));
    g.output(out);
  };
  return results<T>({{0, static_cast<int>(values.size())}}, define, {array_of(values)});
}

inline std::string refusal_of(const definition_code& define) { return support::interpreted(define).refusal(); }

// What most definitions here begin by declaring.
struct line {
  pleat::graph& g;
  pleat::axis x{g, "x"}, xo{g, "xo"}, xi{g, "xi"}, a{g, "a"}, b{g, "b"};
  pleat::stage<int, 1> f{g, "f"}, out{g, "out"};
};

// A definition whose output is `out`.
inline definition_code on_line(const std::function<void(const line&)>& body) {
  return [body](pleat::graph& g) {
    const line l{g};
    body(l);
    g.output(l.out);
  };
}
