// Ranges whose ends vary, argmin, repeat_while, and reductions that share a loop or a result.
#include <catch2/generators/catch_generators.hpp>

#include "gradient/differentiated.hpp"
#include "results.hpp"

using namespace pleat;
using namespace std;  // Every function must survive this.
using support::box_of, support::doubles, support::element, support::opcode;

namespace {

constexpr int lowest_int = numeric_limits<int>::min();
constexpr int highest_int = numeric_limits<int>::max();

// The place and the value that argmin or argmax finds among some terms.
template <class T> pair<int, T> extreme_of(initializer_list<T> terms, bool is_least) {
  const definition_code define = [&](graph& g) {
    const input<T, 1> in{g, "in"};
    const range r{g, "r", in.begin(0), in.end(0)};
    const stage<int, 0> place{g, "place"};
    const stage<T, 0> value{g, "value"};
    const auto [at, extreme] = is_least ? argmin(r, in(r)) : argmax(r, in(r));
    place() = at;
    value() = extreme;
    g.output(place, value);
  };
  const support::arrays given{array_of(terms, 10), {element::i32, {0, false}}, {support::element_of<T>, {0, false}}};
  CHECK(support::interpreted_gpu(define).mismatch(given) == "");
  const support::arrays got = checked_run(define, given);
  return {support::values_of<int>(got[1])[0], support::values_of<T>(got[2])[0]};
}

// Over ranges, in the fastest kernel.
int loops_in(support::interpreted& pipeline, string_view label, int ordinal = 0) {
  int count = 0;
  for (const support::instruction& i : pipeline.tables().code[pipeline.fastest_kernel(label, ordinal).code])
    count += i.op == opcode::loop && i.count == 2 && !is_branch(i) ? 1 : 0;
  return count;
}

// Halves each number until it is at most 1. The loop's limit is the param.
void halvings(graph& g) {
  const axis x{g, "x"};
  const input<double, 1> in{g, "in"};
  const input<double, 1> factors{g, "factors"};
  const param<int> limit{g, "limit"};
  const stage<double, 1> out{g, "out"};
  const auto [value, count] = repeat_while(
      limit, tuple{in(x), 0}, [](auto v, auto) { return v > 1; },
      [&](auto v, auto steps) { return tuple{v * edge_clamp(factors)(steps), steps + 1}; });
  out(x) = value;
  g.output(out);
}

}  // namespace

TEST_CASE("argmin and argmax skip NaN, take the earliest of equals, and give the range's begin for nothing") {
  CHECK(extreme_of<float>({3, not_a_number, 1, 1, 5, 5}, true) == pair{12, 1.f});
  CHECK(extreme_of<float>({not_a_number, 3, 1, 5, 5}, false) == pair{13, 5.f});
  CHECK(extreme_of<float>({not_a_number, infinite, infinite}, true) == pair{11, infinite});
  CHECK(extreme_of<float>({not_a_number, not_a_number}, false) == pair{10, -infinite});
  CHECK(extreme_of<float>({}, true) == pair{10, infinite});
  CHECK(extreme_of<int>({highest_int, highest_int}, true) == pair{10, highest_int});
  CHECK(extreme_of<int>({lowest_int, 7, 7}, false) == pair{11, 7});
  CHECK(extreme_of<uint8_t>({9, 200, 3}, true) == pair{12, uint8_t{3}});
}

TEST_CASE("over two ranges, the one declared first runs fastest, and the place can index a stage") {
  const ints got = results({{0, 3}}, on_line([](const line& l) {
                             const range i{l.g, "i", 0, 3};
                             const range j{l.g, "j", 0, 40};
                             l.f(l.x) = 100 * l.x;
                             l.f.compute_root();
                             const auto [row, column, least] = argmin(j, i, select(i + j == l.x + 1, 0, 1));
                             l.out(l.x) = l.f(row) + column + least;
                           }));
  CHECK(got == ints{1, 2, 102});
}

TEST_CASE("a range's ends may use axes, earlier ranges and data") {
  const auto of = [](const function<void(const line&)>& body) { return results({{0, 5}}, on_line(body)); };
  CHECK(of([](const line& l) {
          const range j{l.g, "j", 0, l.x + 1};
          l.out(l.x) = sum(j, j);
        }) == ints{0, 1, 3, 6, 10});
  CHECK(of([](const line& l) {
          const range i{l.g, "i", 0, l.x};
          const range j{l.g, "j", i, 3};
          l.out(l.x) = sum(i, j, 1) * 100 + cast<int>(select(l.x > 0, mean(i, j, j * 30), 0));
        }) == ints{0, 330, 536, 640, 640});
  CHECK(of([](const line& l) {
          const range j{l.g, "j", 3, l.x};
          l.out(l.x) = maximum(j, j);
        }) == ints{lowest_int, lowest_int, lowest_int, lowest_int, 3});
}

TEST_CASE("an update runs a range inside the range that its ends use") {
  // Forward substitution, with a matrix of ones.
  const ints solved = results({{0, 6}}, on_line([](const line& l) {
                                const range i{l.g, "i", 0, 6};
                                const range j{l.g, "j", 0, i};
                                l.out(l.x) = l.x * l.x;
                                l.out(i) -= l.out(j);
                              }));
  CHECK(solved == ints{0, 1, 3, 5, 7, 9});
}

TEST_CASE("a fixed range that is declared first runs inside one whose ends vary") {
  const definition_code digits = [](graph& g) {
    const axis i{g, "i"};
    const range r{g, "r", 1, 3}, s{g, "s", 0, i};
    const stage<int, 1> out{g, "out"};
    out(i) = 0;
    out(i) = out(i) * 10 + r + 2 * s;
    g.output(out);
  };
  CHECK(results({{0, 4}}, digits) == ints{0, 12, 1234, 123456});
  CHECK(support::interpreted_gpu(digits).mismatch({{element::i32, box_of({{0, 4}})}}) == "");
}

TEST_CASE("a range takes only the steps between its ends") {
  // Were the loop to run over the bounds of its ends, it would not finish.
  const definition_code define = [](graph& g) {
    const axis x{g, "x"};
    const input<int, 1> starts{g, "starts"};
    const range k{g, "k", starts(x), starts(x) + 2};
    const stage<int, 1> out{g, "out"};
    out(x) = sum(k, k % 10);
    out(x) += k % 2;
    g.output(out);
  };
  const support::array starts = array_of<int>({-2'000'000'000, 3, 2'000'000'005, 0, 1, 2, 3, 4, -1'000'000'001});
  CHECK(results({{0, 9}}, define, {starts}) == ints{2, 8, 12, 2, 4, 6, 8, 10, 10});
}

TEST_CASE("a sparse row takes four terms at each step, in a kernel for arrays with no gaps") {
  support::interpreted rows([](graph& g) {
    const axis i{g, "i"};
    const input<int, 1> start{g, "start"};
    const input<int, 1> value{g, "value"};
    const range k{g, "k", clamp(start(i), 0, 24), clamp(start(i + 1), 0, 24)};
    const stage<int, 1> out{g, "out"};
    out(i) = sum(k, value(k));
    g.output(out);
  });
  CHECK(loops_in(rows, "out") == 2);
  for (const support::layout shape : {support::layout::dense, support::layout::reversed}) {
    const support::array values = support::filled({element::i32, box_of({{0, 24}}), shape}, 1, 0, 1000);
    CHECK(rows.mismatch({array_of({0, 0, 3, 7, 16, 2, 99}), values, {element::i32, box_of({{0, 6}})}}) == "");
    CHECK(rows.scalar_points("out") == (shape == support::layout::dense ? 0 : 6));
  }
}

TEST_CASE("the place of a narrow term is as narrow, if its range is short") {
  const auto carries_wide_places = [](int end) {
    support::interpreted best([=](graph& g) {
      const axis x{g, "x"};
      const range d{g, "d", end - 40, end};
      const stage<int, 1> out{g, "out"};
      out(x) = argmin(d, cast<std::uint16_t>((x - d) * (x - d) % 97)).get<0>();
      g.output(out);
    });
    CHECK(best.mismatch({{element::i32, box_of({{0, 70}})}}) == "");
    return ranges::any_of(best.tables().code[best.fastest_kernel("out").code], [](const support::instruction& i) {
      return i.op == opcode::accumulator && support::type_in(i.out) == element::i32;
    });
  };
  CHECK_FALSE(carries_wide_places(32767));
  CHECK(carries_wide_places(32790));
}

TEST_CASE("a range is bounded by the bounds of its ends") {
  support::interpreted triangle([](graph& g) {
    const axis x{g, "x"};
    const input<int, 1> in{g, "in"};
    const range j{g, "j", 0, x + 1};
    const stage<int, 1> out{g, "out"};
    out(x) = sum(j, in(j));
    g.output(out);
  });
  support::arrays given{array_of<int>({1, 2, 3}), {element::i32, box_of({{0, 4}})}};
  CHECK_THROWS_WITH(triangle.run(given), ContainsSubstring("has [0, 3) in dimension 0, but [0, 4) is needed"));
}

TEST_CASE("repeat_while stops each point on its own, and the loop when all have stopped") {
  const support::arrays given{doubles({0.5, 8, 3, 1000}), doubles({0.5}), support::array::param(highest_int)};
  CHECK(results<double>({{0, 4}}, halvings, given) == vector{0.5, 1.0, 0.75, 1000.0 / 1024});
  support::arrays cut_short = given;
  cut_short[2] = support::array::param(2);
  CHECK(results<double>({{0, 4}}, halvings, cut_short) == vector{0.5, 2.0, 0.75, 250.0});
}

TEST_CASE("a limit may vary, a state may start as constants, and loops nest") {
  const ints got = results(
      {{-1, 4}}, on_line([](const line& l) {
        const auto always = [](auto) { return true; };
        const auto doubled = [&](auto n) {
          return repeat_while(100, n, [&](auto k) { return k < 2 * n; }, [](auto k) { return k + 1; });
        };
        const auto power = repeat_while(l.x, 1, always, doubled);
        l.out(l.x) = power + 100 * repeat_while(9, 0, [&](auto k) { return k < l.x; }, [](auto k) { return k + 1; });
      }));
  CHECK(got == ints{1, 1, 102, 204, 308});
}

TEST_CASE("a loop's gradient needs memory for the steps that are taken, not for its limit") {
  const auto call_with = [](int limit) {
    return support::arrays{doubles({0.5, 8, 3}), doubles({0.5, 0.25}), support::array::param(limit),
                           doubles({1, 1, 1})};
  };
  // The factors are found as it runs, so it keeps a history.
  support::differentiated both(halvings, {0, 1});
  both.expect(call_with(10), {{1, 0.125, 0.125}, {2.75, 5.5}});
  const auto bytes = both.bytes_held();
  CHECK(both.mismatch(call_with(1'000'000)) == "");
  CHECK(both.bytes_held() == bytes);
  CHECK(both.points_of("the history of") > 0);

  // Here it carries the one derivative along.
  support::differentiated of_start(halvings, {0});
  of_start.expect(call_with(highest_int), {{1, 0.125, 0.125}});
  CHECK(of_start.points_of("the history of") == 0);
}

TEST_CASE("steps that a point does not take add nothing to its gradient, not even a NaN") {
  const bool keeps_history = GENERATE(false, true);
  const definition_code define = [=](graph& g) {
    const axis x{g, "x"};
    const input<double, 1> in{g, "in"};
    const stage<double, 1> out{g, "out"};
    const auto [value, count] = repeat_while(
        5, tuple{in(x), 0}, [](auto v, auto) { return v > 3; },
        [&](auto v, auto steps) {
          return tuple{sqrt(v) + (keeps_history ? expr(0 * edge_clamp(in)(steps)) : expr(0.0 * v)), steps + 1};
        });
    out(x) = value;
    g.output(out);
  };
  support::differentiated(define, {0}).expect({doubles({-1, 0, 16}), doubles({1, 1, 1})}, {{1, 1, 1.0 / 32}});
}

TEST_CASE("a gradient that pleat cannot give is refused with its cure") {
  const auto refusal_for = [](const function<void(graph&, axis, input<double, 1>, stage<double, 1>)>& body) {
    const definition_code define = [&](graph& g) {
      const input<double, 1> in{g, "in"};
      const stage<double, 1> out{g, "out"};
      body(g, axis{g, "x"}, in, out);
      g.output(out);
    };
    return support::differentiated(define, {0}).cpu.refusal();
  };
  CHECK_THAT(refusal_for([](graph& g, axis x, input<double, 1> in, stage<double, 1> out) {
               const range i{g, "i", 0, 4};
               const range j{g, "j", 0, i};
               out(x) = in(x);
               out(i) -= out(j);
             }),
             ContainsSubstring("give the range fixed ends"));
  CHECK_THAT(refusal_for([](graph&, axis x, input<double, 1> in, stage<double, 1> out) {
               const auto step = [&](auto v) { return edge_clamp(in)(cast<int>(v)); };
               out(x) = repeat_while(x, in(x), [](auto v) { return v > 0; }, step);
             }),
             ContainsSubstring("write the limit as min(limit, most)"));
}

TEST_CASE("sums over one range that read one stage run as one loop, unless one needs the other") {
  const auto loops_for = [](bool needs_the_first) {
    support::interpreted pipeline([&](graph& g) {
      const axis x{g, "x"};
      const input<float, 2> in{g, "in"};
      const range r{g, "r", 0, 5};
      const stage<float, 1> out{g, "out"};
      const expr<float> first = sum(r, in(x, r));
      out(x) = first * sum(r, in(x, r) * (needs_the_first ? first : expr(in(x, r)))) + maximum(r, in(x, r));
      g.output(out.vectorize(x));
    });
    const support::array in = support::filled({element::f32, box_of({{0, 20}, {0, 5}})}, 1, 0, 9);
    CHECK(pipeline.mismatch({in, {element::f32, box_of({{0, 20}})}}) == "");
    return loops_in(pipeline, "out");
  };
  CHECK(loops_for(false) == 1);
  CHECK(loops_for(true) == 2);
}

TEST_CASE("a reduction is computed once for all the points that share it") {
  const bool is_scheduled = GENERATE(false, true);
  support::interpreted centring([&](graph& g) {
    const axis x{g, "x"};
    const axis y{g, "y"};
    const input<float, 2> in{g, "in"};
    const range r{g, "r", 0, in.extent(1)};
    const stage<float, 2> out{g, "out"};
    const stage<float, 2> twice{g, "twice"};
    twice(x, y) = 2 * in(x, y);
    out(x, y) = twice(x, y) - sum(r, in(x, r));
    g.output(out);
    if (is_scheduled) twice.compute_at(out.parallel(y).vectorize(x), y);
  });
  const support::array in = support::filled({element::f32, box_of({{0, 20}, {0, 50}})}, 1, 0, 9);
  CHECK(centring.mismatch({in, in.blank()}) == "");
  CHECK(loops_in(centring, "out") == 0);
}

TEST_CASE("a reduction is computed once for all the steps of one round it") {
  support::interpreted variances([](graph& g) {
    const axis x{g, "x"};
    const input<float, 2> in{g, "in"};
    const range r{g, "r", 0, in.extent(1)};
    const stage<float, 1> out{g, "out"};
    const auto offset = in(x, r) - sum(r, in(x, r));
    out(x) = sum(r, abs(offset));
    g.output(out);
  });
  const support::array in = support::filled({element::f32, box_of({{0, 20}, {0, 50}})}, 1, 0, 9);
  CHECK(variances.mismatch({in, {element::f32, box_of({{0, 20}})}}) == "");
  CHECK(loops_in(variances, "out") == 1);
}

TEST_CASE("few points share out the long sums that are computed for them") {
  support::interpreted distances([](graph& g) {
    const axis i{g, "i"};
    const input<int, 1> in{g, "in"};
    const range j{g, "j", 0, in.extent(0)};
    const stage<int, 1> out{g, "out"};
    out(i) = sum(j, abs(in(j)-in(i))) + 1;
    g.output(out);
  });
  const support::array in = support::filled({element::i32, box_of({{0, 2100}})}, 1, 0, 9);
  support::arrays given{in, in.blank()};
  distances.run(given, 2);
  CHECK(distances.counts().parallel_loops > 0);
}

TEST_CASE("the sums of a vec along rows are one update") {
  support::interpreted totals([](graph& g) {
    const axis y{g, "y"};
    const input<float, 2> in{g, "in"};
    const range r{g, "r", 0, in.extent(0)};
    const stage<vec<float, 3>, 1> out{g, "out"};
    out(y) = sum(r, vec{in(r, y), in(r, y) * in(r, y), abs(in(r, y))});
    g.output(out);
  });
  const support::array in = support::filled({element::f32, box_of({{0, 300}, {0, 5}})}, 1, -9, 9);
  CHECK(totals.mismatch({in, {element::f32, box_of({{0, 5}, {0, 3}}), support::layout::compound}}) == "");
  CHECK(totals.tables().bounds.order.size() == 3);
}

TEST_CASE("with no schedule, the softmax of rows takes each exponential once") {
  support::interpreted softmax([](graph& g) {
    const axis x{g, "x"};
    const axis y{g, "y"};
    const input<float, 2> in{g, "in"};
    const range r{g, "r", 0, in.extent(0)};
    const stage<float, 2> weight{g, "weight"};
    const stage<float, 2> out{g, "out"};
    weight(x, y) = exp(in(x, y) - maximum(r, in(r, y)));
    out(x, y) = weight(x, y) / sum(r, weight(r, y));
    g.output(out);
  });
  CHECK(softmax.instructions(opcode::exp, "out") == 0);
  CHECK_FALSE(softmax.tables().stages[softmax.stage_labelled("weight")].is_whole);
}

TEST_CASE("with no schedule, the variance of each row is vectorised along the row") {
  support::interpreted variances([](graph& g) {
    const axis y{g, "y"};
    const input<float, 2> in{g, "in"};
    const range r{g, "r", 0, in.extent(0)};
    const stage<float, 1> centre{g, "centre"};
    const stage<float, 1> out{g, "out"};
    centre(y) = sum(r, in(r, y));
    out(y) = sum(r, (in(r, y) - centre(y)) * (in(r, y) - centre(y)));
    g.output(out);
  });
  CHECK(variances.instructions(opcode::across_lanes, "out", 1) > 0);
}

TEST_CASE("a loop of no steps needs nothing of the stages that only it reads") {
  const auto define = [](graph& g) {
    const axis x{g, "x"};
    const input<double, 1> in{g, "in"};
    const param<bool> is_wanted{g, "is_wanted"};
    const range once{g, "once", 0, cast<int>(is_wanted)};
    const stage<double, 1> whole{g, "whole"}, near{g, "near"}, out{g, "out"};
    whole(x) = 2 * edge_clamp(in)(x);
    near(x) = whole(x - 1) + whole(x + 1);
    out(x) = in(x) + sum(once, near(x - 1) * near(x + 1));
    whole.compute_root();
    const axis tile{g, "tile"};
    if (g.target().is_gpu()) {
      out.gpu_tile(x, 32);
      near.compute_at(out, x);
    } else {
      out.split(x, tile, x, 32).vectorize(x);
      near.compute_at(out, tile);
    }
    g.output(out);
  };
  support::interpreted on_cpu(define);
  support::interpreted_gpu on_gpu(define);
  const support::array in = support::random_doubles({{0, 100}}, 1);
  for (const int is_wanted : {0, 1}) {
    const support::arrays given{in, support::array::param(is_wanted), in.blank()};
    CHECK(on_cpu.mismatch(given) == "");
    CHECK(on_gpu.mismatch(given) == "");
    CHECK(on_cpu.points("whole") == is_wanted * 104);
  }
}
