// The automatic schedule, seen in the directives that it writes and the work that a call then does.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gallery/conv_layer.hpp"
#include "gallery/edge_map.hpp"
#include "gallery/lattice_boltzmann.hpp"
#include "gallery/multigrid.hpp"
#include "gallery/nl_means.hpp"
#include "gallery/optical_flow.hpp"
#include "gallery/resize.hpp"
#include "support/interpreted_gpu.hpp"

using namespace pleat;
using Catch::Matchers::ContainsSubstring;
using detail::int64, detail::element, detail::opcode;
using support::arrays, support::box_of, support::interpreted;

namespace {

using image = stage<int, 2>;

struct parts {
  graph& g;
  axis x{g, "x"}, y{g, "y"}, c{g, "c"};
  input<int, 2> in{g, "in"};
  image f{g, "f"}, h{g, "h"}, out{g, "out"};

  expr<int> window(const image& of, int reach = 1) const {
    expr<int> total = 0;
    for (int j = -reach; j <= reach; ++j)
      for (int i = -reach; i <= reach; ++i) total += (3 + i + 5 * j * j) * of(x + i, y + j);
    return total;
  }
};

using body = std::function<void(parts&)>;

support::definition_code definition(const body& define) {
  return [define](graph& g) {
    parts p{g};
    define(p);
    if (detail::access::program_of(g).outputs.empty()) g.output(p.out);
  };
}

std::string chosen(const body& define, detail::machine target = support::test_machine) {
  graph g{target};
  definition(define)(g);
  return support::directives_for(detail::access::program_of(g));
}

arrays images(int width, int height, int margin = 4, support::layout shape = support::layout::dense) {
  return {
      support::array(element::i32, box_of({{-margin, width + margin}, {-margin, height + margin}}), shape).randomize(1),
      support::array(element::i32, box_of({{0, width}, {0, height}}), shape)};
}

void two_stencils(parts& p) { p.f(p.x, p.y) = p.window(p.in), p.out(p.x, p.y) = p.window(p.f); }

}  // namespace

TEST_CASE("a stage is inlined, fused or stored whole, as costs least") {
  CHECK_THAT(
      chosen([](parts& p) { p.f(p.x, p.y) = p.in(p.x, p.y) + 1, p.out(p.x, p.y) = p.f(p.x, p.y) * p.f(p.x + 1, p.y); }),
      ContainsSubstring("f.compute_inline()"));
  CHECK_THAT(chosen(two_stencils), ContainsSubstring("f.compute_at(out, strip).store_root()"));
  CHECK_THAT(chosen([](parts& p) { p.f(p.x, p.y) = p.window(p.in), p.out(p.x, p.y) = p.window(p.f) + p.f(p.y, p.x); }),
             ContainsSubstring("f.compute_root()"));
}

TEST_CASE("a chain of stencils is not inlined without end, however few points are wanted") {
  support::interpreted_gpu chain([](graph& g) {
    const axis x{g, "x"};
    const input<int, 1> in{g, "in"};
    stage<int, 1> last = edge_clamp(in);
    for (int link = 0; link < 7; ++link) {
      const stage<int, 1> next{g};
      next(x) = last(3 * x) + last(3 * x + 1) * 2 + last(3 * x + 2) * 5 + last(x / 2) + last(x / 3) * 7;
      last = next;
    }
    const stage<int, 0> one{g, "one"};
    one() = last(in.end(0) % 2);
    g.output(one);
  });
  CHECK(chain.refusal() == "");
}

TEST_CASE("tiles are cut to fit the machine's cache") {
  const auto tile_width = [](int cache_bytes) {
    const std::string directives = chosen(two_stencils, {.vector_bytes = 32, .cache_bytes = cache_bytes});
    const std::string split = "split(x, tile, x, ";
    return std::stod(directives.substr(directives.find(split) + split.size()));
  };
  CHECK(std::abs(tile_width(1 << 20) / tile_width(1 << 18) - 4) < 0.5);
}

TEST_CASE("a small table is stored once, and one that is read sparsely is not stored") {
  const auto table_of = [](int entries) {
    return chosen([=](parts& p) {
      p.f(p.x, p.y) = cast<int>(exp(sin(cast<float>(p.x))));
      p.out(p.x, p.y) = p.f(clamp(p.in(p.x, p.y), 0, entries), 0);
    });
  };
  CHECK_THAT(table_of(255), ContainsSubstring("f.compute_root()"));
  CHECK_THAT(table_of(1 << 28), ContainsSubstring("f.compute_inline()"));
}

TEST_CASE("a long chain is cut where its halo outgrows a thread's share") {
  interpreted run(definition([](parts& p) {
    image last = p.in;
    for (int n = 0; n < 30; ++n) {
      image next{p.g};
      next(p.x, p.y) = p.window(last, 2);
      last = next;
    }
    p.g.output(last);
  }));
  const int at_root = run.tables().levels[0].visits.size();
  CHECK((at_root >= 2 && at_root <= 5));
}

TEST_CASE("an edge is stored only if its border would cost more than the copy") {
  const auto with_reach = [](int reach) {
    return chosen([=](parts& p) { p.out(p.x, p.y) = p.window(edge_clamp(p.in), reach); });
  };
  CHECK_THAT(with_reach(1), ContainsSubstring("(in)': .compute_inline()"));
  CHECK_THAT(with_reach(4), ContainsSubstring("(in)': .compute_at(out, strip)"));
}

TEST_CASE("the edge of a volume is stored, so that its rows can be streamed, unless its loads can be masked") {
  const body define = [](parts& p) {
    input<int, 3> cube{p.g, "cube"};
    stage<int, 3> next{p.g, "next"};
    const auto u = edge_clamp(cube);
    next(p.x, p.y, p.c) = u(p.x - 1, p.y, p.c) + u(p.x, p.y - 1, p.c) + u(p.x, p.y, p.c - 1);
    p.g.output(next);
  };
  CHECK_THAT(chosen(define), ContainsSubstring("(cube)': .compute_at(next, strip)"));
}

TEST_CASE("a scan is fused into the columns that its transpose needs") {
  const body define = [](parts& p) {
    range r{p.g, "r", 1, p.in.end(1)};
    p.f(p.x, p.y) = p.in(p.x, p.y);
    p.f(p.x, r) += p.f(p.x, r - 1);
    p.out(p.x, p.y) = p.f(p.y, p.x);
  };
  CHECK_THAT(chosen(define), ContainsSubstring("f.compute_at(out, strip)") && ContainsSubstring("(y, strip, y, 128)"));
  CHECK(interpreted(definition(define)).mismatch(images(20, 20, 0), 2) == "");
}

TEST_CASE("a transpose between two scans is stored, so that each scan can be fused") {
  const body define = [](parts& p) {
    range r{p.g, "r", 1, p.in.end(1)}, s{p.g, "s", 1, p.in.end(0)};
    image turned{p.g, "turned"};
    p.f(p.x, p.y) = p.in(p.x, p.y);
    p.f(p.x, r) += p.f(p.x, r - 1);
    turned(p.x, p.y) = p.f(p.y, p.x);
    p.h(p.x, p.y) = turned(p.x, p.y);
    p.h(p.x, s) += p.h(p.x, s - 1);
    p.out(p.x, p.y) = p.h(p.y, p.x);
  };
  CHECK_THAT(chosen(define), ContainsSubstring("f.compute_at(turned, strip)") &&
                                 ContainsSubstring("turned.compute_root()") &&
                                 ContainsSubstring("h.compute_at(out, strip)"));
  CHECK(interpreted(definition(define)).mismatch(images(20, 20, 0), 2) == "");
}

TEST_CASE("rows are unrolled only where that repays the code") {
  const auto stored_chain = [](int length) {
    return chosen([=](parts& p) {
      image last = p.in;
      for (int n = 0; n < length; ++n) {
        image next{p.g};
        next(p.x, p.y) = p.window(last);
        last = next.compute_root();
      }
      p.g.output(last);
    });
  };
  CHECK_THAT(stored_chain(8), ContainsSubstring("unroll(y, 2)"));
  CHECK_THAT(stored_chain(40), !ContainsSubstring("unroll(y, 2)"));

  const auto coarser_by = [](int factor) {
    const std::string all = chosen([=](parts& p) {
      p.f(p.x, p.y) = p.window(p.in), p.f.compute_root();
      p.out(p.x, p.y) = p.f(p.x / factor, p.y / factor);
    });
    const std::size_t start = all.find("\nf.");
    return all.substr(start, all.find(';', start) - start);
  };
  CHECK_THAT(coarser_by(2), ContainsSubstring("unroll(y, 2)"));
  CHECK_THAT(coarser_by(32), !ContainsSubstring("unroll"));
}

TEST_CASE("what feeds a scatter that cannot use lanes is stored, so that it can") {
  const std::string all = chosen([](parts& p) {
    range i{p.g, "i", 0, 8};
    stage<int, 3> counts{p.g, "counts"};
    p.f(p.x, p.y) = clamp(p.in(p.x, p.y) / 3, 0, 9);
    counts(p.x, p.y, p.c) = 0;
    counts(p.x, p.y, p.f(8 * p.x + i, p.y)) += 1;
    p.g.output(counts);
  });
  CHECK_THAT(all, ContainsSubstring("f.compute_at(counts, strip).store_root().vectorize(x);"));
  CHECK_THAT(all.substr(all.find("counts.update(0)")), !ContainsSubstring("vectorize"));
}

TEST_CASE("a producer slides down the rows of a total") {
  interpreted run(definition([](parts& p) {
    range i{p.g, 0, p.in.end(0) - 4}, j{p.g, 0, p.in.end(1) - 4};
    stage<int, 0> total{p.g, "total"};
    p.f(p.x, p.y) = p.window(p.in);
    total() = sum(i, j, p.f(i, j) * p.f(i + 1, j) * p.f(i, j + 1));
    p.g.output(total);
  }));
  arrays given = images(512, 600);
  given[1] = support::array(element::i32, {0, false});
  run.run(given);
  CHECK(run.counts().most_bytes_held < 512 * 600 * 4 / 2);
  CHECK(run.points("f") >= 512 * 600);
}

TEST_CASE("outputs share one loop and their producer, whatever their regions") {
  interpreted run(definition([](parts& p) {
    p.f(p.x, p.y) = p.window(edge_clamp(p.in));
    p.h(p.x, p.y) = p.window(p.f) + 1;
    p.out(p.x, p.y) = p.window(p.f) * 3;
    p.g.output(p.h, p.out);
  }));
  arrays given = images(512, 128);
  given.push_back(given[1]);
  run.run(given);
  CHECK(run.points("f") == 514 * 130);
  CHECK(run.counts().most_bytes_held < 512 * 128 * 4 / 2);

  for (const detail::region& other : {box_of({{-3, 9}, {5, 30}}), box_of({{0, 0}, {0, 4}}),
                                      box_of({{1000000000, 1000000009}, {1000000000, 1000000003}})}) {
    const support::array near(element::i32, box_of({{0, 20}, {0, 9}})), odd(element::i32, other);
    CHECK(run.mismatch({given[0], near, odd}, 2) == "");
    CHECK(run.mismatch({given[0], odd, near}, 2) == "");
  }
}

TEST_CASE("compute_with and grain are refused where they could change a result") {
  const auto refusal = [](const body& schedule) {
    return interpreted(definition([&](parts& p) {
             p.h(p.x, p.y) = p.x, p.out(p.x, p.y) = p.y;
             p.g.output(p.h, p.out);
             schedule(p);
           }))
        .refusal();
  };
  CHECK(refusal([](parts& p) { p.h.compute_with(p.out, p.y), p.out.parallel(p.y).grain(p.y, 99); }) == "");
  CHECK_THAT(refusal([](parts& p) { p.h(0, p.y) += 1, p.h.compute_with(p.out, p.y); }),
             ContainsSubstring("'h' is computed with stage 'out', but both must be outputs"));
  CHECK_THAT(refusal([](parts& p) { p.h.compute_with(p.out, p.c), p.out.fuse(p.x, p.y, p.c); }),
             ContainsSubstring("whose steps overlap"));
  CHECK_THAT(refusal([](parts& p) { p.out.grain(p.y, 99); }), ContainsSubstring("make that parallel"));
}

TEST_CASE("the rest fits round the directives that were given") {
  const std::string in_strips = chosen([](parts& p) { two_stencils(p), p.out.parallel(p.y, 8).vectorize(p.x); });
  CHECK_THAT(in_strips, ContainsSubstring("f.compute_at(out, y).store_root()") && !ContainsSubstring("\nout."));
  CHECK_THAT(chosen([](parts& p) { two_stencils(p), p.out.reorder(p.y, p.x); }), ContainsSubstring("f.compute_root()"));
  CHECK_THAT(chosen([](parts& p) { two_stencils(p), p.f.compute_root(); }), !ContainsSubstring("compute_"));

  const body between = [](parts& p) {
    p.f(p.x, p.y) = p.window(p.in), p.h(p.x, p.y) = p.window(p.f);
    p.out(p.x, p.y) = p.window(p.h) + p.h(p.y, p.x);
    p.f.compute_at(p.out, p.y);
  };
  CHECK_THAT(chosen(between), ContainsSubstring("h.compute_at(out, y)"));
  CHECK(interpreted(definition(between)).mismatch(images(9, 9)) == "");
}

TEST_CASE("a stage is inlined when the loops that confine it are nested both ways") {
  const body between = [](parts& p) {
    range few{p.g, "few", 0, 3};
    image other{p.g, "other"};
    stage<int, 3> planes{p.g, "planes"};
    p.f(p.x, p.y) = p.x * 7 + p.y;
    other(p.x, p.y) = p.x - p.y * 3;
    p.h(p.x, p.y) = p.window(p.f) * p.window(other);
    planes(p.x, p.y, p.c) = maximum(few, p.window(p.h) * few) + p.window(p.h);
    p.out(p.x, p.y) = planes(p.x, p.y, 0) + planes(p.x, p.y, 1);
    // The maximum gets loops of its own. They have no c, so x stays inside y there.
    planes.unroll(few, 2).reorder(p.c, p.x);
    p.f.compute_at(planes, p.x);
    other.compute_at(planes, p.y);
  };
  CHECK_THAT(chosen(between), ContainsSubstring("h.compute_inline()"));
  CHECK(interpreted(definition(between)).mismatch(images(9, 9)) == "");
}

TEST_CASE("a sum of no terms is not confined to the loop of what it would have read") {
  const body between = [](parts& p) {
    range nothing{p.g, "nothing", 0, 0};
    stage<int, 0> total{p.g, "total"};
    p.f(p.x, p.y) = p.window(p.in);
    total() = sum(nothing, p.f(nothing, nothing));
    p.h(p.x, p.y) = p.f(p.x, p.y) + total();
    p.out(p.x, p.y) = p.h(p.x, p.y) + total();
    p.f.compute_at(p.h, p.x);
  };
  CHECK(interpreted(definition(between)).mismatch(images(9, 9)) == "");
}

TEST_CASE("a sum of no terms that stays a loop is confined like any other") {
  const body between = [](parts& p) {
    range few{p.g, "few", 0, 3}, nothing{p.g, "nothing", 0, 0};
    stage<int, 0> total{p.g, "total"};
    p.f(p.x, p.y) = p.window(p.in);
    total() = sum(few, p.in(few, 0)) + sum(nothing, p.f(nothing, nothing));
    p.h(p.x, p.y) = p.f(p.x, p.y) + total();
    p.out(p.x, p.y) = p.window(p.h);
    total.unroll(few);
    p.f.compute_at(p.h, p.x);
  };
  CHECK(interpreted(definition(between)).mismatch(images(9, 9)) == "");
}

TEST_CASE("names play no part") {
  const auto code_with = [](const char* first, const char* second) {
    interpreted run([=](graph& g) {
      parts p{g};
      image a{g, first}, b{g, second};
      a(p.x, p.y) = p.window(p.in), b(p.x, p.y) = p.window(a, 2), p.out(p.x, p.y) = p.window(b);
      g.output(p.out);
    });
    return std::vector(run.tables().code.begin(), run.tables().code.end());
  };
  CHECK(code_with("blur", "harris") == code_with("strip", "strip"));
  CHECK(code_with("blur", "harris") == code_with("", "a"));
}

TEST_CASE("channels are unrolled with no promise, and any other count still runs in lanes") {
  interpreted run(definition([](parts& p) {
    stage<int, 3> colour{p.g, "colour"};
    const expr<int> v = p.in(p.x, p.y);
    colour(p.x, p.y, p.c) = select(p.c == 0, v + 1, select(p.c == 1, v * v, -v));
    p.g.output(colour);
  }));
  CHECK(run.instructions(opcode::select, "colour") == 0);
  CHECK(run.instructions(opcode::store, "colour") == 3);
  for (const interval channels : {interval{0, 3}, {0, 4}, {1, 2}}) {
    CHECK(run.mismatch({images(16, 5)[0], support::array(element::i32, box_of({{0, 16}, {0, 5}, channels}))}) == "");
    CHECK(run.scalar_points("colour") == 0);
  }
}

TEST_CASE("interleaved channels run in lanes, as a first dimension or as strides") {
  interpreted run([](graph& g) {
    axis c{g}, x{g}, y{g};
    input<int, 3> in{g, "in"};
    stage<int, 3> rows{g, "rows"}, out{g, "out"};
    auto edge = edge_clamp(in);
    rows(c, x, y) = edge(c, x - 1, y) / 3 + edge(c, x, y) / 5 + edge(c, x + 1, y) / 7;
    out(c, x, y) = rows(c, x + 1, y - 1) + rows(c, x, y) + rows(c, x - 1, y + 1);
    g.output(out);
    rows.store_root();
  });
  for (const support::layout shape : {support::layout::padded, support::layout::dense}) {
    const detail::region all = box_of({{0, 3}, {0, 90}, {0, 8}});
    CHECK(run.mismatch({support::array(element::i32, all, shape).randomize(1), {element::i32, all, shape}}, 2) == "");
  }
  CHECK(run.scalar_points("out") == 0);
  CHECK(run.points("rows") > 0);
  CHECK(run.scalar_points("rows") <= run.points("rows") / 10);

  interpreted strided(definition(two_stencils));
  CHECK(strided.mismatch(images(40, 8, 4, support::layout::interleaved)) == "");
  CHECK(strided.scalar_points("out") + strided.scalar_points("f") == 0);
}

TEST_CASE("tall and wide images use lanes, threads and little scratch") {
  interpreted run(definition(two_stencils), {.vector_bytes = 64, .min_run = 32});
  arrays tall = images(6, 4000), wide = images(60000, 3);
  run.run(tall, 2);
  CHECK(run.scalar_points("out") + run.scalar_points("f") == 0);
  CHECK(run.counts().parallel_loops == 1);
  run.run(wide, 2);
  CHECK(run.counts().parallel_loops == 1);
  run.run(wide);
  CHECK(run.counts().most_bytes_held < 60000 * 5 * 4 / 3);
}

TEST_CASE("a tiny call wakes no threads") {
  const interpreted run(definition(two_stencils));
  const auto parallel_loops = [&](int width, int height) {
    support::tally counts(run.tables());
    detail::back_end machine = support::interpreting_back_end();
    machine.watch = &counts;
    arrays given = images(width, height);
    run_plan(run.tables(), machine, arguments_of(given).data(), cpu{4});
    return counts.parallel_loops.load();
  };
  CHECK(parallel_loops(32, 32) == 0);
  CHECK(parallel_loops(200, 200) == 1);
}

TEST_CASE("threads share a few points if an output in the same loop has a long sum for each") {
  const interpreted run([](graph& g) {
    const axis i{g, "i"};
    const input<int, 1> in{g, "in"};
    const range j{g, "j", 0, in.extent(0)};
    const stage<int, 1> dear{g, "dear"}, cheap{g, "cheap"};
    dear(i) = sum(j, abs(in(i)-in(j)));
    cheap(i) = in(i) + 1;
    g.output(dear, cheap);
  });
  support::tally counts(run.tables());
  detail::back_end machine = support::interpreting_back_end();
  machine.watch = &counts;
  arrays given(3, support::array(element::i32, box_of({{0, 512}})));
  run_plan(run.tables(), machine, arguments_of(given).data(), cpu{4});
  CHECK(counts.parallel_loops.load() == 1);
}

TEST_CASE("threads share the gradient of a sum over pairs, however few the bodies") {
  graph g{support::test_machine};
  const axis i{g, "i"};
  const input<double, 1> place{g, "place"}, mass{g, "mass"};
  const range j{g, "j", mass.begin(0), mass.end(0)};
  const stage<double, 1> pull{g, "pull"};
  const expr<double> span = place(j) - place(i);
  pull(i) = sum(j, mass(j) * span / sqrt(span * span + 1));
  g.output(pull);
  detail::program& p = detail::access::program_of(g);
  turn_into_gradient(p, {{detail::argument_id{0}, false}}, false);
  CHECK_THAT(support::directives_for(p), ContainsSubstring(".grain(strip, 1)"));
}

TEST_CASE("a sum has fewer lanes if it has many reads for each of its values") {
  using triple = vec<float, 3>;
  const auto term = [](parts& p, const range& r) {
    const input<triple, 1> triples{p.g, "triples"};
    expr<triple> total = triples(p.x + r);
    for (int i = 1; i < 8; ++i) total = total * 0.5f + triples(p.x + r + i);
    return total;
  };
  const auto one_value = [&](parts& p) {
    const range r{p.g, 0, 100};
    const stage<float, 1> total{p.g, "total"};
    const expr<triple> each = term(p, r);
    total(p.x) = sum(r, each[0] + each[1] + each[2]);
    p.g.output(total);
  };
  const auto three_values = [&](parts& p) {
    const range r{p.g, 0, 100};
    const stage<triple, 1> total{p.g, "total"};
    total(p.x) = sum(r, term(p, r));
    p.g.output(total);
  };
  CHECK_THAT(chosen(one_value), ContainsSubstring(".vectorize(x, 8)"));
  CHECK_THAT(chosen(three_values), ContainsSubstring(".vectorize(x, 16)"));
}

TEST_CASE("the rows of a sum over a large window share their loads") {
  interpreted run(definition([](parts& p) {
    range i{p.g, -4, 5}, j{p.g, -4, 5};
    p.out(p.x, p.y) = sum(i, j, (i * j + 1) * p.in(p.x + i, p.y + j));
  }));
  CHECK(run.mismatch(images(32, 6)) == "");
  CHECK(run.instructions(opcode::load, "out") == 9 + 3);
}

TEST_CASE("gathers fetch a stage's short planes together") {
  interpreted run(definition([](parts& p) {
    stage<int, 3> pairs{p.g, "pairs"};
    pairs(p.x, p.y, p.c) = p.window(edge_clamp(p.in), 2) * (p.c + 1);
    const auto at = clamp(p.in(p.x, p.y), 0, 99);
    p.out(p.x, p.y) = pairs(at, p.y, 0) * pairs(at, p.y, 1) + pairs(at + 1, p.y, 0) * pairs(at + 1, p.y, 1);
  }));
  CHECK(run.mismatch(images(16, 3)) == "");
  CHECK(run.instructions(opcode::gather, "out") == 1);
}

TEST_CASE("on a GPU, stencils fuse into shared memory until it is full") {
  const auto chain = [](int length) {
    return definition([=](parts& p) {
      image last = edge_clamp(p.in);
      for (int n = 0; n < length; ++n) {
        image next{p.g};
        next(p.x, p.y) = p.window(last);
        last = next;
      }
      p.g.output(last);
    });
  };
  support::interpreted_gpu two(chain(2));
  CHECK(two.mismatch(images(70, 20)) == "");
  REQUIRE(two.seen.launches.size() == 1);
  CHECK(two.seen.launches[0].shared_bytes >= 66 * 18 * 4);

  support::interpreted_gpu many(chain(16));
  CHECK(many.mismatch(images(3, 3), {48 << 10}) == "");
  CHECK((many.seen.launches.size() >= 3 && many.seen.launches.size() <= 8));
  CHECK_THAT(chosen([](parts& p) { two_stencils(p), p.out.gpu_tile(p.x, p.y, 32, 16); }, support::test_gpu),
             ContainsSubstring("f.compute_at(out, x)"));
}

TEST_CASE("the pipelines with no hand schedule agree with the oracle on both back ends") {
  const auto check = [](const support::definition_code& define, arrays given) {
    // Small whole numbers, so that sums are exact however they are grouped.
    for (std::size_t a = 0; a + 1 < given.size(); ++a)
      if (given[a].extent().rank > 0) given[a] = support::filled(given[a], a, 1, 4);
    CHECK(interpreted(define).mismatch(given, 2) == "");
    CHECK(support::interpreted_gpu(define).mismatch(given) == "");
  };
  const auto floats = [](std::initializer_list<interval> box) { return support::array(element::f32, box_of(box)); };
  const auto real = [](double value) { return support::array::param(detail::to_raw(value)); };
  const support::array plane = floats({{0, 19}, {0, 6}});
  check(gallery::optical_flow, {plane, plane, floats({{0, 19}, {0, 6}, {0, 2}})});
  check(gallery::nl_means, {plane, real(0), floats({{0, 17}, {0, 2}})});
  check(gallery::multigrid, {plane, plane, plane});
  check(gallery::resize, {floats({{0, 25}, {0, 9}, {0, 3}}), real(1.25), floats({{0, 19}, {0, 6}, {0, 3}})});
  check(gallery::lattice_boltzmann, {floats({{0, 19}, {0, 4}, {0, 9}}), real(1.25), floats({{0, 19}, {0, 4}, {0, 9}})});
  check(gallery::edge_map<float, float>, {floats({{-3, 22}, {-3, 9}}), plane});
  check(gallery::conv_layer, {floats({{0, 3}, {0, 9}, {0, 4}, {0, 2}}), floats({{0, 17}, {0, 3}, {0, 3}, {0, 3}}),
                              floats({{0, 17}}), floats({{0, 17}, {0, 7}, {0, 2}, {0, 2}})});
}
