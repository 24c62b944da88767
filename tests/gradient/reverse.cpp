// The reverse pass: known faults, every operation's slope, what it leaves out, and what it holds.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "differentiated.hpp"
#include "gallery/bilateral_grid.hpp"
#include "gallery/deblur.hpp"
#include "gallery/harris.hpp"
#include "gallery/readme_blur.hpp"
#include "gallery/unsharp.hpp"
#include "gallery/wave.hpp"

using namespace pleat;
using Catch::Matchers::ContainsSubstring;
using support::arrays, support::differentiated, support::doubles, support::numbers, support::random_doubles,
    support::real_param, support::scalar;

namespace {

constexpr double infinity = detail::infinity;

// Its arguments are the input "a" and the param "k".
struct along_a_line {
  graph& g;
  axis i{g, "i"};
  input<double, 1> a{g, "a"};
  param<double> k{g, "k"};
  stage<double, 1> f{g, "f"};
  stage<double, 0> total{g, "total"};
  range all{g, "all", a.begin(0), a.end(0)};
};

template <class Body> support::definition_code line_definition(Body body) {
  return [=](graph& g) {
    along_a_line s{g};
    g.output(body(s));
  };
}

template <class Body> differentiated pointwise(Body body) {
  return {line_definition([=](along_a_line& s) { return s.f(s.i) = body(s.a(s.i), s.k), s.f; }), {0, 1}};
}

support::array whole(int n) { return support::array::param(n); }

}  // namespace

TEST_CASE("A variable on both sides of an assignment gets a wrong derivative") {
  const auto define = line_definition([](along_a_line& s) {
    s.f(s.i) = s.a(s.i);
    s.f(s.i) *= s.k * s.f(s.i);
    return s.f;
  });
  differentiated(define, {0, 1}).expect({doubles({2, -3}), real_param(5), doubles({1, 1})}, {{20, -30}, {13}});
}

TEST_CASE("NaN reaches the gradient from an arm not taken or a zero cotangent") {
  pointwise([](auto a, auto) {
    return select(a > 0, sqrt(a), 3 * a);
  }).expect({doubles({4, 0, -1}), real_param(0), doubles({1, 1, 1})}, {{0.25, 3, 3}, {0}});
  pointwise([](auto a, auto) {
    return log(a);
  }).expect({doubles({0, 2}), real_param(0), doubles({0, 1})}, {{0, 0.5}, {0}});
  pointwise([](auto a, auto k) {
    return a * k;
  }).expect({doubles({infinity, 2}), real_param(infinity), doubles({0, 1})}, {{0, infinity}, {2}});
  pointwise([](auto a, auto) {
    return sqrt(max(a, 0));
  }).expect({doubles({-1, 4}), real_param(0), doubles({1, 1})}, {{0, 0.25}, {0}});
}

TEST_CASE("pow at a base of 0 gives a NaN slope in a pipeline") {
  differentiated power = pointwise([](auto a, auto k) { return pow(a, k); });
  for (const auto& [exponent, slope] : {std::pair{0.0, 0.0}, {0.5, infinity}, {1, 1}, {1.5, 0}, {2, 0}})
    power.expect({doubles({0}), real_param(exponent), doubles({1})}, {{slope}, {0}});
  pointwise([](auto a, auto) { return pow(a, 3.0); }).expect({doubles({-2}), real_param(0), doubles({1})}, {{12}, {0}});
}

TEST_CASE("At a tie a pipeline's adjoint is lost, halved or counted twice") {
  const arrays tie{doubles({2}), real_param(2), doubles({1})};
  pointwise([](auto a, auto k) { return max(a, k); }).expect(tie, {{1}, {0}});
  pointwise([](auto a, auto k) { return min(k, a); }).expect(tie, {{0}, {1}});
  pointwise([](auto a, auto) { return max(a, a); }).expect(tie, {{1}, {0}});
  pointwise([](auto a, auto k) { return abs(a - k); }).expect(tie, {{0}, {0}});
  pointwise([](auto a, auto) {
    return clamp(a, 0, 1);
  }).expect({doubles({-1, 0, 0.5, 1, 2}), real_param(0), doubles({1, 1, 1, 1, 1})}, {{0, 1, 1, 1, 0}, {0}});

  for (const bool is_scheduled : {false, true}) {
    const auto define = line_definition([=](along_a_line& s) {
      s.total() = maximum(s.all, s.a(s.all));
      if (is_scheduled) {
        s.total.vectorize(s.all, 2).parallel(s.all);
        recomputed(s.total).vectorize(s.all, 2).parallel(s.all);
      }
      return s.total;
    });
    differentiated(define, {0}).expect({doubles({1, 7, 7, 3}), real_param(0), scalar(1)}, {{0, 1, 0, 0}});
  }
}

TEST_CASE("A recurrence whose length is known only at the call gets a wrong gradient") {
  differentiated recurrence(
      [](graph& g) {
        const param<double> a{g, "a"}, q{g, "q"};
        const range t{g, "t", 0, param<int>{g, "n"}};
        const stage<double, 0> s{g, "s"};
        s() = a;
        s() = s() * q + t;
        g.output(s);
      },
      {0, 1});
  for (const auto& [n, d_q] : {std::pair{0, 0.0}, {-2, 0}, {1, 2}, {3, 7}, {1000, 166169000}})
    recurrence.expect({real_param(2), real_param(1), whole(n), scalar(1)}, {{1}, {d_q}});
}

TEST_CASE("The gradient of a running product divides by a zero, and an overwritten element keeps its gradient") {
  const support::array a = doubles({3, 0, 2, 5});
  const auto running = line_definition([](along_a_line& s) {
    const range r{s.g, 1, 4};
    s.f(s.i) = s.a(s.i);
    s.f(r) *= s.f(r - 1);
    return s.f;
  });
  differentiated(running, {0}).expect({a, real_param(0), doubles({1, 1, 1, 1})}, {{1, 39, 0, 0}});

  const auto all = line_definition([](along_a_line& s) { return s.total() = product(s.all, s.a(s.all)), s.total; });
  differentiated(all, {0}).expect({a, real_param(0), scalar(1)}, {{0, 30, 0, 0}});

  const auto overwritten = line_definition([](along_a_line& s) {
    s.f(s.i) = s.a(s.i);
    s.f(1) = s.f(0) * s.f(3);
    return s.f;
  });
  differentiated(overwritten, {0}).expect({a, real_param(0), doubles({1, 10, 100, 1000})}, {{51, 0, 100, 1030}});
}

TEST_CASE("integers, comparisons, discrete updates and detach stop a derivative") {
  const arrays given{doubles({5.5, 2}), real_param(3), doubles({1, 1})};
  pointwise([](auto a, auto k) { return a * cast<int>(a * k) + cast<double>(a > k); }).expect(given, {{16, 6}, {0}});
  pointwise([](auto a, auto k) { return a * detach(a * k); }).expect(given, {{16.5, 6}, {0}});
  const auto discrete = line_definition([](along_a_line& s) {
    const stage<int, 1> n{s.g};
    n(s.i) = cast<int>(s.a(s.i));
    n(s.i) |= 8;
    s.f(s.i) = s.k * n(s.i);
    return s.f;
  });
  differentiated(discrete, {0, 1}).expect(given, {{0, 0}, {23}});
}

TEST_CASE("every operation's slopes match finite differences") {
  using detail::opcode;
  for (int number = 0; number < detail::operation_count; ++number) {
    const auto op = static_cast<opcode>(number);
    const detail::signature about = detail::entry_of(op).about;
    if (!admits(about.takes, detail::element::f64) || is_comparison(op) || op == opcode::select || op == opcode::detach)
      continue;
    differentiated each(
        [&](graph& g) {
          detail::program& p = detail::access::program_of(g);
          detail::node_id in[3] = {detail::no_node, detail::no_node, detail::no_node};
          for (int i = 0; i < 3; ++i)
            if (const auto id = detail::access::emit(param<double>{g, std::string(1, static_cast<char>('a' + i))}, p);
                i < about.arity)
              in[i] = id;
          const stage<double, 0> out{g};
          out() = detail::expr_of<double>(&g, make(p.nodes, op, in[0], in[1], in[2]));
          g.output(out);
        },
        {0, 1, 2});
    const double at[] = {op == opcode::acosh ? 1.7 : 0.7, op == opcode::ldexp ? 2 : 0.3, 0.9};
    const auto got = each.on_cpu({real_param(at[0]), real_param(at[1]), real_param(at[2]), scalar(2)});
    for (int i = 0; i < (op == opcode::ldexp ? 1 : about.arity); ++i) {
      const auto moved = [&](double by) {
        detail::int64 in[3];
        for (int k = 0; k < 3; ++k) in[k] = detail::to_raw(at[k] + (k == i ? by : 0));
        return detail::from_raw<double>(detail::evaluate(op, detail::element::f64, in));
      };
      CAPTURE(about.name, i);
      CHECK(std::abs(support::values_of<double>(got.at(i))[0] - (moved(1e-6) - moved(-1e-6)) / 1e-6) < 1e-7);
    }
  }
}

TEST_CASE("an edge folds back a border of any width, from any distance") {
  for (int rule = 0; rule < 7; ++rule) {
    differentiated each(line_definition([=](along_a_line& s) {
                          const auto at = s.i + cast<int>(s.k);
                          const stage<double, 1> edges[] = {edge_clamp(s.a), edge_wrap(s.a), edge_reflect(s.a),
                                                            edge_symmetric(s.a), edge_constant(s.a, s.k)};
                          if (rule < 5) s.f(s.i) = edges[rule](s.i) * edges[rule](at);
                          if (rule == 5) s.f(s.i) = s.a(clamp(at, 1, s.a.end(0) - 1));
                          if (rule == 6) s.f(s.i) = s.a(max(min(2 * s.i, s.a.end(0) - 1), 0));
                          return s.f;
                        }),
                        {0, 1});
    for (const int size : {1, 2, 21})
      for (const double shift : {0.0, -3.0, 2e6}) {
        CAPTURE(rule, size, shift);
        const support::array a = support::filled({detail::element::f64, support::box_of({{0, size}})}, 1, -1, 1);
        CHECK(each.mismatch({a, real_param(shift), random_doubles({{-30, 45}}, 2)}) == "");
        CHECK(each.bytes_held() < 8000);
      }
  }
}

TEST_CASE("only the ends of a clamp run its margin's sum") {
  differentiated wide(
      [](graph& g) {
        const axis x{g}, y{g};
        const stage<double, 2> out{g};
        out(x, y) = edge_clamp(input<double, 2>{g, "in"})(x, y);
        g.output(out);
      },
      {0});
  // Were every point of the border to run both sums, that would be 2,000 million steps of the interpreter.
  const support::array in = support::filled({detail::element::f64, support::box_of({{0, 1000}, {0, 2}})}, 0, 1, 1);
  const arrays given{in, support::filled({in.type(), support::box_of({{-300, 1300}, {-300, 302}})}, 0, 1, 1)};
  for (const auto& got : {wide.on_cpu(given), wide.on_gpu(given)}) {
    CHECK(detail::from_raw<double>(got.at(0).get({0, 0})) == 301 * 301);
    CHECK(detail::from_raw<double>(got.at(0).get({5, 1})) == 301);
  }
}

TEST_CASE("adding to a destination touches only what a sparse read did, and leaves few columns to scalar code") {
  const auto adding = [](detail::definition_function define) {
    return [=](graph& g) {
      define(g), turn_into_gradient(detail::access::program_of(g), {{pleat::detail::argument_id{0}, true}}, false);
    };
  };
  support::array field = support::filled({detail::element::f32, support::box_of({{0, 64}, {0, 64}})}, 0, 1, 1);
  const support::array in = support::filled(field, 0, 1, 1), alias = support::array::alias_of(field);

  support::interpreted sparse(adding(gallery::wave_misfit));
  arrays given{in, support::array_of<float>({0, 0}), scalar(1), alias, alias};
  sparse.run(given);
  CHECK(sparse.points("the adjoint of field") == 0);
  CHECK(detail::from_raw<float>(field.get({14, 56})) == 2);

  support::interpreted dense(adding(gallery::readme_blur), {.vector_bytes = 64});
  given = {in, real_param(0), in, alias, alias};
  dense.run(given);
  CHECK(dense.scalar_points("the adjoint of in") <= 4 * 64);
}

TEST_CASE("several destinations are computed strip by strip, with what they share") {
  differentiated step(gallery::wave_step, {0, 1, 2});
  const auto field = [](unsigned seed) {
    return support::filled({detail::element::f32, support::box_of({{0, 20}, {0, 150}})}, seed, 0, 1);
  };
  CHECK(step.mismatch({field(1), field(2), field(3), field(4), whole(60), field(5)}) == "");
  CHECK(step.cpu.tables().levels[0].visits.size() == 1);
}

TEST_CASE("a chain of sheared or unequal reads costs about what the pipeline does") {
  for (const bool is_sheared : {true, false}) {
    const auto define = [=](graph& g) {
      axis x{g}, y{g};
      input<double, 2> in{g, "in"};
      stage<double, 2> last = edge_wrap(in);
      for (int n = 0; n < 6; ++n) {
        stage<double, 2> next{g, "link"};
        next(x, y) =
            is_sheared ? expr<double>(last(x + y, y) * last(x, y + x)) : expr<double>(last(x, y) * last(2 * x, y));
        recomputed(last = next.compute_root()).compute_root();
      }
      g.output(last);
    };
    const arrays given{support::filled(random_doubles({{0, 3}, {0, 3}}, 1), 1, 1, 1),
                       random_doubles({{0, 2}, {0, 2}}, 2)};
    support::interpreted forward(define);
    CHECK(forward.mismatch(given) == "");
    differentiated chain(define, {0});
    CHECK(chain.mismatch(given) == "");
    CHECK(chain.points_of("recomputed link") <= 2 * (is_sheared ? 1500 : 140));
  }
}

TEST_CASE("a gradient asks of its inputs what the pipeline does") {
  differentiated stencil(line_definition([](along_a_line& s) { return s.f(s.i) = s.a(s.i - 1) * s.a(s.i + 1), s.f; }),
                         {0});
  stencil.expect({doubles({2, 3, 5, 7, 11}), real_param(0), doubles({1}, 1)}, {{5, 0, 2, 0, 0}});
  stencil.expect({doubles({2, 3}), real_param(0), doubles({})}, {{0, 0}});
  CHECK_THROWS_WITH(stencil.on_cpu({doubles({2, 3}), real_param(0), doubles({1}, 1)}),
                    "pleat: input 'a' has [0, 2) in dimension 0, but [0, 3) is needed");
}

TEST_CASE("stencils and resampling are gathered, in vectors") {
  const auto define = [](graph& g) {
    const axis x{g}, y{g};
    const input<double, 2> in{g, "in"};
    const stage<double, 2> half{g}, out{g};
    const range r{g, -1, 3};
    half(x, y) = sum(r, edge_clamp(in)(2 * x + r, y) * r);
    out(x, y) = half(x / 2, y) * half(x / 2 + 1, y + 1);
    g.output(out);
  };
  differentiated resampled(define, {0});
  CHECK(resampled.mismatch({random_doubles({{0, 200}, {0, 6}}, 1), random_doubles({{0, 200}, {0, 6}}, 2)}) == "");
  const auto& bounds = resampled.cpu.tables().bounds;
  for (const int stage : bounds.order) {
    CHECK(bounds.stages[stage].definitions.size() <= 1);
    CHECK(resampled.cpu.counts().scalar_points[stage] < 200);
  }
}

TEST_CASE("a correlation loops over the shorter of its two lengths") {
  const auto define = [](graph& g) {
    const axis lag{g};
    const input<double, 1> signal{g, "signal"}, pattern{g, "pattern"};
    const range r{g, 0, pattern.end(0)};
    const stage<double, 1> match{g};
    match(lag) = sum(r, signal(lag + r) * pattern(r));
    g.output(match);
  };
  // With the other loop, either would take 400 million steps of the interpreter.
  differentiated both(define, {0, 1});
  for (const auto& [lags, length] : {std::pair{2, 20000}, {20000, 2}})
    CHECK(both.mismatch({random_doubles({{0, 20001}}, 1), random_doubles({{0, length}}, 2),
                         random_doubles({{0, lags}}, 3)}) == "");
}

TEST_CASE("a scatter's gradient is the same on any number of threads") {
  differentiated table(
      [](graph& g) {
        const axis i{g};
        const input<double, 1> entries{g, "entries"}, keys{g, "keys"};
        const stage<double, 1> out{g};
        out(i) = entries(clamp(cast<int>(keys(i)), 0, 3)) / (i + 3);
        g.output(out);
      },
      {0});
  const arrays given{random_doubles({{0, 4}}, 1), random_doubles({{0, 200000}}, 2), random_doubles({{0, 200000}}, 3)};
  const numbers alone = support::values_of<double>(table.on_cpu(given, 1).at(0));
  CHECK(support::values_of<double>(table.on_cpu(given, 3).at(0)) == alone);
  CHECK(table.cpu.counts().parallel_loops > 0);
}

TEST_CASE("only what the named gradients need is computed") {
  const auto define = [](graph& g) {
    const axis i{g};
    const input<double, 1> a{g, "a"}, b{g, "b"};
    const stage<double, 1> linear{g, "linear"}, curved{g, "curved"}, out{g, "out"};
    linear(i) = 2 * a(i) + a(i + 1);
    curved(i) = tanh(b(i));
    out(i) = linear(i) + curved(i) * curved(i + 1);
    g.output(out);
    for (const auto& f : {linear, curved}) {
      recomputed(f).compute_root();
      adjoint(f).compute_root();
    }
  };
  const arrays given{random_doubles({{0, 9}}, 1), random_doubles({{0, 9}}, 2), random_doubles({{0, 8}}, 3)};
  for (const int wanted : {0, 1}) {
    differentiated one(define, {wanted});
    CHECK(one.mismatch(given) == "");
    CHECK(one.points_of("recomputed linear") + one.points_of("linear") + one.points_of("out") == 0);
    CHECK((one.points_of("recomputed curved") > 0) == (wanted == 1));
    CHECK((one.points_of("the adjoint of curved") > 0) == (wanted == 1));
    CHECK((one.points_of("the adjoint of linear") > 0) == (wanted == 0));
  }
}

TEST_CASE("a history is as long as its own loops, and as wide as a tile") {
  const auto define = [](bool is_linear) {
    return [=](graph& g) {
      const axis i{g};
      const input<double, 1> a{g, "a"};
      const param<double> q{g, "q"};
      const range inner{g, 0, param<int>{g, "m"}}, outer{g, 0, param<int>{g, "n"}};
      const stage<double, 1> s{g, "s"};
      s(i) = a(i);
      if (is_linear)
        s(i) = 0.5 * s(i) + q * (inner + outer);
      else
        s(i) = tanh(q * exp(tanh(s(i) * a(i))) + (inner - outer));
      g.output(s);
    };
  };
  const auto held = [](differentiated& d, int width, int m, int n) {
    const arrays given{random_doubles({{0, width}}, 1), real_param(0.3), whole(m), whole(n),
                       random_doubles({{0, width}}, 2)};
    CHECK(d.mismatch(given) == "");
    d.on_cpu(given, 1);
    return d.bytes_held();
  };
  differentiated curved(define(false), {0, 1}), linear(define(true), {0, 1});
  // One value is saved for each step, and its adjoint; each lies beside a plane for the state. Rows are padded to 72.
  constexpr detail::int64 per_step = detail::int64{4} * 72 * 8, per_point = 4 * 8, spare = 8192;
  for (const auto& [m, n] : {std::pair{0, 0}, {1, 1}, {0, 500}, {500, 0}, {7, 3}, {1, 60}, {12, 5}})
    for (const int width : {64, 1000}) {
      CAPTURE(m, n, width);
      const detail::int64 bytes = held(curved, width, m, n);
      CHECK(bytes <= per_step * m * n + per_point * width + spare);
      CHECK(bytes >= per_step / 2 * m * n);
    }
  held(linear, 64, 12, 5);
  CHECK(linear.points_of("the history of") == 0);
}

TEST_CASE("a recurrence at each point of a range is run again a few times, and not once for each tile") {
  differentiated made(
      [](graph& g) {
        const axis i{g};
        const input<double, 1> a{g, "a"};
        const range t{g, 0, 5}, inside{g, 1, a.end(0) - 1};
        const stage<double, 1> s{g, "s"};
        s(i) = a(i);
        s(inside) = tanh(s(inside) * a(inside) + t);
        g.output(s);
      },
      {0});
  const auto points_for = [&](int width) {
    const arrays given{random_doubles({{0, width}}, 1), random_doubles({{0, width}}, 2)};
    CHECK(made.mismatch(given) == "");
    CHECK(made.mismatch_on_gpu(given) == "");
    return made.points_of("the history of");
  };
  const detail::int64 few = points_for(128);
  CHECK(points_for(1280) <= 11 * few);
}

TEST_CASE("a scan keeps no history, since its steps' values are still there") {
  differentiated network(
      [](graph& g) {
        const axis unit{g}, time{g};
        const input<double, 2> in{g, "in"}, weights{g, "weights"};
        const range to{g, 0, 3}, t{g, 1, in.end(1)}, from{g, 0, 3};
        const stage<double, 2> h{g, "h"};
        h(unit, time) = in(unit, time);
        h(to, t) = tanh(h(to, t) + sum(from, weights(from, to) * h(from, t - 1)) / 4);
        g.output(h);
      },
      {0, 1});
  CHECK(network.mismatch({random_doubles({{0, 3}, {0, 20}}, 1), random_doubles({{0, 3}, {0, 3}}, 2),
                          random_doubles({{0, 3}, {0, 20}}, 3)}) == "");
  CHECK(network.points_of("the history of") == 0);
  CHECK(network.points_of("the reverse sweep of") > 0);
}

TEST_CASE("the gallery's gradients slide, and hold a few rows") {
  const auto floats = [](std::initializer_list<interval> box, unsigned seed) {
    return support::filled({detail::element::f32, support::box_of(box)}, seed, 1, 3);
  };
  const auto held = [&](differentiated& d, const arrays& given) {
    d.on_cpu(given, 1);
    return d.bytes_held();
  };
  differentiated harris(gallery::harris, {0}), unsharp(gallery::unsharp, {0}), deblur(gallery::deblur, {0, 1});
  CHECK(harris.mismatch({floats({{0, 24}, {0, 9}, {0, 3}}, 1), floats({{2, 22}, {2, 7}}, 2)}) == "");
  CHECK(unsharp.mismatch({floats({{0, 24}, {0, 9}, {0, 3}}, 1), floats({{0, 24}, {0, 9}, {0, 3}}, 2)}) == "");
  const support::array colour = floats({{0, 40}, {0, 5}, {0, 2}}, 1);
  CHECK(deblur.mismatch({colour, floats({{-4, 5}, {-4, 5}}, 2), colour, scalar(1)}) == "");

  const auto tall = [&](int h) { return floats({{0, 256}, {0, h}, {0, 3}}, 1); };
  CHECK(held(harris, {tall(300), floats({{2, 254}, {2, 298}}, 2)}) ==
        held(harris, {tall(100), floats({{2, 254}, {2, 98}}, 2)}));
  CHECK(held(unsharp, {tall(300), tall(300)}) == held(unsharp, {tall(100), tall(100)}));
  // What nine taps share is worked out once for each point, in one loop.
  held(harris, {tall(100), floats({{2, 254}, {2, 98}}, 2)});
  CHECK(harris.points_of("parts of the adjoint of out") < 260 * 110);
  CHECK(harris.cpu.instructions(detail::opcode::store, "parts of the adjoint of out") % 3 == 0);
  // Two rows are unrolled, and each guards two products, not 27.
  CHECK(harris.cpu.instructions(detail::opcode::not_equal, "the adjoint of across") == 2 * 2);
  // The kernel's 81 totals take their lanes along the image.
  const std::string_view totals = "a sum in the adjoint of a reduction in residual";
  CHECK(deblur.cpu.fastest_kernel(totals, 1).vector_variable >= 2);
  CHECK(harris.points_of("parts of the adjoint of out") >= 256 * 100);
}

TEST_CASE("a recurrence's short sums are written out in its reverse, and long ones stay loops") {
  const auto stores_of_a_step = [](int taps, int reads) {
    differentiated filter(line_definition([=](along_a_line& s) {
                            const range k{s.g, "k", 0, taps};
                            s.f(s.i) = edge_constant(s.a, 0)(s.i);
                            expr<double> term = 0;
                            for (int lag = 1; lag <= reads; ++lag) term += s.f(s.all - k - lag);
                            s.f(s.all) += sum(k, s.k * term);
                            return s.f;
                          }),
                          {0, 1});
    CHECK(filter.mismatch({random_doubles({{0, 5}}, 1), real_param(0.5), random_doubles({{0, 5}}, 2)}) == "");
    return filter.cpu.instructions(detail::opcode::store, "the reverse sweep of f", 2);
  };
  // Two are the record, and what is left at the element that the step wrote.
  CHECK(stores_of_a_step(4, 3) == 2 + 4 * 3);
  CHECK(stores_of_a_step(32, 3) == 2 + 3);
}

TEST_CASE("the bilateral grid's gradient, in its image and its range") {
  differentiated grid(gallery::bilateral_grid, {0, 1});
  support::array in(detail::element::f32, support::box_of({{0, 19}, {0, 10}}));
  for_each_point(in.extent(), [&](const detail::point& at) {
    in.set(at, detail::to_raw(0.03f + 0.0117f * static_cast<float>((at[0] * 7 + at[1] * 13) % 80)));
  });
  const support::array cotangent = support::filled(in, 2, 1, 2);
  CHECK(grid.mismatch({in, support::array::param(detail::to_raw(0.25f)), cotangent}) == "");
}

TEST_CASE("a descent step and a second derivative are each one pipeline") {
  support::interpreted step([](graph& g) {
    const along_a_line s{g};
    s.total() = sum(s.all, s.k * s.a(s.all) * s.a(s.all) * s.a(s.all));
    differentiate(s.total, s.a, s.k);
    const stage<double, 1> slope = adjoint(s.a);
    const stage<double, 0> in_k = adjoint(s.k), along{g};
    s.f(s.i) = s.a(s.i) - 0.25 * slope(s.i);

    along() = sum(s.all, slope(s.all) * (s.all + 1));
    differentiate(along, s.a);
    g.output(s.f, in_k, adjoint(s.a), s.total);
  });
  arrays given{doubles({1, 0, -2}), real_param(2), doubles({0, 0, 0}), scalar(0), doubles({0, 0, 0}), scalar(0)};
  step.run(given);
  CHECK(support::values_of<double>(given[2]) == numbers{-0.5, 0, -8});
  CHECK(support::values_of<double>(given[3]) == numbers{-7});
  CHECK(support::values_of<double>(given[4]) == numbers{12, 0, -72});
  CHECK(support::values_of<double>(given[5]) == numbers{-14});
}

TEST_CASE("a second derivative is right where the first adjoint is 0") {
  support::interpreted curvature([](graph& g) {
    const along_a_line s{g};
    const stage<double, 0> slope{g};
    s.f(s.i) = s.a(s.i) * s.a(s.i) - 4;
    s.total() = sum(s.all, s.f(s.all) * s.f(s.all));
    differentiate(s.total, s.a);
    slope() = adjoint(s.a)(0);
    differentiate(slope, s.a);
    g.output(adjoint(s.a));
  });
  arrays given{doubles({2, infinity}), real_param(0), doubles({9, 9})};
  curvature.run(given);
  CHECK(support::values_of<double>(given[2]) == numbers{32, 0});
}

TEST_CASE("a stage's own rule takes the place of its derivative") {
  const auto define = [](int reach) {
    return line_definition([=](along_a_line& s) {
      const stage<double, 1> rounded{s.g, "rounded"};
      rounded(s.i) = round(s.a(s.i) * s.k);
      custom_adjoint(rounded, s.a, [&](stage<double, 1> owed) {
        const stage<double, 1> share{s.g};
        share(s.i) = owed(s.i) * s.a(s.i + reach);
        return share;
      });
      s.f(s.i) = rounded(s.i) * rounded(s.i) + s.a(s.i);
      return s.f;
    });
  };
  const arrays given{doubles({1.25, 2.25}), real_param(1), doubles({1, 10})};
  differentiated(define(0), {0, 1}).expect(given, {{3.5, 100}, {0}});
  CHECK_THROWS_WITH(differentiated(define(1), {0}).on_cpu(given), ContainsSubstring("input 'a' has [0, 2)"));
}

TEST_CASE("adjoints take a user's schedule, which the forward pipeline ignores") {
  const auto define = [](graph& g) {
    const axis x{g, "x"}, y{g, "y"};
    const input<double, 2> in{g, "in"};
    const stage<double, 2> square{g, "square"}, out{g, "out"};
    square(x, y) = in(x, y) * in(x, y);
    out(x, y) = square(x, y) * square(x, y + 1);
    g.output(out);
    const stage<double, 2> result = adjoint(in);
    result.parallel(result.axis(1), 2).vectorize(result.axis(0), 2);
    for (const auto& f : {recomputed(square), adjoint(square)}) f.compute_at(result, result.axis(1)).vectorize(x, 2);
  };
  CHECK(support::interpreted(define).refusal() == "");
  differentiated scheduled(define, {0});
  CHECK(scheduled.mismatch({random_doubles({{0, 8}, {0, 10}}, 1), random_doubles({{0, 8}, {0, 9}}, 2)}) == "");
  CHECK(scheduled.points_of("recomputed square") == 8 * 5 * 4);
}

TEST_CASE("what cannot be differentiated is refused") {
  const auto refusal = [](auto body) {
    return support::interpreted(line_definition([=](along_a_line& s) { return body(s), s.f; })).refusal();
  };
  CHECK_THAT(refusal([](along_a_line& s) { s.f(s.i) = adjoint(s.a)(s.i); }),
             ContainsSubstring("'the adjoint of a' is read, but nothing above has made it; call differentiate"));
  CHECK_THAT(refusal([](along_a_line& s) { s.f(s.i) = 0, differentiate(s.total, s.a); }),
             ContainsSubstring("stage 'total' is differentiated before it is defined"));
  CHECK_THAT(refusal([](along_a_line& s) {
               s.f(s.i) = 0, s.total() = s.a(0);
               differentiate(s.total, s.a);
               s.total() += s.a(1);
             }),
             ContainsSubstring("stage 'total' is updated after"));
  CHECK_THAT(refusal([](along_a_line& s) {
               s.f(s.i) = s.k, s.total() = s.f(0);
               custom_adjoint(s.f, s.a, [](stage<double, 1> owed) { return owed; });
               differentiate(s.total, s.a);
             }),
             ContainsSubstring("stage 'f' has a rule for input 'a', which it does not read"));
}
