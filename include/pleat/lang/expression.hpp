// Expression templates, and the rules by which their operands' types meet.
#pragma once

#include <utility>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/unpack.hpp>

#include "graph.hpp"
#include "narrow.hpp"

namespace pleat {
namespace detail {

template <class> inline constexpr bool never = false;

// Here and wherever a check may fail, a deduced return type has the check made at once, at the user's line.
template <class E> constexpr auto refuse_assignment() {
  static_assert(
      never<E>,
      "pleat: only a temporary f(...) can be assigned to; to hold a value that changes, declare an expr<T>, not auto");
}

template <class To> constexpr bool refuse_conversion() {
  if constexpr (std::same_as<To, bool>)
    static_assert(never<To>,
                  "pleat: an expression has no value until the pipeline runs; use select(c, a, b) for a branch, or a "
                  "range for a loop");
  else
    static_assert(never<To>, "pleat: an expression has no value until the pipeline runs; convert it with cast<T>(e)");
  return true;
}

enum an_expression_has_no_value_until_the_pipeline_runs_so_hold_it_in_auto_or_an_expr : bool {};

}  // namespace detail

// The base of every expression with elements of type T.
template <class T> struct expression {
  static_assert(detail::is_element<T>, "pleat: elements are bool, an integer of 8 to 64 bits, float or double");
  using value_type = T;

  // The check is in noexcept, which is looked at before the arms of a ?: are found to differ.
  // For `int n = e;`, g++ 16 prints the line that declares this.
  template <detail::element_type To>
  constexpr explicit operator To() const noexcept(detail::refuse_conversion<To>()) {  // Hold it in auto or an expr<T>.
    return {};
  }

  // For `int n = e;`, where g++ 12 and clang print its name. A template converts to nothing but its own type, whereas a
  // real conversion to numbers would make `flag ? e : 0` and overloads for float and expr<float> ambiguous.
  template <class Later = void>
  constexpr operator detail::an_expression_has_no_value_until_the_pipeline_runs_so_hold_it_in_auto_or_an_expr() const {
    static_assert(detail::never<Later>, "pleat: a C++ number cannot hold an expression; use auto or an expr<T>");
    return {};
  }
};

namespace detail {

template <class E>
concept is_expression = std::is_base_of_v<expression<typename E::value_type>, E>;

template <class E>
concept is_number = element_type<E> || (std::is_enum_v<E> && std::convertible_to<E, int>);

template <class E>
concept operand = is_expression<E> || is_number<E>;

// What pleat's operators and functions take: with no expression among them, the call is C++'s own business.
template <class... E>
concept operands = (operand<E> && ...) && (is_expression<E> || ...);

struct operand_kind {
  element type;
  bool is_constant;
};

template <class E> constexpr operand_kind kind_of() {
  if constexpr (is_expression<E>)
    return {element_of<typename E::value_type>, false};
  else if constexpr (std::is_enum_v<E>)
    return {element::i32, true};
  else
    return {element_of<E>, true};
}

struct meeting {
  element type;
  bool possible;
};

constexpr meeting meet(std::initializer_list<operand_kind> kinds) {
  bool has_expression = false;
  bool has_float_expression = false;
  for (const operand_kind kind : kinds) {
    has_expression = has_expression || !kind.is_constant;
    has_float_expression = has_float_expression || (!kind.is_constant && is_float(kind.type));
  }
  const auto has_a_say = [&](operand_kind kind) {
    return !kind.is_constant || !has_expression || (is_float(kind.type) && !has_float_expression);
  };
  for (const operand_kind candidate : kinds) {
    bool holds_all = has_a_say(candidate);
    for (const operand_kind other : kinds)
      holds_all = holds_all && (!has_a_say(other) || holds(candidate.type, other.type));
    if (holds_all) return {candidate.type, true};
  }
  return {kinds.begin()->type, false};
}

template <class... E> constexpr element common_element() {
  constexpr meeting result = meet({kind_of<E>()...});
  static_assert(result.possible, "pleat: neither operand's type holds all values of the other; cast<T>() one of them");
  return result.type;
}

template <class T> class constant : public expression<T> {
 public:
  template <class Number> constexpr explicit constant(Number number) {
    if constexpr (std::floating_point<T>) {
      value_ = to_raw(static_cast<T>(number));
    } else {
      value_ = static_cast<int64>(number);  // NOLINT(bugprone-signed-char-misuse): an int8 is a number.
      const bool is_huge = value_ < 0 && std::is_unsigned_v<Number>;
      fits_ =
          element_of<T> == element::u64 ? value_ >= 0 || is_huge : !is_huge && wrapped(element_of<T>, value_) == value_;
    }
  }

  constexpr T number() const { return from_raw<T>(value_); }

 private:
  friend access;
  constexpr graph* owner() const { return nullptr; }
  constexpr node_id emit(program& p) const {
    return fits_ ? make_constant(p.nodes, element_of<T>, value_)
                 : make_mistake(p.nodes, element_of<T>, mistake::constant_does_not_fit, value_);
  }

  int64 value_ = 0;
  bool fits_ = true;
};

// A constant condition leaves only one arm, but an update must still loop over the ranges that the other mentions.
constexpr node_id make_select(program& p, node_id condition, node_id a, node_id b) {
  node_id result = make(p.nodes, opcode::select, condition, a, b);
  if (p.nodes[condition].op != opcode::constant) return result;
  traversal walk;
  const list<node_id> kept = walk(p.nodes, result);
  const list<node_id> walked = walk(p.nodes, result == a ? b : a);
  for (const node_id id : walked)
    if (is_range(p, p.nodes[id]) && !kept.contains(id))
      result = make(p.nodes, opcode::select, make(p.nodes, opcode::equal, id, id), result, result);
  return result;
}

template <opcode Op, class T, class... Operands> class applied : public expression<T> {
 public:
  constexpr explicit applied(const Operands&... operands) : operands_(operands...) {}
  constexpr applied(const applied&) = default;

  template <operand E> constexpr auto operator=(const E&) const { refuse_assignment<E>(); }
  constexpr void operator=(const applied&) const { refuse_assignment<T>(); }

  constexpr const auto& operands() const { return operands_; }

 private:
  friend access;

  constexpr graph* owner() const {
    return boost::hana::unpack(operands_, [](const Operands&... each) {
      graph* found = nullptr;
      (void)((found = access::owner(each)) || ...);
      return found;
    });
  }

  constexpr node_id emit(program& p) const {
    return boost::hana::unpack(operands_, [&p](const Operands&... each) {
      if constexpr (Op == opcode::cast)
        return make_cast(p.nodes, element_of<T>, access::emit(each, p)...);
      else if constexpr (Op == opcode::bit_cast)
        return make_bit_cast(p.nodes, element_of<T>, access::emit(each, p)...);
      else if constexpr (Op == opcode::select)
        return make_select(p, access::emit(each, p)...);
      else if constexpr (is_wrap_mark(Op))
        return make_wrap_mark(p, Op, access::emit(each, p)...);
      else if constexpr (is_narrow(element_of<T>) && can_overflow(Op))
        return make_narrow(p, Op, access::emit(each, p)...);
      else
        return make(p.nodes, Op, access::emit(each, p)...);
    });
  }

  boost::hana::basic_tuple<Operands...> operands_;
};

// An operand as an expression of type T. A number that does not fit becomes a mistake.
template <class T, class E> constexpr auto as(const E& e) {
  if constexpr (!is_expression<E>)
    return constant<T>(e);
  else if constexpr (kind_of<E>().type == element_of<T>)
    return e;
  else
    return applied<opcode::cast, T, E>(e);
}

// An operand as an expression of its own type, with a mark if that is narrow.
template <opcode Mark, class E> constexpr auto marked(const E& e) {
  using T = type_of<kind_of<E>().type>;
  if constexpr (is_expression<E> && is_narrow(element_of<T>))
    return applied<Mark, T, E>(e);
  else
    return as<T>(e);
}

// Whether it is an integer constant, or a select between such.
template <class E> inline constexpr bool picks_a_constant = false;
template <std::integral T> inline constexpr bool picks_a_constant<constant<T>> = true;
template <class T, class Condition, class A, class B>
inline constexpr bool picks_a_constant<applied<opcode::select, T, Condition, A, B>> =
    picks_a_constant<A> && picks_a_constant<B>;

// The same choice, in another type. A constant that does not fit becomes a mistake.
template <class T, class E> constexpr auto with_constants_as(const E& e) {
  if constexpr (requires { e.number(); })
    return constant<T>(e.number());
  else
    return boost::hana::unpack(e.operands(), [](const auto& condition, const auto& a, const auto& b) {
      using Choice = applied<opcode::select, T, std::remove_cvref_t<decltype(condition)>,
                             decltype(with_constants_as<T>(a)), decltype(with_constants_as<T>(b))>;
      return Choice(condition, with_constants_as<T>(a), with_constants_as<T>(b));
    });
}

// An operand where a T is assigned or held.
template <class T, class E>
  requires picks_a_constant<E> && (is_integer(element_of<T>)) && (!holds(element_of<T>, kind_of<E>().type))
constexpr auto widened(const E& e) {
  return with_constants_as<T>(e);
}

template <class T, class E> constexpr auto widened(const E& e) {
  constexpr operand_kind kind = kind_of<E>();
  constexpr bool fits =
      kind.is_constant ? std::floating_point<T> || !is_float(kind.type) : holds(element_of<T>, kind.type);
  if constexpr (std::same_as<T, float>)
    static_assert(
        fits, "pleat: assignment never narrows, and this is a double; write constants as 0.5f, or use cast<float>()");
  else
    static_assert(fits, "pleat: assignment never narrows; use cast<T>() or saturate<T>()");
  return as<T>(e);
}

template <opcode Op, class T, class... E> constexpr auto make_applied(const E&... operands) {
  return applied<Op, T, E...>(operands...);
}

template <opcode Op, element Type, class... E> constexpr auto apply_in(const E&... operands) {
  constexpr domain takes = operation<Op>::about.takes;
  constexpr bool fine = admits(takes, Type);
  if constexpr (takes == domain::floats)
    static_assert(fine, "pleat: this function takes floats; cast<float>() the integer first");
  else if constexpr (Type == element::boolean)
    static_assert(fine, "pleat: a bool is not a number; cast<int>() it, or use select");
  else if constexpr (takes == domain::signed_numbers)
    static_assert(fine, "pleat: abs of an unsigned value does nothing; for a distance use abs_diff(a, b)");
  else
    static_assert(fine, "pleat: this operator takes integers; cast<int>() the float, or use fmod for a remainder");

  using Result = type_of<result_of(Op, Type)>;
  if constexpr (fine)
    return make_applied<Op, Result>(as<type_of<Type>>(operands)...);
  else
    return constant<Result>(0);  // A kernel with the operation would fail too, at length.
}

template <opcode Op, class... E> constexpr auto elementwise(const E&... operands) {
  return apply_in<Op, common_element<E...>()>(operands...);
}

}  // namespace detail
}  // namespace pleat
