// expr<X> for a compound X, which holds an expr for each part; and the other operands that have parts.
#pragma once

#include "../core/compound.hpp"
#include "functions.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {

// Argument-dependent lookup finds real() and imag() through this.
namespace complex_parts {
template <class X> struct compound_base {
  using compound_type = X;
};
}  // namespace complex_parts

// An expr of a compound, or anything made from one.
template <class E>
concept compound_expression = requires { typename E::compound_type; };

template <class E> inline constexpr bool has_expression = is_expression<E> || compound_expression<E>;
template <class... Part> inline constexpr bool has_expression<std::tuple<Part...>> = (has_expression<Part> || ...);

// The element that an operand gives; void if it is no operand.
template <class E> constexpr auto element_given_by() {
  if constexpr (operand<E>)
    return std::type_identity<type_of<kind_of<E>().type>>{};
  else if constexpr (compound_expression<E>)
    return std::type_identity<typename E::compound_type>{};
  else
    return std::conditional<!has_expression<E> && compound<E>, E, void>{};
}

template <class E> struct value_of_operand : decltype(element_given_by<E>()) {};
template <class E> using value_in_operand = typename value_of_operand<E>::type;

template <class... Part>
  requires has_expression<std::tuple<Part...>> && (!std::is_void_v<value_in_operand<Part>> && ...)
struct value_of_operand<std::tuple<Part...>> {
  using type = std::tuple<value_in_operand<Part>...>;
};

// A compound expression, a tuple of operands, or a constant.
template <class E>
concept compound_operand = !operand<E> && compound<value_in_operand<E>>;

template <class E>
concept whole_operand = operand<E> || compound_operand<E>;

template <class... E>
concept compound_operands = !operands<E...> && (has_expression<E> || ...) && (whole_operand<E> && ...);

template <class E, compound_kind Kind>
concept operand_of_kind = compound_operand<E> && compound_of_kind<value_in_operand<E>, Kind>;

// A single number stands for every part.
template <int I, class E> constexpr decltype(auto) part_of(const E& e) {
  if constexpr (operand<E>)
    return (e);
  else if constexpr (compound_expression<E>)
    return e.template get<I>();
  else if constexpr (operand_of_kind<E, compound_kind::tuple>)
    return std::get<I>(e);
  else
    return parts_of<E>::template get<I>(e);
}

// Whether the parts of `Given` can stand for those of `Wanted`. A tuple has no kind of its own.
template <class Wanted, class Given> constexpr bool has_shape_of() {
  if constexpr (!compound<Given>)
    return true;
  else
    return parts_of<Wanted>::count == parts_of<Given>::count &&
           (parts_of<Wanted>::kind == parts_of<Given>::kind || parts_of<Given>::kind == compound_kind::tuple);
}

template <class X, class Parts = part_numbers<X>> struct held_parts;

// Parts of several types.
template <class X, int... I> struct held_parts<X, std::integer_sequence<int, I...>> {
  static constexpr bool are_alike = false;
  std::tuple<expr<part_type<X, I>>...> all;

  constexpr held_parts() = default;
  constexpr explicit held_parts(const expr<part_type<X, I>>&... parts) : all(parts...) {}
  template <int Part> constexpr const auto& get() const { return std::get<Part>(all); }
};

// Not an array, of which nvcc's constant evaluation would destroy only one element.
template <class X, int... I>
  requires(std::same_as<part_type<X, I>, part_type<X, 0>> && ...)
struct held_parts<X, std::integer_sequence<int, I...>> {
  static constexpr bool are_alike = true;
  list<expr<part_type<X, 0>>> all;

  constexpr held_parts() { all.grow_to(sizeof...(I), {}); }
  constexpr explicit held_parts(const expr<part_type<X, I>>&... parts) { (all.push(parts), ...); }
  template <int Part> constexpr const auto& get() const { return all[Part]; }
};

struct from_parts {};

// With no stage to name, constant evaluation stops here, and prints this name.
[[noreturn]] inline void this_index_is_past_the_parts_of_the_element() {
  fail("this index is past the parts of the element");
}

}  // namespace detail

template <detail::compound X> class expr<X> : public detail::complex_parts::compound_base<X> {
  static_assert(detail::is_value<X>, "pleat: an element has up to 64 numbers, each a bool, an integer or a float");

  using parts = detail::parts_of<X>;
  using first_part = detail::part_type<X, 0>;
  static constexpr bool is_matrix = parts::kind == detail::compound_kind::matrix;
  static constexpr bool is_complex = parts::kind == detail::compound_kind::complex;

 public:
  using value_type = X;

  constexpr expr() = default;
  template <detail::whole_operand E> constexpr expr(const E& e) : parts_(parts_from(e, detail::part_numbers<X>{})) {}
  template <class... Part> constexpr expr(detail::from_parts, const Part&... all) : parts_(all...) {}

  constexpr expr(const expr&) = default;
  constexpr expr(expr&&) noexcept = default;
  constexpr expr& operator=(const expr&) & = default;
  constexpr expr& operator=(expr&&) & noexcept = default;
  constexpr ~expr() = default;

#define PLEAT_DEFINE(assignment, symbol, name)                                           \
  template <detail::whole_operand E> constexpr expr& operator assignment(const E & e)& { \
    return *this = *this symbol e;                                                       \
  }
  PLEAT_COMPOUND_ASSIGNMENTS(PLEAT_DEFINE)
#undef PLEAT_DEFINE

  // For structured bindings. nvcc crashes on those of values.
  template <std::size_t I> constexpr const auto& get() const& { return parts_.template get<int{I}>(); }
  template <std::size_t I> constexpr auto& get() & {
    return const_cast<expr<detail::part_type<X, int{I}>>&>(parts_.template get<int{I}>());
  }
  template <std::size_t I> constexpr auto&& get() && { return std::move(get<I>()); }

  constexpr expr<first_part> operator[](int i) const& { return parts_.all[checked(i)]; }
  constexpr expr<first_part>& operator[](int i) & { return parts_.all[checked(i)]; }
  template <detail::is_expression I> constexpr auto operator[](const I&) const {
    static_assert(detail::never<I>,
                  "pleat: a part is picked by a C++ integer; to pick one as the pipeline runs, use select");
    return (*this)[0];
  }

  constexpr auto operator()(int row, int column) const&
    requires is_matrix
  {
    return parts_.all[checked(column)][row];
  }
  constexpr auto& operator()(int row, int column) &
    requires is_matrix
  {
    return (*this)[column][row];
  }

  constexpr auto real() const
    requires is_complex
  {
    return get<0>();
  }
  constexpr auto imag() const
    requires is_complex
  {
    return get<1>();
  }

 protected:
  template <class Later = void> static constexpr int checked(int i) {
    static_assert(detail::held_parts<X>::are_alike || !std::is_void_v<Later>,
                  "pleat: these parts differ in type; unpack them, as in auto [a, b] = e");
    if (i < 0 || i >= parts::count) detail::this_index_is_past_the_parts_of_the_element();
    return i;
  }

 private:
  template <class E, int... I> static constexpr auto parts_from(const E& e, std::integer_sequence<int, I...>) {
    constexpr bool fits = detail::has_shape_of<X, detail::value_in_operand<E>>();
    static_assert(fits, "pleat: these elements have different shapes; make one of the other's parts, as in vec{a, b}");
    if constexpr (!fits)
      return detail::held_parts<X>(detail::part_of<I>(0)...);  // An empty part would be refused too.
    else if constexpr (is_complex && detail::operand<E>)
      return detail::held_parts<X>(e, 0);
    else
      return detail::held_parts<X>(detail::part_of<I>(e)...);
  }

  detail::held_parts<X> parts_;
};

template <detail::compound_operand E> expr(const E&) -> expr<detail::value_in_operand<E>>;

// What vec{a, b} makes of expressions.
template <class T, int N> class vec<expr<T>, N> : public expr<vec<T, N>> {
 public:
  constexpr vec() = default;
  template <detail::operand... E>
    requires(sizeof...(E) == N)
  constexpr vec(const E&... numbers) : expr<vec<T, N>>(detail::from_parts{}, numbers...) {}
  template <detail::compound_operand E> constexpr vec(const E& e) : expr<vec<T, N>>(e) {}
};

template <class... E>
  requires detail::operands<E...>
vec(const E&...) -> vec<expr<detail::type_of<detail::common_element<E...>()>>, sizeof...(E)>;

// A struct or a complex number, from its members in order.
template <detail::compound X, detail::whole_operand... Member> constexpr auto make(const Member&... members) {
  constexpr bool has_all = sizeof...(Member) == detail::parts_of<X>::count;
  static_assert(has_all, "pleat: give make<S> one expression for each member of S, in order");
  if constexpr (has_all)
    return expr<X>(detail::from_parts{}, members...);
  else
    return expr<X>();
}

namespace detail {

// The type in which the numbers of some vecs, mats or complex numbers meet each other, and single numbers.
template <class E> struct as_number_operand {
  using type = E;
};
template <compound_operand E> struct as_number_operand<E> {
  using number = first_number_of<value_in_operand<E>>;
  using type = std::conditional_t<has_expression<E>, expr<number>, number>;
};
template <class... E> using common_number_of = type_of<common_element<typename as_number_operand<E>::type...>()>;

}  // namespace detail

template <class First, class... More>
  requires detail::compound_operands<First, More...>
constexpr auto columns(const First& first, const More&... more) {
  constexpr int rows = detail::parts_of<detail::value_in_operand<First>>::count;
  return make<mat<detail::common_number_of<First, More...>, rows, 1 + sizeof...(More)>>(first, more...);
}

namespace detail {

// Calls f on an expr for each number, in order.
template <class X> constexpr void for_each_expr(const expr<X>& e, auto& f) {
  if constexpr (compound<X>)
    [&]<int... I>(std::integer_sequence<int, I...>) {
      (for_each_expr(e.template get<I>(), f), ...);
    }(part_numbers<X>{});
  else
    f(e);
}

template <class X> constexpr list<node_id> emit_numbers(const expr<X>& e, program& p) {
  list<node_id> all;
  auto add = [&](const auto& number) { all.push(access::emit(number, p)); };
  for_each_expr(e, add);
  return all;
}

// Or null, if it is made of constants.
template <class X> constexpr graph* owner_of(const expr<X>& e) {
  graph* found = nullptr;
  auto look = [&](const auto& number) { found = found != nullptr ? found : access::owner(number); };
  for_each_expr(e, look);
  return found;
}

template <class X, int Part> constexpr int numbers_before() {
  if constexpr (Part == 0)
    return 0;
  else
    return numbers_before<X, Part - 1>() + numbers_of<part_type<X, Part - 1>>.count;
}

// The reverse of emit_numbers.
template <class X> constexpr expr<X> expr_of_numbers(graph* g, const node_id* numbers) {
  if constexpr (compound<X>)
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return expr<X>(from_parts{}, expr_of_numbers<part_type<X, I>>(g, numbers + numbers_before<X, I>())...);
    }(part_numbers<X>{});
  else
    return expr_of<X>(g, *numbers);
}

// How messages spell an element. Two that are spelt alike have the same numbers in the same order.
template <class X> constexpr text name_of_element() {
  if constexpr (short_float<X>) {
    return joined(name_of(format_of<X>));
  } else if constexpr (!compound<X>) {
    return joined(name_of(element_of<X>));
  } else if constexpr (parts_of<X>::kind == compound_kind::vector) {
    return joined("vec<", name_of_element<part_type<X, 0>>(), ", ", parts_of<X>::count, ">");
  } else if constexpr (parts_of<X>::kind == compound_kind::matrix) {
    using column = part_type<X, 0>;
    return joined("mat<", name_of_element<part_type<column, 0>>(), ", ", parts_of<column>::count, ", ",
                  parts_of<X>::count, ">");
  } else if constexpr (parts_of<X>::kind == compound_kind::complex) {
    return joined("complex<", name_of_element<part_type<X, 0>>(), ">");
  } else {
    text name = joined(parts_of<X>::kind == compound_kind::tuple ? "tuple {" : "struct {");
    [&]<int... I>(std::integer_sequence<int, I...>) {
      (name.append(joined(I == 0 ? "" : ", ", name_of_element<part_type<X, I>>())), ...);
    }(part_numbers<X>{});
    write(name, "}");
    return name;
  }
}

}  // namespace detail
}  // namespace pleat

template <pleat::detail::compound_expression E>
  requires std::same_as<E, std::remove_cv_t<E>>
struct std::tuple_size<E>
    : std::integral_constant<std::size_t, pleat::detail::parts_of<typename E::compound_type>::count> {};

template <std::size_t I, pleat::detail::compound_expression E>
  requires std::same_as<E, std::remove_cv_t<E>>
struct std::tuple_element<I, E> {
  using type = pleat::expr<pleat::detail::part_type<typename E::compound_type, int{I}>>;
};

#include "../core/end.hpp"
