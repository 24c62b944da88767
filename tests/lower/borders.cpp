// Borders that the vector loop takes under a mask, and the prefetches of volumes.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <pleat/pleat.hpp>

#include "gallery/acoustic.hpp"
#include "gallery/heat.hpp"
#include "support/interpreted.hpp"

using namespace pleat;
using detail::element, detail::opcode;
using support::array, support::box_of, support::interpreted, support::layout;

namespace {

const detail::region grid = box_of({{-3, 37}, {0, 5}});

template <class T> support::definition_code row_sum(int radius, int outside) {
  return [=](graph& g) {
    const axis x{g, "x"}, y{g, "y"};
    const input<T, 2> in{g, "in"};
    const stage<T, 2> out{g, "out"};
    const auto padded = edge_constant(in, cast<T>(expr<int>(outside))).compute_inline();
    expr<T> total = padded(x, y + 1);
    for (int i = -radius; i <= radius; ++i) total = max(total, padded(x + i, y));
    out(x, y) = total;
    g.output(out);
  };
}

}  // namespace

TEST_CASE("the vector loop takes the border of a constant edge") {
  interpreted run(row_sum<float>(2, GENERATE(0, 20)));
  const layout shape = GENERATE(layout::dense, layout::transposed);
  CHECK(run.mismatch({array(element::f32, grid, shape).randomize(1), array(element::f32, grid)}) == "");
  CHECK(run.instructions(opcode::load_inside, "out") >= 4);
  CHECK(run.scalar_points("out") == 0);

  const detail::region wider = box_of({{-20, 60}, {-2, 7}});
  CHECK(run.mismatch({array(element::f32, grid, shape).randomize(1), array(element::f32, wider)}) == "");
  CHECK(run.mismatch({array(element::f32, box_of({{0, 0}, {0, 5}})), array(element::f32, wider)}) == "");
}

TEST_CASE("loads are not masked where that is slow or the processor cannot") {
  CHECK(interpreted(row_sum<float>(5, 0)).instructions(opcode::load_inside, "out") == 0);
  CHECK(interpreted(row_sum<std::int16_t>(1, 0)).instructions(opcode::load_inside, "out") == 0);
  CHECK(interpreted(row_sum<float>(1, 0), {.vector_bytes = 16}).instructions(opcode::load_inside, "out") == 0);
}

TEST_CASE("with no schedule, a star on a volume reads its input in place, and asks ahead for the next plane") {
  interpreted run([](graph& g) {
    gallery::heat(g);
    detail::access::program_of(g).directives.clear();
  });
  const detail::region cube = box_of({{0, 24}, {0, 5}, {0, 4}});
  CHECK(run.mismatch({array(element::f32, cube).randomize(1), array(element::f32, cube)}) == "");
  CHECK(run.instructions(opcode::load_inside, "next") == 2);
  CHECK(run.instructions(opcode::prefetch, "next") == 1);
  CHECK(run.scalar_points("next") == 0);
}

TEST_CASE("with no schedule, so does the wide star of a wave") {
  interpreted run([](graph& g) {
    gallery::acoustic<160, 11, 28>::definition(g);
    detail::turn_into_one_step(detail::access::program_of(g));
  });
  CHECK(run.instructions(opcode::load_inside, "next") >= 8);
}

TEST_CASE("the inner rows of a wide star do not test its edge") {
  interpreted run([](graph& g) {
    const axis x{g, "x"}, y{g, "y"};
    const input<int, 2> in{g, "in"};
    const stage<int, 2> out{g, "out"};
    const auto padded = edge_constant(in, 3).compute_inline();
    expr<int> total = padded(x + 1, x - y);
    for (int i = -4; i <= 4; ++i) total = 3 * total + padded(x, y + i) + padded(x - 1, 20 - 2 * y + i);
    out(x, y) = total;
    g.output(out);
  });
  const array in = array(element::i32, box_of({{-30, 40}, {-20, 32}})).randomize(1);
  for (const int rows : {1, 9, 40})
    CHECK(run.mismatch({in, array(element::i32, box_of({{-3, 14}, {-rows, rows}}))}) == "");

  const auto& tables = run.tables();
  const auto selects_in = [&](int kernel) {
    return std::ranges::count(tables.code[tables.kernels[kernel].code], opcode::select, &detail::instruction::op);
  };
  CHECK(selects_in(1) + 8 <= selects_in(2));  // The kernel before them works out the uniforms.
}
