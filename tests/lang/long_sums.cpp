// Long float totals keep within 1e-5 of the truth, however they are written and scheduled.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "results.hpp"
#include "support/interpreted_gpu.hpp"

using namespace pleat;
using Catch::Matchers::WithinRel;
using support::array, support::box_of, support::element, support::layout;

namespace {

constexpr double tolerance = 1e-5;

// Totals of in(x, r, s), one for each x.
struct totals {
  graph& g;
  axis x{g, "x"}, outer{g, "outer"}, inner{g, "inner"};
  input<float, 3> in{g, "in"};
  range r{g, "r", 0, in.end(1)}, s{g, "s", 0, in.end(2)};
  stage<float, 3> term{g, "term"};
  stage<float, 1> total{g, "total"}, out{g, "out"};
};

using way = std::function<void(const totals&)>;

definition_code defined(const way& write, const way& schedule, bool total_is_output) {
  return [=](graph& g) {
    const totals t{g};
    const axis y{g, "y"}, z{g, "z"};
    t.term(t.x, y, z) = t.in(t.x, y, z);
    write(t);
    schedule(t);
    if (!total_is_output) t.out(t.x) = t.total(t.x);
    g.output(total_is_output ? t.total : t.out);
  };
}

void as_sum(const totals& t) { t.total(t.x) = sum(t.r, t.s, t.term(t.x, t.r, t.s)); }

void as_update(const totals& t) {
  t.total(t.x) = 0;
  t.total(t.x) += t.term(t.x, t.r, t.s);
}

void as_conditional_update(const totals& t) {
  t.total(t.x) = 0;
  t.total(t.x) = select(t.term(t.x, t.r, t.s) > 0, t.total(t.x) + t.term(t.x, t.r, t.s), t.total(t.x));
}

// The element past the last stays 0.
void as_update_that_reads_its_stage(const totals& t) {
  const range column{t.g, "column", 0, t.in.end(0)};
  t.total(t.x) = 0;
  t.total(column) += t.term(column, t.r, t.s) - t.total(t.in.end(0));
}

void as_scatter(const totals& t) {
  const range column{t.g, "column", 0, t.in.end(0)};
  const auto value = t.term(column, t.r, t.s);
  t.total(t.x) = 0;
  t.total(clamp(column + cast<int>(value < 0), 0, t.in.end(0) - 1)) += value;
}

// Terms that a plain float loop loses: tenths, or ones after a term that they are half an ulp of.
array terms(int width, int rows, int planes, bool starts_large, layout shape) {
  array in(element::f32, box_of({{0, width}, {0, rows}, {0, planes}}), shape);
  for_each_point(in.extent(), [&](const support::point& at) {
    const bool is_first = at[1] == 0 && at[2] == 0;
    in.set(at, support::to_raw(!starts_large ? 0.1f : is_first ? 0x1p24f : 1.0f));
  });
  return in;
}

void check_totals(const definition_code& define, bool on_gpu) {
  const auto [rows, planes] = GENERATE(std::pair{6001, 1}, std::pair{3, 2000}, std::pair{127, 127});
  const bool starts_large = GENERATE(false, true);
  constexpr int width = 9;
  CAPTURE(rows, planes, starts_large);
  const layout shape = rows == 3 ? layout::dense : layout::transposed;
  support::arrays given{terms(width, rows, planes, starts_large, shape), {element::f32, box_of({{0, width}})}};
  if (on_gpu) {
    support::interpreted_gpu made(define);
    REQUIRE(made.refusal().empty());
    support::run_interpreted(borrowed(made.plan), given, {});
  } else {
    support::interpreted(define).run(given, 2);
  }
  const double count = 1.0 * rows * planes;
  const double truth = starts_large ? 0x1p24 + count - 1 : count * double{0.1f};
  for (const float total : support::values_of<float>(given[1])) REQUIRE_THAT(total, WithinRel(truth, tolerance));
}

void unscheduled(const totals& /*unused*/) {}

TEST_CASE("A long float total drifts, with no schedule") {
  const way write = GENERATE(way(as_sum), way(as_update), way(as_conditional_update),
                             way(as_update_that_reads_its_stage), way(as_scatter));
  const bool on_gpu = GENERATE(false, true);
  check_totals(defined(write, unscheduled, true), on_gpu);
}

TEST_CASE("A long float total drifts, under a schedule for the CPU") {
  const way schedules[] = {[](const totals& t) { t.total.update().vectorize(t.x, 4); },
                           [](const totals& t) { t.total.update().reorder(t.x, t.r, t.s).vectorize(t.x, 4); },
                           [](const totals& t) { t.total.update().reorder(t.r, t.x, t.s).unroll(t.r, 3); },
                           [](const totals& t) { t.total.update().vectorize(t.r); },
                           [](const totals& t) { t.total.update().unroll(t.r, 256); },
                           [](const totals& t) { t.total.update().fuse(t.r, t.s, t.outer).parallel(t.outer, 16); },
                           [](const totals& t) {
                             t.total.update().split(t.r, t.outer, t.inner, 2).reorder(t.inner, t.x, t.outer);
                             t.term.compute_at(t.total, t.outer);
                           }};
  const int number = GENERATE(0, 1, 2, 3, 4, 5, 6);
  CAPTURE(number);
  check_totals(defined(as_update, schedules[number], number % 2 == 0), false);
}

TEST_CASE("A long float total drifts, under a schedule for a GPU") {
  const way schedules[] = {
      [](const totals& t) { t.total.update().gpu_tile(t.x, 4); },
      [](const totals& t) { t.total.update().reorder(t.r, t.x, t.s).gpu_threads(t.x).gpu_blocks(t.s); },
      [](const totals& t) {
        t.out.gpu_tile(t.x, 4);
        t.total.compute_at(t.out, t.x).update().gpu_threads(t.x);
      },
      [](const totals& t) {
        t.out.gpu_tile(t.x, t.outer, t.inner, 4);
        t.total.compute_at(t.out, t.inner);
      }};
  const int number = GENERATE(0, 1, 2, 3);
  CAPTURE(number);
  check_totals(defined(as_update, schedules[number], number < 2), true);
}

TEST_CASE("A long float sum drifts when it is written out") {
  const auto define = [](graph& g) {
    const input<float, 1> in{g, "in"};
    const range r{g, "r", 0, 1000};
    const stage<float, 0> out{g, "out"};
    out() = sum(r, in(r));
    out.unroll(r);
    g.output(out);
  };
  support::arrays given{{element::f32, box_of({{0, 1000}})}, {element::f32, box_of({})}};
  for (int i = 0; i < 1000; ++i) given[0].set({i}, support::to_raw(i == 0 ? 0x1p24 : 1.0));
  support::interpreted(define).run(given);
  CHECK_THAT(support::values_of<float>(given[1])[0], WithinRel(0x1p24 + 999, tolerance));
}

TEST_CASE("A long sum over two ranges loops over the one that its term ignores") {
  const definition_code define = [](graph& g) {
    const axis x{g, "x"};
    const input<float, 1> in{g, "in"};
    const range r{g, "r", 0, 200}, ignored{g, "ignored", 2, 5};
    const stage<float, 1> out{g, "out"};
    out(x) = sum(r, ignored, in(x + r));
    g.output(out);
  };
  const support::arrays given{array(element::f32, box_of({{0, 220}})).randomize(1), {element::f32, box_of({{0, 20}})}};
  CHECK(support::interpreted(define).mismatch(given) == "");
  CHECK(support::interpreted_gpu(define).mismatch(given) == "");
}

TEST_CASE("A float total drifts over several short updates") {
  const way write = [](const totals& t) {
    const range k{t.g, "k", 0, 128};
    t.total(t.x) = 0;
    for (int part = 0; part < 16; ++part) t.total(t.x) += t.in(t.x, k + 128 * part, 0);
  };
  support::arrays given{terms(1, 2048, 1, false, layout::dense), {element::f32, box_of({{0, 1}})}};
  support::interpreted(defined(write, unscheduled, true)).run(given);
  CHECK_THAT(support::values_of<float>(given[1])[0], WithinRel(2048 * double{0.1f}, tolerance));
}

TEST_CASE("The gradient of an element that every step of a recurrence reads drifts") {
  static constexpr int count = 6000;
  const auto define = [](graph& g) {
    const axis x{g, "x"};
    const input<float, 1> in{g, "in"};
    const range r{g, "r", 1, count};
    const stage<float, 1> f{g, "f"};
    f(x) = in(0);
    f(r) = f(0);
    g.output(f);
    turn_into_gradient(detail::access::program_of(g), {{pleat::detail::argument_id{0}, false}}, false);
  };
  support::arrays given{array_of({1.0f}), {element::f32, box_of({{0, count}})}, array_of({0.0f})};
  for (int i = 0; i < count; ++i) given[1].set({i}, support::to_raw(0.1f));
  support::interpreted(define).run(given);
  CHECK_THAT(support::values_of<float>(given[2])[0], WithinRel(count * double{0.1f}, tolerance));
}

TEST_CASE("Only the float totals that need doubles pay for them") {
  const auto is_wide = [](const way& write, const way& schedule) {
    support::interpreted made(defined(write, schedule, true));
    return made.tables().bounds.stages[made.stage_labelled("total")].is_stored_wide();
  };
  CHECK_FALSE(is_wide(as_update, [](const totals& t) { t.total.update().vectorize(t.x); }));
  CHECK(is_wide(as_update, [](const totals& t) { t.total.update().reorder(t.x, t.r); }));

  const auto constants_for = [](int count) {
    const way write = [=](const totals& t) {
      const range k{t.g, "k", 0, count};
      t.total(t.x) = sum(k, t.in(t.x, k, 0));
    };
    return support::interpreted(defined(write, unscheduled, true)).instructions(support::opcode::constant, "total");
  };
  CHECK(constants_for(128) < constants_for(129));
}

TEST_CASE("A total that slides is grouped by how threads share the loop") {
  const auto define = [](graph& g) {
    const axis y{g, "y"};
    const input<float, 2> in{g, "in"};
    const range r{g, "r", 0, in.end(0)};
    const stage<float, 1> rows{g, "rows"}, out{g, "out"};
    rows(y) = 0;
    rows(y) += in(r, y);
    out(y) = rows(y) + rows(y + 1);
    out.parallel(y, 2);
    rows.store_root().compute_at(out, y).update().vectorize(r).unroll(y, 2);
    g.output(out);
  };
  support::machine target = support::test_machine;
  target.min_run = 1;
  support::arrays alone{{element::f32, box_of({{0, 100}, {0, 41}})}, {element::f32, box_of({{0, 40}})}};
  for_each_point(alone[0].extent(), [&](const support::point& at) {
    alone[0].set(at, support::to_raw(1.0f / static_cast<float>(1 + at[0] + 3 * at[1])));
  });
  support::arrays shared = alone;
  support::interpreted made(define, target);
  made.run(alone, 1);
  made.run(shared, 8);
  CHECK(support::difference(shared, alone).empty());
}

constexpr void channel_sums(graph& g) {
  const axis c{g, "c"};
  const input<float, 2> in{g, "in"};
  const range s{g, "s", 0, in.end(1)};
  const stage<float, 1> sums{g, "sums"};
  sums(c) = sum(s, in(c, s));
  g.output(sums);
}

constexpr void biased(graph& g) {
  const axis x{g, "x"};
  const param<float> bias{g, "bias"};
  const stage<float, 1> out{g, "out"};
  out(x) = bias;
  g.output(out);
}

TEST_CASE("A long float total drifts in compiled kernels, and in a gradient") {
  constexpr int count = 20'000'000;
  const float value = GENERATE(0.1f, 1.0f);
  const std::vector<float> values(count, value);

  buffer<float, 1> sums{2};
  pipeline<channel_sums>(view<const float, 2>{values.data(), {2, count}, {0, 1}}, sums);
  CHECK_THAT(sums(1), WithinRel(count * double{value}, tolerance));

  float d_bias = 0;
  gradient<biased, "bias">(0.0f, view<const float, 1>{values.data(), {count}}, d_bias);
  CHECK_THAT(d_bias, WithinRel(count * double{value}, tolerance));
}

}  // namespace
