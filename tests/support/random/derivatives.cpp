// Forward derivatives, by "What a derivative is" in docs/gradients.md. A smooth function's come from differences of its
// values in long double, so no formula for a slope is shared with pleat.
#include <algorithm>

#include "arithmetic.hpp"
#include "number.hpp"

namespace model {
namespace {

struct partials {
  double first[3] = {};
  double second[3][3] = {};
  double least_size = 1e-6;  // Of a partial. Even one of 0 passes on an infinite adjoint, as NaN.
};

bool moves(const number& x) { return x.slopes.outer.size != 0 || x.slopes.inner.size != 0; }

void add_to(derivative& total, double factor, double factor_size, const derivative& d) {
  if (d.size == 0) return;
  total.value += factor * d.value;
  total.size += factor_size * d.size;
}

derivatives chained(const partials& p, std::span<const number> in) {
  derivatives result;
  for (std::size_t i = 0; i < in.size(); ++i) {
    const derivatives& own = in[i].slopes;
    double size = std::fabs(p.first[i]) + p.least_size;
    for (std::size_t j = 0; j < in.size(); ++j) {
      size += std::fabs(p.second[i][j]) * in[j].slack / derivative_tolerance;
      const derivative& other = in[j].slopes.inner;
      if (other.size == 0) continue;
      add_to(result.both, p.second[i][j] * other.value, (std::fabs(p.second[i][j]) + p.least_size) * other.size,
             own.outer);
    }
    add_to(result.outer, p.first[i], size, own.outer);
    add_to(result.inner, p.first[i], size, own.inner);
    add_to(result.both, p.first[i], size, own.both);
  }
  return result;
}

// Nothing at a jump, a kink or a pole.
std::optional<partials> differenced(function f, std::span<const number> in) {
  constexpr long double step = 1e-5;
  std::array<long double, 3> at{};
  for (std::size_t i = 0; i < in.size(); ++i) {
    at[i] = in[i].value.real + static_cast<long double>(in[i].value.whole);
    if (!(std::fabs(at[i]) < 1e3) || in[i].slack > step) return {};
  }
  // Differences would step over many periods.
  if ((f == function::fmod || f == function::remainder) && std::fabs(at[1]) < 100 * step) return {};
  const auto moved = [&](std::size_t i, int along_i, std::size_t j, int along_j) {
    std::array<long double, 3> near = at;
    near[i] += along_i * step;
    near[j] += along_j * step;
    return precise_value_of(f, near);
  };
  const long double y = precise_value_of(f, at);
  partials p{.least_size = 0.1};  // A slope that cancels, as tanh's does, is only so accurate.
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (!moves(in[i]) && in[i].slack == 0) continue;
    const long double left = (y - moved(i, -1, i, 0)) / step, right = (moved(i, 1, i, 0) - y) / step;
    const long double slope = (left + right) / 2;
    const bool is_smooth = std::fabs(right - left) <= 1e-3 * (std::fabs(slope) + p.least_size);
    if (!is_smooth || !(std::fabs(slope) < 1e3 * (std::fabs(y) + 1))) return {};
    p.first[i] = static_cast<double>(slope);
    p.second[i][i] = static_cast<double>((right - left) / step);
    for (std::size_t j = 0; j < i; ++j) {
      if (!moves(in[j]) && in[j].slack == 0) continue;
      const long double twist = moved(i, 1, j, 1) - moved(i, 1, j, -1) - moved(i, -1, j, 1) + moved(i, -1, j, -1);
      p.second[i][j] = p.second[j][i] = static_cast<double>(twist / (4 * step * step));
    }
  }
  return p;
}

bool may_tie(const number& a, const number& b) {
  const double slack = a.slack + b.slack;
  return slack != 0 && std::fabs(a.value.real - b.value.real) <= slack;
}

derivatives of_choice(const number& a, const number& b, bool takes_second) {
  if (may_tie(a, b)) return unknown_derivatives;
  return takes_second ? b.slopes : a.slopes;
}

derivatives of_clamp(const number& x, const number& lo, const number& hi) {
  if (may_tie(x, lo) || may_tie(x, hi) || may_tie(lo, hi)) return unknown_derivatives;
  const number& raised = x.value.real >= lo.value.real ? x : lo;
  return hi.value.real < raised.value.real ? hi.slopes : raised.slopes;
}

}  // namespace

derivatives derivatives_of(function f, std::span<const number> in) {
  if (std::ranges::none_of(in, moves)) return {};
  const double a = in[0].value.real, b = in.size() > 1 ? in[1].value.real : 0;
  switch (f) {
    case function::detach:
    case function::floor:
    case function::ceil:
    case function::trunc:
    case function::round:
    case function::rint:
    case function::nearbyint:
    case function::logb: return {};
    case function::add: return chained({{1, 1}}, in);
    case function::subtract: return chained({{1, -1}}, in);
    case function::negate: return chained({{-1}}, in);
    case function::multiply: return chained({{b, a}, {{0, 1}, {1, 0}}}, in);
    case function::fma: return chained({{b, a, 1}, {{0, 1}, {1, 0}}}, in);
    case function::abs:
      if (may_tie(in[0], {}) || std::isnan(a)) return unknown_derivatives;
      return chained({{a == 0 ? 0 : std::copysign(1.0, a)}}, in);
    case function::min: return of_choice(in[0], in[1], b < a);
    case function::max: return of_choice(in[0], in[1], a < b);
    case function::fmin: return of_choice(in[0], in[1], b < a || std::isnan(a));
    case function::fmax: return of_choice(in[0], in[1], a < b || std::isnan(a));
    case function::clamp: return of_clamp(in[0], in[1], in[2]);
    default: break;
  }
  const std::optional<partials> found = differenced(f, in);
  return found ? chained(*found, in) : unknown_derivatives;
}

}  // namespace model
