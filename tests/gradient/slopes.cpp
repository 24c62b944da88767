// Slopes in pipelines, over the whole range of operands. cpu/operations.cpp checks them with the CPU's own functions.
#include <catch2/catch_template_test_macros.hpp>

#include <pleat/pleat.hpp>

#include "core/true_slopes.hpp"
#include "support/interpreted.hpp"

using namespace pleat;
using namespace true_slopes;

namespace {

template <class T> using table_of = std::vector<std::vector<T>>;

// Every array has one dimension, and the length of the first input.
template <class T>
table_of<T> outputs_of(const support::definition_code& define, const table_of<T>& inputs, int count) {
  const int length = static_cast<int>(inputs[0].size());
  support::arrays all(inputs.size() + count, {detail::element_of<T>, support::box_of({{0, length}})});
  for (std::size_t i = 0; i < inputs.size(); ++i)
    for (int k = 0; k < length; ++k) all[i].set({k}, detail::to_raw(inputs[i][k]));
  support::interpreted(define).run(all);
  table_of<T> outputs;
  for (std::size_t i = inputs.size(); i < all.size(); ++i) outputs.push_back(support::values_of<T>(all[i]));
  return outputs;
}

enum place { value, in_a, in_b, in_a_a, in_a_b, in_b_a, in_b_b, place_count };

// `inputs` are a, b and a weight. Gives f(a, b) and its weighted derivatives.
template <class T>
table_of<T> derivatives_of(const std::function<expr<T>(graph&, expr<T>, expr<T>)>& f, const table_of<T>& inputs) {
  const auto define = [&](graph& g) {
    const axis i{g};
    const input<T, 1> a{g, "a"}, b{g, "b"}, weight{g, "weight"};
    const range all{g, 0, a.extent(0)};
    // The last term lets both inputs reach every loss.
    const auto slopes_of = [&](const expr<T>& term) {
      const stage<T, 0> loss{g};
      loss() = sum(all, term + select(all < 0, a(all) + b(all), 0));
      differentiate(loss, a, b);
      return std::array{adjoint(a), adjoint(b)};
    };
    const stage<T, 1> result{g};
    result(i) = f(g, a(i), b(i));
    const std::array first = slopes_of(weight(all) * result(all));
    const std::array by_a = slopes_of(first[0](all)), by_b = slopes_of(first[1](all));
    g.output(result, first[0], first[1], by_a[0], by_a[1], by_b[0], by_b[1]);
  };
  return outputs_of<T>(define, inputs, place_count);
}

template <class T> table_of<T> derivatives_at(expr<T> (*f)(const expr<T>&), const std::vector<T>& x) {
  return derivatives_of<T>([f](graph&, const expr<T>& a, const expr<T>&) { return f(a); },
                           {x, x, std::vector<T>(x.size(), 1)});
}

template <class T> void check_operation(opcode op) {
  const int arity = entry_of(op).about.arity;
  const auto apply = [&](graph& g, const expr<T>& a, const expr<T>& b) {
    detail::program& p = detail::access::program_of(g);
    const detail::node_id second = arity == 2 ? detail::access::emit(b, p) : detail::no_node;
    return detail::expr_of<T>(&g, make(p.nodes, op, detail::access::emit(a, p), second));
  };
  const std::vector<sample<T>> samples = samples_for<T>(op);
  table_of<T> inputs(3);
  for (const sample<T>& s : samples) {
    inputs[0].push_back(s.at[0]);
    inputs[1].push_back(s.at[1]);
    inputs[2].push_back(s.weight);
  }
  const table_of<T> found = derivatives_of<T>(apply, inputs);

  worst_error<T> worst(op);
  std::vector<std::array<T, 2>> not_finite;
  for (std::size_t k = 0; k < samples.size(); ++k) {
    for (int i = 0; i < arity; ++i) worst.add(samples[k], i, found[in_a + i][k]);
    if (samples[k].weight != 1 || !has_finite_curvature(op, samples[k])) continue;
    for (const place second : {in_a_a, in_a_b, in_b_a, in_b_b})
      if (!std::isfinite(found[second][k])) not_finite.push_back(samples[k].at);
  }
  CAPTURE(entry_of(op).about.name, worst.where, not_finite);
  CHECK(worst.ulps <= allowed_ulps);
  CHECK(worst.compared > 200);
  CHECK(not_finite.empty());
}

bool is_near(wide found, wide expected, wide epsilon = 0x1p-52) {
  return found == expected || std::abs(found - expected) <= 8 * epsilon * std::abs(expected);
}

using numbers = std::vector<double>;
constexpr double infinity = detail::infinity;

}  // namespace

TEMPLATE_TEST_CASE("a cotangent times a slope overflows, underflows or cancels in a pipeline", "", float, double) {
  for (int number = 0; number < detail::operation_count; ++number)
    if (is_checked(static_cast<opcode>(number))) check_operation<TestType>(static_cast<opcode>(number));
}

TEST_CASE("a pipeline's atan2 has NaN slopes at the origin, and its quotients overflow before their cotangents") {
  using real = expr<float>;
  const auto angle = derivatives_of<float>([](graph&, const real& y, const real& x) { return real(atan2(y, x)); },
                                           {{0, 1e-23f, 2e19f}, {0, 1e-23f, 2e19f}, {1, 1, 1}});
  CHECK((angle[in_a][0] == 0 && angle[in_b][0] == 0));
  CHECK((is_near(angle[in_a][1], 5e22, 0x1p-23) && is_near(angle[in_a][2], 2.5e-20, 0x1p-23)));
  const auto quotients = derivatives_of<float>(
      [](graph&, const real& a, const real& b) { return real(1 / a + b / 0x1p-140f); }, {{1e-20f}, {0}, {1e-10f}});
  CHECK(is_near(quotients[in_a][0], -1e30, 0x1p-23));
  CHECK(is_near(quotients[in_b][0], 1e-10 * 0x1p140, 0x1p-23));
}

TEST_CASE("a pipeline's own logistic function has a NaN second derivative where exp overflows") {
  const auto logistic = [](const expr<float>& x) { return expr<float>(1 / (1 + exp(-x))); };
  const table_of<float> found = derivatives_at<float>(logistic, {-87, -88, -88.5f, -89, -200});
  for (const place each : {in_a, in_a_a})
    for (const float derivative : found[each]) CHECK(std::abs(derivative) < 1e-37);
}

TEST_CASE("a pipeline's sigmoid and softplus are exact at 0 and in the tails") {
  const numbers x = {0, infinity, -infinity, -700, -40, -1.5, -1e-9, 1e-9, 2.5, 40, 700};
  const auto s = derivatives_at<double>([](const expr<double>& a) { return sigmoid(a); }, x);
  const auto p = derivatives_at<double>([](const expr<double>& a) { return softplus(a * 1); }, x);
  CHECK(numbers{s[value][0], s[in_a][0], s[in_a_a][0], p[in_a][0], p[in_a_a][0]} == numbers{0.5, 0.25, 0, 0.5, 0.25});
  for (std::size_t k = 0; k < x.size(); ++k) {
    const wide rising = 1 / (1 + std::exp(wide{-x[k]})), falling = 1 / (1 + std::exp(wide{x[k]}));
    CAPTURE(x[k]);
    CHECK((is_near(s[value][k], rising) && is_near(s[in_a][k], rising * falling)));
    CHECK((is_near(p[value][k], std::log1p(std::exp(wide{x[k]}))) && is_near(p[in_a][k], rising)));
    CHECK(is_near(p[in_a_a][k], rising * falling));
  }
}

TEST_CASE("logsumexp is exact at ties, in the tails, at infinities and over an empty range") {
  const auto check = [](const numbers& terms, int count, double expected, const numbers& slopes) {
    const auto define = [&](graph& g) {
      const axis i{g};
      const input<double, 1> a{g, "a"};
      const range r{g, 0, count}, once{g, 0, 1};
      const stage<double, 0> total{g};
      const stage<double, 1> copies{g};
      total() = logsumexp(r, once, a(r + once));
      differentiate(total, a);
      copies(i) = total();
      g.output(copies, adjoint(a));
    };
    const table_of<double> found = outputs_of<double>(define, {terms}, 2);
    CAPTURE(terms, found);
    CHECK((std::isnan(expected) ? std::isnan(found[0][0]) : is_near(found[0][0], expected)));
    for (std::size_t i = 0; i < slopes.size(); ++i) CHECK(is_near(found[1][i], slopes[i]));
  };
  check({0, 0}, 2, std::numbers::ln2, {0.5, 0.5});
  check({1000, 1000, 1000, 1000}, 4, 1000 + std::log(4), {0.25, 0.25, 0.25, 0.25});
  check({-1001, -1000}, 2, -1000 + std::log1p(std::exp(-1)), {1 / (1 + std::exp(1)), 1 / (1 + std::exp(-1))});
  check({0, -50}, 2, std::exp(-50), {1, std::exp(-50)});
  check({-infinity, 3}, 2, 3, {0, 1});
  check({-infinity, -infinity}, 2, -infinity, {0, 0});
  check({3, infinity, -infinity}, 3, infinity, {0, 1, 0});
  check({3, std::nan("")}, 2, std::nan(""), {});
  check({std::nan("")}, 1, std::nan(""), {});
  check({3}, 0, -infinity, {0});
}

TEST_CASE("logsumexp magnifies the rounding error of a term that is a product") {
  const auto define = [](graph& g) {
    const input<float, 1> a{g, "a"};
    const range r{g, 0, 2};
    const stage<float, 0> total{g};
    total() = logsumexp(r, a(r) * 1.1f);
    g.output(total);
  };
  support::arrays given{support::array_of({1.2345678e10f, 1.0f}), {detail::element::f32, {0, false}}};
  support::interpreted(define, {.vector_bytes = 32, .has_fma = true}).run(given);
  CHECK(support::values_of<float>(given[1]) == std::vector{1.2345678e10f * 1.1f});
}

namespace own_functions {
constexpr expr<double> sigmoid(const expr<double>& x) { return 10 * x; }
template <class E> constexpr auto softplus(const E& x) { return x; }
constexpr expr<double> logsumexp(const expr<double>& a, const expr<double>& b) { return a + b; }

TEST_CASE("a program's own sigmoid, softplus and logsumexp are preferred to a pipeline's") {
  const auto own = [](const expr<double>& x) { return logsumexp(sigmoid(x * x), softplus(x * 2)); };
  CHECK(derivatives_at<double>(own, {3})[value] == numbers{96});
}
}  // namespace own_functions
