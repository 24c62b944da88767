// sigmoid and softplus, for vars, their expressions and duals.
#pragma once

#include "math.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// Each side of 0 has a form in which nothing overflows. Both are the whole function, so 0 is no kink.
template <class Number> Number sigmoid_of(const Number& x) {
  if (x >= 0) return 1 / (1 + exp(-x));
  const Number small = exp(x);
  return small / (1 + small);
}

template <class Number> Number softplus_of(const Number& x) {
  if (x >= 0) return x + log1p(exp(-x));
  return log1p(exp(x));
}

template <class X, class T>
concept expression_in = floating<X> && std::same_as<number_of<X>, ad::var<T>> && !std::same_as<X, ad::var<T>>;

template <class T> struct any_expression_in {
  template <expression_in<T> X> any_expression_in(const X& x) : value(x) {}
  ad::var<T> value;
};

template <class... X>
concept one_other_number =
    sizeof...(X) == 1 && ((floating<X> && !expression_in<X, float> && !expression_in<X, double>) && ...);

}  // namespace pleat::detail::taping

namespace pleat::ad {

// Many programs have functions of these names, and ours must lose to them. A pack loses to any other template. An
// expression reaches us by a conversion, as it reaches a function of a var, and then a template loses.

template <class... X>
  requires detail::one_other_number<X...>
auto sigmoid(const X&... x) {
  return detail::sigmoid_of<detail::common_number<X...>>(x...);
}
template <class = void> var<float> sigmoid(detail::any_expression_in<float> x) { return detail::sigmoid_of(x.value); }
template <class = void> var<double> sigmoid(detail::any_expression_in<double> x) { return detail::sigmoid_of(x.value); }

template <class... X>
  requires detail::one_other_number<X...>
auto softplus(const X&... x) {
  return detail::softplus_of<detail::common_number<X...>>(x...);
}
template <class = void> var<float> softplus(detail::any_expression_in<float> x) { return detail::softplus_of(x.value); }
template <class = void> var<double> softplus(detail::any_expression_in<double> x) {
  return detail::softplus_of(x.value);
}

}  // namespace pleat::ad

#include "../core/end.hpp"
