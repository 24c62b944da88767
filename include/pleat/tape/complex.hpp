// std::complex of vars and duals, and its arithmetic with other numbers. The general template's quotient overflows
// with the square of the divisor, and it converts from nothing but its own parts.
#pragma once

#include <complex>

#include "rule.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// A var or a dual, but not an expression.
template <class X>
concept stored_number = floating<X> && std::same_as<X, number_of<X>>;

template <class X> struct part_type {
  using type = X;
};
template <class X> struct part_type<std::complex<X>> {
  using type = X;
};
template <class X> using part_of = typename part_type<X>::type;

template <class X>
concept is_complex = !std::same_as<X, part_of<X>>;

// Whether X, with the operand before it, makes a complex operation of ours.
template <class X, class Other>
concept complex_with =
    (is_complex<X> || is_complex<Other>) && operand<part_of<Other>> && operand_with<part_of<X>, part_of<Other>>;

template <class A, class B> using common_part = common_number<part_of<A>, part_of<B>>;
template <class A, class B> using common_complex = std::complex<common_part<A, B>>;

// One level down.
template <class N> using inner_complex = std::complex<typename N::value_type>;
template <class N> inner_complex<N> inner_value(const std::complex<N>& z) {
  return {z.real().value(), z.imag().value()};
}

// The real part of z times `slope`, with no value.
template <class N> auto real_change(const std::complex<N>& z, const inner_complex<N>& slope) {
  using real = typename N::value_type;
  return with_value<opcode::subtract>(real(0), with_value<opcode::multiply>(real(0), z.real(), slope.real()),
                                      with_value<opcode::multiply>(real(0), z.imag(), slope.imag()));
}

// The result of a function with a complex derivative, from its value and the changes that its operands make.
template <class N> struct complex_operand {
  const std::complex<N>& z;
  inner_complex<N> slope;
};
template <class N, class... Operands>
std::complex<N> complex_result(const inner_complex<N>& value, const Operands&... each) {
  const auto turned = [](const inner_complex<N>& slope) { return inner_complex<N>(slope.imag(), -slope.real()); };
  return {N(with_value<opcode::add>(value.real(), (... + real_change(each.z, each.slope)), 0)),
          N(with_value<opcode::add>(value.imag(), (... + real_change(each.z, turned(each.slope))), 0))};
}

template <class Z> Z reciprocal(const Z& z) { return Z(1) / z; }

template <class N> std::complex<N> complex_quotient(const std::complex<N>& a, const std::complex<N>& b) {
  const inner_complex<N> divisor = inner_value(b);
  const inner_complex<N> quotient = inner_value(a) / divisor;
  return complex_result<N>(quotient, complex_operand<N>{a, reciprocal(divisor)},
                           complex_operand<N>{b, -quotient / divisor});
}

}  // namespace pleat::detail::taping

template <pleat::detail::taping::stored_number N> class std::complex<N> {
 public:
  using value_type = N;

  complex() = default;
  constexpr complex(const N& real_part, const N& imaginary_part = N()) : real_(real_part), imag_(imaginary_part) {}
  template <pleat::detail::taping::operand X>
    requires std::convertible_to<X, N>
  constexpr complex(const X& x) : real_(x) {}
  template <std::convertible_to<N> X> constexpr complex(const complex<X>& z) : real_(z.real()), imag_(z.imag()) {}

  constexpr N real() const { return real_; }
  constexpr N imag() const { return imag_; }
  constexpr void real(const N& x) { real_ = x; }
  constexpr void imag(const N& x) { imag_ = x; }

  constexpr complex& operator+=(const N& x) { return *this = {real_ + x, imag_}; }
  constexpr complex& operator-=(const N& x) { return *this = {real_ - x, imag_}; }
  constexpr complex& operator*=(const N& x) { return *this = {real_ * x, imag_ * x}; }
  constexpr complex& operator/=(const N& x) { return *this = {real_ / x, imag_ / x}; }

  template <class X> constexpr complex& operator+=(const complex<X>& z) {
    return *this = {real_ + z.real(), imag_ + z.imag()};
  }
  template <class X> constexpr complex& operator-=(const complex<X>& z) {
    return *this = {real_ - z.real(), imag_ - z.imag()};
  }
  template <class X> constexpr complex& operator*=(const complex<X>& z) {
    return *this = {real_ * z.real() - imag_ * z.imag(), real_ * z.imag() + imag_ * z.real()};
  }
  template <class X> complex& operator/=(const complex<X>& z) {
    return *this = pleat::detail::taping::complex_quotient<N>(*this, z);
  }

  // libstdc++'s functions ask for this.
  constexpr complex __rep() const {
    return *this;
  }  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

 private:
  N real_;
  N imag_;
};

namespace pleat::ad {

// Operands of one type take the standard library's operators, which call the members above.

template <class A, detail::complex_with<A> B> constexpr auto operator+(const A& a, const B& b) {
  detail::common_complex<A, B> result = a;
  return result += b;
}
template <class A, detail::complex_with<A> B> constexpr auto operator-(const A& a, const B& b) {
  detail::common_complex<A, B> result = a;
  return result -= b;
}
template <class A, detail::complex_with<A> B> constexpr auto operator*(const A& a, const B& b) {
  if constexpr (detail::is_complex<A>) {
    detail::common_complex<A, B> result = a;
    return result *= b;
  } else {
    detail::common_complex<A, B> result = b;
    return result *= a;
  }
}
template <class A, detail::complex_with<A> B> constexpr auto operator/(const A& a, const B& b) {
  detail::common_complex<A, B> result = a;
  return result /= b;
}

template <class A, detail::complex_with<A> B> constexpr bool operator==(const A& a, const B& b) {
  const detail::common_complex<A, B> left = a;
  const detail::common_complex<A, B> right = b;
  return left.real() == right.real() && left.imag() == right.imag();
}

}  // namespace pleat::ad

#include "../core/end.hpp"
