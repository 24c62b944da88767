// ad::pipeline<def>: a call of a pipeline, as one record.
#pragma once

#include <tuple>

#include "../api/gradient.hpp"
#include "array.hpp"

namespace pleat::detail::taping {

template <class View> struct borrowed_view {
  View values;
};

struct on_device;

template <class Where> struct memory_for {
  using type = host_memory;
};

template <class A> inline constexpr bool is_tape_value = is_tape_array<A> || std::same_as<A, bridge_var>;

// What a record keeps of each argument. Each has value(), for either call; one that is differentiated has share().
template <class Number> struct kept_number {
  Number number;

  Number value() const { return number; }
  void keep() {}
};

template <class View> struct kept_borrowed {
  View view;

  View value() const { return view; }
  void keep() {}
};

// The caller may change it before the sweep, so it is copied once the call is known to be recorded.
template <class T, int N, class Memory> struct kept_view {
  typename Memory::template view<const T, N> view;
  std::shared_ptr<block<T, N, Memory>> copy = nullptr;

  auto value() const { return view; }
  void keep() {
    copy = std::make_shared<block<T, N, Memory>>(view.region());
    Memory::copy(view, copy->all());
    view = copy->all();
  }
};

template <class T, class Memory> struct kept_var : kept_number<T> {
  scalar_link link;

  auto share(adjoint_view<double>, std::vector<const void*>&) const { return array_adjoint<T, 0, Memory>({}).zeros(); }
  void settle(adjoint_view<double> adjoints, const auto& share) const {
    T number = 0;
    share->read(&number);
    link.add(adjoints, number);
  }
};

template <class T, int N, class Memory> struct kept_array {
  std::shared_ptr<block<T, N, Memory>> values;
  array_link<T, N, Memory> link;

  typename Memory::template view<const T, N> value() const { return values->all(); }
  void keep() {}

  // The adjoint itself, unless there is none, or the array was passed before: destinations must not overlap.
  auto share(adjoint_view<double> adjoints, std::vector<const void*>& taken) const {
    if (link.at == 0 || std::ranges::count(taken, link.adjoint.get()) != 0)
      return array_adjoint<T, N, Memory>(values->region()).zeros();
    taken.push_back(link.adjoint.get());
    return link.adjoint->owed(adjoints[link.at]);
  }
  void settle(adjoint_view<double> adjoints, const auto& share) const {
    if (link.at != 0 && share != link.adjoint->owed(adjoints[link.at])) link.add(adjoints, share);
  }
};

template <class A> inline constexpr bool is_borrowed = false;
template <class View> inline constexpr bool is_borrowed<borrowed_view<View>> = true;

// `T` is the type that the definition declares.
template <class T, class Memory, class Given> auto kept_argument(const Given& given) {
  if constexpr (is_tape_array<Given>) {
    return kept_array{array_access::values_of(given), array_access::link_to(given)};
  } else if constexpr (differentiable<Given>) {
    static_assert(std::floating_point<T>,
                  "pleat: this param is an integer, which has no gradient; pass the var's value()");
    const bridge_var x = given;
    return kept_var<T, Memory>{{static_cast<T>(x.value())}, array_access::link_to(x)};
  } else if constexpr (is_borrowed<Given>) {
    return kept_borrowed<decltype(given.values)>{given.values};
  } else if constexpr (is_array<Given>) {
    return kept_view<typename Given::value_type, Given::rank, Memory>{given};
  } else {
    return kept_number<Given>{given};
  }
}

// An output while it is computed. One that is a tape value gets new memory, so it may also be an input.
template <class T, int N, class Memory, class Given> struct pending_output {
  Given& given;
  std::shared_ptr<block<T, N, Memory>> made = nullptr;

  box<N> region() const {
    if constexpr (N == 0)
      return {};
    else
      return given.region();
  }

  decltype(auto) target() {
    if constexpr (is_tape_value<Given>)
      return (made = std::make_shared<block<T, N, Memory>>(region()))->all();
    else
      return (given);
  }

  void deliver() {
    if constexpr (is_tape_array<Given>) {
      given = array_access::make(std::move(made));
    } else if constexpr (is_tape_value<Given>) {
      T number = 0;
      made->read(&number);
      given = number;
    }
  }

  // Returns a function that gives its cotangent.
  auto become_result(slot at) {
    const array_adjoint<T, N, Memory> blank(region());
    if constexpr (is_tape_array<Given>)
      return [blank, link = array_access::become_result(given, at)](adjoint_view<double> adjoints) {
        auto owed = link.collect(adjoints);
        return owed != nullptr ? owed : blank.zeros();
      };
    else if constexpr (is_tape_value<Given>)
      return [link = array_access::become_result(given, at)](adjoint_view<double> adjoints) {
        auto owed = std::make_shared<block<T, 0, Memory>>(box<0>{});
        const auto number = static_cast<T>(link.collect(adjoints));
        owed->write(&number);
        return owed;
      };
    else
      return [blank](adjoint_view<double>) { return blank.zeros(); };
  }
};

template <class Kept> inline constexpr bool is_differentiated = requires(Kept each) { each.link; };

template <class... Kept> constexpr auto differentiated_positions() {
  std::array<int, (0 + ... + is_differentiated<Kept>)> positions{};
  int next = 0, position = 0;
  for (const bool is : {false, is_differentiated<Kept>...})
    if (position++; is) positions[next++] = position - 2;
  return positions;
}

}  // namespace pleat::detail::taping

namespace pleat::detail {
inline namespace {

template <definition_function Def> class recorded_pipeline {
 public:
  template <class First, class... Given> void operator()(First&& first, Given&&... given) const {
    constexpr const auto& about = interface_of<Def>;
    if constexpr (!says_where<std::remove_cvref_t<First>>) {
      (*this)(cpu{}, first, given...);
    } else {
      constexpr bool has_all = sizeof...(Given) == about.arguments + about.outputs;
      static_assert(has_all,
                    "pleat: wrong number of arguments; pass the inputs and params in the order of their "
                    "declaration, then the outputs");
      if constexpr (has_all)
        call(first, std::tie(given...), std::make_integer_sequence<int, about.arguments>{},
             std::make_integer_sequence<int, about.outputs>{});
    }
  }

 private:
  template <int Position> using type_at = type_of<interface_of<Def>.types[Position]>;

  template <class Where, class Given, int... In, int... Out>
  static void call(Where where, Given given, std::integer_sequence<int, In...>, std::integer_sequence<int, Out...>) {
    using namespace taping;
    using memory = typename memory_for<Where>::type;
    constexpr int first = sizeof...(In);
    memory::check(where);
    std::tuple kept{kept_argument<type_at<In>, memory>(std::get<In>(given))...};
    std::tuple outputs{pending_output<type_at<first + Out>, interface_of<Def>.ranks[first + Out], memory,
                                      std::remove_reference_t<std::tuple_element_t<first + Out, Given>>>{
        std::get<first + Out>(given)}...};
    constexpr auto wanted = differentiated_positions<std::tuple_element_t<In, decltype(kept)>...>();
    const auto is_active = [](const auto& each) {
      if constexpr (is_differentiated<std::remove_cvref_t<decltype(each)>>) return each.link.at != 0;
      return false;
    };
    const bool is_recorded = (is_active(std::get<In>(kept)) || ...);
    if (is_recorded) (std::get<In>(kept).keep(), ...), recording<double>::current().reserve_bulk(sizeof...(Out));
    const auto compute = [=](auto&&... targets) { pipeline<Def>(where, std::get<In>(kept).value()..., targets...); };
    // The next state of a replayed step is seldom read, since the sweep has passed it already.
    if constexpr (sizeof...(Out) == 1 && is_tape_array<std::remove_cvref_t<std::tuple_element_t<first, Given>>>) {
      auto& only = std::get<0>(outputs);
      const auto target = only.target();
      only.made->fill_later([=] { compute(target); });
      if (!is_recorded || !recording<double>::current().is_replay) only.made->all();
    } else {
      compute(std::get<Out>(outputs).target()...);
    }
    (std::get<Out>(outputs).deliver(), ...);
    if constexpr (!wanted.empty()) {
      if (!is_recorded) return;
      const auto next = static_cast<taping::slot>(recording<double>::current().slots);
      const std::tuple cotangents{std::get<Out>(outputs).become_result(next + Out)...};
      recording<double>::current().append_bulk(sizeof...(Out), [=](adjoint_view<double> adjoints, std::size_t, arena&) {
        const std::tuple owed{std::get<Out>(cotangents)(adjoints)...};
        pass_back<wanted>(where, adjoints, kept, std::make_index_sequence<wanted.size()>{},
                          std::get<In>(kept).value()..., std::get<Out>(owed)->all()...);
      });
    }
  }

  template <auto Wanted, std::size_t... W>
  static void pass_back(auto where, taping::adjoint_view<double> adjoints, const auto& kept, std::index_sequence<W...>,
                        const auto&... values_and_cotangents) {
    std::vector<const void*> taken;
    const std::tuple shares{std::get<Wanted[W]>(kept).share(adjoints, taken)...};
    const std::tuple so_far{std::get<W>(shares)->values_to_replace()...};
    pipeline<gradient_definition<Def, false, (~std::uint64_t{0} >> (64 - sizeof...(W))), Wanted[W]...>>(
        where, values_and_cotangents..., std::get<W>(so_far)..., std::get<W>(shares)->all()...);
    (std::get<Wanted[W]>(kept).settle(adjoints, std::get<W>(shares)), ...);
  }
};

}  // namespace
}  // namespace pleat::detail

namespace pleat::ad {

// Spares ad::pipeline a copy of a plain input, which must then stay as it is until the tape's last sweep.
template <class Array> auto borrow(const Array& values) {
  using where = std::conditional_t<pleat::detail::is_on_device<Array>, detail::on_device, cpu>;
  using view = typename detail::memory_for<where>::type::template view<const typename Array::value_type, Array::rank>;
  return detail::borrowed_view<view>{values};
}

// As pleat::pipeline, with arrays and vars among its arguments, and as one record.
template <pleat::detail::definition_function Def> static constexpr pleat::detail::recorded_pipeline<Def> pipeline{};

}  // namespace pleat::ad
