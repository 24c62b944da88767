// sigmoid, softplus and logsumexp, in forms that neither overflow nor cancel, and whose slopes do not either.
#pragma once

#include "cmath.hpp"
#include "reductions.hpp"

namespace pleat {
namespace detail {

// exp(-abs(x)), but with the slope of one side at 0. Each side's formula is the whole function, so 0 is no kink.
template <class T> constexpr expr<T> decay_of(const expr<T>& x) { return exp(select(x < 0, x, -x)); }

template <class T> constexpr expr<T> sigmoid_of(const expr<T>& x) {
  const expr<T> small = decay_of(x);
  return select(x < 0, small, 1) / (1 + small);
}

template <class T> constexpr expr<T> softplus_of(const expr<T>& x) { return select(x < 0, 0, x) + log1p(decay_of(x)); }

// The greatest terms are counted apart from the rest, so that log1p keeps the digits of a small rest.
template <class T, class... Ranges> constexpr expr<T> logsumexp_of(const expr<T>& given, const Ranges&... over) {
  // The same value, but never a product. That would be fused with the subtraction, and the top term would miss 0.
  const expr<T> term = max(given, -infinity);
  const expr<T> top = detach(maximum(over..., term));
  const expr<bool> is_top = term == top;
  const expr<T> scaled = exp(select(is_top && isinf(top), 0, term - top));
  const expr<T> rest = sum(over..., scaled - cast<T>(is_top));
  // An infinite term stands for itself here, and so gets the slope of 1 that it tends to.
  const expr<T> count = sum(over..., select(term == infinity, term, cast<T>(is_top)));
  return select(top == infinity, count + rest, top + log1p(rest + (count - 1)));
}

template <std::size_t... R, class... Arguments>
constexpr auto logsumexp_of_last(std::index_sequence<R...>, const Arguments&... arguments) {
  using boost::hana::at_c;
  const auto all = boost::hana::make_basic_tuple(arguments...);
  const auto term = at_c<sizeof...(R)>(all);
  using T = type_of<kind_of<std::remove_const_t<decltype(term)>>().type>;
  static_assert(std::floating_point<T>, "pleat: this function takes floats; cast<float>() the integer first");
  if constexpr (std::floating_point<T>)
    return logsumexp_of(expr<T>(term), at_c<R>(all)...);
  else
    return expr<bool>(false);  // Any stage can take it, so no further error follows.
}

template <class T> struct any_expression_of {
  template <is_expression E>
    requires std::same_as<typename E::value_type, T>
  constexpr any_expression_of(const E& e) : value(e) {}
  expr<T> value;
};

template <class Later> struct any_integer_expression {
  template <is_expression E>
    requires std::integral<typename E::value_type>
  constexpr any_integer_expression(const E&) {}
};

template <class Later> constexpr auto refuse_integer() {
  static_assert(never<Later>, "pleat: this function takes floats; cast<float>() the integer first");
  return expr<bool>(false);
}

}  // namespace detail

// Many programs have functions of these names, and ours must lose to them. So ours are templates that are reached by a
// conversion.
template <class = void> constexpr expr<float> sigmoid(const detail::any_expression_of<float>& x) {
  return detail::sigmoid_of(x.value);
}
template <class = void> constexpr expr<double> sigmoid(const detail::any_expression_of<double>& x) {
  return detail::sigmoid_of(x.value);
}
template <class Later = void> constexpr auto sigmoid(const detail::any_integer_expression<Later>&) {
  return detail::refuse_integer<Later>();
}

template <class = void> constexpr expr<float> softplus(const detail::any_expression_of<float>& x) {
  return detail::softplus_of(x.value);
}
template <class = void> constexpr expr<double> softplus(const detail::any_expression_of<double>& x) {
  return detail::softplus_of(x.value);
}
template <class Later = void> constexpr auto softplus(const detail::any_integer_expression<Later>&) {
  return detail::refuse_integer<Later>();
}

// log(sum(r, exp(e))). It takes one or more ranges, then a term.
template <std::same_as<range> Range, detail::operand... Rest>
constexpr auto logsumexp(const Range& r, const Rest&... more_ranges_then_term) {
  return detail::logsumexp_of_last(std::index_sequence_for<Rest...>{}, r, more_ranges_then_term...);
}

}  // namespace pleat
