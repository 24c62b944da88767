// The rules of the language, one by one.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "results.hpp"

using namespace pleat;
using namespace std;  // Every function must survive this.

namespace {

template <class T> constexpr expr<T> an;
template <class E, class T> constexpr bool holds = same_as<typename E::value_type, T>;

static_assert(holds<decltype(an<uint8_t> + an<uint8_t>), uint8_t>);
static_assert(holds<decltype(-an<uint8_t>), uint8_t>);
static_assert(holds<decltype(an<uint8_t> * 2LL), uint8_t>);
static_assert(holds<decltype(an<float> * 2.0), float>);
static_assert(holds<decltype(an<int> * 2.0), double>);
static_assert(holds<decltype(2.0f * an<int64_t>), float>);
static_assert(holds<decltype(an<uint8_t> + an<int16_t>), int16_t>);
static_assert(holds<decltype(an<uint32_t> + an<int64_t>), int64_t>);
static_assert(holds<decltype(an<uint64_t> + an<float>), float>);
static_assert(holds<decltype(an<float> + an<double>), double>);
static_assert(holds<decltype(an<bool> * an<int8_t>), int8_t>);
static_assert(holds<decltype(an<float> < 1), bool>);
static_assert(holds<decltype(select(an<bool>, 1, 2.5f)), float>);
static_assert(holds<decltype(select(an<bool>, an<uint8_t>, 0)), uint8_t>);
static_assert(holds<decltype(clamp(an<int8_t>, 0, an<int16_t>)), int16_t>);
static_assert(holds<decltype(abs_diff(an<int16_t>, an<int16_t>)), uint16_t>);
static_assert(holds<decltype(lerp(an<uint8_t>, an<uint8_t>, an<double>)), double>);
static_assert(holds<decltype(lerp(an<uint8_t>, an<uint8_t>, 0.5f)), float>);
static_assert(holds<decltype(sum<int>(range{}, an<uint8_t>)), int>);
static_assert(holds<decltype(maximum(range{}, an<uint8_t>)), uint8_t>);

static_assert(is_trivially_copyable_v<axis> && is_trivially_copyable_v<range> && is_trivially_copyable_v<param<int>> &&
              is_trivially_copyable_v<stage<float, 2>> && is_trivially_copyable_v<input<float, 2>>);
static_assert(is_convertible_v<input<float, 2>, stage<float, 2>>);

TEST_CASE("Integers wrap in their own type") {
  CHECK(mapped<uint8_t>({1, 200}, [](const auto& v) { return v + v; }) == vector<uint8_t>{2, 144});
  CHECK(mapped<int>({1, INT_MAX}, [](const auto& v) { return v + 1; }) == ints{2, INT_MIN});
}

TEST_CASE("Division is Euclidean, and gives 0 by zero, folded or not") {
  CHECK(mapped<int>({2, -2, 0}, [](const auto& v) { return -7 / v; }) == ints{-4, 4, 0});
  CHECK(mapped<int>({2, -2, 0}, [](const auto& v) { return -7 % v; }) == ints{1, 1, 0});
  CHECK(mapped<int>({INT_MIN}, [](const auto& v) { return v / -1; }) == ints{INT_MIN});
  CHECK(mapped<int>({0}, [](const auto& v) { return v + expr(cast<int>(-7) / 2) + expr<int>(5) / 0; }) == ints{-4});
}

TEST_CASE("A shift by a negative count or by the width shifts every bit out") {
  CHECK(mapped<int>({-1, 1, 32, 33}, [](const auto& n) { return 3 << n; }) == ints{0, 6, 0, 0});
  CHECK(mapped<int>({-1, 1, 32, 33}, [](const auto& n) { return -8 >> n; }) == ints{-1, -4, -1, -1});
}

TEST_CASE("abs_diff spans the whole type") {
  CHECK(mapped<int8_t>({-128, 127}, [](const auto& v) { return abs_diff(v, 127); }) == vector<uint8_t>{255, 0});
}

TEST_CASE("min and max keep a first NaN and skip a second, and clamp gives lo") {
  CHECK(isnan(mapped<float>({not_a_number}, [](const auto& v) { return min(v, 1); })[0]));
  CHECK(isnan(mapped<float>({not_a_number}, [](const auto& v) { return max(v, 1); })[0]));
  CHECK(mapped<float>({not_a_number}, [](const auto& v) { return min(1, v) + max(2, v); }) == floats{3});
  CHECK(mapped<float>({not_a_number, 9}, [](const auto& v) { return clamp(v, 2, 5); }) == floats{2, 5});
}

TEST_CASE("Operands of one type do not choose std's functions") {
  const auto f = [](const auto& v) {
    const expr<float> lo = 1, hi = 3;
    return min(v, hi) + 10 * max(v, lo) + 100 * clamp(v, lo, hi) + 1000 * lerp(lo, hi, v) + abs(v) + pow(v, lo);
  };
  CHECK(mapped<float>({0, 4}, f) == floats{1110, 9351});
}

TEST_CASE("Each function of <cmath> means what std's does") {
  const auto agrees = [](const char* name, double argument, const function<expr<double>(expr<double>)>& ours,
                         double expected) {
    CAPTURE(name, argument);
    const double got = mapped<double>({argument}, ours)[0];
    CHECK((got == expected || abs(got - expected) <= 1e-14 * abs(expected) || (isnan(got) && isnan(expected))));
  };
#define AGREES(call) \
  agrees(#call, v, [](const expr<double>& v) { return expr<double>(call); }, static_cast<double>(call))
  // clang-format off
  for (const double v : {0.75, -2.25, 1.5e-310, 0.0, double{infinite}, double{not_a_number}}) {
    AGREES(floor(v)); AGREES(ceil(v)); AGREES(trunc(v)); AGREES(round(v)); AGREES(rint(v)); AGREES(nearbyint(v));
    AGREES(fabs(v)); AGREES(copysign(2, v)); AGREES(signbit(v)); AGREES(fdim(v, 0.5)); AGREES(fma(v, 2, 3));
    AGREES(fmin(v, 0.5)); AGREES(fmax(v, 0.5)); AGREES(fmod(v, 0.5)); AGREES(remainder(v, 0.5));
    AGREES(ldexp(v, 3)); AGREES(scalbn(v, 3)); AGREES(scalbln(v, 3L)); AGREES(logb(v)); AGREES(nextafter(v, 9));
    AGREES(isnan(v)); AGREES(isinf(v)); AGREES(isfinite(v)); AGREES(isnormal(v)); AGREES(fpclassify(v));
    AGREES(isless(v, 0.75)); AGREES(islessequal(v, 0.75)); AGREES(islessgreater(v, 0.75));
    AGREES(isgreater(v, 0.75)); AGREES(isgreaterequal(v, 0.75)); AGREES(isunordered(v, 0.75));

    int exponent = 0;
    double whole = 0;
    agrees("frexp", v, [](const auto& e) { expr<int> n; return expr(frexp(e, &n)); }, frexp(v, &exponent));
    agrees("frexp", v, [](const auto& e) { expr<int> n; frexp(e, &n); return n; }, exponent);
    agrees("modf", v, [](const auto& e) { expr<double> w; return expr(modf(e, &w)); }, modf(v, &whole));
    agrees("modf", v, [](const auto& e) { expr<double> w; modf(e, &w); return w; }, whole);
  }
  for (const double v : {0.75, 2.25}) {
    AGREES(sqrt(v)); AGREES(cbrt(v)); AGREES(hypot(v, 2)); AGREES(hypot(v, 2, 3)); AGREES(pow(v, 3)); AGREES(pow(2, v));
    AGREES(exp(v)); AGREES(exp2(v)); AGREES(expm1(v)); AGREES(log(v)); AGREES(log2(v)); AGREES(log10(v));
    AGREES(log1p(v)); AGREES(sin(v)); AGREES(cos(v)); AGREES(tan(v)); AGREES(asin(v)); AGREES(acos(v)); AGREES(atan(v));
    AGREES(atan2(v, 2)); AGREES(sinh(v)); AGREES(cosh(v)); AGREES(tanh(v)); AGREES(asinh(v)); AGREES(acosh(v));
    AGREES(atanh(v)); AGREES(erf(v)); AGREES(erfc(v)); AGREES(tgamma(v)); AGREES(lgamma(v)); AGREES(ilogb(v));
    AGREES(lrint(v)); AGREES(llrint(v)); AGREES(lround(v)); AGREES(llround(v));
  }
  // clang-format on
#undef AGREES
  CHECK(mapped<float>({0.5, 1.5, -2.5}, [](const auto& v) { return round(v); }) == floats{0, 2, -2});
}

TEST_CASE("Any integer type is an element, and an enumerator is a constant") {
  enum { three = 3 };
  CHECK(mapped<long long>({1LL << 40}, [](const auto& v) { return v * three; })[0] == 3LL << 40);
  CHECK(mapped<char>({'a'}, [](const auto& v) { return v - ' '; })[0] == 'A');
  CHECK(mapped<uint64_t>({1}, [](const auto& v) { return v + UINT64_MAX; })[0] == 0);
  CHECK(mapped<bool>({true, false}, [](const auto& v) { return !v || (v && false); }) == vector{false, true});
}

TEST_CASE("An expr holds constants before it meets a graph") {
  expr<int> e = 7;
  ((((e += 5) *= 4) -= 1) /= 2) %= 16;
  ((((e <<= 3) >>= 1) |= 3) &= 29) ^= 4;
  CHECK(results({{0, 2}}, on_line([&](const line& l) { l.out(l.x) = e * l.x + e; })) == ints{25, 50});

  const auto weighted = [](const auto& v) { return v * exp2(expr<float>(3)) + sqrt(expr<float>(16)); };
  CHECK(mapped<float>({1, 2}, weighted) == floats{12, 20});
}

TEST_CASE("Expressions outlive the operands that they were made of") {
  const auto define = on_line([](const line& l) {
    const auto kept = [&] {
      expr<int> local = l.x;
      int factor = 3;
      const auto product = local * factor + 1;
      local = factor = 0;
      return product;
    }();
    expr<int> total = kept;
    for (int i = 0; i < 3; ++i) total = total + kept;
    l.out(l.x) = total;
  });
  CHECK(results({{0, 3}}, define) == ints{4, 16, 28});
}

stage<int, 1> doubled(const stage<int, 1>& f) {
  const axis i{f.graph()};
  const stage<int, 1> twice{f.graph()};
  twice(i) = 2 * f(i);
  return twice;
}

TEST_CASE("Handles are assigned, kept in arrays and passed to helpers") {
  const auto define = [](graph& g) {
    const axis axes[] = {{g, "x"}, {g, "y"}};
    array<stage<int, 1>, 3> levels;
    levels[0] = input<int, 1>{g, "in"};
    levels[1] = doubled(levels[0]);
    levels[2] = {g, "last"};
    levels[2](axes[1]) = levels[1](axes[1]);
    levels[1].compute_root().vectorize(levels[1].axis(0), 4);
    g.output(levels[2]);
  };
  CHECK(results({{0, 2}}, define, {array_of({3, 4})}) == ints{6, 8});
}

TEST_CASE("A definition sees its target") {
  const auto define = on_line([](const line& l) {
    l.out(l.x) = select(l.x == 0, l.g.target().lanes<int16_t>(), l.g.target().is_gpu() ? 1 : 0);
  });
  CHECK(results({{0, 2}}, define) == ints{16, 0});
}

TEST_CASE("Every compound assignment is an update") {
  const auto define = on_line([](const line& l) {
    const auto& [g, x, xo, xi, a, b, f, out] = l;
    out(x) = 7 + x;
    out(x) += 5, out(x) *= 4, out(x) -= 1, out(x) /= 2, out(x) %= 16;
    out(x) <<= 3, out(x) >>= 1, out(x) |= 3, out(x) &= 29, out(x) ^= 4;
  });
  CHECK(results({{0, 2}}, define) == ints{25, 1});
}

TEST_CASE("The range declared first is innermost") {
  const auto define = on_line([](const line& l) {
    const range r{l.g, "r", 0, 2}, s{l.g, "s", 0, 2};
    l.out(l.x) = 0;
    l.out(l.x) = 10 * l.out(l.x) + (1 + 2 * s + r);
  });
  CHECK(results({{0, 1}}, define) == ints{1234});
}

TEST_CASE("A scatter and a scan run whole, whatever part is asked for") {
  const auto define = on_line([](const line& l) {
    const input<uint8_t, 1> in{l.g, "in"};
    const range r{l.g, "r", in.begin(0), in.end(0)}, bin{l.g, "bin", 1, 256};
    l.out(l.x) = 0;
    l.out(in(r)) += 1;
    l.out(bin) += l.out(bin - 1);
  });
  const support::array in = array_of<uint8_t>({255, 1, 3, 1, 0}, -2);
  CHECK(results({{-1, 4}}, define, {in}) == ints{0, 1, 3, 3, 4});
  CHECK(results({{254, 257}}, define, {in}) == ints{4, 5, 0});
}

TEST_CASE("Reductions take several ranges, nest, and accumulate in the type given") {
  const auto define = on_line([](const line& l) {
    const input<uint8_t, 1> in{l.g, "in"};
    const range r{l.g, "r", 0, 2}, s{l.g, "s", 0, in.extent(0)};
    l.out(l.x) = 0;
    l.out(0) = sum<int>(r, s, in(s));
    l.out(1) = product<int>(s, in(s));
    l.out(2) = maximum(r, minimum(s, in(s) + r));
    l.out(3) = sum(r, r * sum(r, r + 1));
    l.out(4) = sum<int>(s, in(s) > 100);
    l.out(5) = sum<uint8_t>(s, in(s));
    l.out(6) = maximum(s, in(s) == 3) && !minimum(s, in(s) == 3);
  });
  CHECK(results({{0, 7}}, define, {array_of<uint8_t>({200, 3, 250})}) == ints{906, 150000, 4, 3, 2, 197, 1});
}

template <class T> vector<T> reductions_of(initializer_list<T> values, int end) {
  const auto define = [](graph& g) {
    const axis x{g};
    const input<T, 1> in{g, "in"};
    const range r{g, "r", 0, param<int>{g, "end"}};
    const stage<T, 1> out{g};
    out(x) = select(x == 0, maximum(r, in(r)), select(x == 1, minimum(r, in(r)), product<T>(r, 2) + sum<T>(r, 8)));
    g.output(out);
  };
  return results<T>({{0, 3}}, define, {array_of(values), support::array::param(end)});
}

TEST_CASE("An empty range gives the identity and reads nothing") {
  for (const int end : {0, -5}) {
    CHECK(reductions_of<float>({}, end) == floats{-infinite, infinite, 1});
    CHECK(reductions_of<int8_t>({}, end) == vector<int8_t>{-128, 127, 1});
  }
}

TEST_CASE("An empty range reads nothing, even in a reduction inside it that does not depend on it") {
  const auto total = [](int outer_end, int first_sample) {
    const auto define = on_line([](const line& l) {
      const input<int, 1> in{l.g, "in"};
      const range outer{l.g, 0, param<int>{l.g, "m"}}, inner{l.g, 0, param<int>{l.g, "n"}};
      const stage<int, 2> window{l.g, "window"};
      window(l.x, l.a) = sum(inner, in(l.x + inner));
      l.out(l.x) = 7 + sum(outer, window.compute_inline()(l.x, outer));
    });
    support::array samples(support::element_of<int>, support::box_of({{first_sample, first_sample + 3}}));
    for (int i = 0; i < 3; ++i) samples.set({first_sample + i}, i + 1);
    return results({{0, 1}}, define, {samples, support::array::param(outer_end), support::array::param(3)});
  };
  CHECK(total(2, 0) == ints{19});
  CHECK(total(0, 2'000'000'000) == ints{7});
}

TEST_CASE("maximum and minimum skip NaN") {
  CHECK(reductions_of<float>({not_a_number, 2, not_a_number, -1}, 4) == floats{2, -1, 48});
  CHECK(reductions_of<float>({not_a_number}, 1) == floats{-infinite, infinite, 10});
}

TEST_CASE("An edge extends a region of a stage in every dimension") {
  using plane = stage<int, 2>;
  const auto extended = [](const function<plane(plane, param<int>)>& edge) {
    const auto define = [&](graph& g) {
      const axis x{g}, y{g};
      const plane f{g};
      f(x, y) = x + 10 * y;
      g.output(edge(f, {g, "w"}));
    };
    return results({{-1, 3}, {2, 4}}, define, {support::array::param(2)});
  };
  CHECK(extended([](auto f, auto w) { return edge_clamp(f, {{0, w}, {1, 3}}); }) ==
        ints{20, 20, 21, 21, 20, 20, 21, 21});
  CHECK(extended([](auto f, auto w) { return edge_wrap(f, {{0, w}, {1, 3}}); }) ==
        ints{21, 20, 21, 20, 11, 10, 11, 10});
  const ints framed{2, 20, 21, 2, 2, 2, 2, 2};
  CHECK(extended([](auto f, auto w) { return edge_constant(f, w, {{0, w}, {1, 3}}); }) == framed);
  CHECK(extended([](auto f, auto w) { return edge_constant(f, {{0, w}, {1, 3}}, 2); }) == framed);
}

TEST_CASE("An edge may be read at any index") {
  const auto define = on_line([](const line& l) {
    const input<int, 1> in{l.g, "in"};
    const input<int64_t, 1> at{l.g, "at"};
    l.out(l.x) = edge_clamp(in)(at(l.x)) + 10 * edge_constant(in, 7)(at(l.x)) + 100 * edge_wrap(in)(at(l.x));
  });
  const support::array at = array_of<int64_t>({INT_MIN, INT_MAX, 6, (1LL << 32) + 5});
  CHECK(results({{0, 4}}, define, {array_of({1, 2}, 5), at}) == ints{271, 172, 222, 172});
}

TEST_CASE("An index from a float is bounded by a clamp, NaN included") {
  const auto define = on_line([](const line& l) {
    const input<float, 1> in{l.g, "in"};
    const input<int, 1> table{l.g, "table"};
    l.out(l.x) = table(cast<int>(clamp(in(l.x), 0.5f, 1) * 2));
  });
  CHECK(results({{0, 3}}, define, {array_of({not_a_number, infinite, 0.6f}), array_of({7, 8}, 1)}) == ints{7, 8, 7});
}

TEST_CASE("Outputs may read each other, repeat, or be inputs, each over its own region") {
  const auto define = [](graph& g) {
    const line l{g};
    const input<int, 1> in{g, "in"};
    l.f(l.x) = 2 * in(l.x);
    l.out(l.x) = l.f(l.x + 1) + 1;
    g.output(l.out, l.f);
    g.output(l.f, in);
  };
  const support::arrays got = checked_run(
      define, {array_of({1, 2, 3}), array_of({0, 0}), array_of({0}), array_of({0, 0}, 1), array_of({0}, 2)});
  CHECK(support::values_of<int>(got[1]) == ints{5, 7});
  CHECK(support::values_of<int>(got[2]) == ints{2});
  CHECK(support::values_of<int>(got[3]) == ints{4, 6});
  CHECK(support::values_of<int>(got[4]) == ints{3});
}

template <size_t... D> void check_rank(index_sequence<D...>) {
  const auto define = [](graph& g) {
    [[maybe_unused]] const axis x[] = {((void)D, axis{g})..., {}};
    const stage<int, sizeof...(D)> f{g}, out{g};
    f(x[D]...) = (0 + ... + (x[D] << D));
    out(x[D]...) = f((x[D] - 1)...);
    f.compute_root();
    g.output(out);
  };
  ints counting(1 << sizeof...(D));
  iota(counting.begin(), counting.end(), 0);
  CHECK(results({((void)D, interval{1, 3})...}, define) == counting);
}

TEST_CASE("Ranks go from 0 to 6") {
  []<size_t... N>(index_sequence<N...>) { (check_rank(make_index_sequence<N>{}), ...); }(make_index_sequence<7>{});
}

}  // namespace
