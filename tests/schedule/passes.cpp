// Each pass, by what it leaves.
#include <fstream>
#include <sstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gallery/readme_blur.hpp"
#include "support/interpreted_gpu.hpp"

using Catch::Matchers::ContainsSubstring;
using support::test_gpu;
using support::test_machine;

namespace {

struct parts {
  pleat::graph& g;
  pleat::axis x{g, "x"}, y{g, "y"}, xi{g, "xi"};
  pleat::input<float, 2> in{g, "in"};
  pleat::stage<float, 2> f{g, "f"}, h{g, "h"}, out{g, "out"};

  void blur() const {
    f(x, y) = in(x, y) + in(x + 1, y);
    out(x, y) = f(x, y) * f(x, y + 1) + 1;
  }
};

support::compilation after(std::string_view pass, void (*define)(const parts&),
                           support::machine target = test_machine) {
  pleat::graph g{target};
  const parts all{g};
  define(all);
  g.output(all.out);
  return support::after_pass(pass, std::move(pleat::detail::access::program_of(g)));
}

std::string text_after(std::string_view pass, void (*define)(const parts&), support::machine target = test_machine) {
  return support::printed(after(pass, define, target));
}

constexpr support::stage_id in{0}, f{1}, out{3};

}  // namespace

TEST_CASE("the design page shows what the passes really make of the README's blur") {
  std::ostringstream page;
  page << std::ifstream(DESIGN_PAGE).rdbuf();
  std::string before;
  for (const char* pass : {"select_directives", "place_stages", "inline_stages", "choose_loops"}) {
    pleat::graph g{{.vector_bytes = 32, .has_fma = true}};
    gallery::readme_blur(g);
    support::program& p = pleat::detail::access::program_of(g);
    p.directives.clear();
    const std::string now = support::printed(support::after_pass(pass, std::move(p)));

    // The page has only the lines that a pass adds.
    std::string added;
    std::istringstream lines(now);
    for (std::string line; std::getline(lines, line);)
      if (before.find(line + "\n") == std::string::npos) added += line + "\n";
    CAPTURE(pass, added);
    CHECK(page.str().find("```text\n" + added + "```") != std::string::npos);
    before = now;
  }
}

TEST_CASE("select_directives keeps those of the target") {
  const auto define = [](const parts& p) {
    p.blur();
    p.f.parallel(p.y);
    p.out.gpu_blocks(p.y);
  };
  const std::string graph =
      "input in: float, rank 2\n"
      "stage f: float\n"
      "  f(x, y) = in(x, y) + in(x + 1, y)\n"
      "output out: float\n"
      "  out(x, y) = f(x, y) * f(x, y + 1) + 1\n";
  CHECK(text_after("select_directives", define) == graph + "f.parallel(y)\n");
  CHECK(text_after("select_directives", define, test_gpu) == graph + "out.gpu_blocks(y)\n");
}

TEST_CASE("lift_reductions makes an update of a sum whose range is scheduled") {
  const auto define = [](const parts& p) {
    const pleat::range r{p.g, "r", 0, 100};
    p.out(p.x, p.y) = sum(r, p.in(p.x + r, p.y));
    p.out.vectorize(r);
  };
  CHECK_THAT(text_after("select_directives", define), ContainsSubstring("= sum(r in [0, 100), in(x + r, y))"));
  CHECK_THAT(text_after("lift_reductions", define),
             ContainsSubstring("  out(x, y) = 0\n"
                               "  out(x, y) = out(x, y) + in(x + r, y), for r in [0, 100)\n"
                               "out.update(0).vectorize(r)\n"));
}

TEST_CASE("infer_bounds orders the stages, and merges reads that differ by an offset") {
  const support::compilation c = after("infer_bounds", [](const parts& p) { p.blur(); });
  CHECK(c.bounds.order == support::list{in, f, out});
  const support::footprint& of_f = c.bounds.footprints[c.bounds.definitions[1].footprints.begin];
  REQUIRE((of_f.stage == f && of_f.spans.size() == 2));
  const support::span& rows = c.bounds.spans[of_f.spans.begin + 1];
  CHECK((rows.dimension == 1 && rows.low == 0 && rows.high == 1));
}

TEST_CASE("place_stages inlines a cheap stage, and stores a dear one") {
  CHECK_THAT(text_after("place_stages", [](const parts& p) { p.blur(); }), ContainsSubstring("f.compute_inline()"));
  const auto dear = [](const parts& p) {
    p.f(p.x, p.y) = exp(sin(p.in(p.x, p.y)));
    p.out(p.x, p.y) = p.f(p.x, p.y) + p.f(p.x + 1, p.y) + p.f(p.x, p.y + 1);
  };
  CHECK_THAT(text_after("place_stages", dear), ContainsSubstring("f.compute_at(out, strip)\nf.store_root()"));
}

TEST_CASE("merge_loops makes one stage of stages that are read alike") {
  const auto define = [](const parts& p) {
    p.f(p.x, p.y) = p.in(p.x, p.y) + 1;
    p.h(p.x, p.y) = p.in(p.x, p.y) * 2;
    p.out(p.x, p.y) = p.f(p.x, p.y) - p.h(p.x, p.y);
    p.f.compute_root();
    p.h.compute_root();
  };
  CHECK_THAT(text_after("merge_loops", define),
             ContainsSubstring("`f and h`(x, y)[0] = in(x, y) + 1, and\n  `f and h`(x, y)[1] = in(x, y) * 2") &&
                 ContainsSubstring("h(x, y) = `f and h`(x, y)[1]") && ContainsSubstring("h.compute_inline()"));
}

TEST_CASE("follow_directives gives places and loops") {
  const auto define = [](const parts& p) {
    p.blur();
    p.out.split(p.x, p.x, p.xi, 8);
    p.f.compute_at(p.out, p.y);
  };
  const support::compilation c = after("follow_directives", define);
  CHECK(c.chosen.placements[f].compute.stage == out);
  const support::nest& loops = c.loops.nests[support::definition_id{1}];
  REQUIRE(loops.order.size() == 3);
  CHECK(loops.loops[loops.order[1]].step == 8);

  const auto per_thread = [](const parts& p) {
    p.blur();
    p.out.gpu_tile(p.x, p.x, p.xi, 32);
    p.f.compute_at(p.out, p.xi);
  };
  CHECK(after("follow_directives", per_thread, test_gpu).chosen.placements[f].inlined);
}

TEST_CASE("check_indices refuses an index that any data can move") {
  const auto define = [](const parts& p) { p.out(p.x, p.y) = p.in(pleat::cast<int>(p.in(p.x, p.y)), p.y); };
  CHECK(!after("follow_directives", define).p.refused());
  CHECK_THAT(text_after("check_indices", define), ContainsSubstring("an index that cannot be bounded"));
}

TEST_CASE("inline_stages substitutes, and fuses multiply-adds where the machine has them") {
  const auto define = [](const parts& p) { p.blur(); };
  CHECK_THAT(text_after("inline_stages", define),
             ContainsSubstring("= (in(x, y) + in(x + 1, y)) * (in(x, y + 1) + in(x + 1, y + 1)) + 1\n"));
  CHECK_THAT(text_after("inline_stages", define, {.vector_bytes = 32, .has_fma = true}),
             ContainsSubstring("= fma(in(x, y) + in(x + 1, y), in(x, y + 1) + in(x + 1, y + 1), 1)\n"));
}

TEST_CASE("choose_loops adds lanes and threads, unless the loops are given") {
  const auto open = [](const parts& p) { p.blur(); };
  CHECK_THAT(text_after("inline_stages", open), !ContainsSubstring("vectorize"));
  CHECK_THAT(text_after("choose_loops", open),
             ContainsSubstring("out.vectorize(x)") && ContainsSubstring("out.parallel(strip)"));
  const auto given = [](const parts& p) {
    p.blur();
    p.out.unroll(p.y, 2);
  };
  CHECK_THAT(text_after("choose_loops", given), !ContainsSubstring("vectorize"));
}
