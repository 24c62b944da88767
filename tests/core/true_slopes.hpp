// Each operation's slopes from textbook formulas in long double, and operands of all sizes to compare them at.
#pragma once

#include <algorithm>
#include <array>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <pleat/core/operations.hpp>

namespace true_slopes {

using pleat::detail::entry_of, pleat::detail::opcode;
using wide = long double;

// Those of three operands are linear in each. No user writes `scale`, and `detach` is no true function.
constexpr bool is_checked(opcode op) {
  const pleat::detail::signature about = entry_of(op).about;
  return admits(about.takes, pleat::detail::element::f64) && about.arity < 3 && !is_comparison(op) &&
         op != opcode::scale && op != opcode::detach;
}

inline wide digamma(wide x) {
  constexpr wide pi = std::numbers::pi_v<wide>;
  if (x < 0) return digamma(1 - x) - pi / std::tan(pi * std::remainder(x, 1.L));
  wide total = 0;
  while (x < 64) {
    total -= 1 / x;
    x += 1;
  }
  const wide r = 1 / (x * x);
  return total + std::log(x) - 0.5L / x - r * (1.L / 12 - r * (1.L / 120 - r * (1.L / 252 - r / 240)));
}

struct truth {
  wide value;
  std::array<wide, 2> slopes;
};

inline truth truth_of(opcode op, wide a, wide b) {
  using namespace std;
  const wide bell = 2 * numbers::inv_sqrtpi_v<wide> * exp(-a * a);
  const wide sign = a < 0 ? -1 : a > 0 ? 1 : 0;
  switch (op) {
    case opcode::add: return {a + b, {1, 1}};
    case opcode::subtract: return {a - b, {1, -1}};
    case opcode::multiply: return {a * b, {b, a}};
    case opcode::divide: return {a / b, {1 / b, -a / (b * b)}};
    case opcode::negate: return {-a, {-1}};
    case opcode::abs: return {fabs(a), {sign}};
    case opcode::min:
    case opcode::fmin: return b < a ? truth{b, {0, 1}} : truth{a, {1, 0}};
    case opcode::max:
    case opcode::fmax: return b > a ? truth{b, {0, 1}} : truth{a, {1, 0}};
    case opcode::floor:
    case opcode::ceil:
    case opcode::round:
    case opcode::trunc:
    case opcode::logb: return {1, {0}};
    case opcode::sqrt: return {sqrt(a), {0.5L / sqrt(a)}};
    case opcode::copysign: return {copysign(a, b), {signbit(b) ? -sign : sign, 0}};
    case opcode::cbrt: return {cbrt(a), {cbrt(a) / (3 * a)}};
    case opcode::exp: return {exp(a), {exp(a)}};
    case opcode::exp2: return {exp2(a), {exp2(a) * numbers::ln2_v<wide>}};
    case opcode::expm1: return {expm1(a), {exp(a)}};
    case opcode::log: return {log(a), {1 / a}};
    case opcode::log2: return {log2(a), {numbers::log2e_v<wide> / a}};
    case opcode::log10: return {log10(a), {numbers::log10e_v<wide> / a}};
    case opcode::log1p: return {log1p(a), {1 / (1 + a)}};
    case opcode::sin: return {sin(a), {cos(a)}};
    case opcode::cos: return {cos(a), {-sin(a)}};
    case opcode::tan: return {tan(a), {1 / (cos(a) * cos(a))}};
    case opcode::asin: return {asin(a), {1 / sqrt((1 - a) * (1 + a))}};
    case opcode::acos: return {acos(a), {-1 / sqrt((1 - a) * (1 + a))}};
    case opcode::atan: return {atan(a), {1 / (1 + a * a)}};
    case opcode::sinh: return {sinh(a), {cosh(a)}};
    case opcode::cosh: return {cosh(a), {sinh(a)}};
    case opcode::tanh: return {tanh(a), {2 / (1 + cosh(2 * a))}};
    case opcode::asinh: return {asinh(a), {1 / sqrt(a * a + 1)}};
    case opcode::acosh: return {acosh(a), {1 / sqrt((a - 1) * (a + 1))}};
    case opcode::atanh: return {atanh(a), {1 / ((1 - a) * (1 + a))}};
    case opcode::erf: return {erf(a), {bell}};
    case opcode::erfc: return {erfc(a), {-bell}};
    case opcode::tgamma: return {tgamma(a), {tgamma(a) * digamma(a)}};
    case opcode::lgamma: return {lgamma(a), {digamma(a)}};
    case opcode::pow: return {pow(a, b), {b * pow(a, b) / a, pow(a, b) * log(a)}};
    case opcode::hypot: return {hypot(a, b), {a / hypot(a, b), b / hypot(a, b)}};
    case opcode::atan2: return {atan2(a, b), {b / (a * a + b * b), -a / (a * a + b * b)}};
    case opcode::fmod: return {fmod(a, b), {1, -trunc(a / b)}};
    case opcode::remainder: return {remainder(a, b), {1, -nearbyint(a / b)}};
    case opcode::nextafter: return {a, {1, 0}};
    case opcode::ldexp: return {a * exp2(b), {exp2(b), 0}};
    default: throw std::logic_error(std::string("give truth_of the slopes of ") + entry_of(op).about.name);
  }
}

template <class T> struct sample {
  std::array<T, 2> at;
  T weight;
};

// The same for each call. Sizes are drawn so that every exponent is met, and the places where formulas cancel.
template <class T> std::vector<sample<T>> samples_for(opcode op, int count = 3000) {
  using limits = std::numeric_limits<T>;
  std::mt19937 random(11);
  const auto fraction = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
  const auto sized = [&](int least, int most) {
    return static_cast<T>(std::ldexp(fraction(), std::uniform_int_distribution(least, most)(random)));
  };
  const std::array special = {T(0), T(1), T(2), T(3), T(0.5), T(1.4616321449683623), limits::max(), limits::min()};
  const auto operand = [&]() -> T {
    switch (random() % 8) {
      case 0: return std::copysign(special[random() % special.size()], static_cast<T>(fraction()));
      case 1: return (random() % 2 == 0 ? T(1) : T(-1)) + sized(-limits::digits, 0);
      case 2: return static_cast<T>(fraction() * 1.1 * limits::max_exponent);
      case 3: return sized(limits::min_exponent - limits::digits, limits::min_exponent + 8);
      case 4:
      case 5: return sized(limits::min_exponent, limits::max_exponent - 1);
      default: return sized(-2, 6);
    }
  };
  std::vector<sample<T>> all;
  for (int i = 0; i < count; ++i) {
    sample<T> s{{operand(), operand()}, i % 2 == 0 ? T(1) : sized(limits::min_exponent + 24, limits::max_exponent - 1)};
    if (op == opcode::ldexp) s.at[1] = std::round(static_cast<T>(fraction() * 1.9 * limits::max_exponent));
    all.push_back(s);
  }
  return all;
}

template <class T> bool is_ordinary(wide x) {
  return x == 0 || (std::fabs(x) >= std::numeric_limits<T>::min() && std::fabs(x) <= std::numeric_limits<T>::max());
}

// Below zero, digamma is a difference of two terms, and no type wider than a double takes it in a pipeline. So there
// the error counts against those terms. Around the positive root it is `digamma` above that has too few digits.
template <class T> wide least_size(opcode op, wide a, wide value) {
  if (!std::same_as<T, double> || (op != opcode::lgamma && op != opcode::tgamma)) return 0;
  return (a < 0 ? std::log(2 - a) : 0x1p-6L) * (op == opcode::tgamma ? std::fabs(value) : 1);
}

// The worst error among the products of weights and slopes that are ordinary numbers.
template <class T> class worst_error {
 public:
  explicit worst_error(opcode op) : op_(op) {}

  void add(const sample<T>& s, int operand, T found) {
    const truth t = truth_of(op_, s.at[0], s.at[1]);
    const wide expected = s.weight * t.slopes[operand];
    if (!is_promised(s, t.value, expected)) return;
    ++compared;
    const wide size = std::max({std::fabs(expected), std::fabs(s.weight) * least_size<T>(op_, s.at[0], t.value),
                                wide{std::numeric_limits<T>::min()}});
    const wide error =
        std::fabs(found - expected) / std::ldexp(wide{std::numeric_limits<T>::epsilon()}, std::ilogb(size));
    if (error <= ulps) return;
    ulps = std::isnan(error) ? std::numeric_limits<wide>::infinity() : error;
    std::ostringstream text;
    text.precision(17);
    text << entry_of(op_).about.name << " of " << sizeof(T) << " bytes at (" << s.at[0] << ", " << s.at[1]
         << "): " << s.weight << " times slope " << operand << " is " << found << ", for " << expected;
    where = text.str();
  }

  wide ulps = 0;
  int compared = 0;
  std::string where;

 private:
  // The manual promises it where the operands and the value are ordinary too. Most slopes hold further, and stay so.
  bool is_promised(const sample<T>& s, wide value, wide expected) const {
    const wide room = std::numeric_limits<T>::max() / std::fabs(expected);
    if (!is_ordinary<T>(expected) || room < 1.01L) return false;
    if (entry_of(op_).about.arity == 2 && !(is_ordinary<T>(s.at[0]) && is_ordinary<T>(s.at[1])))
      return is_ordinary<T>(value) && s.weight == 1 && room > 4;
    return s.weight == 1 && op_ != opcode::tgamma ? !std::isnan(value) : is_ordinary<T>(value);
  }

  opcode op_;
};

// Whether the operands, the value and every first and second derivative are far enough inside the range that the
// second ones must come out finite.
template <class T> bool has_finite_curvature(opcode op, const sample<T>& s) {
  const auto is_small = [](wide x) { return std::fabs(x) < std::numeric_limits<T>::max() / 1024; };
  const truth here = truth_of(op, s.at[0], s.at[1]);
  const int arity = entry_of(op).about.arity;
  bool is_finite = is_small(here.value) && is_ordinary<T>(here.value);
  for (int sample_call = 0; sample_call < 2 * arity; ++sample_call) {
    const int moved = sample_call / 2;
    std::array<wide, 2> at = {s.at[0], s.at[1]};
    const wide step =
        std::max(std::fabs(at[moved]) * 0x1p-58L, std::ldexp(1.0L, -2000)) * (sample_call % 2 == 0 ? 1 : -1);
    at[moved] += step;
    const truth there = truth_of(op, at[0], at[1]);
    is_finite = is_finite && is_ordinary<T>(s.at[moved]) && is_small(here.slopes[moved]);
    for (int i = 0; i < arity; ++i) is_finite = is_finite && is_small((there.slopes[i] - here.slopes[i]) / step);
  }
  return is_finite;
}

inline constexpr wide allowed_ulps = 8;  // As docs/gradients.md says.

}  // namespace true_slopes
