// Saturating arithmetic, counts of bits, means, random numbers, and updates with a condition.
#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include <catch2/catch_template_test_macros.hpp>

#include "gradient/differentiated.hpp"
#include "results.hpp"

using namespace pleat;
using namespace std;  // Every function must survive this.
using support::box_of;

namespace {

// f(x), on [0, size). The GPU's code must give what the oracle does too.
template <class T> vector<T> tabulated(int size, const function<expr<T>(graph&, axis)>& f, support::arrays given = {}) {
  const definition_code define = [&](graph& g) {
    const axis x{g, "x"};
    const stage<T, 1> out{g, "out"};
    out(x) = f(g, x);
    g.output(out);
  };
  given.emplace_back(support::element_of<T>, box_of({{0, size}}));
  CHECK(support::interpreted_gpu(define).mismatch(given) == "");
  return support::values_of<T>(checked_run(define, given).back());
}

template <class T> struct extreme_values {
  static constexpr T low = numeric_limits<T>::min();
  static constexpr T high = numeric_limits<T>::max();
  static constexpr initializer_list<T> all = {low, low + 1, T(-2), T(-1), 0, 1, 2, 48, high / 2 + 1, high - 1, high};
};

}  // namespace

TEMPLATE_TEST_CASE("add_sat and sub_sat give the nearest value of their type", "", int8_t, uint8_t, int16_t, int,
                   uint32_t, int64_t, uint64_t) {
  using T = TestType;
  using values = extreme_values<T>;
  const auto count = static_cast<int>(values::all.size());
  const auto each_pair = [&](bool adds) {
    const auto f = [&](graph& g, axis x) {
      const input<T, 1> in{g, "in"};
      return adds ? add_sat(in(x / count), in(x % count)) : sub_sat(in(x / count), in(x % count));
    };
    return tabulated<T>(count * count, f, {array_of(values::all)});
  };
  vector<T> sums, differences;
  for (const T a : values::all)
    for (const T b : values::all) {
      T exact = 0;
      sums.push_back(!__builtin_add_overflow(a, b, &exact) ? exact : b > 0 ? values::high : values::low);
      differences.push_back(!__builtin_sub_overflow(a, b, &exact) ? exact : b > 0 ? values::low : values::high);
    }
  CHECK(each_pair(true) == sums);
  CHECK(each_pair(false) == differences);
}

TEST_CASE("a saturating sum of bytes is one instruction, and its operands must not have wrapped") {
  const auto sum_with = [](const function<expr<uint8_t>(expr<uint8_t>)>& other) {
    return support::interpreted([&](graph& g) {
      const axis x{g, "x"};
      const input<uint8_t, 1> in{g, "in"};
      const stage<uint8_t, 1> out{g, "out"};
      out(x) = add_sat(in(x), other(in(x + 1)));
      g.output(out);
    });
  };
  CHECK(sum_with([](const auto& v) { return v; }).instructions(support::opcode::add_saturated, "out") == 1);
  CHECK_THAT(sum_with([](const auto& v) { return v * 2; }).refusal(), ContainsSubstring("arithmetic that can wrap"));
}

TEMPLATE_TEST_CASE("bits are counted as <bit> counts them", "", int8_t, uint8_t, uint16_t, int, uint32_t, int64_t) {
  using values = extreme_values<TestType>;
  ints ones, leading, trailing;
  for (const TestType value : values::all) {
    const auto bits = static_cast<make_unsigned_t<TestType>>(value);
    ones.push_back(popcount(bits));
    leading.push_back(countl_zero(bits));
    trailing.push_back(countr_zero(bits));
  }
  CHECK(mapped(values::all, [](const auto& v) { return popcount(v); }) == ones);
  CHECK(mapped(values::all, [](const auto& v) { return countl_zero(v); }) == leading);
  CHECK(mapped(values::all, [](const auto& v) { return countr_zero(v); }) == trailing);
}

TEST_CASE("a count of bits can index a table that is just long enough") {
  const auto f = [](graph& g, axis x) {
    const input<int, 1> table{g, "table"};
    const input<uint8_t, 1> in{g, "in"};
    return table(popcount(in(x)));
  };
  CHECK(tabulated<int>(2, f, {array_of({0, 1, 2, 3, 4, 5, 6, 7, 80}), array_of<uint8_t>({255, 5})}) == ints{80, 2});
}

TEST_CASE("min and max take any number of operands, in their common type") {
  CHECK(mapped({1, 5, 9}, [](const auto& v) { return min(v, v, 4); }) == ints{1, 4, 4});
  CHECK(mapped({1, 5, 9}, [](const auto& v) { return max(3, 2, v); }) == ints{3, 5, 9});
  CHECK(mapped({1, 5, 9}, [](const auto& v) { return max(v, 10 - v, 0, 5.5f); }) == floats{9, 5.5f, 9});
  CHECK(mapped<uint8_t>({1, 200}, [](const auto& v) { return min(v, v, v); }) == vector<uint8_t>{1, 200});
}

TEST_CASE("a mean neither overflows nor truncates") {
  const auto mean_of = []<class T>(initializer_list<T> values, int end) {
    using Result = conditional_t<same_as<T, float>, float, double>;
    const auto f = [&](graph& g, axis) {
      const input<T, 1> in{g, "in"};
      const range r{g, 1, in.extent(0) + end}, s{g, -2, 2};
      static_assert(same_as<decltype(mean(r, s, in(r))), expr<Result>>);
      return mean(r, s, in(r));
    };
    return tabulated<Result>(1, f, {array_of(values)})[0];
  };
  CHECK(mean_of({0, INT_MAX, INT_MAX - 1}, 0) == INT_MAX - 0.5);
  CHECK(mean_of({0.f, 3e38f, 3e38f}, 0) == 3e38f);
  CHECK(mean_of({true, true, false}, 0) == 0.5);
  CHECK(std::isnan(mean_of({0, 1, 2}, -5)));
}

TEST_CASE("the generator gives the known answers that its authors publish") {
  const auto answer = [](initializer_list<uint32_t> counter_and_key) {
    const auto f = [](graph& g, axis x) {
      const input<uint32_t, 1> in{g, "in"};
      const auto words = detail::threefry({in(0), in(1), in(2), in(3)}, {in(4), in(5), in(6), in(7)});
      return select(x < 2, select(x == 0, words[0], words[1]), select(x == 2, words[2], words[3]));
    };
    return tabulated<uint32_t>(4, f, {array_of(counter_and_key)});
  };
  CHECK(answer({0, 0, 0, 0, 0, 0, 0, 0}) == vector<uint32_t>{0x531c7e4f, 0x39491ee5, 0x2c855a92, 0x3d6abf9a});
  CHECK(answer({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0x082efa98, 0xec4e6c89}) ==
        vector<uint32_t>{0x4aa71d8f, 0x734738c2, 0x431fc6a8, 0xae6debf1});
}

TEST_CASE("random bits depend on each integer's value and place, but not on its type") {
  using draw = function<expr<uint32_t>(axis)>;
  const auto bits = [](const draw& f) { return tabulated<uint32_t>(9, [&](graph&, axis x) { return f(x); }); };
  static constexpr int64_t far = int64_t{1} << 32;
  const draw different[] = {[](axis x) { return random_bits(x); },
                            [](axis x) { return random_bits(x, 0); },
                            [](axis x) { return random_bits(-1, x); },
                            [](axis x) { return random_bits(far - 1, x); },
                            [](axis x) { return random_bits(-1, cast<int64_t>(x) + far); },
                            [](axis x) { return random_bits(-1, x, 0); },
                            [](axis x) { return random_bits(-1, x, far); },
                            [](axis x) { return random_bits(-1, 0, 0, 0, x); },
                            [](axis x) { return random_bits(-1, 0, 0, 0, 0, x); }};
  set<uint32_t> seen;
  for (const draw& f : different)
    for (const uint32_t each : bits(f)) CHECK(seen.insert(each).second);
  CHECK(bits([](axis x) { return random_bits(7, x - 4); }) ==
        bits([](axis x) { return random_bits(uint64_t{7}, cast<int64_t>(x - 4)); }));
}

TEMPLATE_TEST_CASE("random floats have their distributions", "", float, double) {
  using T = TestType;
  constexpr int size = 2000;
  // Kolmogorov and Smirnov's statistic, which passes 1.95 one time in a thousand.
  const auto distance = [](vector<T> values, double (*share_below)(double)) {
    ranges::sort(values);
    double most = 0;
    for (int i = 0; i < size; ++i) most = std::max(most, std::abs(share_below(values[i]) - (i + 0.5) / size));
    return most * std::sqrt(size);
  };
  const vector<T> uniform = tabulated<T>(size, [](graph&, axis x) { return random_uniform<T>(1, x); });
  const vector<T> normal = tabulated<T>(size, [](graph&, axis x) { return random_normal<T>(1, x); });
  CHECK(distance(uniform, [](double v) { return v; }) < 1.95);
  CHECK(distance(normal, [](double v) { return std::erfc(-v / std::numbers::sqrt2) / 2; }) < 1.95);
}

TEMPLATE_TEST_CASE("the extreme words give floats in range", "", float, double) {
  using T = TestType;
  const auto uniform = mapped<uint32_t>({0, ~0U}, [](const auto& v) { return detail::uniform_from<T>(v, v); });
  CHECK(uniform == vector<T>{0, std::nextafter(T{1}, T{0})});
  for (const T each : mapped<uint32_t>({0, ~0U}, [](const auto& v) { return detail::normal_from<T>({v, v, v, v}); }))
    CHECK(std::abs(each) < 9);
}

TEST_CASE("where makes an update only where its condition holds") {
  const auto define = [](graph& g) {
    const axis x{g, "x"};
    const input<uint8_t, 1> in{g, "in"};
    const range r{g, "r", 0, in.extent(0)};
    const stage<int, 1> out{g, "out"};
    out(x) = 1;
    where(r % 2 == 0, out(in(r) % 4)) += 10;
    where(out(x) > 15, out(x)) *= -1;
    where(x == 3, out(x)) = 7;
    out.update(0).parallel(r, 4).vectorize(r, 2);
    g.output(out);
  };
  CHECK(results({{0, 4}}, define, {array_of<uint8_t>({0, 1, 2, 1, 0, 2})}) == ints{-21, 1, 11, 7});
  CHECK_THAT(refusal_of(on_line([](const line& l) { where(l.x > 0, l.out(l.x)) = 1; })),
             ContainsSubstring("is updated before it is defined"));
}

TEST_CASE("gradients pass through where, mean and a max of three, and a skipped NaN adds nothing") {
  const auto define = [](graph& g) {
    const input<double, 1> in{g, "in"};
    const range r{g, "r", 0, in.extent(0)};
    const stage<double, 0> out{g, "out"};
    out() = mean(r, in(r)) + max(in(0), in(1), in(3));
    where(in(r) > 0, out()) += sqrt(in(r));
    g.output(out);
  };
  support::differentiated(define, {0})
      .expect({support::doubles({4, -1, 16, -9}), support::scalar(1)}, {{1.5, 0.25, 0.375, 0.25}});
}
