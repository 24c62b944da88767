// Tests of var and tape: what is recorded, on which tape, and what comes back.
#include <catch2/catch_template_test_macros.hpp>
#include <memory>
#include <numeric>
#include <sstream>
#include <thread>

#include "support.hpp"

#if defined(__linux__)
static thread_local long allocation_count = 0;
long allocations() { return allocation_count; }

extern "C" {
void* __real_malloc(std::size_t);
void* __real_realloc(void*, std::size_t);
void* __real__Znwm(std::size_t);
void* __wrap_malloc(std::size_t bytes) {
  ++allocation_count;
  return __real_malloc(bytes);
}
void* __wrap_realloc(void* old, std::size_t bytes) {
  ++allocation_count;
  return __real_realloc(old, bytes);
}
void* __wrap__Znwm(std::size_t bytes) {
  ++allocation_count;
  return __real__Znwm(bytes);
}
}
#else
long allocations() { return -1; }
#endif

namespace {

using integer = ad::var<int>;
constexpr double infinity = std::numeric_limits<double>::infinity();

static_assert(std::is_trivially_copyable_v<real> && sizeof(real) == 16);
static_assert(!std::is_convertible_v<real, double> && !std::is_convertible_v<real, int>);
static_assert(!std::is_convertible_v<real, bool> && !std::is_convertible_v<decltype(real() * 2), double>);
static_assert(!std::is_convertible_v<real, ad::var<float>> && !std::is_convertible_v<real, integer>);
static_assert(std::is_convertible_v<integer, int> && std::is_convertible_v<integer, std::size_t>);
static_assert(!std::is_convertible_v<integer, double> && !std::is_convertible_v<integer, float>);
static_assert(std::numeric_limits<real>::epsilon() == std::numeric_limits<double>::epsilon());
static_assert(std::numeric_limits<ad::var<float>>::digits == 24 && std::numeric_limits<integer>::is_integer);
static_assert(real(real(1) / 4 + 2) == 2.25);

template <class A, class B>
concept can_add_to = requires(A a, B b) { a += b; };
static_assert(can_add_to<real, integer> && can_add_to<int, integer> && !can_add_to<double, integer>);
static_assert(!can_add_to<double, real>);

template <class X>
concept has_grad = requires(ad::tape<double> tape, X x) { tape.grad(x); };
static_assert(has_grad<real> && !has_grad<decltype(real() * 2)>);

TEMPLATE_TEST_CASE("a statement is one record", "", float, double) {
  ad::tape<TestType> tape;
  const ad::var<TestType> x = tape.input(2.0), y = tape.input(3);
  const ad::var<TestType> z = x * sin(y) + 1;
  CHECK(tape.records() == 3);
  tape.backward(z);
  check_close({z.value(), tape.grad(x), tape.grad(y)}, {2 * std::sin(3) + 1, std::sin(3), 2 * std::cos(3)}, 1e-6);
  CHECK(tape.grad(z) == 1);

  tape.backward(x * 0.5);
  CHECK(numbers{tape.grad(x), tape.grad(y), tape.grad(z)} == numbers{0.5, 0, 0});
}

TEST_CASE("a record holds only the partials that the compiler cannot know") {
  ad::tape<double> tape;
  const real a = tape.input(2), b = tape.input(3), c = tape.input(5);
  const auto bytes_of = [&](const auto& statement) {
    const std::size_t before = tape.bytes();
    [[maybe_unused]] const real result = statement;
    return tape.bytes() - before;
  };
  CHECK(bytes_of(a) == 0);
  CHECK(bytes_of(real(2) * real(3)) == 0);
  CHECK(bytes_of(-a - (b - c) + 1) == 2 + 3 * 4);
  CHECK(bytes_of(2 * (a + b - c)) == 2 + 3 * 4 + 8);
  CHECK(bytes_of(a + b * c) == 2 + 3 * 4 + 2 * 8);
  CHECK(bytes_of(exp(sin(2 * a))) == 2 + 4 + 8);
  CHECK(gradient_of(tape, -(a - 2 * (b - c * (a - b))), a, b, c) == numbers{-11, 12, 2});
}

TEST_CASE("A1: a variable on both sides of an assignment") {
  ad::tape<double> tape;
  const real x0 = tape.input(3);
  real x = x0;
  const real& same = x;
  x = same;
  x = 2 * x - x * x;
  x *= x;
  x += x;
  CHECK(x == 18);
  CHECK(gradient_of(tape, x, x0) == numbers{48});
  real y = x;
  x -= same;
  CHECK(x == 0);
  CHECK(gradient_of(tape, x, x0) == numbers{0});
  x = y;
  x /= same;
  CHECK(x == 1);
  CHECK(gradient_of(tape, x, x0) == numbers{0});
}

TEST_CASE("A2: a compound assignment inside an expression") {
  ad::tape<double> tape;
  const real x0 = tape.input(2), w = tape.input(3);
  real x = x0;
  real y = (x *= w) * w;
  CHECK((x == 6 && y == 18));
  CHECK(gradient_of(tape, y, x0, w) == numbers{9, 12});

  x = tape.input(1.5);
  const integer n0 = tape.input<int>(11);
  integer n = n0;
  y = n * x;
  n &= 6;
  n |= 5;
  n >>= 1;
  y += n * x * x;
  CHECK((n == 3 && y == 23.25));
  CHECK(gradient_of(tape, y, x, n0, n) == numbers{20, 1.5, 0});
}

TEST_CASE("A3: NaN from an unused value, an arm not taken or a zero weight") {
  ad::tape<double> tape;
  const real x = tape.input(4), zero = tape.input(0);
  [[maybe_unused]] const real u = asin(x), v = 1 / (x - 4);
  CHECK(gradient_of(tape, x * x, x) == numbers{8});
  CHECK(gradient_of(tape, zero * sqrt(x - 4) + x, x, zero) == numbers{1, 0});
  CHECK(gradient_of(tape, 0 * sqrt(zero), zero) == numbers{0});
  CHECK(gradient_of(tape, max(1, sqrt(zero)) + exp(x * log(zero) * infinity) * 0, x, zero) == numbers{0, 0});
  CHECK(gradient_of(tape, sqrt(max(-x, 0)) + sqrt(floor(x / 8)), x) == numbers{0});
  CHECK(std::isnan(gradient_of(tape, u, x)[0]));
  CHECK(std::isnan(gradient_of(tape, u * real(x * x), x)[0]));
}

TEST_CASE("A4: pow at a base of 0") {
  ad::tape<double> tape;
  const real x = tape.input(0), negative = tape.input(-2);
  for (const auto& [power, value, slope] :
       {std::array{0., 1., 0.}, {0.5, 0., infinity}, {1., 0., 1.}, {1.5, 0., 0.}, {2., 0., 0.}}) {
    const real p = tape.input(power);
    CHECK(pow(x, p) == value);
    CHECK(gradient_of(tape, pow(x, p), x, p) == numbers{slope, 0});
  }
  CHECK(pow(negative, 3.0) == -8);
  CHECK(gradient_of(tape, pow(negative, 3.0), negative) == numbers{12});
  CHECK(gradient_of(tape, pow(negative, real(3)), negative) == numbers{12});
}

TEST_CASE("A5: the adjoint at a tie") {
  using std::clamp, std::max, std::min;
  ad::tape<double> tape;
  const real x = tape.input(2), y = tape.input(2);
  CHECK(gradient_of(tape, max(x, y), x, y) == numbers{1, 0});
  CHECK(gradient_of(tape, min(y, x), x, y) == numbers{0, 1});
  CHECK(gradient_of(tape, max(x, x), x, y) == numbers{1, 0});
  CHECK(gradient_of(tape, ad::max(x, y) + 2 * ad::min(y, x), x, y) == numbers{1, 2});
  CHECK(gradient_of(tape, fmax(x + 0, y) + 2 * fmin(y, x * 1), x, y) == numbers{1, 2});
  CHECK(gradient_of(tape, abs(x - y) + hypot(x - 2, y - 2), x, y) == numbers{0, 0});
  CHECK(gradient_of(tape, clamp(x, y, 3) + clamp(x, 0, y), x, y) == numbers{2, 0});
  CHECK(gradient_of(tape, clamp(x - 1, y, 3) + 2 * clamp(x + 1, 0, y), x, y) == numbers{0, 3});
  CHECK(gradient_of(tape, fmax(sqrt(-x), y), x, y) == numbers{0, 1});
  CHECK(isnan(clamp(sqrt(-x), 1, 3)));
}

TEST_CASE("A6: a loop that leaves early") {
  ad::tape<double> tape;
  const real x = tape.input(2);
  real p = 1, y = 0;
  for (int k = 1;; ++k) {
    p *= x;
    if (k == 2) continue;
    y += k * p;
    if (p > 10) break;
  }
  CHECK(y == 90);
  CHECK(gradient_of(tape, y, x) == numbers{165});
}

TEST_CASE("A10: a variable from before clear(), or from a dead tape") {
  auto tape = std::make_unique<ad::tape<double>>();
  real x = tape->input(3);
  const real w = x * x;
  const auto kept = x * x;
  SECTION("cleared") { tape->clear(); }
  SECTION("destroyed") {
    tape.reset();
    tape = std::make_unique<ad::tape<double>>();
  }
  const real a = tape->input(5), b = tape->input(7), y = w * a + x * b;
  CHECK(y == 66);
  CHECK(gradient_of(*tape, y, a, b) == numbers{9, 3});
  check_throws([&] { tape->grad(w); }, "from before clear() or from a tape that is gone");
  CHECK(gradient_of(*tape, kept * b, a, b) == numbers{0, 9});
  tape->clear();
  check_throws([&] { tape->grad(b); }, "from before clear()");
  x = tape->input(x.value());
  CHECK(w * x == 27);
  CHECK(gradient_of(*tape, w * x, x) == numbers{9});
}

TEST_CASE("ids stay apart when a window runs out") {
  using namespace pleat::detail::taping;
  id_range first;
  const id_range second;
  for (int i = 0; i < 4; ++i) {
    const identity old = first.base();
    first.retire(most_records + (i % 2));
    for (const identity other : {old, second.base(), second.base() + most_records, passive})
      CHECK(other - first.base() > most_records);
  }
}

TEST_CASE("a passive var records nothing and has no gradient") {
  const real early = real(2) * 3;
  ad::tape<double> tape;
  const real x = tape.input(5), constant = 4, product = early * constant + sin(detach(x));
  CHECK(tape.records() == 1);
  CHECK(tape.grad(constant) == 0);
  CHECK(gradient_of(tape, x * early * detach(x), x, early, constant) == numbers{30, 0, 0});
  CHECK(gradient_of(tape, product, x, product) == numbers{0, 0});
}

TEST_CASE("an auto result keeps the values that it was made from") {
  ad::tape<double> tape;
  const real x0 = tape.input(3);
  real x = x0;
  const auto kept = [](real local) { return local * (local + 1); }(x)*x;
  x = 100;
  CHECK(kept == 36);
  CHECK(gradient_of(tape, kept + kept, x0) == numbers{66});

  const auto square = [](const auto& v) { return v * v; };
  const auto fourth = [&](const auto& v) { return square(square(v)); };
  const real one = tape.input(1);
  const auto huge = fourth(fourth(fourth(fourth(fourth(one)))));
  STATIC_CHECK(sizeof huge < 1024);
  CHECK(gradient_of(tape, huge, one) == numbers{1024});
}

template <class T> T power_by_halves(const T& x, int n) {
  if (n == 0) return 1;
  const T half = power_by_halves(x, n / 2);
  return n % 2 == 0 ? T(half * half) : half * half * x;
}

template <class T> T written_for_double(std::vector<T> v) {
  using namespace std;
  using namespace pleat;
  constexpr T third = T(1) / 3;
  sort(v.begin(), v.end());
  swap(v[0], v[1]);
  T total = accumulate(v.begin(), v.end(), T(0)) + inner_product(v.begin(), v.end(), v.begin(), T{});
  total += std::max(v[0], v[1]) * *min_element(v.begin(), v.end()) + max(v[0] * v[1], v[1] * v[2]) + third;
  total -= v[0] < 0 ? -v[0] : +v[0];
  total *= 2U * v[1] / 3L + 1.5F + true;
  T counter = v[2]++;
  while (--counter > -2) total += counter * v[2];
  if (total && !isnan(total)) total += static_cast<int>(floor(v[2])) * power_by_halves(v[1], 5);
  return total + pow(v[0], 2) + abs(v[1]) + std::clamp(v[0], v[1], v[2]);
}

TEST_CASE("generic code written for double") {
  const numbers x = {1.25, -0.5, 0.75};
  CHECK(close(ad::value_and_gradient(written_for_double<real>, x).first, written_for_double(x)));
  CHECK(ad::check_gradient(written_for_double<real>, x));
}

// The manual's list of what expression templates rule out.
template <class T>
concept chooses_between_expressions = requires(bool p, T a) { p ? a* a : a + a; };
template <class T>
concept deduces_from_expression = requires(T a) { std::max(a - a, a); };
template <class T>
concept has_qualified_sine = requires(T a) { std::sin(a); };
static_assert(chooses_between_expressions<double> && deduces_from_expression<double> && has_qualified_sine<double>);
static_assert(!chooses_between_expressions<real> && !deduces_from_expression<real> && !has_qualified_sine<real>);
static_assert(!can_add_to<decltype(real() * real()), real>);

TEST_CASE("the manual's cures for what does not compile") {
  using std::max;
  ad::tape<double> tape;
  const real a = tape.input(2), b = tape.input(3);
  const auto either = [&](bool p) -> real {
    if (p) return a * b;
    return a + b;
  };
  CHECK(gradient_of(tape, a < b ? real(a * b) : a + b, a, b) == numbers{3, 2});
  CHECK(gradient_of(tape, max(a - b, a) + std::max<real>(a * b, b), a, b) == numbers{4, 2});
  CHECK(gradient_of(tape, either(true) + either(false), a, b) == numbers{4, 3});
}

TEST_CASE("comparisons, classification and streams see the value") {
  ad::tape<double> tape;
  real x = tape.input(2);
  CHECK((x < 3 && x <= 2 && 3 > x && 2.0 >= x && x != x * x && x + 2 == x * x && (x <=> 1) > 0));
  CHECK((isfinite(x) && isinf(x / 0) && isnan(log(-x)) && isnormal(x) && signbit(-x) && fpclassify(x - x) == FP_ZERO));
  CHECK((isgreater(x, 1) && isgreaterequal(x, 2) && isless(1, x) && islessequal(x, x) && islessgreater(x, 1)));
  CHECK((isunordered(x, sqrt(-x)) && ilogb(x) == 1 && lround(x + 0.5) == 3 && llround(-x - 0.5) == -3));
  CHECK((lrint(x + 0.5) == 2 && llrint(x + 1.5) == 4 && round(x + 0.5) == 3 && nearbyint(x + 0.5) == 2));
  CHECK((rint(x + 0.5) == 2 && ceil(x / 3) == 1 && trunc(-x / 3) == 0 && logb(x * 5) == 3));
  std::stringstream text;
  text << x << ' ' << x / 8;
  CHECK(text.str() == "2 0.25");
  text >> x >> x;
  CHECK(x == 0.25);
  CHECK(tape.records() == 1);
}

TEST_CASE("tapes nest") {
  ad::tape<double> outer;
  const real x = outer.input(3);
  real inside;
  {
    ad::tape<double> inner;
    const real y = inner.input(5);
    inside = 3 * y;
    CHECK(gradient_of(inner, x * y, y) == numbers{3});
    CHECK(outer.records() == 1);
  }
  const ad::tape<float> of_another_type;
  CHECK(gradient_of(outer, x * inside, x) == numbers{15});

  auto middle = std::make_unique<ad::tape<double>>(), last = std::make_unique<ad::tape<double>>();
  middle.reset();
  const real z = last->input(2);
  CHECK(gradient_of(*last, z * z, z) == numbers{4});
  last.reset();
  CHECK(gradient_of(outer, x * x, x) == numbers{6});
}

TEST_CASE("each thread has its own tape") {
  ad::tape<double> tape;
  const real shared = tape.input(2);
  numbers slopes(4);
  std::vector<std::thread> threads;
  threads.reserve(slopes.size());
  for (double& slope : slopes) {
    threads.emplace_back([&] {
      const real with_no_tape = shared * shared;
      ad::tape<double> own;
      const real x = own.input(1);
      real y = 0;
      for (int i = 0; i < 10'000; ++i) y += x * shared * with_no_tape;
      slope = gradient_of(own, y, x)[0];
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(slopes == numbers(4, 80'000));
  CHECK(tape.records() == 1);
}

TEST_CASE("a full tape throws and stays usable") {
  for (const std::size_t limit : {1, 2, 7, 5000}) {
    ad::tape<double> tape(limit);
    for (int round = 0; round < 2; ++round) {
      const real x = tape.input(1);
      real y = x;
      const auto fill = [&] {
        for (;;) y += 2 * x;
      };
      check_throws(fill, ("limit is " + std::to_string(limit) + " records").c_str());
      check_throws([&] { tape.input(1); }, "the tape is full");
      check_throws([&] { tape.inputs(numbers(3)); }, "the tape is full");
      CHECK(tape.records() == limit);
      CHECK(gradient_of(tape, y, x) == numbers{y.value()});
      tape.clear();
    }
  }
  ad::tape<double> tape(10);
  tape.inputs(numbers(9));
  tape.input(1);
  check_throws([&] { tape.input(1); }, "the tape is full");
}

TEST_CASE("a tape holds as many records as a slot can count") {
  ad::tape<double> tape;
  const real first = tape.input(1);
  pleat::detail::taping::tape_access::recording_of(tape).append_inputs(0xffffffff - 2);
  const real last = 2 * first;
  check_throws([&] { return real(2 * last); }, "limit is 4294967295 records");
  tape.clear();
  const real x = tape.input(3);
  CHECK(gradient_of(tape, x * last * first, x) == numbers{2});
}

TEST_CASE("recording again after clear() allocates nothing") {
  if (allocations() < 0) SKIP("allocations are not counted here");
  ad::tape<double> tape;
  const auto allocations_of_a_run = [&] {
    const long before = allocations();
    tape.clear();
    const real x = tape.input(0.5);
    real y = x;
    for (int i = 0; i < 100'000; ++i) y = i % 2 == 0 ? real(sin(y) + x) : y * x;
    tape.backward(y);
    return allocations() - before;
  };
  CHECK(allocations_of_a_run() > 0);
  CHECK(allocations_of_a_run() == 0);
  tape.clear();
  CHECK(tape.bytes() == 0);
}

TEST_CASE("several results are seeded at once") {
  ad::tape<double> tape;
  const std::vector x = tape.inputs(numbers{2, 3});
  const real product = x[0] * x[1];
  const std::vector<real> results = {product, x[1], product, 7};
  tape.backward(results, numbers{1, 10, 100, 1000});
  CHECK(tape.grads(x) == numbers{303, 212});
  CHECK(tape.grad(results[3]) == 0);
  check_throws([&] { tape.backward(results, numbers{1}); }, "4 results but 1 seeds");
}

const double slope_before_main = ad::gradient([](const auto& x) { return -x[0] - x[0] * (x[0] - 1) / x[0]; }, {2})[0];
TEST_CASE("a tape works in a static initialiser") { CHECK(slope_before_main == -2); }

TEST_CASE("an integer carries its derivative through sums and products") {
  ad::tape<double> tape;
  const integer n = tape.input<int>(13), m = tape.input<int>(-2);
  const real x = tape.input(0.5);
  integer k = -n * m + 2 * n - (m - 1);
  k *= m;
  k += abs(m);
  CHECK(k == -108);
  CHECK(gradient_of(tape, k * x, n, m, x) == numbers{-4, 41, -108});
  CHECK(gradient_of(tape, n / 2.0 + pow(m, 2) + 0.5F * max(n, 3), n, m) == numbers{1, -4});
  CHECK(gradient_of(tape, n / m * x + n % 5 + (n << 1) + (n & m) + ~n, n, m, x) == numbers{0, 0, -6});

  k = n;
  const std::array<int, 4> seen = {k++, --k, k--, ++k};
  CHECK(seen == std::array{13, 13, 13, 13});
  CHECK(gradient_of(tape, k, n) == numbers{1});
  k *= 1.5;
  CHECK(k == 19);
  CHECK(gradient_of(tape, k + integer(x * 7), n, x) == numbers{0, 0});

  const int squares[] = {0, 1, 4, 9};
  int plain = n;
  plain += m;
  plain /= m;
  CHECK(plain + squares[n - 10] + numbers(20, 1)[n] == 5);
  check_throws([&] { k /= n - 13; }, "divided by zero");
  check_throws([&] { return n % 0; }, "divided by zero");
}

// Each is given a left and a right side as callables, so that it alone decides when they are evaluated.
#define ASSIGNMENT(name, op)                                                             \
  struct name {                                                                          \
    static decltype(auto) apply(auto&& left, auto&& right) { return left() op right(); } \
    static void apply_to_bits(auto& holder, const auto& right) { holder.bits op right; } \
  }
ASSIGNMENT(divide, /=);
ASSIGNMENT(modulo, %=);
ASSIGNMENT(bit_and, &=);
ASSIGNMENT(bit_or, |=);
ASSIGNMENT(bit_xor, ^=);
ASSIGNMENT(shift_left, <<=);
ASSIGNMENT(shift_right, >>=);

template <class Op, class Left, class Right> Left& assign(Left& left, const Right& right) {
  return Op::apply([&]() -> Left& { return left; }, [&] { return right; });
}
template <class Op, class Left> Left after(Left left, int right) { return assign<Op>(left, right); }

TEMPLATE_TEST_CASE("a discrete assignment cuts the derivative", "", divide, modulo, bit_and, bit_or, bit_xor,
                   shift_left, shift_right) {
  ad::tape<double> tape;
  const real x = tape.input(1.5);
  const integer n0 = tape.input<int>(109), m = tape.input<int>(3);
  const double expected = after<TestType>(109, 3);

  // The old value still counts where it was used; the new one is a constant.
  const auto check_on = [&](integer& n) {
    real y = n * x;
    const std::size_t bytes = tape.bytes();
    CHECK(&assign<TestType>(n, m) == &n);
    CHECK(tape.bytes() == bytes);
    y += n * x * x;
    CHECK(n == expected);
    CHECK(gradient_of(tape, y, x, n0, m, n) == numbers{109 + 3 * expected, 1.5, 0, 0});
  };

  SECTION("of a local, an element, a pointee and a member") {
    integer local = n0, array[] = {n0, n0};
    const auto pointer = std::make_unique<integer>(n0);
    struct {
      integer member;
    } holder{n0};
    for (integer* n : {&local, &array[1], pointer.get(), &holder.member}) check_on(*n);
    CHECK(gradient_of(tape, array[0] * x, n0) == numbers{1.5});
  }
  SECTION("into a bit-field") {
    struct {
      unsigned bits : 7;
    } holder{109};
    if constexpr (std::same_as<TestType, divide>)
      holder.bits /= m.value();  // Only g++ takes the var itself here.
    else
      TestType::apply_to_bits(holder, m);
    const double kept = static_cast<int>(expected) % 128;
    CHECK(gradient_of(tape, holder.bits * x + m, x, m) == numbers{kept, 1});
  }
  SECTION("under another assignment") {
    integer n = n0;
    real y = x * n;
    y *= assign<TestType>(n, 3);
    CHECK(gradient_of(tape, y, x, n0) == numbers{109 * expected, 1.5 * expected});
    n = n0;
    assign<TestType>(n, 3) += m;
    CHECK(gradient_of(tape, n * x, x, n0, m) == numbers{expected + 3, 0, 1.5});
  }
  SECTION("with effects on both sides") {
    integer array[] = {n0, n0}, count = m - 1;
    int index = 0;
    TestType::apply([&]() -> integer& { return array[index++]; }, [&]() -> integer& { return ++count; });
    CHECK((index == 1 && count == 3));
    CHECK(gradient_of(tape, (array[0] + array[1] + count) * x, x, n0, m) == numbers{expected + 112, 1.5, 1.5});
  }
  SECTION("narrowing as the plain type does") {
    const ad::var<std::int8_t> narrow0 = tape.input<std::int8_t>(109);
    ad::var<std::int8_t> narrow = narrow0;
    const int right = std::same_as<TestType, shift_left> || std::same_as<TestType, shift_right> ? 3 : 0x1c5;
    assign<TestType>(narrow, static_cast<long long>(right));
    const double kept = after<TestType>(std::int8_t{109}, right);
    CHECK(gradient_of(tape, narrow * x + narrow0, x, narrow0) == numbers{kept, 1});
  }
  SECTION("in a loop, where the tape does not grow") {
    const std::size_t bytes = tape.bytes();
    integer n;
    for (int i = 0; i < 1000; ++i) assign<TestType>(n = n0, m);
    CHECK(tape.bytes() == bytes);
    CHECK(gradient_of(tape, n * x, x, n0, m) == numbers{expected, 0, 0});
  }
}

}  // namespace
