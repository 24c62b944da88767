// sum, product, maximum and minimum.
#pragma once

#include <boost/hana/back.hpp>
#include <boost/hana/drop_back.hpp>
#include <boost/hana/for_each.hpp>

#include "functions.hpp"
#include "scalars.hpp"

namespace pleat {
namespace detail {

// As in an update, the range declared first is innermost.
constexpr node_id make_reduction(program& p, opcode combine, list<int> ranges, node_id term) {
  const element type = p.nodes[term].type;
  traversal walk;
  node_map renamed;
  while (!ranges.empty()) {
    int first = 0;
    for (int i = 1; i < ranges.size(); ++i)
      if (ranges[i] < ranges[first]) first = i;
    if (ranges[first] == none) return make_mistake(p.nodes, type, mistake::empty_handle);

    const node_id own = make_copy_of(p, ranges[first], variable_kind::reduced);
    renamed.forget_all();
    renamed.set(make_variable(p.nodes, ranges[first]), own);
    term = substitute(p.nodes, walk(p.nodes, term), renamed);
    term = p.nodes.intern({opcode::reduce, type, 2, {own, term}, 0, static_cast<int>(combine), 0});
    ranges.erase(first);
  }
  return term;
}

template <opcode Combine, class Accumulator, class... Arguments>
constexpr auto reduction(const Arguments&... arguments) {
  namespace hana = boost::hana;
  static_assert(sizeof...(Arguments) >= 2, "pleat: give one or more ranges, then the expression");
  const auto all = hana::make_basic_tuple(arguments...);
  const auto term = hana::back(all);
  using Own = type_of<kind_of<std::remove_const_t<decltype(term)>>().type>;
  using T = std::conditional_t<std::is_void_v<Accumulator>, Own, Accumulator>;
  static_assert(!std::is_void_v<Accumulator> || sizeof(T) >= 4 || Combine == opcode::min || Combine == opcode::max,
                "pleat: values narrower than 32 bits need an accumulator type, as in sum<int>(r, e)");

  graph* g = nullptr;
  list<int> ranges;
  hana::for_each(hana::drop_back(all), [&](const auto& r) {
    static_assert(std::same_as<decltype(r), const range&>, "pleat: give one or more ranges, then the expression");
    ranges.push(access::id(r));
    if (g == nullptr) g = access::owner(r);
  });
  if (g == nullptr) return expr<T>{};

  using Number = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;
  const node_id terms = access::emit(as<Number>(widened<T>(term)), program_of(g));
  const expr<Number> total = expr_of<Number>(g, make_reduction(program_of(g), Combine, ranges, terms));
  // Which of 0 and -0 came first would depend on the schedule; adding 0 makes both 0.
  if constexpr (std::floating_point<T> && (Combine == opcode::min || Combine == opcode::max))
    return expr<T>(total + 0);
  else
    return expr<T>(cast<T>(total));
}

}  // namespace detail

#define PLEAT_DEFINE(name, combine)                                                              \
  template <class Accumulator = void, detail::operand... Rest>                                   \
  constexpr auto name(const range& r, const Rest&... more_ranges_then_term) {                    \
    return detail::reduction<detail::opcode::combine, Accumulator>(r, more_ranges_then_term...); \
  }
PLEAT_DEFINE(sum, add)
PLEAT_DEFINE(product, multiply)
PLEAT_DEFINE(maximum, max)
PLEAT_DEFINE(minimum, min)
#undef PLEAT_DEFINE

}  // namespace pleat
