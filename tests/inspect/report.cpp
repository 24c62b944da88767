// The text of reports.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "subjects.hpp"
#include "support/random/runners.hpp"

using namespace subjects;
using Catch::Matchers::ContainsSubstring;
using support::test_gpu;

report subjects::report_on(const support::definition_code& define, detail::machine target) {
  graph g{target};
  define(g);
  const auto work_out = target.is_gpu ? detail::gpu_pass_results : detail::cpu_pass_results;
  return report(texts_of(work_out(detail::access::program_of(g))));
}

// page.cpp has another, and is linked first.
constexpr void named_twice(graph& g) {
  const stage<int, 0> out{g, "out"};
  out() = 1;
  g.output(out);
}

namespace {

report on(const std::function<void(parts&)>& define, detail::machine target = support::test_machine) {
  return report_on(definition(define), target);
}

report on_gradient(const std::function<void(parts&)>& define) {
  return report_on([&](graph& g) {
    definition(define)(g);
    turn_into_gradient(detail::access::program_of(g), {{pleat::detail::argument_id{0}, false}}, false);
  });
}

}  // namespace

TEST_CASE("the loop nest shows where stages are stored, produced and consumed, in the user's loops") {
  CHECK(on([](parts& p) {
          p.blur();
          p.out.split(p.y, p.yo, p.yi, 32).parallel(p.yo).vectorize(p.x, 8);
          p.f.store_at(p.out, p.yo).compute_at(p.out, p.yi).vectorize(p.x, 4);
        }).loop_nest() == R"(produce out
  parallel yo: y in steps of 32
    store f, folded along y
    for yi in [0, 32): y in steps of 1
      produce f
        consume in
          for y
            for x in steps of 4
              vector x in [0, 4)
                compute f
      consume f
        for x in steps of 8
          vector x in [0, 8)
            compute out
    free f
)");
}

TEST_CASE("the loop nest shows updates, reductions, unrolled loops and constant bounds") {
  CHECK(on([](parts& p) {
          const range r{p.g, "r", 2, 50}, k{p.g, "k", -1, 2}, n{p.g, "n", 0, 40};
          p.f(p.x, p.y) = sum(k, p.in(p.x + k, p.y));
          p.f(p.x, r) += p.f(p.x, r - 1);
          p.out(p.x, p.y) = maximum(n, p.f(p.x + n, p.y));
          p.f.compute_root().unroll(k).reorder(p.x, p.y).update(0).reorder(p.x, r);
          p.out.bound(p.y, 0, 3).unroll(p.y);
        }).loop_nest() == R"(store f
produce f
  consume in
    for y in [0, 50)
      for x
        compute f
          unrolled k in [-1, 2)
  for r in [2, 50)
    for x
      compute update 0 of f
produce out
  consume f
    for x
      unrolled y in [0, 3)
        compute out
          for n in [0, 40): a maximum
free f
)");
}

TEST_CASE("a bound that depends on a param is not shown as constant") {
  CHECK_THAT(on([](parts& p) {
               p.f(p.x, p.y) = p.in(p.x, p.y);
               p.out(p.x, p.y) = p.f(p.x, cast<int>(param<float>{p.g, "row"} / 100));
               p.f.compute_root().vectorize(p.x);
             }).loop_nest(),
             ContainsSubstring("consume in\n    for y\n"));
}

TEST_CASE("a GPU's loop nest shows blocks, threads, shared memory and barriers") {
  const report tiled = on(
      [](parts& p) {
        p.blur();
        p.out.gpu_tile(p.x, p.y, p.xo, p.yo, p.xi, p.yi, 32, 8);
        p.f.compute_at(p.out, p.xo).gpu_threads(p.x, p.y);
      },
      test_gpu);
  CHECK(tiled.loop_nest() == R"(produce out
  launch blocks of 256 threads
    gpu_blocks yo: y in steps of 8
      gpu_blocks xo: x in steps of 32
        store f in shared memory
        produce f
          consume in
            gpu_threads y in [0, 10)
              gpu_threads x in [0, 32)
                compute f
        barrier
        consume f
          gpu_threads yi in [0, 8)
            gpu_threads xi in [0, 32)
              compute out
)");
  CHECK_THAT(tiled.explain(), ContainsSubstring("place: computed at xo of out, in shared memory\n"));
  CHECK_THAT(tiled.explain(), ContainsSubstring("loads of f: 2 scalar in shared memory\n"));
  CHECK_THAT(tiled.instructions(), ContainsSubstring("pass 0: tile of f\n"));
  CHECK_THAT(tiled.instructions(), ContainsSubstring("%2: float = load in[%1 - 1, %0], scalar in global memory\n"));
}

TEST_CASE("the graph is printed as it was written") {
  CHECK(on([](parts& p) {
          const range r{p.g, "r", 0, p.in.end(0)};
          const param<float> gain{p.g, "gain"};
          p.f(p.x, p.y) = (p.in(p.x - 1, p.y) + 0.1f) * -gain - (p.in(p.x, p.y) - cast<float>(p.x));
          p.out(p.x, p.y) = sum(r, p.f(r, p.y));
          p.out(r, p.y) /= 2;
        }).graph() == R"(input in: float, rank 2
param gain: float
stage f: float
  f(x, y) = (in(x - 1, y) + 0.1) * (-gain) - (in(x, y) - float(x))
output out: float
  out(x, y) = sum(r in [0, in.end(0)), f(r, y))
  out(r, y) = out(r, y) / 2, for r in [0, in.end(0))
)");
}

TEST_CASE("a part that is used twice is printed once") {
  const std::string text = on([](parts& p) {
                             expr<float> value = p.in(p.x, p.y);
                             for (int i = 0; i < 60; ++i) value = value * value + 1;
                             p.out(p.x, p.y) = value;
                           }).graph();
  CHECK(text.size() < 3000);
}

TEST_CASE("a kernel's instructions name their arrays and loops") {
  const std::string text = on([](parts& p) {
                             p.out(p.x, p.y) = p.in(p.x + 1, p.y) * 3;
                             p.out.vectorize(p.x, 8);
                           }).instructions();
  CHECK_THAT(text, ContainsSubstring("out\n  kernel 0: 8 lanes along x\n"));
  CHECK_THAT(text, ContainsSubstring(R"(
      for %14 along x in steps of 8
        %15: int64 = %14 * %3
        %16: int64 = %11 + %15
        %17: int64 = %13 + %15
        %18: float x 8 = load in[%17 + 4], dense
        %19: float x 8 = %18 * %8
        store %19 to out[%16], dense
)"));
  CHECK_THAT(text, ContainsSubstring("scalar, for whatever is left\n"));
}

TEST_CASE("instructions say which stages share their code, and give the weights of the first") {
  const std::string text = on([](parts& p) {
                             stage<float, 2> last = p.in;
                             for (int n = 0; n < 6; ++n) {
                               stage<float, 2> next{p.g, "s" + std::to_string(n)};
                               next(p.x, p.y) = last(p.x, p.y) * (n + 0.5f);
                               last = next.compute_root();
                             }
                             p.out(p.x, p.y) = last(p.x, p.y);
                           }).instructions();
  CHECK_THAT(text, ContainsSubstring("float = weight 0, here 3.5") &&
                       ContainsSubstring("s4: the same code as s3, with its own weights\n"));
}

TEST_CASE("explain gives the prices behind a choice, or the directive") {
  const auto define = [](parts& p) {
    p.f(p.x, p.y) = exp(p.in(p.x, p.y));
    p.out(p.x, p.y) = p.f(p.x, p.y - 1) + p.f(p.x + 1, p.y) + p.f(p.x - 1, p.y + 1);
  };
  const std::string chosen = on(define).explain();
  double at_root = 0, inlined = 0, fused = 0;
  REQUIRE(std::sscanf(chosen.c_str(),
                      "f\n place: computed at strip of out, stored at root\n why: it is cheapest, in operations for a "
                      "likely call: at root %lf; inline %lf; in its reader's loop %lf",
                      &at_root, &inlined, &fused) == 3);
  CHECK(fused < std::min(at_root, inlined));
  CHECK_THAT(chosen, ContainsSubstring("chosen: vectorize(x), since it is stored along that axis\n"));
  CHECK_THAT(on([&](parts& p) { define(p), p.f.compute_root().unroll(p.y, 2); }).explain(),
             ContainsSubstring("f\n  place: computed at root\n  why: a directive says so\n  given: unroll(y, 2)\n"));
  CHECK_THAT(on([&](parts& p) { p.f(p.x, p.y) = 0, p.f(p.x, 0) = 1, p.out(p.x, p.y) = p.f(p.x, p.y); }).explain(),
             ContainsSubstring("inline is ruled out, since it has updates"));
}

TEST_CASE("explain says whether a stage slides and folds, or why not") {
  const auto kept = [](const std::function<void(parts&)>& define) {
    return on([&](parts& p) {
             p.f(p.x, p.y) = p.in(p.x, p.y);
             p.f.store_root().compute_at(p.out, p.y);
             define(p);
           })
        .explain();
  };
  const auto stencil = [](parts& p) { p.out(p.x, p.y) = p.f(p.x, p.y) + p.f(p.x, p.y + 1); };
  CHECK_THAT(kept(stencil), ContainsSubstring("sliding: yes, along y\n  folding: a ring along y\n"));
  CHECK_THAT(kept([&](parts& p) { stencil(p), p.f.store_at(p.out, p.y); }),
             ContainsSubstring("no, since its storage lasts for one step"));
  CHECK_THAT(kept([&](parts& p) { stencil(p), p.f.reorder_storage(p.y, p.x); }),
             ContainsSubstring("sliding: yes, along y\n  folding: no, since rows stay contiguous"));
  CHECK_THAT(kept([&](parts& p) { p.f(p.x, 3) += 1, stencil(p); }),
             ContainsSubstring("no, since an update runs along"));
  CHECK_THAT(kept([](parts& p) { p.out(p.x, p.y) = p.f(p.x, 0); }),
             ContainsSubstring("no, since each step needs the same part"));
  CHECK_THAT(kept([](parts& p) { p.out(p.x, p.y) = p.f(p.x, p.y); }),
             ContainsSubstring("no, since one step needs nothing"));
  CHECK_THAT(kept([](parts& p) { p.out(p.x, p.y) = p.f(p.x + p.y, p.y) + p.f(p.x + p.y, p.y + 1); }),
             ContainsSubstring("no, since each step moves along x and y at once"));
  CHECK_THAT(kept([](parts& p) { p.out(p.x, p.y) = p.f(p.x, p.y % 5) + p.f(p.x, p.y % 5 + 1); }),
             ContainsSubstring("no, since its reads do not move in one direction"));
}

TEST_CASE("explain gives the kind of each load") {
  const std::string text =
      on(
          [](parts& p) {
            const input<float, 1> table{p.g, "table"};
            const auto entry = clamp(cast<int>(p.in(p.x, p.y)), 0, 7);
            p.out(p.x, p.y) = p.in(0, p.y) + p.in(-p.x, p.y) + p.in(2 * p.x, p.y) + p.in(p.x, entry) + table(entry);
            p.out.vectorize(p.x);
          },
          {.vector_bytes = 32, .permuted_bytes = 4})
          .explain();
  CHECK_THAT(text, ContainsSubstring("loads of in: 1 dense, 1 gathered, 1 of stride 2, 1 reversed, 1 scalar\n"));
  CHECK_THAT(text, ContainsSubstring("loads of table: 1 from a table in registers\n"));
}

TEST_CASE("explain names each analysis that hit its cap") {
  CHECK_THAT(on(&parts::blur).explain(), !ContainsSubstring("cap:"));
  CHECK_THAT(on(
                 [](parts& p) {
                   p.f(p.x, p.y) = p.in(p.x, p.y);
                   p.out(p.x, p.y) = p.f(p.x, p.y) + p.f(p.x, 2 * p.y) + p.f(p.x, 3 * p.y);
                   p.f.compute_at(p.out, p.y);
                 },
                 {.vector_bytes = 32, .max_accesses = 2})
                 .explain(),
             ContainsSubstring("cap: it reads f at more than PLEAT_MAX_ACCESSES = 2 unrelated indices"));
  CHECK_THAT(on([](parts& p) { p.out(p.x, p.y) = p.in(p.x + p.y + p.x / 2 + p.y / 3 + p.x / 5, p.y); }).explain(),
             ContainsSubstring("cap: it reads in at a sum of more than 4 terms"));
  CHECK_THAT(on([](parts& p) {
               stage<int, 1> half{p.g, "half"};
               half(p.x) = clamp(p.x / 2, 0, 99);
               expr<int> index = p.x;
               for (int i = 0; i < 200; ++i) index = half(index + i);
               p.out(p.x, p.y) = p.in(index, p.y);
             }).explain(),
             ContainsSubstring("cap: it reads in at an index that comes through too many stages"));
}

TEST_CASE("explain says what a gradient saves and what it recomputes") {
  const auto squared = [](parts& p) {
    p.f(p.x, p.y) = p.in(p.x, p.y) + 1, p.out(p.x, p.y) = p.f(p.x, p.y) * p.f(p.x, p.y);
  };
  CHECK_THAT(on_gradient(squared).explain(),
             ContainsSubstring("saved for their readers: none\n  recomputed at each read: recomputed f\n"));
  const std::string stored = on_gradient([&](parts& p) { squared(p), recomputed(p.f).compute_root(); }).explain();
  CHECK_THAT(stored, ContainsSubstring("saved for their readers: recomputed f\n"));
  CHECK_THAT(stored, ContainsSubstring("gradient: forward values, saved whole"));
  CHECK_THAT(on_gradient([](parts& p) {
               const range step{p.g, "step", 0, 9};
               p.out(p.x, p.y) = p.in(p.x, p.y);
               p.out(p.x, p.y) = sin(p.out(p.x, p.y)) + cast<float>(step);
             }).explain(),
             ContainsSubstring("gradient: what each step of a recurrence read, saved a piece at a time"));
  CHECK_THAT(on(squared).explain(), !ContainsSubstring("saved"));
}

TEST_CASE("stages that share a label stay apart, and a label cannot break a line") {
  const std::string text = on([](parts& p) {
                             const stage<float, 2> first{p.g, "a\nb"}, second{p.g, "a\nb"};
                             first(p.x, p.y) = p.in(p.x, p.y), second(p.x, p.y) = first(p.x, p.y);
                             p.out(p.x, p.y) = second(p.x, p.y);
                           }).graph();
  CHECK_THAT(text, ContainsSubstring("\n  `a b #2`(x, y) = `a b`(x, y)\n"));
}

TEST_CASE("reports are made of pipelines and gradients, and throw a refusal") {
  CHECK_THAT(cpu_report(pipeline<roots>).loop_nest(), ContainsSubstring("store f\nproduce f\n"));
  CHECK_THAT(gpu_report(pipeline<roots>).loop_nest(), ContainsSubstring("store f in global memory\n"));
  CHECK_THAT(cpu_report(gradient<roots, "in">).graph(), !ContainsSubstring("output out"));
  CHECK_THAT(gpu_report(value_and_gradient<roots, "in">).graph(),
             ContainsSubstring("output out") && ContainsSubstring("output the adjoint of in"));
  CHECK_THROWS_WITH(on([](parts& p) { p.blur(), p.f.compute_at(p.out, p.xo); }),
                    ContainsSubstring("stage 'f' is computed at 'xo'"));
}

TEST_CASE("a report would show another file's definition of the same name") {
  CHECK_THROWS_WITH(cpu_report(pipeline<named_twice>), ContainsSubstring("make this one static"));
}

TEST_CASE("every random pipeline has a report, whose nest computes each stored stage") {
  using namespace support;
  CHECK(fuzz_as_asked(300, [](choices& pick, std::string* description) -> outcome {
          const model::pipeline written = model::random_pipeline(pick);
          program p = model::program_for(written, pick.one_in(3) ? test_gpu : test_machine);
          if (!p.target.is_gpu && pick.one_in(2)) add_random_schedule(p, pick);
          if (description != nullptr) *description = source_of(written) + source_of_schedule(p);
          try {
            const pass_results w = (p.target.is_gpu ? gpu_pass_results : cpu_pass_results)(p);
            const std::string loops = report(texts_of(w)).loop_nest();
            for (const stage_id stage : w.tables().bounds.order)
              if (w.is_computed(stage) != (loops.find("compute " + w.names[stage] + "\n") != std::string::npos))
                return failed(w.names[stage] + " is wrong in\n" + loops);
            return {};
          } catch (const pleat::error&) {
            return skipped("refused");
          }
        }) == "");
}
