// Sliding and folding, seen in the points computed and the bytes held.
#include <catch2/catch_test_macros.hpp>

#include <pleat/lang/edges.hpp>
#include <pleat/lang/reductions.hpp>

#include "support/interpreted.hpp"

using namespace pleat;
using detail::int64, detail::element, detail::slide_verdict;
using support::box_of, support::interpreted, support::arrays;

namespace {

constexpr int width = 40;

using image = stage<int, 2>;

struct parts {
  graph& g;
  axis x{g, "x"}, y{g, "y"};
  image f{g, "f"}, out{g, "out"};
};

// f is computed at each row of out, and stored outside them all.
interpreted sliding(const std::function<void(parts&)>& define) {
  return interpreted([&](graph& g) {
    parts p{g};
    p.f(p.x, p.y) = p.x * 7 + p.y * p.y;
    define(p);
    p.f.store_root().compute_at(p.out, p.y);
    g.output(p.out);
  });
}

arrays output_of(int height, int columns = width) {
  return {support::array(element::i32, box_of({{0, columns}, {0, height}}))};
}

slide_verdict verdict_of(interpreted& run) { return run.tables().stages[run.stage_labelled("f")].verdict; }

}  // namespace

TEST_CASE("a window slides down, up and through resampling, computing each row once") {
  const auto rows_computed = [](const std::function<void(parts&)>& define) {
    interpreted run = sliding(define);
    CHECK(run.mismatch(output_of(30)) == "");
    CHECK(verdict_of(run) == slide_verdict::slides);
    return run.points("f") / width;
  };
  CHECK(rows_computed([](parts& p) { p.out(p.x, p.y) = p.f(p.x, p.y - 1) + p.f(p.x, p.y + 1); }) == 32);
  CHECK(rows_computed([](parts& p) { p.out(p.x, p.y) = p.f(p.x, 4 - p.y) + p.f(p.x, 6 - p.y); }) == 32);
  CHECK(rows_computed([](parts& p) { p.out(p.x, p.y) = p.f(p.x, p.y / 2) + p.f(p.x, p.y / 2 + 1); }) == 16);
  CHECK(rows_computed([](parts& p) { p.out(p.x, p.y) = p.f(p.x, 2 * p.y - 1) + p.f(p.x, 2 * p.y + 2); }) == 62);
}

TEST_CASE("a stage with updates slides along the dimensions that they leave alone") {
  interpreted run = sliding([](parts& p) {
    range r{p.g, 1, width};
    p.f(r, p.y) += p.f(r - 1, p.y);
    p.out(p.x, p.y) = p.f(p.x, p.y - 1) + p.f(p.x, p.y + 1);
  });
  CHECK(run.mismatch(output_of(30)) == "");
  CHECK(run.points("f") == 32 * width);
}

TEST_CASE("every link of a chain slides, and storage does not grow with the height") {
  interpreted run = sliding([](parts& p) {
    image last = p.f;
    for (int i = 0; i < 4; ++i) {
      image next{p.g, "link"};
      next(p.x, p.y) = last(p.x, p.y - 1) + last(p.x, p.y + 1);
      last = next.store_root().compute_at(p.out, p.y);
    }
    p.out(p.x, p.y) = last(p.x, p.y - 1) + last(p.x, p.y + 1);
  });
  CHECK(run.mismatch(output_of(30)) == "");
  CHECK(run.points("f") == 40 * width);
  const int64 held = run.counts().most_bytes_held;
  CHECK(run.mismatch(output_of(300)) == "");
  CHECK(run.counts().most_bytes_held == held);
  CHECK(held < 64 * width * 4);
}

TEST_CASE("the plan says why a stage does not slide") {
  const auto verdict = [](const std::function<void(parts&)>& define) {
    interpreted run = sliding(define);
    CHECK(run.mismatch(output_of(12, 9)) == "");
    return verdict_of(run);
  };
  CHECK(verdict([](parts& p) { p.out(p.x, p.y) = p.f(p.x, 0) + p.y; }) == slide_verdict::nothing_moves);
  CHECK(verdict([](parts& p) { p.out(p.x, p.y) = p.f(p.x + p.y, p.y) + p.f(p.x + p.y, p.y + 1); }) ==
        slide_verdict::several_move);
  CHECK(verdict([](parts& p) { p.out(p.x, p.y) = p.f(p.x, p.y % 5) + p.f(p.x, p.y % 5 + 1); }) ==
        slide_verdict::not_monotonic);
  CHECK(verdict([](parts& p) { p.out(p.x, p.y) = p.f(p.x, p.y); }) == slide_verdict::no_overlap);
  CHECK(verdict([](parts& p) {
          p.f(p.x, 3) += 1;
          p.out(p.x, p.y) = p.f(p.x, p.y) + p.f(p.x, p.y + 1);
        }) == slide_verdict::scatters);
}

TEST_CASE("with no schedule, a stencil's producer slides down the strips of its consumer") {
  interpreted run([](graph& g) {
    parts p{g};
    input<int, 2> in{g, "in"};
    range r{g, -3, 4};
    p.f(p.x, p.y) = sum(r, edge_clamp(in)(p.x + r, p.y));
    p.out(p.x, p.y) = sum(r, p.f(p.x, p.y + r));
    g.output(p.out);
  });
  const detail::region all = box_of({{0, 1024}, {0, 96}});
  arrays given{support::array(element::i32, all).randomize(1), support::array(element::i32, all)};
  run.run(given);
  CHECK(run.points("f") == 1024 * 102);
  CHECK(run.counts().most_bytes_held < 1024 * 40 * 4);
  run.run(given, 2);
  CHECK(run.counts().parallel_loops == 1);
}

TEST_CASE("storage is given back after its last reader") {
  interpreted run([](graph& g) {
    parts p{g};
    p.f(p.x, p.y) = p.x + p.y;
    image last = p.f.compute_root();
    for (int i = 0; i < 10; ++i) {
      image next{g};
      next(p.x, p.y) = last(p.x, p.y) * 3;
      last = next.compute_root();
    }
    g.output(last);
  });
  CHECK(run.mismatch(output_of(10)) == "");
  CHECK(run.counts().most_bytes_held < 3 * width * 10 * 4);
  CHECK(run.counts().bytes_held == 0);
}

TEST_CASE("a first definition is skipped where a scan overwrites it") {
  interpreted run([](graph& g) {
    parts p{g};
    range r{g, 1, 20};
    p.out(p.x, p.y) = p.x;
    p.out(p.x, r) = 3 * p.out(p.x, r - 1) + r;
    g.output(p.out);
  });
  CHECK(run.mismatch(output_of(22)) == "");
  CHECK(run.points("out") == 3 * width);
}

TEST_CASE("a parallel task captures only the stages that it uses") {
  interpreted run([](graph& g) {
    parts p{g};
    image middle{g, "middle"};
    p.f(p.x, p.y) = p.x;
    middle(p.x, p.y) = p.f(p.x, p.y) + 1;
    p.out(p.x, p.y) = middle(p.x, p.y) * 2;
    for (const image& each : {p.f, middle, p.out}) each.compute_root().parallel(p.y);
    g.output(p.out);
  });
  const detail::table<int> captures = run.tables().numbers[run.tables().definitions[2].captures];
  CHECK(std::vector(captures.begin(), captures.end()) ==
        std::vector{run.stage_labelled("out"), run.stage_labelled("middle")});
}

TEST_CASE("past the cap on accesses, a tile needs the whole hull and gives the same values") {
  const auto points = [](int cap) {
    interpreted run(
        [](graph& g) {
          parts p{g};
          p.f(p.x, p.y) = p.x * p.y;
          p.out(p.x, p.y) = p.f(p.x, p.y) + p.f(p.x, clamp(p.y, 0, 19));
          p.f.compute_at(p.out, p.y);
          g.output(p.out);
        },
        {.vector_bytes = 32, .max_accesses = cap});
    CHECK(run.mismatch(output_of(20)) == "");
    return run.points("f") / width;
  };
  CHECK(points(32) == 20);
  CHECK(points(1) == 20 * 20);
}
