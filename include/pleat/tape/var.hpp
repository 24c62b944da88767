// A floating number whose history is recorded on a tape.
#pragma once

#include "assignments.hpp"
#include "expression.hpp"

#include "../core/begin.hpp"

namespace pleat::ad {

// A value and the id of the record that made it. Copies share the id, so they record nothing.
template <class T> class var : public detail::compound_assignments<var<T>> {
  static_assert(!detail::recorded<T>, "pleat: a var cannot hold a var; for second derivatives use var<dual<T>>");

 public:
  using value_type = T;

  var() = default;
  template <detail::constant_to<T> X> PLEAT_INLINE constexpr var(const X& x) : value_(static_cast<T>(x)) {}

  template <std::integral I>
  PLEAT_INLINE constexpr var(const var<I>& n) : value_(static_cast<T>(n.value())), id_(detail::var_access::id_of(n)) {}

  template <detail::opcode Op, class A, class B>
  PLEAT_INLINE constexpr var(const detail::expression<Op, T, A, B>& e)
      : value_(e.value()), id_(std::is_constant_evaluated() ? detail::passive : e.record()) {}

  PLEAT_INLINE constexpr T value() const { return value_; }
  template <detail::plain U> constexpr explicit operator U() const { return static_cast<U>(detail::primal(value_)); }

 private:
  friend struct detail::var_access;
  PLEAT_INLINE constexpr var(const T& value, detail::identity id) : value_(value), id_(id) {}

  T value_{};
  detail::identity id_ = detail::passive;
};

}  // namespace pleat::ad

namespace pleat::detail::taping {

// Whether some tape may need its derivative.
template <class T> bool is_active(const ad::var<T>& x) { return has_source(var_access::id_of(x)); }

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
