// pow on doubles, where it is hardest. tests/cpu/operations.cpp has its special values.
#include <cerrno>
#include <random>

#include <catch2/catch_test_macros.hpp>

#include <pleat/cpu/memory.hpp>
#include <pleat/cpu/operations.hpp>

using namespace pleat::detail;

namespace {

[[gnu::noinline]] double power_in_lanes(double x, double y) {
  constexpr int n = native_lanes<double>;
  const auto exponents = broadcast<double, n>(y);
  double results[n];
  store_woven<double, n>(results, operate<opcode::pow, double, n>(broadcast<double, n>(x), exponents, exponents));
  return results[n - 1];
}

}  // namespace

TEST_CASE("pow on doubles does not call the C library") {
  const auto reports_overflow = [](double (*power)(double, double)) {
    const volatile double exponent = 400;
    errno = 0;
    const double result = power(10, exponent);
    return errno == ERANGE && result == infinity;
  };
  if (PLEAT_VECTOR_BYTES == 0 || !reports_overflow(std::pow)) SKIP("only errno could tell, and only with vectors");
  CHECK_FALSE(reports_overflow(power_in_lanes));
}

TEST_CASE("pow on doubles is within an ulp over the whole range of results") {
  std::mt19937_64 random(3);
  const auto between = [&](double lo, double hi) { return std::uniform_real_distribution(lo, hi)(random); };
  for (int i = 0; i < 100000; ++i)
    // The series is at its worst near the square roots of 2 and 1/2, and the exponent at its largest near 1.
    for (const double x : {between(1.4, 1.43), between(0.7, 0.72), 1 + between(-1, 1) * std::exp2(between(-50, 0)),
                           std::exp2(between(-1074, 1024))}) {
      const double y = between(-750, 712) / std::log(x), expected = std::pow(x, y), got = power_in_lanes(x, y);
      if (got != expected && got != std::nextafter(expected, got))
        FAIL(std::hexfloat << "pow(" << x << ", " << y << ") is " << expected << ", not " << got);
    }
}

TEST_CASE("pow on doubles is exact where a double can be") {
  for (int base = -100; base <= 100; ++base) {
    double expected = 1;
    for (int n = 0; n < 60 && std::fabs(expected) < 0x1p53; ++n, expected *= base)
      REQUIRE(power_in_lanes(base, n) == expected);
    REQUIRE(power_in_lanes(base * base, 0.5) == std::abs(base));
  }
  for (int n = -1074; n < 1024; ++n) REQUIRE(power_in_lanes(2, n) == std::ldexp(1.0, n));
}
