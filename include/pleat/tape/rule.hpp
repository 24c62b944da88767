// Derivatives that the user supplies: for a function of a few numbers, and for one of whole arrays.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "operators.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// A term that has no value, and gives x the slope that `slope()` returns.
template <class Number, class X, class Slope> auto term(const X& x, const Slope& slope) {
  using real = typename Number::value_type;
  if constexpr (varies_in<X, Number>)
    return with_value<opcode::multiply>(real(0), x, real(slope()));
  else
    return real(0);
}

}  // namespace pleat::detail::taping

namespace pleat::ad {

// A function with its slopes. `value(a, ...)` sees plain numbers only. There is one `slope(a, ..., y)` for each
// operand; if they are generic, second derivatives come from differentiating them.
template <class Value, class... Slopes> class rule {
 public:
  constexpr explicit rule(Value value, Slopes... slopes) : value_(std::move(value)), slopes_(std::move(slopes)...) {}

  template <detail::operand... X> auto operator()(const X&... x) const {
    static_assert(sizeof...(X) == sizeof...(Slopes), "pleat: a rule takes as many operands as it has slopes");
    if constexpr ((detail::plain<X> && ...)) {
      static_assert(!detail::differentiable<decltype(value_(x...))>,
                    "pleat: a rule's function gives a plain number, or the derivative of what it captures would be "
                    "lost; make that an operand, with a slope, or take its value()");
      return value_(x...);
    } else {
      return chain<detail::common_number<X...>>(std::index_sequence_for<X...>(), x...);
    }
  }

 private:
  template <class Number, std::size_t... I, class... X> Number chain(std::index_sequence<I...>, const X&... x) const {
    using real = typename Number::value_type;
    const real y = static_cast<real>((*this)(detail::value_in<Number>(x)...));
    const auto slope = [&](const auto& f) { return [&] { return f(detail::value_in<Number>(x)..., y); }; };
    const auto terms = (... + detail::term<Number>(x, slope(std::get<I>(slopes_))));
    return detail::with_value<detail::opcode::add>(y, terms, 0);
  }

  Value value_;
  std::tuple<Slopes...> slopes_;
};

// Makes vars of `values`, which were computed from `inputs` out of the tape's sight, as one record. A reverse sweep
// calls `reverse(result_adjoints, input_adjoints)`, two spans, the second zeroed and to be filled. The tape keeps
// `reverse` until clear().
template <class T, class Reverse>
std::vector<var<T>> array_rule(const std::vector<var<T>>& inputs, const std::vector<std::type_identity_t<T>>& values,
                               Reverse reverse) {
  using detail::var_access;
  const detail::tape_choice<T> chosen([&](auto& to) {
    for (const var<T>& x : inputs) to.add_operand(var_access::id_of(x));
  });
  std::vector<var<T>> results;
  results.reserve(values.size());
  for (const T& value : values) results.push_back(var_access::make(value, chosen.unrecorded_id()));
  if (values.empty() || chosen.tape() == nullptr) return results;

  detail::recording<T>& recording = *chosen.tape();
  const std::span slots = recording.storage.template take<detail::slot>(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) slots[i] = recording.slot_for_operand(var_access::id_of(inputs[i]));

  auto pass_back = [slots, count = values.size(), reverse = std::move(reverse)](
                       detail::adjoint_view<T> adjoints, std::size_t first, detail::arena& scratch) mutable {
    const std::span of_results = scratch.take<T>(count), of_inputs = scratch.take<T>(slots.size());
    for (std::size_t i = 0; i < count; ++i) of_results[i] = adjoints[first + i];
    std::ranges::fill(of_inputs, T(0));
    reverse(std::span<const T>(of_results), of_inputs);
    for (std::size_t i = 0; i < slots.size(); ++i) adjoints[slots[i]] += of_inputs[i];
  };
  detail::identity id = recording.append_bulk(values.size(), std::move(pass_back));
  for (var<T>& result : results) result = var_access::make(result.value(), id++);
  return results;
}

}  // namespace pleat::ad

#include "../core/end.hpp"
