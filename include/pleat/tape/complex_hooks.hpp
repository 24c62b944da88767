// Leads the standard library's general functions of <complex> to ours. They are all that a qualified call sees, in a
// template that was parsed before pleat.
#pragma once

#include "complex_math.hpp"

#include "../core/begin.hpp"

#ifdef __GLIBCXX__  // No other library has these hooks.

namespace pleat::detail::taping {

// Whether the end of this file specialises std::pow for N.
template <class N>
concept has_real_power = !std::same_as<primal_type<N>, long double> &&
                         (plain<typename N::value_type> || plain<typename N::value_type::value_type>);

}  // namespace pleat::detail::taping

namespace pleat::ad {

// libstdc++ hands its work to functions of these names, which argument-dependent lookup finds here.
// clang-format off
#define PLEAT_DEFINE(name) \
  template <detail::stored_number N> auto __complex_##name(const std::complex<N>& z) { return std::name(z); }
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
PLEAT_DEFINE(abs) PLEAT_DEFINE(arg) PLEAT_DEFINE(proj) PLEAT_DEFINE(exp) PLEAT_DEFINE(sqrt)
PLEAT_DEFINE(sin) PLEAT_DEFINE(cos) PLEAT_DEFINE(tan) PLEAT_DEFINE(asin) PLEAT_DEFINE(acos) PLEAT_DEFINE(atan)
PLEAT_DEFINE(sinh) PLEAT_DEFINE(cosh) PLEAT_DEFINE(tanh) PLEAT_DEFINE(asinh) PLEAT_DEFINE(acosh) PLEAT_DEFINE(atanh)
#undef PLEAT_DEFINE

template <detail::stored_number N> auto __complex_pow(const std::complex<N>& z, const std::complex<N>& w) {
  return detail::complex_power(z, w);
}
// clang-format on

// The general real power calls this, which is the only place to refuse it.
template <detail::stored_number N> auto __complex_log(const std::complex<N>& z) {
  static_assert(detail::has_real_power<N>,
                "pleat: a template that was parsed before pleat calls std::log or std::pow of a complex number, and "
                "could drop a third derivative, or one of long double; include <pleat/ad.hpp> first");
  return std::log(z);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace pleat::ad

// A real power has no such function, and drops the imaginary part on the positive axis. A function template can be
// specialised only type by type.
#define PLEAT_DEFINE(N)                                                               \
  template <> inline std::complex<N> std::pow(const std::complex<N>& z, const N& w) { \
    return pleat::ad::detail::complex_power(z, std::complex<N>(w));                   \
  }
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define PLEAT_DEFINE_NESTINGS(T)                   \
  PLEAT_DEFINE(pleat::ad::var<T>)                  \
  PLEAT_DEFINE(pleat::ad::dual<T>)                 \
  PLEAT_DEFINE(pleat::ad::var<pleat::ad::dual<T>>) \
  PLEAT_DEFINE(pleat::ad::dual<pleat::ad::var<T>>) \
  PLEAT_DEFINE(pleat::ad::dual<pleat::ad::dual<T>>)
PLEAT_DEFINE_NESTINGS(float)
PLEAT_DEFINE_NESTINGS(double)
// NOLINTEND(bugprone-macro-parentheses)
#undef PLEAT_DEFINE_NESTINGS
#undef PLEAT_DEFINE

#endif

#include "../core/end.hpp"
