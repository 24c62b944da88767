// gradient<def, names...> and value_and_gradient: a definition's reverse pass, compiled.
#pragma once

#include "../gradient/whole_pipeline.hpp"
#include "pipeline.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {

template <class Array> struct accumulated {
  Array target;
};

template <class A> inline constexpr bool is_accumulated = false;
template <class A> inline constexpr bool is_accumulated<accumulated<A>> = true;

inline namespace PLEAT_ISA {

template <class Given> decltype(auto) unwrapped(Given&& given) {
  if constexpr (is_accumulated<std::remove_cvref_t<Given>>)
    return (given.target);
  else
    return std::forward<Given>(given);
}

// Keeps an argument's value category in a tuple.
template <class Given> struct forwarded {
  std::remove_reference_t<Given>* address;
  Given&& get() const { return static_cast<Given&&>(*address); }
};

inline constexpr int max_described_arguments = 256;

// What a call must know of a definition before it can say which plan it needs.
template <int Names> struct gradient_interface {
  int arguments = 0;
  int outputs = 0;
  bool takes_steps = false;
  int named[Names + 1] = {};
  element types[max_described_arguments] = {};  // Of the first number of the inputs and params, then the outputs.
  int ranks[max_described_arguments] = {};
  oversized<char, 1024> refusal;
};

// Bit i of `Accumulated` is for the i-th of the `Named` arguments.
template <definition_function Def, bool KeepsOutputs, std::uint64_t Accumulated, int... Named>
constexpr void gradient_definition(graph& g) {
  Def(g);
  list<destination> destinations;
  const list<argument_id> given = first_pieces(access::program_of(g));
  for (const int position : {Named...})
    destinations.push({given[position], (Accumulated >> destinations.size() & 1) != 0});
  turn_into_gradient(access::program_of(g), destinations, KeepsOutputs);
}

// Where a call has each argument of its plan.
template <int Most> struct argument_order {
  int count = 0;
  int from[Most] = {};
};

template <int Most>
constexpr argument_order<Most> order_of_arguments(int arguments, int outputs, bool keeps_outputs, int names,
                                                  std::uint64_t accumulated) {
  argument_order<Most> order;
  const auto take = [&](int first, int count) {
    for (int i = 0; i < count; ++i) order.from[order.count++] = first + i;
  };
  const int cotangents = arguments + (keeps_outputs ? outputs : 0);
  const int destinations = cotangents + outputs;
  take(0, arguments);
  take(cotangents, outputs);
  for (int i = 0; i < names; ++i) take(destinations + i, static_cast<int>(accumulated >> i & 1));
  take(arguments, cotangents - arguments);
  take(destinations, names);
  return order;
}

// Makes the checks that come before a call. Where processes share the call, each must learn of the others' errors.
template <class Where> struct checker {
  static void run(const Where&, const auto& check) { check(); }
};

// Of rank 0 for a number. The call itself refuses any that have the wrong rank.
template <class Given> region region_given(const Given& given) {
  if constexpr (is_array<Given> || is_temporary_view<Given> || is_distributed<Given>)
    return region_of(given.region());
  else
    return {0, false};
}

inline void require_same_region(const region& given, const region& expected, const char* what, const char* other) {
  for (int d = 0; d < given.rank; ++d)
    if (given.of[d] != expected.of[d] && !(given.empty && expected.empty))
      fail("%s has [%d, %d) in dimension %d, but %s has [%d, %d); give both one region", what, given.of[d].begin,
           given.of[d].end, d, other, expected.of[d].begin, expected.of[d].end);
}

template <label Name> void check_destination(const region& destination, const region& input) {
  if (destination == input) return;
  char what[sizeof(Name) + 32];
  std::snprintf(what, sizeof(what), "the destination for '%s'", Name.characters);
  require_same_region(destination, input, what, "that input");
}

inline void check_cotangent(const region& cotangent, const region& output, int number) {
  if (cotangent == output) return;
  char what[48];
  std::snprintf(what, sizeof(what), "the cotangent of output %d", number);
  require_same_region(cotangent, output, what, "that output");
}

}  // namespace PLEAT_ISA

inline namespace {

template <label... Names> constexpr gradient_interface<sizeof...(Names)> described(program& p) {
  const list<argument_id> given = first_pieces(p);
  list<int> outputs;
  for (int i = 0; i < p.outputs.size(); ++i)
    if (p.outputs[i] == none || p.stages[p.outputs[i]].whole.piece == 0) outputs.push(i);
  gradient_interface<sizeof...(Names)> result{given.size(), outputs.size(), p.takes_steps, {}, {}, {}, {}};
  if (p.outputs.empty()) validate_interface(p);  // Or the cotangent would be blamed, as one argument too many.
  for (int at = 0; at < result.arguments + result.outputs && at < max_described_arguments; ++at) {
    const int output = at < result.arguments ? none : outputs[at - result.arguments];
    const stage_id stage = output == none ? p.arguments[given[at]].stage : p.outputs[output];
    if (at < result.arguments) result.types[at] = p.arguments[given[at]].type;
    if (stage != none) {
      result.types[at] = p.stages[stage].type;
      result.ranks[at] = p.stages[stage].rank + (p.outputs_of_each_step.contains(output) ? 1 : 0);
    }
  }
  list<int> named;
  for (const std::string_view name : std::initializer_list<std::string_view>{Names.view()...}) {
    int at = 0;
    while (at < given.size() && view_of(p.arguments[given[at]].label) != name) ++at;
    if (at == given.size())
      refuse(p, "the gradient in '", name, "' is asked for, but no input or param has that name; ",
             "give the name that one was declared with");
    if (named.contains(at)) refuse(p, "the gradient in '", name, "' is asked for twice; name it once");
    result.named[named.size()] = at;
    named.push(at);
  }
  while (p.refusal.size() > 1000) p.refusal.pop();
  result.refusal.assign(p.refusal);
  return result;
}

template <definition_function Def, label... Names>
inline constexpr auto interface_of = the_definition_and_its_helpers_must_be_constexpr<described<Names...>>(Def);

// `given` are in the order of gradient_definition.
template <definition_function Def, bool KeepsOutputs, std::uint64_t Accumulated, int... Named, class Where,
          class... Given>
auto call_gradient(const Where& where, Given&&... given) {
  if constexpr (is_stepping<Where>) {
    return elsewhere<Where>::template call_gradient<Def, KeepsOutputs, Accumulated, Named...>(
        where, std::forward<Given>(given)...);
  } else {
    using compiled = compiled_pipeline<gradient_definition<Def, KeepsOutputs, Accumulated, Named...>>;
    return compiled{}(where, std::forward<Given>(given)...);
  }
}

template <definition_function Def, bool KeepsOutputs, label... Names> class compiled_gradient {
  static constexpr int names = sizeof...(Names);

 public:
  template <class First, class... Given> auto operator()(First&& first, Given&&... given) const {
    constexpr bool has_names = names >= 1 && names <= 64;
    static_assert(has_names, "pleat: name 1 to 64 inputs or params, as in gradient<def, \"in\">");
    using positions = std::make_integer_sequence<int, sizeof...(Given) + !says_where<std::remove_cvref_t<First>>>;
    if constexpr (!has_names || !is_evaluated<interface_of<Def, Names...>>)
      return;
    else if constexpr (!is_accepted<interface_of<Def, Names...>>)
      return refusal<interface_of<Def, Names...>>();
    else if constexpr (has_steps<First, Given...>)
      return with_steps_joined(*this, std::forward<First>(first), std::forward<Given>(given)...);
    else if constexpr (says_where<std::remove_cvref_t<First>>)
      return call(first, positions{}, std::forward<Given>(given)...);
    else
      return call(cpu{}, positions{}, std::forward<First>(first), std::forward<Given>(given)...);
  }

 private:
  template <int... Position, class... Given>
  static auto call(const auto& where, std::integer_sequence<int, Position...>, Given&&... given) {
    constexpr const auto& about = interface_of<Def, Names...>;
    constexpr int first_destination = about.arguments + about.outputs * (KeepsOutputs ? 2 : 1);
    constexpr bool is_misplaced = (says_where<std::remove_cvref_t<Given>> || ...);
    static_assert(!is_misplaced, "pleat: cpu{} or gpu{} says where the gradient runs; make it the first argument");
    constexpr bool has_all = sizeof...(Given) == first_destination + names;
    static_assert(has_all || is_misplaced,
                  "pleat: wrong number of arguments; pass the inputs and params, the outputs if it is "
                  "value_and_gradient, a cotangent for each output, then a destination for each name");
    constexpr bool wraps_others = ((Position < first_destination && is_accumulated<std::remove_cvref_t<Given>>) || ...);
    static_assert(!has_all || !wraps_others, "pleat: accumulate() is for a gradient's destination; pass this one bare");
    if constexpr (has_all && !wraps_others && !is_misplaced) {
      constexpr std::uint64_t accumulated =
          (std::uint64_t{0} | ... |
           (std::uint64_t{is_accumulated<std::remove_cvref_t<Given>>} << greater(Position - first_destination, 0)));
      const region regions[] = {region_given(unwrapped(given))...};
      checker<std::remove_cvref_t<decltype(where)>>::run(where, [&regions] { check_regions(regions); });
      using places = std::make_integer_sequence<int, sizeof...(Given) + std::popcount(accumulated)>;
      const auto all = boost::hana::basic_tuple<forwarded<Given>...>(forwarded<Given>{&given}...);
      return call_in_order<accumulated>(where, all, std::make_integer_sequence<int, names>{}, places{});
    }
  }

  static void check_regions(const region* regions) {
    constexpr const auto& about = interface_of<Def, Names...>;
    const region* const destinations = regions + about.arguments + about.outputs * (KeepsOutputs ? 2 : 1);
    int name = 0;
    ((check_destination<Names>(destinations[name], regions[about.named[name]]), ++name), ...);
    for (int i = 0; KeepsOutputs && i < about.outputs; ++i)
      check_cotangent(regions[about.arguments + about.outputs + i], regions[about.arguments + i], i);
  }

  template <std::uint64_t Accumulated, int... Name, int... Place, class... Given>
  static auto call_in_order(const auto& where, boost::hana::basic_tuple<Given...> given,
                            std::integer_sequence<int, Name...>, std::integer_sequence<int, Place...>) {
    constexpr const auto& about = interface_of<Def, Names...>;
    constexpr auto order =
        order_of_arguments<sizeof...(Place)>(about.arguments, about.outputs, KeepsOutputs, names, Accumulated);
    return call_gradient<Def, KeepsOutputs, Accumulated, about.named[Name]...>(
        where, unwrapped(boost::hana::at_c<order.from[Place]>(given).get())...);
  }
};

}  // namespace
}  // namespace detail

// Has a gradient added to its destination, in place of overwriting it.
template <class Destination> [[gnu::always_inline]] inline auto accumulate(Destination&& destination) {
  if constexpr (detail::is_temporary_view<std::remove_cvref_t<Destination>>)
    return detail::accumulated<typename std::remove_cvref_t<Destination>::plain_view>{
        std::forward<Destination>(destination).borrowed()};
  else
    return detail::accumulated<Destination>{std::forward<Destination>(destination)};
}

// Takes the inputs and params, a cotangent for each output, then a destination for each name.
template <detail::definition_function Def, detail::label... Names>
static constexpr detail::compiled_gradient<Def, false, Names...> gradient{};

// The same, with the outputs just before the cotangents.
template <detail::definition_function Def, detail::label... Names>
static constexpr detail::compiled_gradient<Def, true, Names...> value_and_gradient{};

}  // namespace pleat

#include "../core/end.hpp"
