// Tests of the derivatives themselves: of each function, of random programs, and by each driver.
#include <fstream>
#include <functional>
#include <pleat/core/operations.hpp>
#include <random>

#include "support.hpp"
#include "tape/workloads.hpp"

namespace {

using pleat::detail::opcode;
using pleat::detail::operation;
using dual = ad::dual<double>;

// Of the fourth order.
double finite_difference(const std::function<double(double)>& f, double x) {
  const double h = 1e-4;
  return (8 * (f(x + h) - f(x - h)) - (f(x + 2 * h) - f(x - 2 * h))) / (12 * h);
}

// Compares slopes with finite differences wherever the function is defined, at points that avoid every kink.
void check_slopes(const char* name, int arity, double (*value)(const double*), double (*slope)(const double*, int)) {
  int compared = 0;
  for (const double a : {-3.7, -1.3, -0.6, 0.15, 0.8, 1.9, 14.4}) {
    for (const double b : {-2.03, 0.71, 3.01}) {
      for (int which = 0; which < arity; ++which) {
        std::array at = {a, b, 1.27};
        const double actual = slope(at.data(), which);
        const double expected = finite_difference(
            [=](double x) mutable {
              at[which] = x;
              return value(at.data());
            },
            at[which]);
        if (std::isnan(expected)) continue;
        CAPTURE(name, a, b, which, actual, expected);
        CHECK(close(actual, expected, 1e-8));
        ++compared;
      }
    }
  }
  CHECK(compared >= 6);
}

template <opcode Op> int check_table_entry() {
  using op = operation<Op>;
  if constexpr (Op == opcode::ldexp) {  // Its exponent is always whole.
    check_slopes(
        op::about.name, 1, [](const double* x) { return op::value(x[0], std::round(x[1])); },
        [](const double* x, int) { return op::slope_a(x[0], std::round(x[1]), 0.); });
  } else if constexpr (Op == opcode::detach) {
    STATIC_CHECK(op::slope(1., 1.) == 0);
  } else if constexpr (requires { op::slope(0., 0.); }) {
    check_slopes(
        op::about.name, 1, [](const double* x) { return op::value(x[0]); },
        [](const double* x, int) { return op::slope(x[0], op::value(x[0])); });
  } else if constexpr (requires { op::slope_a(0., 0., 0.); }) {
    check_slopes(
        op::about.name, 2, [](const double* x) { return op::value(x[0], x[1]); },
        [](const double* x, int which) {
          return (which == 0 ? op::template slope_a<double> : op::template slope_b<double>)(x[0], x[1],
                                                                                            op::value(x[0], x[1]));
        });
  } else if constexpr (requires { op::slope_c(0., 0., 0., 0.); }) {
    check_slopes(
        op::about.name, 3, [](const double* x) { return op::value(x[0], x[1], x[2]); },
        [](const double* x, int which) {
          const std::array slopes = {op::template slope_a<double>, op::template slope_b<double>,
                                     op::template slope_c<double>};
          return slopes[which](x[0], x[1], x[2], op::value(x[0], x[1], x[2]));
        });
  } else {
    STATIC_CHECK(op::about.takes != pleat::detail::domain::floats);
    return 0;
  }
  return 1;
}

TEST_CASE("every slope in the table of operations matches finite differences") {
  const int checked = []<int... Op>(std::integer_sequence<int, Op...>) {
    return (check_table_entry<static_cast<opcode>(Op)>() + ...);
  }(std::make_integer_sequence<int, pleat::detail::operation_count>());
  CHECK(checked >= 50);
}

// One function of two operands, on each type of number.
struct function {
  const char* text;
  double (*plain)(double, double);
  real (*reverse)(real, real);
  ad::dual<dual> (*forward)(ad::dual<dual>, ad::dual<dual>);
};

void check_function(const function& f, double a, double b) {
  CAPTURE(f.text);
  ad::tape<double> tape;
  const real x = tape.input(a), y = tape.input(b), z = f.reverse(x, y);
  const numbers slopes = gradient_of(tape, z, x, y);
  CHECK(close(z.value(), f.plain(a, b)));
  check_close(slopes,
              {finite_difference([&](double v) { return f.plain(v, b); }, a),
               finite_difference([&](double v) { return f.plain(a, v); }, b)},
              1e-8);

  // Along (1, 1) inside, and (1, 2) outside.
  const auto forward = [&](double t) { return f.forward({dual(a + t, 1), 1}, {dual(b + t, 1), 2}).tangent(); };
  CHECK(close(forward(0).value(), slopes[0] + 2 * slopes[1]));
  CHECK(close(forward(0).tangent(), finite_difference([&](double t) { return forward(t).value(); }, 0), 1e-7));
}

template <class F> function function_of(const char* text, F f) { return {text, f, f, f}; }
#define FUNCTION(...) \
  function_of(#__VA_ARGS__, []<class T>([[maybe_unused]] T a, [[maybe_unused]] T b) -> T { return __VA_ARGS__; })

template <class T> T parts_of(T a, T b) {
  using std::frexp, std::modf, std::remquo;
  int exponent = 0, quotient = 0;
  T whole;
  const T parts = frexp(a * 9, &exponent) + 2 * modf(b * 5, &whole) + remquo(b, a, &quotient);
  return parts * (exponent + quotient + whole);
}

TEST_CASE("each function of <cmath> has its value, slopes and curvature") {
  using namespace std;
  const function functions[] = {
      FUNCTION(abs(a - b) + 2 * fabs(a) + 3 * copysign(a, -b) + 5 * fdim(b, a) + 7 * fdim(a, b)),
      FUNCTION(sqrt(a) + 2 * cbrt(-b) + 3 * hypot(a, b) + 5 * hypot(a, 2, b) + 7 * hypot(1, 2, a)),
      FUNCTION(exp(a) + 2 * exp2(b) + 3 * expm1(a)),
      FUNCTION(log(a) + 2 * log2(b) + 3 * log10(a) + 5 * log1p(b)),
      FUNCTION(pow(a, b) + 2 * pow(a, 3) + 3 * pow(2, b)),
      FUNCTION(sin(a) + 2 * cos(b) + 3 * tan(a)),
      FUNCTION(asin(a) + 2 * acos(a) + 3 * atan(b) + 5 * atan2(a, -b)),
      FUNCTION(sinh(a) + 2 * cosh(b) + 3 * tanh(a)),
      FUNCTION(asinh(a) + 2 * acosh(b) + 3 * atanh(a)),
      FUNCTION(erf(a) + 2 * erfc(b) + 3 * tgamma(b) + 5 * lgamma(-a)),
      FUNCTION(fmod(b, a) + 2 * remainder(b, a) + parts_of(a, b)),
      FUNCTION(fma(a, b, a) + 2 * fma(2, 3, b) + 3 * fma(a, 2, 1) + 5 * lerp(a, b, a) + 7 * lerp(1, 3, b)),
      FUNCTION(ldexp(a, 3) + scalbn(b, -2) + scalbln(a, 1L) + 3 * nextafter(a, b) + 5 * nexttoward(b, 0.L)),
      FUNCTION(fmin(a, b) * fmax(a * a, b) * floor(b) + ceil(a)),
#if defined(__cpp_lib_math_special_functions)
      FUNCTION(beta(a, b) + 2 * expint(b) + 3 * hermite(3, a) + hermite(0, b) + 5 * laguerre(3, b) +
               assoc_laguerre(2, 1, a)),
      FUNCTION(legendre(4, a) + 2 * assoc_legendre(3, 2, a) + assoc_legendre(3, 0, a) + 3 * sph_legendre(3, 1, b)),
      FUNCTION(sph_legendre(2, 0, a) + 2 * sph_legendre(2, 2, b) + 3 * sph_legendre(3, 1, -a)),
      FUNCTION(ellint_1(a - 0.37, b) + 2 * ellint_2(a - 0.37, b)),
      FUNCTION(cyl_bessel_j(0, b) + 2 * cyl_bessel_i(0.5, b) + 3 * cyl_bessel_k(2, b) + 5 * cyl_neumann(1.5, b)),
      FUNCTION(sph_bessel(0, b) + 2 * sph_neumann(2, b)),
      FUNCTION(ellint_1(a, b) + 2 * ellint_2(a, b) + 3 * comp_ellint_1(a) + 5 * comp_ellint_2(a)),
#endif
  };
  for (const function& f : functions) check_function(f, 0.37, 1.71);
}

#if defined(__cpp_lib_math_special_functions)

TEST_CASE("the zeta function, on both sides of its pole and of its reflection") {
  using std::riemann_zeta;
  const function zeta = FUNCTION(riemann_zeta(a));
  for (const double s : {-11.3, -4., -2., -0.51, -0.49, 0.5, 1.5, 2., 7.7, 60.}) check_function(zeta, s, 0);
  const auto slope = [](double s) { return riemann_zeta(dual(s, 1)).tangent(); };
  const double pi = std::numbers::pi;
  check_close({slope(0), slope(-2)}, {-std::log(2 * pi) / 2, -riemann_zeta(3) / (4 * pi * pi)}, 1e-13);
}

TEST_CASE("the elliptic integrals of the third kind, also where their slopes' formulas are 0 / 0") {
  using std::comp_ellint_3, std::ellint_3;
  const function by_angle = FUNCTION(ellint_3(0.6, a, b) + 2 * ellint_3(a, -0.4, b)),
                 by_both = FUNCTION(ellint_3(a, b, 0.8) + 2 * ellint_3(a, b, -4.4) + 3 * comp_ellint_3(a, b));
  for (const double angle : {0., -0.9, std::numbers::pi / 2, 2.5, 7.}) check_function(by_angle, 0.37, angle);
  for (const auto& [k, nu] : {std::pair{0.37, 0.6}, {0., 0.3}, {0.5, 0.}, {0., 0.}, {0.5, 0.25}, {-0.9, -30.}})
    check_function(by_both, k, nu);
  check_function(FUNCTION(ellint_3(a, b, 0.5)), 0.5, 1);
}

TEST_CASE("the slopes of special functions cancel, overflow or are 0 / 0") {
  const auto check = [](const dual& found, double expected) { CHECK(close(found.tangent() / expected, 1, 1e-14)); };
  check(ellint_1(dual(2e-4, 1), 4), 0.00035053210259279306);
  check(ellint_2(dual(2e-4, 1), 0.01), -6.666533334611168e-11);
  check(ellint_3(dual(1e-9, 1), 0.5, 1), 3.576301578548748e-10);
  check(comp_ellint_1(dual(0.999, 1)), 498.2509837352202);
  check(beta(dual(2, 1), 1e-9), -0.6449340660012355);
  check(expint(dual(712, 1)), 2.3184146982986436e+306);
  check(assoc_legendre(3, 2, dual(1, 1)), -30.0);
}

#endif

TEST_CASE("pow is curved in both operands at an exponent of 0") {
  const auto hessian = ad::hessian([](const auto& x) { return pow(x[0], x[1]); }, {2, 0});
  CHECK((hessian[0][1] == 0.5 && hessian[1][0] == 0.5));
}

TEST_CASE("hypot of three is curved where its first two operands are 0") {
  const auto length = [](const auto& x) { return hypot(x[0], x[1], x[2]); };
  CHECK(ad::hessian(length, {0, 0, 2}) == std::vector<numbers>{{0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0}});
}

// A register machine, with statements of many shapes, repeats, aliasing, constants and branches.
class random_program {
 public:
  static constexpr int inputs = 4, registers = 11;

  explicit random_program(std::mt19937& random) : steps_(1 + random() % 60) {
    for (step& s : steps_)
      s = {random() % 10, 1 + random() % 3, random() % registers, random() % registers, random() % registers};
  }

  template <class T> std::vector<T> operator()(const std::vector<T>& x) const {
    using std::abs, std::atan, std::cos, std::exp, std::fmax, std::sin;
    std::vector<T> r(registers, T(0.3));
    std::ranges::copy(x, r.begin());
    for (const step& s : steps_) {
      T &a = r[s.a], &b = r[s.b], &c = r[s.c];
      for (std::size_t repeat = 0; repeat < s.repeats; ++repeat) {
        switch (s.shape) {
          case 0: a = b; break;
          case 1: a = 0.7; break;
          case 2: a += b * c; break;
          case 3: a -= b - c - 0.1; break;
          case 4: a *= cos(b); break;
          case 5: a /= 1 + b * b; break;
          case 6: a = -(b - 0.5 * (a + c)) * sin(a - b); break;
          case 7: a = exp(-b * b) - abs(c + 0.123); break;
          case 8: a = fmax(b, c * c + 0.01); break;
          default: a = b > 0.25 ? T(b * c) : c - a;
        }
      }
      if (abs(a) > 2) a = atan(a);
    }
    return r;
  }

 private:
  struct step {
    std::size_t shape, repeats, a, b, c;
  };
  std::vector<step> steps_;
};

template <class T> std::vector<ad::dual<T>> along(const std::vector<T>& x, std::size_t axis) {
  std::vector<ad::dual<T>> moving(x.begin(), x.end());
  moving[axis] = {x[axis], 1};
  return moving;
}

TEST_CASE("random programs agree in reverse, on lanes, forwards, nested and by finite differences") {
  std::mt19937 random(7);
  for (int trial = 0; trial < 200; ++trial) {
    CAPTURE(trial);
    const random_program program(random);
    numbers x(random_program::inputs);
    for (double& v : x) v = static_cast<double>(random() % 20011) / 10007 - 1;
    const std::size_t result = random() % random_program::registers, axis = random() % x.size();
    const auto f = [&](const auto& v) { return program(v)[result]; };

    const numbers gradient = ad::gradient(f, x);
    const std::vector<numbers> jacobian = ad::jacobian(program, x);
    const std::vector<dual> forward = program(along(x, axis));
    check_close(jacobian[result], gradient, 1e-10);
    for (std::size_t i = 0; i < forward.size(); ++i) CHECK(close(jacobian[i][axis], forward[i].tangent(), 1e-10));

    numbers above = x, below = x;
    above[axis] += 1e-7;
    below[axis] -= 1e-7;
    CHECK(close(gradient[axis], (f(above) - f(below)) / 2e-7, 1e-5));

    const auto reverse_over_forward = [&](const std::vector<real>& v) { return f(along(v, axis)).tangent(); };
    check_close(ad::hessian(f, x)[axis], ad::gradient(reverse_over_forward, x), 1e-9);
  }
}

TEST_CASE("second derivatives of a callable") {
  const auto f = [](const auto& x) { return x[0] * x[0] * x[1] + 3 * x[1] + 0 * sqrt(x[2]); };
  CHECK(ad::hessian(f, {0, 5, 0}) == std::vector<numbers>{{10, 0, 0}, {0, 0, 0}, {0, 0, 0}});
  CHECK(ad::hessian_times(f, {2, 5, 1}, {1, 10, 100}) == numbers{50, 4, 0});
  check_throws([&] { ad::hessian_times(f, {2, 5, 1}, {1}); }, "a point of 3 numbers but a direction of 1");
}

template <class T> void check_jacobian_of_every_height() {
  for (int rows = 0; rows < 35; ++rows) {
    const auto f = [&](const std::vector<ad::var<T>>& x) {
      std::vector<ad::var<T>> y(rows, T(5));
      for (int i = 1; i < rows; ++i) y[i] = i == 2 ? sqrt(x[1]) : ad::var<T>(i * x[0] - x[1]);
      return y;
    };
    const std::vector<std::vector<T>> jacobian = ad::jacobian<T>(f, {3, 0});
    REQUIRE(std::ssize(jacobian) == rows);
    const T infinity = std::numeric_limits<T>::infinity();
    for (int i = 0; i < rows; ++i)
      CHECK(jacobian[i] == (i == 0   ? std::vector<T>{0, 0}
                            : i == 2 ? std::vector<T>{0, infinity}
                                     : std::vector{T(i), T(-1)}));
  }
}

TEST_CASE("a Jacobian of any height keeps its rows apart") {
  check_jacobian_of_every_height<float>();
  check_jacobian_of_every_height<double>();
  check_jacobian_of_every_height<long double>();

  ad::tape<double> tape;
  const std::vector x = tape.inputs(numbers{1, 2});
  numbers rows(3);
  check_throws([&] { ad::jacobian(tape, x, x, rows); }, "2 results by 2 inputs does not match its destination of 3");
}

TEST_CASE("a Jacobian takes several seeds to a sweep") {
  // A rule is called for each row that reaches it: sweeping row by row would alternate between these two.
  std::string calls;
  const auto logged = [&](const std::vector<real>& x, char name) {
    return ad::array_rule(x, {x[0].value(), x[1].value()}, [&calls, name](auto from, auto to) {
      calls += name;
      std::ranges::copy(from, to.begin());
    });
  };
  const auto jacobian = ad::jacobian([&](const auto& x) { return logged(logged(x, 'a'), 'b'); }, {1, 2});
  CHECK(jacobian == std::vector<numbers>{{1, 0}, {0, 1}});
  CHECK(calls == "bbaa");
}

TEST_CASE("a rule supplies slopes, which nest") {
  const ad::rule cube_times{[](double a, double b) { return a * a * a * b; },
                            [](auto a, auto b, auto) { return 3 * a * a * b; },
                            [](auto, auto b, auto y) { return y / b; }};
  CHECK(cube_times(2.0, 5.0) == 40);
  CHECK(cube_times(dual(2, 1), 5).tangent() == 60);
  const auto f = [&](const auto& x) { return cube_times(x[0], x[1] + 1); };
  CHECK(ad::value_and_gradient(f, {2, 3}) == std::pair{32., numbers{48, 8}});
  CHECK(ad::hessian(f, {2, 3}) == std::vector<numbers>{{48, 12}, {12, 0}});
}

TEST_CASE("an array rule is one record, kept until clear()") {
  ad::tape<double> tape;
  const std::vector x = tape.inputs(numbers{2, 3});
  const auto token = std::make_shared<int>();
  const auto reverse = [token, x](std::span<const double> from, std::span<double> to) {
    const real not_recorded = x[0] * x[1];
    to[0] = to[1] = from[0] * not_recorded.value();
    to[2] = from[1];
  };
  const std::vector y = ad::array_rule(std::vector{x[0], x[0], x[1]}, {10, 20}, reverse);
  const real z = y[0] * y[1];
  CHECK(gradient_of(tape, z, x[0], x[1]) == numbers{240, 10});
  CHECK(ad::array_rule(std::vector<real>{1, 2, 3}, {10, 20}, reverse)[1] == 20);
  CHECK(tape.records() == 5);
  CHECK(token.use_count() == 3);
  tape.clear();
  CHECK(token.use_count() == 2);
}

TEST_CASE("the checker finds a wrong slope") {
  const auto with_slope = [](double factor) {
    const ad::rule square{[](double a) { return a * a; }, [=](double a, double) { return factor * a; }};
    return ad::check_gradient([&](const auto& x) { return x[0] + square(x[1]) + log(x[2]); }, {1e6, 3, 1e-7});
  };
  CHECK(with_slope(2));
  const ad::gradient_check<double> wrong = with_slope(2.01);
  CHECK((!wrong && wrong.index == 1 && close(wrong.recorded, 6.03) && close(wrong.estimated, 6, 1e-2)));
  CHECK(!with_slope(std::nan("")));
}

// A driven pendulum, which counts its steps.
struct pendulum {
  std::size_t* calls;

  template <class V> void operator()(std::vector<V>& state, const std::vector<V>& params, std::size_t i) const {
    using std::sin;
    ++*calls;
    state[1] += 1e-3 * (params[1] * std::cos(0.01 * static_cast<double>(i)) - params[0] * sin(state[0]));
    state[0] += 1e-3 * state[1];
  }
};

// The fewest steps that reach each state in turn, last first, by trying every place for the next snapshot.
std::size_t fewest_advances(std::size_t steps, std::size_t snapshots) {
  std::vector<std::size_t> cost(steps + 1);
  for (std::size_t n = 1; n <= steps; ++n) cost[n] = n * (n - 1) / 2;
  for (std::size_t s = 2; s <= snapshots; ++s) {
    const std::vector<std::size_t> with_one_fewer = cost;
    for (std::size_t n = 2; n <= steps; ++n)
      for (std::size_t k = 1; k < n; ++k) cost[n] = std::min(cost[n], k + cost[k] + with_one_fewer[n - k]);
  }
  return cost[steps];
}

// Gives the number of steps taken for one gradient.
std::size_t check_against_plain_tape(std::size_t steps, std::size_t snapshots) {
  CAPTURE(steps, snapshots);
  ad::tape<double> tape;
  const std::vector start = tape.inputs(numbers{1, 0}), params = tape.inputs(numbers{9.8, 0.5});
  const auto gradient = [&](const std::vector<real>& end) {
    return gradient_of(tape, end[0] * end[1] + params[0], start[0], start[1], params[0], params[1]);
  };
  std::size_t calls = 0;
  const std::vector end = ad::checkpointed_loop(start, params, steps, snapshots, pendulum{&calls});
  const numbers first = gradient(end);
  const std::size_t calls_for_one = calls;
  CHECK(tape.bytes() < 512);
  CHECK(gradient(end) == first);

  std::vector plain = start;
  for (std::size_t i = 0; i < steps; ++i) pendulum{&calls}(plain, params, i);
  check_close({end[0].value(), end[1].value()}, {plain[0].value(), plain[1].value()}, 1e-11);
  check_close(first, gradient(plain), 1e-10);
  return calls_for_one;
}

TEST_CASE("a checkpointed loop gives the plain tape's gradient in the fewest steps") {
  CHECK(check_against_plain_tape(0, 3) == 0);
  for (const std::size_t steps : {1, 2, 3, 10, 11, 35, 36, 100})
    for (const std::size_t snapshots : {1, 2, 3, 4, 9, 200})
      CHECK(check_against_plain_tape(steps, snapshots) == fewest_advances(steps, snapshots) + steps + 1);
}

TEST_CASE("10,000 steps with room for 50 states take under 3 extra passes") {
  CHECK(check_against_plain_tape(10'000, 50) == 38'623);
}

TEST_CASE("a checkpointed loop nests, and refuses what it cannot do") {
  std::size_t calls = 0;
  const auto with_room = [&](std::size_t snapshots) {
    return
        [&calls, snapshots](const auto& x) { return ad::checkpointed_loop(x, x, 300, snapshots, pendulum{&calls})[1]; };
  };
  const numbers x = {1, 2};
  const auto slope = [&](double v) { return ad::gradient(with_room(300), {v, 2})[1]; };
  CHECK(close(ad::hessian(with_room(3), x)[0][1], finite_difference(slope, 1), 1e-8));
  CHECK(close(with_room(3)(along(x, 1)).tangent(), slope(1)));

  check_throws([&] { with_room(0)(x); }, "at least 1 snapshot");
  const auto growing = [](auto& state, const auto&, std::size_t) { state.emplace_back(); };
  check_throws([&] { ad::checkpointed_loop(std::vector<real>(2), {}, 5, 2, growing); }, "from 2 to 3");
}

numbers read_numbers(std::istream& in, int count) {
  numbers values(count);
  for (double& value : values) in >> value;
  REQUIRE(in);
  return values;
}

std::pair<double, numbers> gmm_of(const char* file) {
  std::ifstream in(file);
  workloads::mixture model;
  int points = 0;
  REQUIRE(in >> model.dimensions >> model.components >> points);
  const numbers parameters = read_numbers(in, model.parameter_count());
  model.points = read_numbers(in, points * model.dimensions);
  REQUIRE(in >> model.gamma >> model.freedom);
  return ad::value_and_gradient([&](const auto& x) { return workloads::gmm(x, model); }, parameters);
}

// Run in the folder that PLEAT_ADBENCH_DIR names.
TEST_CASE("the benchmark's gmm and bundle give ADBench's published values", "[.adbench]") {
  const auto [value, gradient] = gmm_of("gmm_test.txt");
  CHECK(close(value, 8.07380408004976));
  check_close(gradient,
              {0.108662855509, -0.741270039524, 0.632607184015, 1.11692576533, 0.163333013551, -0.0219989824071,
               0.227778292254, 1.20963025613, -0.0606375920734, 2.58529994051, 0.112632694524, 0.38574430985,
               0.0735180573182, 5.41836362716, -0.321494409677, 1.71892309775, 0.860091090791, -0.994640930466},
              1e-10);
  check_close({gmm_of("gmm_d2_K5.txt").first, gmm_of("gmm_d10_K25.txt").first}, {-5240.59056255, -25649.6526212},
              1e-11);

  std::ifstream in("ba_test.txt");
  read_numbers(in, 3);
  const numbers observation = read_numbers(in, workloads::observation_size), feature = read_numbers(in, 2);
  const auto error = [&](const auto& x) { return workloads::reprojection_error(x.data(), feature.data()); };
  check_close({error(observation)[0], error(observation)[1]}, {-0.269048849235189, 0.259944792677902}, 1e-10);
  const std::vector<numbers> block = ad::jacobian(error, observation);
  check_close(
      block[0],
      {228.877202208, 634.574811496, -782.222866259, 2.42892615607, -11.7828079628, 2.54169312488, -1.03657084959,
       0.417022, 0, -350.739521096, -912.107773668, -2.42892615607, 11.7828079628, -2.54169312488, -0.645167039713},
      1e-10);
  check_close(
      block[1],
      {-120.542435995, -385.673240766, 97.5476291403, -1.7837210853, 4.15466799433, 2.0402571803, 0.349176397433, 0,
       0.417022, 118.149147704, 307.25010896, 1.7837210853, -4.15466799433, -2.0402571803, 0.623335921553},
      1e-10);
}

}  // namespace
