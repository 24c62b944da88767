// Expression templates, which turn a whole statement into one record.
#pragma once

#include <array>

#include "choice.hpp"
#include "rescaling.hpp"
#include "table.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// The way into a var for pleat's own code.
struct var_access {
  template <class T> PLEAT_INLINE static constexpr identity id_of(const ad::var<T>& x) { return x.id_; }
  template <class T> PLEAT_INLINE static constexpr ad::var<T> make(const T& value, identity id) {
    return ad::var<T>(value, id);
  }
};

// A node's operand is a var<T>, another node, or a T, which is a constant.
template <class X, class T> inline constexpr shape shape_of = std::same_as<X, T> ? no_leaves : one_leaf;
template <opcode Op, class T, class A, class B>
inline constexpr shape shape_of<expression<Op, T, A, B>, T> =
    no_leaves.with(shape_of<A, T>, sign_of<Op, 0>()).with(shape_of<B, T>, sign_of<Op, 1>());

template <class X> inline constexpr int nodes_in = 1;
template <opcode Op, class T, class A, class B>
inline constexpr int nodes_in<expression<Op, T, A, B>> = 1 + nodes_in<A> + nodes_in<B>;

// Whether some slope in an expression can overflow or underflow where its product with an adjoint does not.
template <class X> inline constexpr bool may_leave_range = false;
template <opcode Op, class T, class A, class B>
inline constexpr bool may_leave_range<expression<Op, T, A, B>> =
    may_leave_range<A> || may_leave_range<B> || (has_share<Op, 0>() && !std::same_as<A, T>) ||
    (has_share<Op, 1>() && !std::same_as<B, T>);

// Holds its operands by value and its own value ready, so it may be kept for as long as a var may.
template <opcode Op, class T, class A, class B> class no_functions::expression {
 public:
  using value_type = T;

  PLEAT_INLINE constexpr expression(const T& value, const A& a, const B& b) : value_(value), a_(a), b_(b) {}

  PLEAT_INLINE constexpr T value() const { return value_; }
  template <plain U> constexpr explicit operator U() const { return static_cast<U>(primal(value_)); }

 private:
  template <opcode, class, class, class> friend class expression;
  friend class ad::var<T>;

  PLEAT_STRICT_INLINE identity record() const {
    constexpr shape layout = shape_of<expression, T>;
    return record(std::make_integer_sequence<int, layout.leaves>(), std::make_integer_sequence<int, layout.partials>());
  }

  // Appends the statement to the tape of its leaves, if they have one.
  template <int... Leaf, int... Partial>
  PLEAT_INLINE identity record(std::integer_sequence<int, Leaf...>, std::integer_sequence<int, Partial...>) const {
    constexpr shape layout = shape_of<expression, T>;
    std::uint64_t offsets[sizeof...(Leaf)];
    identity base = cached_head<T>::get().base.load(std::memory_order_relaxed);
    find_offsets(base, offsets);
    if ((offsets[Leaf] | ...) > most_records) [[unlikely]] {
      asm("" : "+r"(base));  // Or the compiler keeps the ids in registers too, for the sake of this branch.
      if (((offsets[Leaf] <= most_records || offsets[Leaf] == passive - base) && ...)) [[likely]] {
        ((offsets[Leaf] = slot_at(offsets[Leaf])), ...);
        if ((offsets[Leaf] | ...) == 0) return passive;
      } else {
        volatile identity ids[] = {offsets[Leaf] + base...};  // Or g++ gathers them in vectors on the usual path.
        if (const identity unrecorded = find_tape<T>(ids, sizeof...(Leaf)); unrecorded != passive) return unrecorded;
        ((offsets[Leaf] = ids[Leaf]), ...);
      }
    }

    T partials[sizeof...(Partial) + 1];
    [[maybe_unused]] const bool is_accurate = find_partials(T(1), partials);
    if constexpr (may_leave_range<expression>)
      if (!is_accurate) [[unlikely]]
        return record_in_wider_type(*this, {offsets[Leaf]...});

    identity result = passive;
    std::byte* const start = append_statement<T, layout>(result);
    (write(start + Partial * sizeof(T), partials[Partial]), ...);
    (write(start + layout.template slots_offset<T>() + Leaf * sizeof(slot), static_cast<slot>(offsets[Leaf])), ...);
    return result;
  }

  // Takes copies, so that the usual path need keep nothing in memory.
  [[gnu::cold, gnu::noinline]] static identity record_in_wider_type(
      expression whole, std::array<std::uint64_t, shape_of<expression, T>.leaves> offsets) {
    constexpr shape layout = shape_of<expression, T>;
    wider<T> partials[layout.partials];
    whole.find_partials(wider<T>(1), partials);
    return append_rescaled<T, layout>(partials, offsets.data());
  }

  PLEAT_INLINE void find_offsets(identity base, std::uint64_t* offsets) const {
    constexpr int leaves_of_a = shape_of<A, T>.leaves;
    find_offsets(a_, base, offsets);
    find_offsets(b_, base, offsets + leaves_of_a);
  }

  template <class X> PLEAT_INLINE static void find_offsets(const X& x, identity base, std::uint64_t* offsets) {
    if constexpr (std::same_as<X, ad::var<T>>)
      *offsets = var_access::id_of(x) - base;
    else if constexpr (!std::same_as<X, T>)
      x.find_offsets(base, offsets);
  }

  // In the order that shape::with gives them, as T or in a wider type. Gives false if a slope has left the range.
  template <class W> PLEAT_INLINE bool find_partials(const W& weight, W* partials) const {
    constexpr int partials_of_a = no_leaves.with(shape_of<A, T>, sign_of<Op, 0>()).partials;
    const W a = converted<W>(value_in<ad::var<T>>(a_));
    const W b = converted<W>(value_in<ad::var<T>>(b_));
    W y = converted<W>(value_);
    if constexpr (!std::same_as<W, T> && (has_share<Op, 0>() || has_share<Op, 1>())) y = value_of<Op>(a, b);
    return descend<0>(a_, weight, a, b, y, partials) && descend<1>(b_, weight, a, b, y, partials + partials_of_a);
  }

  template <int Operand, class X, class W>
  PLEAT_INLINE static bool descend(const X& x, const W& weight, const W& a, const W& b, const W& y, W* partials) {
    if constexpr (!std::same_as<X, T>) {
      W own;
      if constexpr (has_share<Op, Operand>() && has_wider<T> && std::same_as<W, T>) {
        const W slope = slope_of<Op, Operand>(a, b, y);
        if (!is_in_range(slope)) [[unlikely]]
          if (Op != opcode::divide || a != 0 || slope != 0) return false;  // Sparse data divides many zeros.
        own = scaled(weight, slope);
      } else {
        own = chained<Op, Operand>(weight, a, b, y);
      }
      if constexpr (sign_of<Op, Operand>() == 0 && shape_of<X, T>.exposes_leaf()) *partials++ = own;
      if constexpr (!std::same_as<X, ad::var<T>>) return x.find_partials(own, partials);
    }
    return true;
  }

  T value_;
  A a_;
  B b_;
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
