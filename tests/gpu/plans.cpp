// What GPU plans and their launches look like, so that an optimisation that does not fire fails a test.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <random>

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

// Of each load and store.
std::vector<int> widths_in(const interpreted_gpu& made, detail::slice code, int kernel = 0) {
  const detail::gpu_kernel& k = made.plan.kernels[kernel];
  std::vector<int> widths;
  for (int at = code.begin; at < code.end; ++at)
    if (const detail::instruction& i = made.plan.sources.code[k.code.begin + at];
        i.op == opcode::load || i.op == opcode::store)
      widths.push_back(made.plan.sources.accesses[k.accesses.begin + static_cast<int>(i.payload)].width);
  return widths;
}

// Zeros, infinities, the least subnormals and random bits.
template <class T> array floats_of_every_kind() {
  using limits = std::numeric_limits<T>;
  using word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  std::vector<T> values{limits::infinity(), limits::max(), limits::min()};
  std::mt19937_64 bits(1);
  for (word i = 0; i < 1000; ++i)
    values.insert(values.end(), {std::bit_cast<T>(i), std::bit_cast<T>(static_cast<word>(bits()))});
  const auto count = static_cast<int>(values.size());
  array all(detail::element_of<T>, box_of({{-count, count}}));
  for (int i = 0; i < count; ++i) {
    all.set({i}, detail::to_raw(values[i]));
    all.set({-1 - i}, detail::to_raw(-values[i]));
  }
  return all;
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
    CHECK(((flags_of(made, 0, 0) & detail::can_be_wide) != 0) == (width == 64));
    const detail::int64 word = made.seen.launches[0].parameters[2 + made.plan.sources.axes[0].words + 2];
    CHECK(detail::from_bits<detail::stretch>(word).begin == 4);
    CHECK(detail::from_bits<detail::stretch>(word).end() == 60);
  }
}

TEST_CASE("a short stencil with a clamped or constant edge has no border") {
  for (const bool is_constant : {false, true}) {
    interpreted_gpu made([=](graph& g) {
      const diamond d{g};
      const stage<int, 2> edge = is_constant ? edge_constant(d.in, 7) : edge_clamp(d.in);
      d.out(d.x, d.y) = edge(d.x - 2, d.y) + 3 * edge(d.x + 1, d.y - 1) + 5 * edge(d.x + 3, d.y + 2);
      g.output(d.out);
    });
    for (const int side : {4, 24, 25}) {
      CHECK(made.mismatch(square(side)) == "");
      CHECK(flags_of(made, 0, 0) == (detail::is_live | (side == 25 ? detail::has_border : detail::can_be_wide)));
    }
    CHECK(made.mismatch({filled(element::i32, {{4, 12}, {4, 12}}), filled(element::i32, {{-4, 20}, {-4, 20}})}) == "");
    CHECK(widths_in(made, made.plan.sources.passes[0].fast) == std::vector{4, 4, 4, 4});
  }
}

TEST_CASE("interleaved elements move in wide pieces") {
  interpreted_gpu made([](graph& g) {
    const axis x{g}, y{g};
    const input<vec<std::uint8_t, 3>, 2> in{g, "in"};
    const input<vec<std::uint8_t, 4>, 1> palette{g, "palette"};
    const stage<vec<std::uint8_t, 2>, 2> out{g};
    const auto [red, green, blue] = in(x, y);
    out(x, y) = vec{palette(red)[0] ^ palette(red)[3], green ^ blue};
    g.output(out);
  });
  std::vector<int> widths = widths_in(made, made.plan.sources.passes[0].fast);
  std::ranges::sort(widths);
  CHECK(widths == std::vector{4, 4, 4, 4, 4, 8, 8});
  CHECK(made.mismatch({filled(element::u8, {{0, 32}, {0, 8}, {0, 3}}, layout::compound),
                       filled(element::u8, {{0, 256}, {0, 4}}, layout::compound),
                       filled(element::u8, {{0, 32}, {0, 8}, {0, 2}}, layout::compound)}) == "");
  CHECK(flags_of(made, 0, 0) == (detail::is_live | detail::can_be_wide));
}

TEMPLATE_TEST_CASE("no stencil of interleaved elements differs from the oracle", "", (vec<std::uint8_t, 2>),
                   (vec<std::uint8_t, 3>), (vec<int, 4>), (vec<int, 6>)) {
  using number = detail::first_number_of<TestType>;
  constexpr int values = sizeof(TestType) / sizeof(number);
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    interpreted_gpu made([=](graph& g) {
      std::mt19937 bits(seed);
      const auto pick = [&](int count) { return static_cast<int>(bits() % count); };
      const axis x{g}, y{g};
      const input<TestType, 2> in{g, "in"};
      const stage<TestType, 2> edges[] = {edge_clamp(in), edge_constant(in, TestType{}), edge_reflect(in)};
      const stage<TestType, 2> out{g};
      const expr<int> columns[] = {x, x, x, 2 * x, x / 2, y, 3 - x, cast<int>(edges[0](x, y)[1]) % 16};
      const stage<TestType, 2>& edge = edges[pick(3)];
      expr<TestType> total = edge(x, y);
      for (int taps = 1 + pick(3); taps > 0; --taps) {
        const expr<int> column = columns[pick(8)];
        const int across = pick(7) - 3;
        total = total ^ edge(column + across, y + (pick(3) - 1));
      }
      out(x, y) = total;
      g.output(out);
    });
    for (const auto& [begin, end] : {std::pair{0, 32}, {-16, 48}, {3, 30}}) {
      const array in = filled(detail::element_of<number>, {{0, 32}, {0, 8}, {0, values}}, layout::compound);
      CHECK(made.mismatch({in, filled(in.type(), {{begin, end}, {0, 8}, {0, values}}, layout::compound)}) == "");
    }
  }
}

TEST_CASE("offsets are worked out in 32 bits only where they fit") {
  interpreted_gpu made([](graph& g) {
    const diamond d{g};
    d.out(d.x, d.y) = d.in(d.x, d.y) + 1;
    g.output(d.out);
  });
  for (const int top : {0, 1 << 28}) {
    CHECK(made.mismatch({2, filled(element::i32, {{0, 16}, {top, top + 8}})}) == "");
    CHECK(flags_of(made, 0, 0) == (detail::is_live | (top == 0 ? detail::can_be_wide : 0)));
  }
}

TEST_CASE("a scatter loads its keys in wide pieces") {
  interpreted_gpu made([](graph& g) {
    const input<std::uint8_t, 2> in{g, "in"};
    const axis x{g};
    const range i{g, 0, in.end(0)}, j{g, 0, in.end(1)};
    const stage<int, 1> counts{g};
    counts(x) = 0;
    counts(in(i, j)) += 1;
    g.output(counts);
  });
  for (const int width : {5, 160, 171})
    CHECK(made.mismatch({filled(element::u8, {{0, width}, {0, 70}}), filled(element::i32, {{0, 256}})}) == "");
  CHECK(widths_in(made, made.plan.sources.passes.back().fast, 1).front() == 16);
}

TEST_CASE("a float's quotient by an odd number takes no division, and has the same bits") {
  for (const element type : {element::f32, element::f64})
    for (const int divisor : {3, 6, 7, 255, 65535}) {
      const auto define = [=]<class T>(graph& g, T) {
        const axis x{g};
        const stage<T, 1> out{g};
        out(x) = input<T, 1>{g, "in"}(x) / divisor;
        g.output(out);
      };
      interpreted_gpu made([=](graph& g) { type == element::f32 ? define(g, 0.0f) : define(g, 0.0); });
      CHECK(count_in(made, made.plan.sources.passes[0].fast, opcode::divide) == (divisor == 6 ? 1 : 0));
      const array in = type == element::f32 ? floats_of_every_kind<float>() : floats_of_every_kind<double>();
      CHECK(made.mismatch({in, in.blank()}) == "");
    }
}

TEST_CASE("kernels that differ only in their weights share their code") {
  interpreted_gpu made([](graph& g) {
    const axis x{g};
    stage<float, 1> last = input<float, 1>{g, "in"};
    for (int i = 0; i < 6; ++i) {
      const stage<float, 1> next{g};
      next(x) = (i + 2.5f) * last(x) + (i + 0.25f) * last(x + 1);
      last = next.compute_root();
    }
    g.output(last);
  });
  CHECK(made.mismatch({filled(element::f32, {{0, 46}}), filled(element::f32, {{0, 40}})}) == "");
  CHECK(made.plan.kernels[3].original == 2);
  CHECK(made.plan.kernels[4].original == 2);
}

TEST_CASE("scratch is aligned for wide loads, and used again; equal kernels share their code") {
  interpreted_gpu made(gallery::stencil_chain_of<6>);
  CHECK(made.mismatch({filled(element::u16, {{0, 45}, {0, 8}}), filled(element::u16, {{0, 45}, {0, 8}})}) == "");
  CHECK((flags_of(made, 3, 0) & detail::can_be_wide) != 0);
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
      const range r{g, 0, 40000};
      const stage<int, 1> counts{g};
      counts(x) = 0;
      counts(input<int, 1>{g, "in"}(r) % bins) += 1;
      g.output(counts);
    });
    CHECK(made.mismatch({filled(element::i32, {{0, 40000}}), filled(element::i32, {{0, bins}})}) == "");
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
