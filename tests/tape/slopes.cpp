// Slopes over the whole range of operands, on the tape and as duals.
#include <catch2/catch_template_test_macros.hpp>

#include "core/true_slopes.hpp"
#include "support.hpp"

using namespace true_slopes;

namespace {

template <class N> using function_of = N (*)(const N&, const N&);

template <opcode Op, class N> N operate(const N& a, const N& b) {
  if constexpr (entry_of(Op).about.arity == 1)
    return ad::detail::apply_operation<Op>(a);
  else
    return ad::detail::apply_operation<Op>(a, b);
}

template <opcode Op, class N> constexpr function_of<N> function_for() {
  if constexpr (is_checked(Op))
    return operate<Op, N>;
  else
    return nullptr;
}

template <class N> std::vector<std::pair<opcode, function_of<N>>> table_on() {
  std::vector<std::pair<opcode, function_of<N>>> all = []<int... Op>(std::integer_sequence<int, Op...>) {
    return decltype(all){{opcode(Op), function_for<opcode(Op), N>()}...};
  }(std::make_integer_sequence<int, pleat::detail::operation_count>());
  std::erase_if(all, [](const auto& entry) { return entry.second == nullptr; });
  return all;
}

template <class T> void check_ulps(const worst_error<T>& worst) {
  INFO(worst.where);
  CHECK(worst.ulps <= allowed_ulps);
  CHECK(worst.compared > 200);
}

TEMPLATE_TEST_CASE("a cotangent times a slope overflows, underflows or cancels on the tape", "", float, double) {
  using T = TestType;
  ad::tape<T> tape;
  for (const auto& [op, f] : table_on<ad::var<T>>()) {
    worst_error<T> worst(op);
    for (const sample<T>& s : samples_for<T>(op)) {
      tape.clear();
      const std::vector x = tape.inputs(s.at);
      tape.backward(std::array{f(x[0], x[1])}, std::array{s.weight});
      for (int i = 0; i < entry_of(op).about.arity; ++i) worst.add(s, i, tape.grad(x[i]));
    }
    check_ulps(worst);
  }
}

TEMPLATE_TEST_CASE("a tangent times a slope overflows, underflows or cancels in a dual", "", float, double) {
  using T = TestType;
  for (const auto& [op, f] : table_on<ad::dual<T>>()) {
    worst_error<T> worst(op);
    for (const sample<T>& s : samples_for<T>(op)) {
      worst.add(s, 0, f({s.at[0], s.weight}, s.at[1]).tangent());
      if (entry_of(op).about.arity == 2) worst.add(s, 1, f(s.at[0], {s.at[1], s.weight}).tangent());
    }
    check_ulps(worst);
  }
}

// The derivative in operands i and j, by each nesting.
template <class T> T curvature(function_of<ad::dual<ad::dual<T>>> f, std::array<T, 2> at, int i, int j) {
  return f({{at[0], T(i == 0)}, T(j == 0)}, {{at[1], T(i == 1)}, T(j == 1)}).tangent().tangent();
}
template <class T> T curvature(function_of<ad::var<ad::dual<T>>> f, std::array<T, 2> at, int i, int j) {
  ad::tape<ad::dual<T>> tape;
  const std::array x = {tape.input({at[0], T(i == 0)}), tape.input({at[1], T(i == 1)})};
  tape.backward(f(x[0], x[1]));
  return tape.grad(x[j]).tangent();
}
template <class T> T curvature(function_of<ad::dual<ad::var<T>>> f, std::array<T, 2> at, int i, int j) {
  ad::tape<T> tape;
  const std::vector x = tape.inputs(at);
  tape.backward(f({x[0], T(i == 0)}, {x[1], T(i == 1)}).tangent());
  return tape.grad(x[j]);
}

template <class N> void check_curvatures() {
  using T = ad::detail::primal_type<N>;
  for (const auto& [op, f] : table_on<N>()) {
    const int arity = entry_of(op).about.arity;
    std::vector<std::array<T, 2>> failed;
    int compared = 0;
    for (const sample<T>& s : samples_for<T>(op, 1000)) {
      if (!has_finite_curvature(op, s)) continue;
      ++compared;
      for (int pair = 0; pair < arity * arity; ++pair)
        if (!std::isfinite(curvature<T>(f, s.at, pair / arity, pair % arity))) failed.push_back(s.at);
    }
    CAPTURE(entry_of(op).about.name, typeid(N).name(), failed);
    CHECK(failed.empty());
    CHECK(compared > 100);
  }
}

TEST_CASE("a second derivative is infinite or NaN where the true one is finite") {
  check_curvatures<ad::var<ad::dual<float>>>();
#if defined(PLEAT_TEST_EVERY_NESTING)
  check_curvatures<ad::var<ad::dual<double>>>();
  check_curvatures<ad::dual<ad::dual<float>>>();
  check_curvatures<ad::dual<ad::dual<double>>>();
  check_curvatures<ad::dual<ad::var<float>>>();
  check_curvatures<ad::dual<ad::var<double>>>();
#endif
}

bool is_near(double found, double expected, double epsilon = 0x1p-23) {
  return std::abs(found - expected) <= 8 * epsilon * std::abs(expected);
}

TEST_CASE("the slopes of atan2 leave the range with the squares, or are NaN at the origin") {
  const auto angle = [](const auto& x) { return atan2(x[0], x[1]); };
  CHECK(is_near(ad::gradient<float>(angle, {1e-23f, 1e-23f})[0], 5e22));
  CHECK(is_near(ad::gradient<float>(angle, {2e19f, 2e19f})[0], 2.5e-20));
  CHECK(ad::gradient<float>(angle, {0, 0}) == std::vector<float>{0, 0});
  CHECK(atan2(ad::dual<float>(0, 1), ad::dual<float>(0, 1)).tangent() == 0);
}

TEST_CASE("a record's partial overflows before the cotangent reaches it") {
  ad::tape<float> tape;
  const ad::var<float> a = tape.input(1e-20f), b = tape.input(0), c = tape.input(3);
  const ad::var<float> reciprocal = 1 / a, longer = c + 1e-10f * (c / (a * 1e-10f - b + ad::var<float>(0)));
  tape.backward(std::array{reciprocal}, std::array{1e-10f});
  CHECK(is_near(tape.grad(a), -1e30));
  tape.backward(std::array{longer}, std::array{1e-20f});
  CHECK((is_near(tape.grad(a), -3e20) && is_near(tape.grad(b), 3e30) && is_near(tape.grad(c), 1)));
}

TEST_CASE("a logistic function written by hand has NaN derivatives where exp overflows") {
  const auto logistic = []<class N>(const N& x, const N&) -> N { return 1 / (1 + exp(-x)); };
  using dual = ad::dual<float>;
  for (int quarters = -480; quarters < -344; ++quarters) {
    const float x = static_cast<float>(quarters) / 4;
    CAPTURE(x);
    CHECK(std::abs(logistic(dual(x, 1), dual()).tangent() - std::exp(x)) < 1e-38);
    CHECK(std::abs(curvature<float>(function_of<ad::dual<dual>>(logistic), {x, 0}, 0, 0)) < 1e-37);
    CHECK(std::abs(curvature<float>(function_of<ad::var<dual>>(logistic), {x, 0}, 0, 0)) < 1e-37);
    CHECK(std::abs(curvature<float>(function_of<ad::dual<ad::var<float>>>(logistic), {x, 0}, 0, 0)) < 1e-37);
  }
  CHECK(is_near(logistic(dual(-60, 1), dual()).tangent(), std::exp(-60.0)));
  CHECK(exp(-exp(dual(100, 1))).tangent() == 0);
}

TEST_CASE("the slope of lgamma cancels at its root, and that of lerp near its end") {
  CHECK(is_near(lgamma(ad::dual<double>(1.4616321449683623, 1)).tangent(), -9.2412655217294275e-17, 0x1p-52));
  const auto near_end = [](const auto& x) { return 0.1 * ad::var<double>(lerp(x[0], 5, 1 - 0x1p-50)); };
  CHECK(ad::gradient(near_end, {2})[0] == 0.1 * 0x1p-50);
}

TEST_CASE("sigmoid and softplus are exact at 0 and in the tails") {
  const auto derivatives = [](const auto& f, double x) {
    const auto [value, slope] = ad::value_and_gradient(f, {x});
    CHECK(is_near(f(std::vector{ad::dual<double>(x, 1)}).tangent(), slope[0], 0x1p-52));
    return numbers{value, slope[0], ad::hessian(f, {x})[0][0]};
  };
  const auto logistic = [](const auto& x) { return sigmoid(x[0]); };
  const auto smooth = [](const auto& x) { return ad::softplus(x[0] * 1); };
  const double infinity = std::numeric_limits<double>::infinity();
  CHECK(derivatives(logistic, 0) == numbers{0.5, 0.25, 0});
  CHECK(derivatives(logistic, infinity) == numbers{1, 0, 0});
  CHECK(derivatives(logistic, -infinity) == numbers{0, 0, 0});
  CHECK(derivatives(smooth, 0) == numbers{std::numbers::ln2, 0.5, 0.25});
  CHECK(derivatives(smooth, infinity) == numbers{infinity, 1, 0});
  CHECK(derivatives(smooth, -infinity) == numbers{0, 0, 0});
  for (const double x : {-700., -40., -1.5, -1e-9, 1e-9, 2.5, 40., 700.}) {
    const wide rising = 1 / (1 + std::exp(wide{-x})), falling = 1 / (1 + std::exp(wide{x}));
    const numbers s = derivatives(logistic, x), p = derivatives(smooth, x);
    const std::pair<double, wide> pairs[] = {
        {s[0], rising}, {s[1], rising * falling}, {p[0], std::log1p(std::exp(wide{x}))}, {p[1], rising}, {p[2], s[1]}};
    CAPTURE(x);
    for (const auto& [found, expected] : pairs) CHECK(is_near(found, static_cast<double>(expected), 0x1p-52));
  }
}

namespace own_functions {
real sigmoid(const real& x) { return 10 * x; }
template <class T> T softplus(T x) { return T(x); }

TEST_CASE("a program's own sigmoid and softplus are preferred to ours") {
  const real x = 3;
  CHECK((sigmoid(x) == 30 && sigmoid(x * x) == 90));
  CHECK((softplus(x) == 3 && softplus(x * x) == 9 && softplus(ad::dual<float>(2)) == 2));
}
}  // namespace own_functions

}  // namespace
