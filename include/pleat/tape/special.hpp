// The special functions of <cmath>, where the standard library has them. Orders and degrees are constants.
#pragma once

#include <cmath>

#include "elliptic.hpp"
#include "math.hpp"
#include "rule.hpp"
#include "zeta.hpp"

#include "../core/begin.hpp"

#if defined(__cpp_lib_math_special_functions)

namespace pleat::detail::taping {

// The slope of a Bessel function f(order, x), from its neighbours of orders one below and above, taken with these
// signs.
template <class V, class F> V bessel_slope(const F& f, double order, const V& x, const V& y, int below, int above) {
  if (order >= 1) return (below * f(order - 1, x) + above * f(order + 1, x)) / 2;
  if (order == 0) return above * f(1, x);
  if (x == 0) return below * std::numeric_limits<primal_type<V>>::infinity();
  return order / x * y + above * f(order + 1, x);
}

template <class V, class F> V spherical_bessel_slope(const F& f, unsigned n, const V& x) {
  if (n == 0) return -f(1, x);
  return (n * f(n - 1, x) - (n + 1) * f(n + 1, x)) / (2 * n + 1);
}

// The m-th derivative of Legendre's polynomial of degree n.
template <class V> V legendre_derivative(unsigned n, unsigned m, const V& x) {
  if (m > n) return 0;
  using real = primal_type<V>;
  V below = 0;
  V here = 1;
  for (unsigned k = 1; k <= m; ++k) here *= static_cast<real>(2 * k - 1);
  for (unsigned k = m; k < n; ++k) {
    const V sum = static_cast<real>(2 * k + 1) * x * here - static_cast<real>(k + m) * below;
    below = here;
    here = sum / static_cast<real>(k + 1 - m);
  }
  return here;
}

}  // namespace pleat::detail::taping

namespace pleat::ad {

// A slope may call its own function, on plain numbers too: hence the using-declarations.

template <detail::operand A, detail::operand_with<A> B> detail::common_number<A, B> beta(const A& a, const B& b) {
  using pleat::detail::digamma_difference;
  return rule([](auto p, auto q) { return std::beta(p, q); },
              []<class V>(V p, V q, V y) { return -y * digamma_difference<V>(p + q, p, q); },
              []<class V>(V p, V q, V y) { return -y * digamma_difference<V>(p + q, q, p); })(a, b);
}

template <detail::differentiable A> detail::number_of<A> expint(const A& a) {
  using std::exp;
  const auto slope = []<class V>(V x, V) -> V {
    const V root = exp(x / 2);  // exp(x) would overflow before the quotient does.
    return root / x * root;
  };
  return rule([](auto x) { return std::expint(x); }, slope)(a);
}

template <detail::differentiable A> detail::number_of<A> riemann_zeta(const A& a) {
  return rule([](auto s) { return std::riemann_zeta(s); },
              []<class V>(V s, V) { return detail::zeta(dual<V>(s, 1)).tangent(); })(a);
}

template <detail::differentiable A> detail::number_of<A> hermite(unsigned n, const A& a) {
  using std::hermite;
  return rule([=](auto x) { return hermite(n, x); },
              [=]<class V>(V x, V) { return n == 0 ? V(0) : V(2.0 * n * hermite(n - 1, x)); })(a);
}

template <detail::differentiable A> detail::number_of<A> assoc_laguerre(unsigned n, unsigned m, const A& a) {
  using std::assoc_laguerre;
  return rule([=](auto x) { return assoc_laguerre(n, m, x); },
              [=]<class V>(V x, V) { return n == 0 ? V(0) : V(-assoc_laguerre(n - 1, m + 1, x)); })(a);
}
template <detail::differentiable A> auto laguerre(unsigned n, const A& a) { return assoc_laguerre(n, 0, a); }

template <detail::differentiable A> detail::number_of<A> legendre(unsigned n, const A& a) {
  using std::legendre;
  const auto slope = [=](auto x, auto) { return detail::legendre_derivative(n, 1, x); };
  return rule([=](auto x) { return legendre(n, x); }, slope)(a);
}

template <detail::differentiable A> detail::number_of<A> assoc_legendre(unsigned n, unsigned m, const A& a) {
  using std::assoc_legendre, std::pow;
  if (m == 0) return legendre(n, a);
  // Not by the usual quotient, which is 0 / 0 at both ends.
  const auto slope = [=]<class V>(V x, V) -> V {
    if (m > n) return 0;
    const V rest = (1 - x) * (1 + x);
    const V factor = rest * detail::legendre_derivative(n, m + 1, x) - V(m) * x * detail::legendre_derivative(n, m, x);
    return m == 2 ? factor : V(factor * pow(rest, V(m / 2.0 - 1)));
  };
  return rule([=](auto x) { return assoc_legendre(n, m, x); }, slope)(a);
}

template <detail::differentiable A> detail::number_of<A> sph_legendre(unsigned l, unsigned m, const A& a) {
  using std::sph_legendre;
  const auto slope = [=]<class V>(V angle, V) -> V {
    if (m > l) return 0;
    const V raised = m < l ? V(std::sqrt((l - m) * (l + m + 1.0)) * sph_legendre(l, m + 1, angle)) : V(0);
    const double side = std::sin(detail::primal(angle)) < 0 ? -1 : 1;  // The function is even in the angle.
    if (m == 0) return side * raised;
    return side * (raised - std::sqrt((l + m) * (l - m + 1.0)) * sph_legendre(l, m - 1, angle)) / 2;
  };
  return rule([=](auto angle) { return sph_legendre(l, m, angle); }, slope)(a);
}

template <detail::differentiable A> detail::number_of<A> cyl_bessel_j(double order, const A& a) {
  using std::cyl_bessel_j;
  const auto f = [](double nu, auto x) { return cyl_bessel_j(nu, x); };
  return rule([=](auto x) { return f(order, x); },
              [=](auto x, auto y) { return detail::bessel_slope(f, order, x, y, 1, -1); })(a);
}

template <detail::differentiable A> detail::number_of<A> cyl_neumann(double order, const A& a) {
  using std::cyl_neumann;
  const auto f = [](double nu, auto x) { return cyl_neumann(nu, x); };
  return rule([=](auto x) { return f(order, x); },
              [=](auto x, auto y) { return detail::bessel_slope(f, order, x, y, 1, -1); })(a);
}

template <detail::differentiable A> detail::number_of<A> cyl_bessel_i(double order, const A& a) {
  using std::cyl_bessel_i;
  const auto f = [](double nu, auto x) { return cyl_bessel_i(nu, x); };
  return rule([=](auto x) { return f(order, x); },
              [=](auto x, auto y) { return detail::bessel_slope(f, order, x, y, 1, 1); })(a);
}

template <detail::differentiable A> detail::number_of<A> cyl_bessel_k(double order, const A& a) {
  using std::cyl_bessel_k;
  const auto f = [](double nu, auto x) { return cyl_bessel_k(nu, x); };
  return rule([=](auto x) { return f(order, x); },
              [=](auto x, auto y) { return detail::bessel_slope(f, order, x, y, -1, -1); })(a);
}

template <detail::differentiable A> detail::number_of<A> sph_bessel(unsigned n, const A& a) {
  using std::sph_bessel;
  const auto f = [](unsigned k, auto x) { return sph_bessel(k, x); };
  return rule([=](auto x) { return f(n, x); },
              [=](auto x, auto) { return detail::spherical_bessel_slope(f, n, x); })(a);
}

template <detail::differentiable A> detail::number_of<A> sph_neumann(unsigned n, const A& a) {
  using std::sph_neumann;
  const auto f = [](unsigned k, auto x) { return sph_neumann(k, x); };
  return rule([=](auto x) { return f(n, x); },
              [=](auto x, auto) { return detail::spherical_bessel_slope(f, n, x); })(a);
}

template <detail::operand A, detail::operand_with<A> B> detail::common_number<A, B> ellint_1(const A& a, const B& b) {
  using std::cos, std::sin;
  return rule([](auto k, auto angle) { return std::ellint_1(k, angle); },
              [](auto k, auto angle, auto) { return detail::first_kind_by_modulus(k, angle); },
              []<class V>(V k, V angle, V) -> V { return 1 / detail::delta_amplitude<V>(k, sin(angle), cos(angle)); })(
      a, b);
}

template <detail::operand A, detail::operand_with<A> B> detail::common_number<A, B> ellint_2(const A& a, const B& b) {
  using std::cos, std::sin;
  return rule([](auto k, auto angle) { return std::ellint_2(k, angle); },
              [](auto k, auto angle, auto) { return detail::second_kind_by_modulus(k, angle); },
              []<class V>(V k, V angle, V) { return detail::delta_amplitude<V>(k, sin(angle), cos(angle)); })(a, b);
}

template <detail::operand A, detail::operand B, detail::operand_with<A, B> C>
detail::common_number<A, B, C> ellint_3(const A& a, const B& b, const C& c) {
  using std::cos, std::sin;
  return rule([](auto k, auto nu, auto angle) { return std::ellint_3(k, nu, angle); },
              []<class V>(V k, V nu, V angle, V) { return detail::third_kind<dual<V>>({k, 1}, nu, angle).tangent(); },
              []<class V>(V k, V nu, V angle, V) { return detail::third_kind<dual<V>>(k, {nu, 1}, angle).tangent(); },
              []<class V>(V k, V nu, V angle, V) -> V {
                const V square = sin(angle) * sin(angle);
                return 1 / ((1 - nu * square) * detail::delta_amplitude<V>(k, sin(angle), cos(angle)));
              })(a, b, c);
}

template <detail::operand A, detail::operand_with<A> B>
detail::common_number<A, B> comp_ellint_3(const A& a, const B& b) {
  return rule([](auto k, auto nu) { return std::comp_ellint_3(k, nu); },
              []<class V>(V k, V nu, V) { return detail::complete_third_kind<dual<V>>({k, 1}, nu).tangent(); },
              []<class V>(V k, V nu, V) { return detail::complete_third_kind<dual<V>>(k, {nu, 1}).tangent(); })(a, b);
}

template <detail::differentiable A> auto comp_ellint_1(const A& k) { return ellint_1(k, std::numbers::pi / 2); }
template <detail::differentiable A> auto comp_ellint_2(const A& k) { return ellint_2(k, std::numbers::pi / 2); }

}  // namespace pleat::ad

#endif

#include "../core/end.hpp"
