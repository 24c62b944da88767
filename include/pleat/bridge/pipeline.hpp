// ad::pipeline<def>: a call of a pipeline, as one record.
#pragma once

#include <optional>
#include <tuple>

#include "../api/time_steps.hpp"
#include "kept_arguments.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

struct on_device;

template <class Where> struct memory_for {
  using type = host_memory;
};

template <class Where> struct memory_for<stepping<Where>> : memory_for<Where> {};

template <class Where> Where place_of(const Where& where) { return where; }
template <class Where> Where place_of(const stepping<Where>& first) { return first.where; }

// What a record keeps of a call's first argument. An object that is told of progress may be gone by the sweep.
template <class Where> Where for_the_sweep(Where where) {
  if constexpr (is_stepping<Where>) where.run.progress = {};
  return where;
}

template <class A> inline constexpr bool is_tape_value = is_tape_array<A> || std::same_as<A, bridge_var>;

// `T` is the type of the first number that the definition declares.
template <class T, class Given> struct element_given {
  using type = std::conditional_t<compound<Given> || short_float<Given>, Given, T>;
};
template <class T, class Given>
  requires(is_array<Given> || is_tape_array<Given>) && (!element_type<typename Given::value_type>)
struct element_given<T, Given> {
  using type = typename Given::value_type;
};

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

  void deliver(identity unrecorded_id, std::optional<std::uint64_t> fingerprint_of_call, std::uint64_t index) {
    if constexpr (is_tape_array<Given>) {
      if (fingerprint_of_call) made->fingerprint = mixed(*fingerprint_of_call, index);
      given = array_access::unrecorded(array_access::make(std::move(made)), unrecorded_id);
    } else if constexpr (is_tape_value<Given>) {
      T number = 0;
      made->read(&number);
      given = var_access::make<double>(number, unrecorded_id);
    }
  }

  // Returns a function that gives its cotangent.
  auto become_result(const recording<double>& records, std::size_t index) {
    const array_adjoint<T, N, Memory> blank(region());
    if constexpr (is_tape_array<Given>)
      return [blank, link = array_access::become_result(given, records, index)](adjoint_view<double> adjoints) {
        auto owed = link.collect(adjoints);
        return owed != nullptr ? owed : blank.zeros();
      };
    else if constexpr (is_tape_value<Given>)
      return [link = array_access::become_result(given, records, index)](adjoint_view<double> adjoints) {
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

template <class Kept> identity id_of_argument([[maybe_unused]] const Kept& kept) {
  if constexpr (is_differentiated<Kept>)
    return kept.link.id;
  else
    return passive;
}

template <class Kept> void check_is_unchanged([[maybe_unused]] const Kept& kept) {
  if constexpr (requires { kept.check_is_unchanged(); }) kept.check_is_unchanged();
}

template <class... Kept> constexpr auto differentiated_positions() {
  std::array<int, (0 + ... + is_differentiated<Kept>)> positions{};
  constexpr std::array<bool, sizeof...(Kept)> is_wanted{is_differentiated<Kept>...};
  int found = 0;
  for (int position = 0; position < std::ssize(is_wanted); ++position)
    if (is_wanted[position]) positions[found++] = position;
  return positions;
}

}  // namespace pleat::detail::taping

namespace pleat::detail {
inline namespace {

template <definition_function Def> class recorded_pipeline {
 public:
  template <class First, class... Given> void operator()(First&& first, Given&&... given) const {
    constexpr const auto& about = interface_of<Def>;
    if constexpr (has_steps<First, Given...>) {
      with_steps_joined(*this, std::forward<First>(first), std::forward<Given>(given)...);
    } else if constexpr (!says_where<std::remove_cvref_t<First>>) {
      (*this)(cpu{}, std::forward<First>(first), std::forward<Given>(given)...);
    } else {
      constexpr bool has_all = sizeof...(Given) == about.arguments + about.outputs;
      static_assert(has_all,
                    "pleat: wrong number of arguments; pass the inputs and params in the order of their "
                    "declaration, then the outputs");
      if constexpr (has_all)
        call(first, std::forward_as_tuple(passed(std::forward<Given>(given))...),
             std::make_integer_sequence<int, about.arguments>{}, std::make_integer_sequence<int, about.outputs>{});
    }
  }

 private:
  template <int Position> using type_at = type_of<interface_of<Def>.types[Position]>;
  template <int Position, class Given>
  using element_at = typename taping::element_given<type_at<Position>,
                                                    std::remove_cvref_t<std::tuple_element_t<Position, Given>>>::type;

  template <class Where, class Given, int... In, int... Out>
  static void call(Where where, Given given, std::integer_sequence<int, In...>, std::integer_sequence<int, Out...>) {
    using namespace taping;
    using memory = typename memory_for<Where>::type;
    constexpr int first = sizeof...(In);
    memory::check(place_of(where));
    std::tuple kept{kept_argument<type_at<In>, memory>(std::get<In>(given))...};
    std::tuple outputs{pending_output<element_at<first + Out, Given>, interface_of<Def>.ranks[first + Out], memory,
                                      std::remove_reference_t<std::tuple_element_t<first + Out, Given>>>{
        std::get<first + Out>(given)}...};
    constexpr auto wanted = differentiated_positions<std::tuple_element_t<In, decltype(kept)>...>();
    const auto chosen =
        choose_tape_for<double>(std::array<taping::identity, sizeof...(In)>{id_of_argument(std::get<In>(kept))...});
    recording<double>* const records = chosen.tape();
    if (records != nullptr) {
      (std::get<In>(kept).keep(*records), ...);
      records->reserve_bulk(sizeof...(Out));
    }
    std::optional<std::uint64_t> fingerprint;
    if constexpr ((is_tape_array<std::remove_cvref_t<std::tuple_element_t<first + Out, Given>>> || ...))
      if (loop_pass::is_under_way()) fingerprint = fingerprint_of_call(where, std::get<In>(kept)...);
    const auto compute = [=](auto&&... targets) {
      return pipeline<Def>(where, std::get<In>(kept).value()..., targets...);
    };
    if constexpr (is_stepping<Where>) {
      if (const int taken = compute(std::get<Out>(outputs).target()...); taken < where.run.count)
        fail("ad::pipeline was stopped after %d of its %d steps, so it has no result", taken, where.run.count);
    } else if constexpr (sizeof...(Out) == 1 &&
                         is_tape_array<std::remove_cvref_t<std::tuple_element_t<first, Given>>>) {
      // The next state of a replayed step is seldom read, since the sweep has passed it already.
      auto& only = std::get<0>(outputs);
      const auto target = only.target();
      only.made->fill_later([=] { compute(target); });
      if (records == nullptr || !records->is_replay()) only.made->all();
    } else {
      compute(std::get<Out>(outputs).target()...);
    }
    (std::get<Out>(outputs).deliver(chosen.unrecorded_id(), fingerprint, Out), ...);
    if constexpr (!wanted.empty()) {
      if (records == nullptr) return;
      const std::tuple cotangents{std::get<Out>(outputs).become_result(*records, Out)...};
      records->append_bulk(sizeof...(Out), [=](adjoint_view<double> adjoints, std::size_t, arena&) {
        (check_is_unchanged(std::get<In>(kept)), ...);
        const std::tuple owed{std::get<Out>(cotangents)(adjoints)...};
        pass_back<wanted>(for_the_sweep(where), adjoints, kept, std::make_index_sequence<wanted.size()>{},
                          std::get<In>(kept).value()..., std::get<Out>(owed)->all()...);
      });
    }
  }

  template <class Where>
  static std::uint64_t fingerprint_of_call([[maybe_unused]] const Where& where, const auto&... kept) {
    static const std::uint64_t of_definition = taping::shared_registry().new_serial();
    std::uint64_t all = of_definition;
    if constexpr (is_stepping<Where>) {
      all = mixed(all, static_cast<unsigned>(where.run.count));
      all = mixed(all, static_cast<unsigned>(where.run.first));
    }
    ((all = mixed(all, kept.fingerprint())), ...);
    return all;
  }

  template <auto Wanted, std::size_t... W>
  static void pass_back(auto where, taping::adjoint_view<double> adjoints, const auto& kept, std::index_sequence<W...>,
                        const auto&... values_and_cotangents) {
    std::vector<const void*> taken;
    const std::tuple shares{std::get<Wanted[W]>(kept).share(adjoints, taken)...};
    const std::tuple so_far{std::get<W>(shares)->values_to_replace()...};
    call_gradient<Def, false, (~std::uint64_t{0} >> (64 - sizeof...(W))), Wanted[W]...>(
        where, values_and_cotangents..., std::get<W>(so_far)..., std::get<W>(shares)->all()...);
    (std::get<Wanted[W]>(kept).settle(adjoints, std::get<W>(shares)), ...);
  }
};

}  // namespace
}  // namespace pleat::detail

namespace pleat::ad {

// Spares ad::pipeline a copy of a plain input. A sweep throws if that has changed since.
template <class Given> auto borrow(Given&& values) {
  using Array = std::remove_cvref_t<Given>;
  using where = std::conditional_t<pleat::detail::is_on_device<Array>, detail::on_device, cpu>;
  using view = typename detail::memory_for<where>::type::template view<const typename Array::value_type, Array::rank>;
  constexpr bool is_plain_view = pleat::detail::is_array<Array> && std::is_trivially_copyable_v<Array>;
  static_assert(is_plain_view || std::is_lvalue_reference_v<Given>,
                "pleat: this temporary would be gone before the sweep reads it; keep it in a variable, or pass it "
                "without ad::borrow, to have it copied");
  return detail::borrowed_view<view>{std::as_const(values)};
}

// As pleat::pipeline, with arrays and vars among its arguments, and as one record.
template <pleat::detail::definition_function Def> static constexpr pleat::detail::recorded_pipeline<Def> pipeline{};

}  // namespace pleat::ad

#include "../core/end.hpp"
