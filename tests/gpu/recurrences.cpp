// Updates whose steps depend on each other, on a GPU: prefix scans in warps, and the histories of gradients.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gradient/differentiated.hpp"

using namespace pleat;
using Catch::Matchers::ContainsSubstring;
using detail::int64, detail::sharing;
using support::array, support::arrays, support::box_of, support::element, support::interpreted_gpu, support::layout;

namespace {

template <class T> using step = std::function<expr<T>(const expr<T>& last, const expr<T>& term)>;

// Along the dimension `along`, forwards or backwards.
template <class T> interpreted_gpu scanned(const step<T>& next, int along = 0, int direction = 1) {
  return interpreted_gpu([=](graph& g) {
    const axis x{g, "x"}, y{g, "y"};
    const input<T, 2> in{g, "in"};
    const range r{g, "r", 1, in.extent(along)};
    const stage<T, 2> out{g, "out"};
    const expr<int> at = direction > 0 ? expr<int>(in.begin(along) + r) : expr<int>(in.end(along) - 1 - r);
    out(x, y) = in(x, y);
    if (along == 0)
      out(at, y) = next(out(at - direction, y), out(at, y));
    else
      out(x, at) = next(out(x, at - direction), out(x, at));
    g.output(out);
  });
}

sharing sharing_in(const interpreted_gpu& made) { return made.plan.sources.passes.back().shares; }

arrays twice(element type, int width, int height, layout shape = layout::dense) {
  const array values = array(type, box_of({{-5, width - 5}, {2, height + 2}}), shape).randomize(width);
  return {values, values.blank()};
}

// A recurrence that overwrites its state, at each of some points.
void squashed(graph& g) {
  const axis x{g, "x"}, y{g, "y"};
  const input<double, 2> a{g, "a"};
  const param<double> gain{g, "gain"};
  const range t{g, "t", 0, param<int>{g, "steps"}};
  const stage<double, 2> s{g, "s"};
  s(x, y) = a(x, y);
  s(x, y) = tanh(gain * s(x, y) * a(x, y) + 0.1 * t);
  g.output(s);
}

arrays arguments_of_squashed(interval along_x, int height, int steps) {
  return {support::random_doubles({along_x, {0, height}}, 1), support::real_param(0.3), array::param(steps),
          support::random_doubles({along_x, {0, height}}, 2)};
}

}  // namespace

TEST_CASE("warps share a prefix scan of integers along rows") {
  const auto [width, height] =
      GENERATE(std::pair{1, 2}, std::pair{2, 1}, std::pair{33, 9}, std::pair{34, 3}, std::pair{700, 2});
  const int direction = GENERATE(1, -1);
  const step<int> steps[] = {
      [](auto& last, auto& term) { return last + term; }, [](auto& last, auto& term) { return last - 3 * term + 1; },
      [](auto& last, auto& term) { return max(term, last); }, [](auto& last, auto& term) { return last * (term | 1); },
      [](auto& last, auto& term) { return select(term > 0, last ^ term, last); }};
  CAPTURE(width, height, direction);
  for (const step<int>& each : steps) {
    interpreted_gpu made = scanned(each, 0, direction);
    CHECK(sharing_in(made) == sharing::scan);
    CHECK(made.mismatch(twice(element::i32, width, height, layout::padded)) == "");
  }
  interpreted_gpu wide = scanned<int64>([](auto& last, auto& term) { return min(last, term); }, 0, direction);
  CHECK(wide.mismatch(twice(element::i64, width, height, layout::transposed)) == "");
}

TEST_CASE("a long prefix scan is cut among blocks, on a device of any size") {
  interpreted_gpu made = scanned<int>([](auto& last, auto& term) { return last + term; });
  CHECK(made.mismatch(twice(element::i32, 20'000, 1)) == "");
  CHECK(made.seen.launches.back().blocks > 2 * detail::warp_size);
  CHECK(made.mismatch(twice(element::i32, 1500, 20)) == "");
  CHECK(made.mismatch(twice(element::i32, 1500, 40), {48 << 10, 3}) == "");
  CHECK(made.mismatch(twice(element::i32, 1500, 2), {48 << 10, 3}) == "");
}

TEST_CASE("scans of floats, of other forms, or across rows keep a thread for each row") {
  CHECK(sharing_in(scanned<float>([](auto& last, auto& term) { return last + term; })) == sharing::never);
  CHECK(sharing_in(scanned<int>([](auto& last, auto& term) { return 3 * last + term; })) == sharing::never);
  CHECK(sharing_in(scanned<int>([](auto& last, auto& term) { return term - last; })) == sharing::never);
  CHECK(sharing_in(scanned<int>([](auto& last, auto& term) { return select(term > 0, last + term, 0); })) ==
        sharing::never);
  CHECK(sharing_in(scanned<int>([](auto& last, auto& term) { return last + term; }, 1)) == sharing::never);
}

TEST_CASE("a history is held only for the blocks that keep a device busy") {
  support::differentiated made(squashed, {0, 1});
  constexpr int steps = 40;
  constexpr int64 per_point = int64{steps} * 4 * sizeof(double);  // Two planes each, of the history and of the sweep.
  support::emulator::record seen;
  const support::emulator small{{48 << 10, INT_MAX, 4}, &seen};

  CHECK(made.mismatch_on_gpu(arguments_of_squashed({-3, 500}, 3, steps), small) == "");
  CHECK(seen.scratch_bytes >= 64 * per_point);
  CHECK(seen.scratch_bytes <= 4 * 64 * per_point + 503 * 3 * 32);

  CHECK(made.mismatch_on_gpu(arguments_of_squashed({62, 65}, 1, steps), small) == "");
  CHECK(seen.scratch_bytes <= 2 * 3 * per_point + 2048);

  CHECK_THROWS_WITH(made.on_gpu(arguments_of_squashed({0, 1}, 1, 20'000'000)),
                    ContainsSubstring("which is the limit on a GPU"));
}

TEST_CASE("a recurrence's gradient needs no atomics, and runs it again once for each way that it reads") {
  const bool shares_a_row = GENERATE(false, true);
  const auto define = [=](graph& g) {
    const axis x{g, "x"};
    const input<double, 2> drive{g, "drive"};
    const param<double> gain{g, "gain"}, bias{g, "bias"};
    const range t{g, "t", 0, drive.end(1)};
    const stage<double, 1> s{g, "s"};
    s(x) = 0.5;
    s(x) = tanh(gain * s(x) * drive(shares_a_row ? expr<int>(0) : expr<int>(x), t) + bias);
    g.output(s);
  };
  support::differentiated made(define, {0, 1, 2});
  support::emulator::record seen;
  const arrays given{support::random_doubles({{0, 100}, {0, 70}}, 1), support::real_param(0.3),
                     support::real_param(0.1), support::random_doubles({{0, 100}}, 2)};
  CHECK(made.mismatch_on_gpu(given, {{48 << 10}, &seen}) == "");

  const detail::gpu_plan<detail::list> plan = made.plan_for_gpu();
  for (const detail::pass_shape& pass : plan.sources.passes) CHECK(pass.shares != sharing::atomics);
  int64 blocks_with_history = 0;
  for (const detail::kernel_launch& l : seen.launches)
    if (plan.kernels[l.kernel].tiles.array != detail::none) blocks_with_history += l.blocks;
  CHECK(blocks_with_history == (shares_a_row ? 0 : 2 * 2));
}

TEST_CASE("a recurrence can owe to the greatest of a row") {
  support::differentiated made(
      [](graph& g) {
        const axis x{g, "x"};
        const input<double, 2> rows{g, "rows"};
        const range t{g, "t", 0, 5}, r{g, "r", 0, rows.end(1)};
        const stage<double, 1> s{g, "s"};
        s(x) = 0.5;
        s(x) = tanh(s(x) * maximum(r, rows(x, r)) + t);
        g.output(s);
      },
      {0});
  CHECK(made.mismatch_on_gpu({support::random_doubles({{0, 70}, {0, 4}}, 1), support::random_doubles({{0, 70}}, 2)}) ==
        "");
}
