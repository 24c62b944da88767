// sum, product, maximum, minimum and mean.
#pragma once

#include <boost/hana/at.hpp>
#include <boost/hana/basic_tuple.hpp>

#include "functions.hpp"
#include "scalars.hpp"

namespace pleat {
namespace detail {

// As in an update, the range declared first is innermost.
constexpr node_id make_reduction(program& p, opcode combine, list<variable_id> ranges, node_id term) {
  const element type = p.nodes[term].type;
  traversal walk;
  replacements renamed;
  while (!ranges.empty()) {
    int first = 0;
    for (int i = 1; i < ranges.size(); ++i)
      if (ranges[i] < ranges[first]) first = i;
    if (ranges[first] == none) return make_mistake(p.nodes, type, mistake::empty_handle);

    const node_id own = make_copy_of(p, ranges[first], variable_kind::reduced);
    renamed.forget_all();
    renamed.set(make_variable(p.nodes, ranges[first]), own);
    term = substitute(p.nodes, walk(p.nodes, term), renamed);
    term = make_reduce(p.nodes, combine, own, term);
    ranges.erase(first);
  }
  return term;
}

template <opcode Combine, class Accumulator, class Term, class... Ranges>
constexpr auto reduction(const Term& term, const Ranges&... over) {
  using T = std::conditional_t<std::is_void_v<Accumulator>, type_of<kind_of<Term>().type>, Accumulator>;
  constexpr bool picks = Combine == opcode::min || Combine == opcode::max;
  constexpr bool has_room = picks || sizeof(T) >= 4 || !(std::is_void_v<Accumulator> || std::same_as<T, bool>);
  static_assert(has_room, "pleat: values narrower than 32 bits need an accumulator type, as in sum<int>(r, e)");

  graph* g = nullptr;
  (void)((g = access::owner(over)) || ...);
  if (g == nullptr) return expr<T>(cast<T>(range{}));  // Carries the empty handle on, to a stage that can be named.

  using Number = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
  const node_id terms = access::emit(as<Number>(widened<T>(term)), program_of(g));
  const expr<Number> total = expr_of<Number>(g, make_reduction(program_of(g), Combine, {access::id(over)...}, terms));
  // Which of 0 and -0 came first would depend on the schedule; adding 0 makes both 0.
  if constexpr (std::floating_point<T> && picks)
    return expr<T>(total + 0);
  else
    return expr<T>(cast<T>(total));
}

template <opcode Combine, class Accumulator, std::size_t... R, class... Arguments>
constexpr auto reduction_of_last(std::index_sequence<R...>, const Arguments&... arguments) {
  using boost::hana::at_c;
  const auto all = boost::hana::make_basic_tuple(arguments...);
  constexpr bool has_ranges = sizeof...(R) > 0 && (std::same_as<decltype(at_c<R>(all)), const range&> && ...);
  static_assert(has_ranges,
                "pleat: give one or more ranges, then the expression, as in sum(r, e); an axis has no ends");
  if constexpr (has_ranges)
    return reduction<Combine, Accumulator>(at_c<sizeof...(R)>(all), at_c<R>(all)...);
  else
    return expr<bool>(false);  // Any stage can take it, so no further error follows.
}

// 1 for what is not a range with a graph, which the sum refuses.
template <class Range> constexpr expr<double> length_of(const Range& r) {
  if constexpr (std::same_as<Range, range>) {
    if (graph* const g = access::owner(r)) {
      const variable_info& ends = program_of(g).variables[access::id(r)];
      return max(cast<double>(expr_of<int>(g, ends.end)) - expr_of<int>(g, ends.begin), 0);
    }
  }
  return 1;
}

// The total is a double, which floats cannot overflow; or an exact one, for narrow integers.
template <std::size_t... R, class... Arguments>
constexpr auto mean_of_last(std::index_sequence<R...> ranges, const Arguments&... arguments) {
  using boost::hana::at_c;
  const auto all = boost::hana::make_basic_tuple(arguments...);
  constexpr element type = kind_of<std::remove_cvref_t<decltype(at_c<sizeof...(R)>(all))>>().type;
  using Total = std::conditional_t<size_of(type) <= 2, std::int64_t, double>;
  using Result = std::conditional_t<type == element::f32, float, double>;
  const expr<double> total = cast<double>(reduction_of_last<opcode::add, Total>(ranges, arguments...));
  return expr<Result>(cast<Result>(total / (expr<double>(1) * ... * length_of(at_c<R>(all)))));
}

}  // namespace detail

// Each takes one or more ranges, then a term. maximum and minimum skip NaN.
#define PLEAT_DEFINE(name, combine)                                                                              \
  template <class Accumulator = void, detail::is_expression Range, detail::operand... Rest>                      \
  constexpr auto name(const Range& r, const Rest&... more_ranges_then_term) {                                    \
    constexpr std::index_sequence_for<Rest...> ranges;                                                           \
    return detail::reduction_of_last<detail::opcode::combine, Accumulator>(ranges, r, more_ranges_then_term...); \
  }
PLEAT_DEFINE(sum, add)
PLEAT_DEFINE(product, multiply)
PLEAT_DEFINE(maximum, max)
PLEAT_DEFINE(minimum, min)
#undef PLEAT_DEFINE

// A double, unless the term is a float. It is NaN over an empty range.
template <std::derived_from<detail::variable> Range, detail::operand... Rest>
constexpr auto mean(const Range& r, const Rest&... more_ranges_then_term) {
  return detail::mean_of_last(std::index_sequence_for<Rest...>{}, r, more_ranges_then_term...);
}

}  // namespace pleat
