// Compiled kernels that random programs seldom reach.
#include <algorithm>

#include <catch2/catch_test_macros.hpp>

#include <pleat/pleat.hpp>

using pleat::detail::plan_of;

namespace {

// Entries from 5 up to `Count`, looked up by the low bits of the data.
template <class T, int Count> constexpr void looked_up(pleat::graph& g) {
  using namespace pleat;
  axis x{g};
  input<std::uint16_t, 1> in{g, "in"};
  input<T, 1> table{g, "table"};
  stage<T, 1> out{g};
  out(x) = table(clamp(in(x), 5, Count - 1));
  g.output(out);
}

template <class T, int Count> void check_lookup() {
  pleat::buffer<std::uint16_t, 1> in{1100};
  pleat::buffer<T, 1> table{pleat::box<1>{{5, Count}}}, out{1100};
  for (int i = 0; i < 1100; ++i) in(i) = static_cast<std::uint16_t>(i * 7 % 1100);
  for (int i = 5; i < Count; ++i) table(i) = static_cast<T>(i * 37 % 251);
  pleat::pipeline<looked_up<T, Count>>(in, table, out);
  for (int i = 0; i < 1100; ++i) REQUIRE(out(i) == table(std::clamp<int>(in(i), 5, Count - 1)));
}

constexpr void weighted_in_turn(pleat::graph& g) {
  pleat::axis x{g};
  pleat::stage<float, 1> last{g};
  last(x) = pleat::cast<float>(x);
  for (int n = 1; n <= 6; ++n) {
    pleat::stage<float, 1> next{g};
    next(x) = last.compute_root()(x) * (0.5f + n) - 0.125f * n;
    last = next;
  }
  g.output(last);
}

constexpr void doubled(pleat::graph& g) {
  pleat::axis x{g}, y{g};
  pleat::stage<int, 2> out{g};
  out(x, y) = 2 * x + y;
  g.output(out);
}

}  // namespace

TEST_CASE("small tables of each width") {
  check_lookup<std::uint8_t, 900>();
  check_lookup<std::int16_t, 100>();
  check_lookup<float, 70>();
}

TEST_CASE("one compiled kernel serves stages with different weights") {
  STATIC_CHECK(plan_of<weighted_in_turn>.weights.size() == 3 * 2);
  pleat::buffer<float, 1> out{37};
  pleat::pipeline<weighted_in_turn>(out);
  for (int x = 0; x < 37; ++x) {
    double expected = x;
    for (int n = 1; n <= 6; ++n) expected = expected * (0.5 + n) - 0.125 * n;
    CHECK(std::abs(out(x) - expected) <= 1e-6 * std::abs(expected));
  }
}

TEST_CASE("an output too large for the cache is whole, wherever it starts") {
  pleat::buffer<int, 2> all{4112, 1600};
  for (const int first : {0, 3}) {
    const auto part = all.crop({{first, first + 4096}, {0, 1600}}).with_origin({0, first});
    pleat::pipeline<doubled>(part);
    int wrong = 0;
    for (int y = first; y < part.end(1); ++y)
      for (int x = 0; x < 4096; ++x) wrong += part(x, y) != 2 * x + y ? 1 : 0;
    CHECK(wrong == 0);
  }
}
