// Gradients that share their work as an adjoint by hand would: of sums over pairs, and of long stencils.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <random>

#include "differentiated.hpp"

using namespace pleat;
using detail::opcode;
using support::arrays, support::differentiated, support::random_doubles, support::real_param, support::scalar;

namespace {

using real = expr<double>;

// Its arguments are the inputs "place" and "mass", and the param "k".
struct bodies {
  graph& g;
  input<double, 1> place{g, "place"};
  input<double, 1> mass{g, "mass"};
  param<double> k{g, "k"};
  axis i{g, "i"};
  range j{g, "j", mass.begin(0), mass.end(0)};
  stage<double, 1> pull{g, "pull"};
};

using pair_term = std::function<real(const bodies&, expr<int>, expr<int>)>;

differentiated pulls(const pair_term& term) {
  const auto define = [=](graph& g) {
    const bodies b{g};
    b.pull(b.i) = sum(b.j, term(b, b.i, b.j));
    g.output(b.pull);
  };
  return {define, {0, 1, 2}};
}

real gravity(const bodies& b, expr<int> i, expr<int> j) {
  const real span = b.place(j) - b.place(i);
  return b.mass(j) * span / sqrt(span * span + b.k);
}

// The bodies that pull, and those that are pulled.
arrays bodies_over(interval pulling, interval pulled, unsigned seed = 1) {
  return {random_doubles({{0, 12}}, seed), random_doubles({pulling}, seed + 1), real_param(0.5),
          random_doubles({pulled}, seed + 2)};
}

// Mostly of parts that an exchange of the two ends keeps or negates.
real random_term(std::mt19937& bits, const bodies& b, expr<int> i, expr<int> j, int depth) {
  const auto part = [&] { return random_term(bits, b, i, j, depth - 1); };
  switch (depth == 0 ? bits() % 8 : 8 + bits() % 13) {
    case 0: return b.place(i) + b.place(j);
    case 1: return b.mass(j) * b.mass(i);
    case 2: return b.mass(j);
    case 3: return b.k;
    case 4: return max(b.place(i), b.place(j));
    case 5: return b.mass(i) - b.mass(j);
    case 6:
    case 7: return b.place(j) - b.place(i);
    case 8: return -part();
    case 9: return abs(part());
    case 10: return sin(part());
    case 11: return cos(part());
    case 12: return select(i == j, 0, part());
    case 13: return select(i < j, part(), 0);
    case 14: return atan2(part(), -1.0);
    default: break;
  }
  const real left = part();
  const real right = part();
  switch (bits() % 5) {
    case 0: return left + right;
    case 1: return left - 3 * round(right / 3);
    case 2: return left / (right * right + 1);
    case 3: return copysign(left, right);
    default: return left * right;
  }
}

}  // namespace

TEST_CASE("the gradient of a sum over pairs takes one root for both ends") {
  const auto define = [](graph& g) {
    const bodies b{g};
    const range each{g, "each", b.mass.begin(0), b.mass.end(0)};
    const stage<double, 0> energy{g, "energy"};
    const real span = b.place(b.j) - b.place(each);
    energy() = sum(each, b.j, b.mass(each) * b.mass(b.j) / sqrt(span * span + b.k));
    g.output(energy);
  };
  arrays given = bodies_over({0, 12}, {0, 12});
  given.back() = scalar(2);
  CHECK(differentiated(define, {0, 1, 2}).mismatch(given) == "");
  CHECK(differentiated(define, {0}).instructions_in_all(opcode::sqrt) == 1);
}

TEST_CASE("a sum over pairs has its gradient whichever bodies pull and are pulled") {
  differentiated all = pulls(gravity);
  for (const interval pulling : {interval{0, 12}, {2, 9}, {4, 4}})
    for (const interval pulled : {interval{0, 12}, {2, 9}, {2, 12}, {10, 11}}) {
      CAPTURE(pulling.begin, pulling.end, pulled.begin, pulled.end);
      const arrays given = bodies_over(pulling, pulled);
      CHECK(all.mismatch(given) == "");
      CHECK(all.mismatch_on_gpu(given) == "");
    }

  // One pass serves where the two are the same bodies. The other two are for the calls where they are not.
  const auto define = [](graph& g) {
    const bodies b{g};
    b.pull(b.i) = 0;
    b.pull(b.i) += gravity(b, b.i, b.j);
    g.output(b.pull);
  };
  differentiated by_an_update(define, {0});
  CHECK(by_an_update.mismatch(bodies_over({0, 12}, {0, 12})) == "");
  CHECK(by_an_update.instructions_in_all(opcode::sqrt) == 3);
}

// Were each of the others to take a sum too, that would be 10,000 million steps of the interpreter.
TEST_CASE("the gradient of the pull on one body takes no time for the other pairs") {
  const support::array many = random_doubles({{0, 100'000}}, 1);
  const auto slopes = pulls(gravity).on_cpu({many, many, real_param(0.5), support::doubles({1}, 7)});
  const double span = detail::from_raw<double>(many.get({9})) - detail::from_raw<double>(many.get({7}));
  CHECK(std::abs(detail::from_raw<double>(slopes.at(1).get({9})) - span / std::sqrt(span * span + 0.5)) < 1e-12);
}

TEST_CASE("no sum over pairs has a gradient that differs from the oracle's") {
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    differentiated random = pulls([=](const bodies& b, expr<int> i, expr<int> j) {
      std::mt19937 bits(seed);
      return b.mass(i) * random_term(bits, b, i, j, 3);
    });
    CHECK(random.mismatch(bodies_over({0, 12}, {0, 12}, seed)) == "");
  }
}

// Where two places are one, the span is 0 in both orders, and is never -0.
TEST_CASE("an exchange of a pair's ends keeps the sign of a zero") {
  differentiated signs = pulls([](const bodies& b, expr<int> i, expr<int> j) {
    const real span = b.place(j) - b.place(i);
    return b.mass(j) * copysign(1.0, span) * sqrt(span * span + 1);
  });
  const support::array twice = support::doubles({1, 1});
  signs.expect({twice, twice, real_param(0), twice}, {{0, 0}, {2, 2}, {0}});
}

TEST_CASE("the gradient of a long stencil runs none of it a point at a time") {
  const auto define = [](graph& g) {
    const axis x{g, "x"}, y{g, "y"};
    const input<double, 2> height{g, "height"};
    const stage<double, 2> pull{g, "pull"};
    real total = 0;
    for (int i = -2; i <= 2; ++i)
      for (int j = -2; j <= 2; ++j) {
        const real rise = edge_clamp(height)(x + i, y + j) - height(x, y);
        total += rise / sqrt(rise * rise + (i * i + j * j + 1)) * exp(-abs(rise)) * (i + 3);
      }
    pull(x, y) = total;
    g.output(pull);
  };
  differentiated cloth(define, {0});
  CHECK(cloth.mismatch({random_doubles({{0, 16}, {0, 5}}, 1), random_doubles({{0, 16}, {0, 5}}, 2)}) == "");
  CHECK(cloth.points_of("parts of the adjoint of pull") > 0);
  CHECK(cloth.scalar_points_of("parts of the adjoint of pull") == 0);
}

TEST_CASE("a reciprocal's slope takes no division of its own") {
  const auto define = [](graph& g) {
    const axis x{g, "x"};
    const stage<double, 1> out{g, "out"};
    out(x) = 1 / (input<double, 1>{g, "in"}(x) + 1000);
    g.output(out);
  };
  differentiated reciprocal(define, {0});
  CHECK(reciprocal.mismatch({random_doubles({{0, 20}}, 1), random_doubles({{0, 20}}, 2)}) == "");
  CHECK(reciprocal.instructions_in_all(opcode::divide) == 1);
}
