// What GPU plans and their launches look like, so that an optimisation that does not fire fails a test.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "definitions.hpp"
#include "gallery/readme_blur.hpp"
#include "gallery/stencil_chain.hpp"
#include "support/interpreted_gpu.hpp"

using namespace pleat;
using Catch::Matchers::ContainsSubstring;
using support::array, support::box_of, support::element, support::interpreted_gpu, support::layout, support::opcode;

namespace {

array filled(element type, std::initializer_list<interval> region, layout shape = layout::dense) {
  return array(type, box_of(region), shape).randomize(3);
}

int count_in(const interpreted_gpu& made, detail::slice code, opcode op) {
  int count = 0;
  for (int i = code.begin; i < code.end; ++i) count += made.plan.sources.code[i].op == op ? 1 : 0;
  return count;
}

detail::int64 flags_of(const interpreted_gpu& made, int launch, int pass) {
  const detail::kernel_launch& l = made.seen.launches[launch];
  const detail::gpu_kernel& k = made.plan.kernels[l.kernel];
  return l.parameters[k.arrays + made.plan.sources.passes[k.passes.begin + pass].flags];
}

// in -> f and h -> out, with a schedule to be given.
struct diamond {
  graph& g;
  axis x{g, "x"}, y{g, "y"}, xi{g, "xi"}, yi{g, "yi"};
  input<int, 2> in{g, "in"};
  stage<int, 2> f{g, "f"}, h{g, "h"}, out{g, "out"};
};

interpreted_gpu on_diamond(const std::function<void(const diamond&)>& schedule) {
  return interpreted_gpu([&](graph& g) {
    const diamond d{g};
    const auto edge = edge_clamp(d.in);
    d.f(d.x, d.y) = edge(d.x - 1, d.y) + edge(d.x + 1, d.y);
    d.h(d.x, d.y) = edge(d.x, d.y - 1) * 3;
    d.out(d.x, d.y) = d.f(d.x, d.y - 1) + d.f(d.x, d.y + 1) + d.h(d.x + 1, d.y);
    g.output(d.out);
    schedule(d);
  });
}

support::arrays square(int side) {
  return {filled(element::i32, {{0, side}, {0, side}}), filled(element::i32, {{0, side}, {0, side}})};
}

void in_shared_memory(const diamond& d) {
  d.out.gpu_tile(d.x, d.y, 16, 4);
  d.f.compute_at(d.out, d.x);
  d.h.compute_at(d.out, d.x);
}

}  // namespace

TEST_CASE("producers at a block loop share one kernel, exact tiles and one barrier") {
  interpreted_gpu made = on_diamond(in_shared_memory);
  CHECK(made.mismatch(square(37)) == "");
  REQUIRE(made.seen.launches.size() == 1);
  CHECK(made.seen.scratch_bytes == 0);
  CHECK(made.seen.launches[0].shared_bytes == 4 * (16 * 6 + 16 * 4));
  CHECK(!made.plan.sources.passes[1].waits);

  made.plan.sources.passes[2].waits = false;
  CHECK_THAT(made.mismatch(square(37)), ContainsSubstring(", not "));
}

TEST_CASE("a stage that each block reads both near itself and at fixed places is not given a tile") {
  interpreted_gpu made([](graph& g) {
    const axis x{g, "x"}, y{g, "y"};
    const range r{g, "r", 0, 3};
    const input<float, 1> in{g, "in"};
    const stage<float, 1> dear{g, "dear"};
    const stage<float, 0> total{g, "total"};
    const stage<float, 2> out{g, "out"};
    dear(x) = sqrt(sqrt(edge_clamp(in)(x)) + 1);
    total() = sum(r, dear(r));
    total.compute_inline();
    out(x, y) = dear(x) + total() + y;
    g.output(out);
  });
  REQUIRE(made.refusal() == "");
  CHECK(made.mismatch({filled(element::f32, {{0, 70}}), filled(element::f32, {{0, 70}, {0, 20}})}) == "");
}

TEST_CASE("a block that takes steps waits before it overwrites a tile") {
  interpreted_gpu made(defined::stepped_product);
  const support::arrays given{filled(element::f32, {{0, 16}, {0, 24}}), filled(element::f32, {{0, 24}, {0, 8}}),
                              filled(element::f32, {{0, 16}, {0, 8}})};
  CHECK(made.mismatch(given) == "");
  made.plan.sources.passes[made.plan.kernels[1].passes.begin].waits = false;
  CHECK_THAT(made.mismatch(given), ContainsSubstring(", not "));
}

TEST_CASE("producers at a thread loop use no memory, even with updates") {
  interpreted_gpu made(defined::product_in_registers);
  CHECK(made.mismatch({filled(element::f32, {{0, 9}, {0, 5}}), filled(element::f32, {{0, 5}, {0, 9}}),
                       filled(element::f32, {{0, 9}, {0, 9}})}) == "");
  REQUIRE(made.seen.launches.size() == 1);
  CHECK(made.seen.launches[0].shared_bytes + made.seen.scratch_bytes == 0);
}

TEST_CASE("the interior has no edges, and loads are wide where rows are aligned") {
  interpreted_gpu made(defined::tiled_stencil<float>);
  const detail::pass_shape& rows = made.plan.sources.passes[0];
  CHECK(count_in(made, rows.fast, opcode::edge_reflect) == 0);
  CHECK(count_in(made, rows.plain, opcode::edge_reflect) == 4);
  int wide = 0;
  for (const detail::memory_access& a : made.plan.sources.accesses) wide += a.width == 4 ? 1 : 0;
  CHECK(wide == 3 + 1 + 3 + 1);

  for (const int width : {64, 65}) {
    CHECK(made.mismatch({filled(element::f32, {{0, width}, {0, 9}}), filled(element::f32, {{0, width}, {0, 9}})}) ==
          "");
    CHECK(((flags_of(made, 0, 0) & detail::is_aligned) != 0) == (width == 64));
    const detail::int64 word = made.seen.launches[0].parameters[2 + made.plan.sources.axes[0].words + 2];
    CHECK(detail::from_bits<detail::stretch>(word).begin == 4);
    CHECK(detail::from_bits<detail::stretch>(word).end() == 60);
  }
}

TEST_CASE("scratch is aligned for wide loads, and used again; equal kernels share their code") {
  interpreted_gpu made(gallery::stencil_chain_of<6>);
  CHECK(made.mismatch({filled(element::u16, {{0, 45}, {0, 8}}), filled(element::u16, {{0, 45}, {0, 8}})}) == "");
  CHECK((flags_of(made, 3, 0) & detail::is_aligned) != 0);
  CHECK(made.seen.scratch_bytes <= 2 * 2 * 80 * 32);
  CHECK(made.plan.kernels[5].original == 1);
}

TEST_CASE("a kernel's parameters hold only what it uses") {
  const auto with_others = [](int others) {
    return interpreted_gpu([others](graph& g) {
      const axis x{g};
      const stage<float, 1> first{g}, out{g};
      first(x) = param<float>{g, "a"} * input<float, 1>{g, "in"}(x);
      first.compute_root();
      expr<float> total = first(x);
      for (int i = 0; i < others; ++i)
        total += param<float>{g, "p" + std::to_string(i)} * input<float, 1>{g, "in" + std::to_string(i)}(x);
      out(x) = total;
      g.output(out);
    });
  };
  const interpreted_gpu few = with_others(0), many = with_others(9);
  CHECK(many.plan.kernels[0].arrays == 2);
  CHECK(many.plan.kernels[0].words == few.plan.kernels[0].words);
  CHECK(many.plan.kernels[1].words == few.plan.kernels[1].words + 2 * 9);
}

TEST_CASE("with no schedule, cheap stages are fused and blocks fit the image's shape") {
  interpreted_gpu made(gallery::readme_blur);
  for (const auto& [w, h] : {std::pair{3, 1000}, std::pair{3000, 1}, std::pair{128, 32}}) {
    CHECK(made.mismatch({filled(element::f32, {{0, w}, {0, h}}), array::param(detail::to_raw(2.0)),
                         filled(element::f32, {{0, w}, {0, h}})}) == "");
    REQUIRE(made.seen.launches.size() == 1);
    CHECK(made.seen.launches[0].blocks * made.seen.launches[0].threads < 1.1 * w * h);
  }
}

TEST_CASE("a long sum is spread over blocks, whose totals a second launch adds up") {
  interpreted_gpu made(defined::totals);
  CHECK(made.mismatch({filled(element::f32, {{0, 900}, {0, 40}}), filled(element::f32, {}),
                       filled(element::f32, {{0, 0}}), filled(element::i64, {{0, 0}})}) == "");
  REQUIRE(made.seen.launches.size() == 3);
  CHECK(made.seen.launches[1].blocks > 8);
  CHECK(flags_of(made, 2, 0) == detail::is_finishing);
}

TEST_CASE("a scatter counts in shared memory only if its target is small") {
  for (const int bins : {16, 20000}) {
    interpreted_gpu made([bins](graph& g) {
      const axis x{g};
      const range r{g, 0, 9000};
      const stage<int, 1> counts{g};
      counts(x) = 0;
      counts(input<int, 1>{g, "in"}(r) % bins) += 1;
      g.output(counts);
    });
    CHECK(made.mismatch({filled(element::i32, {{0, 9000}}), filled(element::i32, {{0, bins}})}) == "");
    CHECK(made.seen.launches[1].shared_bytes == (bins == 16 ? 64 : 0));
    CHECK(made.seen.launches[1].blocks > 1);
  }
}

TEST_CASE("more blocks than a grid holds take several launches, and an empty output none") {
  interpreted_gpu made = on_diamond(in_shared_memory);
  CHECK(made.mismatch(square(37), {48 << 10, 7}) == "");
  CHECK(made.seen.launches.size() > 4);
  CHECK(made.mismatch({square(5)[0], filled(element::i32, {{0, 0}, {0, 4}})}) == "");
  CHECK(made.seen.launches.empty());
}

TEST_CASE("shared memory that the device lacks is named before any launch") {
  interpreted_gpu made = on_diamond(in_shared_memory);
  CHECK_THROWS_WITH(
      made.mismatch(square(9), {500}),
      ContainsSubstring(
          "stage 'h' brings the shared memory of a block of stage 'out' to 640 bytes, but this device has 500"));
  CHECK(made.seen.launches.empty());
}

TEST_CASE("each kind of machine sets the other's directives aside") {
  interpreted_gpu on_gpu = on_diamond([](const diamond& d) {
    d.out.parallel(d.y, 8).vectorize(d.x);
    d.f.store_root().compute_at(d.out, d.y).fold_storage(d.y, 4);
  });
  CHECK(on_gpu.mismatch(square(21)) == "");
  CHECK(on_gpu.seen.launches[0].threads == detail::usual_block_threads);

  support::interpreted on_cpu(defined::tiled_stencil<float>);
  CHECK(on_cpu.mismatch({filled(element::f32, {{0, 50}, {0, 9}}), filled(element::f32, {{0, 50}, {0, 9}})}, 2) == "");
  CHECK(on_cpu.fastest_kernel("out").lanes > 4);
}

TEST_CASE("GPU schedules that cannot be followed are refused") {
  const auto refusal = [](const std::function<void(const diamond&)>& schedule) {
    return on_diamond(schedule).refusal();
  };
  CHECK_THAT(refusal([](const diamond& d) { d.out.gpu_tile(d.x, d.y, 64, 32); }),
             ContainsSubstring("stage 'out' asks for 2048 threads in a block, which holds at most 1024"));
  CHECK_THAT(refusal([](const diamond& d) { d.out.gpu_threads(d.y).gpu_blocks(d.x); }),
             ContainsSubstring("has a gpu_threads loop outside a gpu_blocks loop"));
  CHECK_THAT(refusal([](const diamond& d) { d.out.unroll(d.y).gpu_tile(d.x, 32); }),
             ContainsSubstring("unrolls 'y', whose extent has no constant bound"));
  CHECK_THAT(
      refusal([](const diamond& d) {
        d.out.split(d.x, d.x, d.xi, 4096).split(d.y, d.y, d.yi, 16).reorder(d.xi, d.yi, d.x, d.y).gpu_blocks(d.x, d.y);
        d.f.compute_at(d.out, d.x);
      }),
      ContainsSubstring("stage 'f' brings the shared memory of a block of stage 'out' to 294912 bytes"));
  CHECK_THAT(refusal([](const diamond& d) { in_shared_memory(d), d.f.gpu_tile(d.x, 8); }),
             ContainsSubstring("cannot have blocks of its own"));
  CHECK_THAT(refusal([](const diamond& d) { in_shared_memory(d), d.f.compute_at(d.out, d.xi); }),
             ContainsSubstring("which has no such loop"));
  CHECK_THAT(refusal([](const diamond& d) { d.h.gpu_tile(d.x, 8), d.f.compute_at(d.h, d.x); }),
             ContainsSubstring("which does not enclose its use by stage 'out'"));

  CHECK_THAT(
      interpreted_gpu([](graph& g) {
        const axis x{g, "x"};
        const stage<int, 1> f{g, "f"}, out{g, "out"};
        f(x) = x;
        out(x) = f(x) + f(-x);
        f.compute_at(out.gpu_tile(x, 32), x);
        g.output(out);
      }).refusal(),
      ContainsSubstring(
          "stage 'f' is computed for each block, but what a block needs of its dimension 0 has no constant size"));
  CHECK_THAT(interpreted_gpu([](graph& g) {
               const axis x{g, "x"};
               const range r{g, "r", 1, 99};
               const stage<int, 1> f{g, "f"};
               f(x) = x;
               f(r) += f(r - 1);
               f.update(0).gpu_tile(r, 32);
               g.output(f);
             }).refusal(),
             ContainsSubstring("steps along 'r' must run in order; use gpu_blocks and gpu_threads on one of its axes"));
}
