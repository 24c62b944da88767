// Takes over Eigen's matrix products. Its own kernels cannot mix var with double, and would record every term.
#pragma once

#include "dense_record.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// What becomes of the destination.
enum class product_use : std::uint8_t { assign, add, subtract };

// Declines if a value is not finite, since a kernel would not let a zero adjoint contribute zero against it.
template <class T, class A, class B>
bool record_product(grid<ad::var<T>> out, grid<const A> a, grid<const B> b, product_use use) {
  const grid before = use == product_use::assign ? grid<const ad::var<T>>{} : out.read_only();
  dense_record<T> record(a, b, before);
  const kept_matrix<T> left = record.keep(a), right = record.keep(b);
  const T sign = use == product_use::subtract ? -1 : 1;

  matrix_map<T> values = record.temporary(out.rows, out.columns);
  const slot_matrix addend = record.take_apart(before, values);
  if (use == product_use::assign) values.setZero();
  values.noalias() += sign * left.values * right.values;
  if (!surely_finite(values)) return false;

  record.finish(out, values, [=](adjoint_view<T> adjoints, std::size_t first, arena& scratch) {
    const Index rows = left.values.rows(), columns = right.values.cols();
    const matrix_map<T> weights = adjoints.stride == 1 ? matrix_map<T>(&adjoints[first], rows, columns)
                                                       : copy_of_adjoints(adjoints, first, rows, columns, scratch);
    addend.add(adjoints, weights);
    right.slots.add_product(adjoints, sign, left.values.transpose(), weights, scratch);
    left.slots.add_product(adjoints, sign, weights, right.values.transpose(), scratch);
  });
  return true;
}

template <class Number, class A, class B>
void multiply(grid<Number> out, grid<const A> a, grid<const B> b, product_use use) {
  if constexpr (has_bulk_records<Number>)
    if (out.size() * a.columns >= least_bulk_work && record_product(out, a, b, use)) return;

  for (Index column = 0; column < out.columns; ++column) {
    for (Index row = 0; row < out.rows; ++row) {
      Number total = use == product_use::assign ? Number(0) : out(row, column);
      if (use == product_use::subtract)
        for (Index k = 0; k < a.columns; ++k) total -= a(row, k) * b(k, column);
      else
        for (Index k = 0; k < a.columns; ++k) total += a(row, k) * b(k, column);
      out(row, column) = total;
    }
  }
}

// In the form that Eigen asks of a generic_product_impl.
template <class Lhs, class Rhs> struct eigen_product {
  using Scalar = typename Eigen::Product<Lhs, Rhs>::Scalar;

  template <class Out> static void evalTo(Out& out, const Lhs& a, const Rhs& b) { run(out, a, b, product_use::assign); }
  template <class Out> static void addTo(Out& out, const Lhs& a, const Rhs& b) { run(out, a, b, product_use::add); }
  template <class Out> static void subTo(Out& out, const Lhs& a, const Rhs& b) {
    run(out, a, b, product_use::subtract);
  }

  template <class Out> static void scaleAndAddTo(Out& out, const Lhs& a, const Rhs& b, const Scalar& factor) {
    plain_matrix<Scalar> product(a.rows(), b.cols());
    evalTo(product, a, b);
    out += factor * product;
  }

 private:
  template <class Out> static void run(Out& out, const Lhs& a, const Rhs& b, product_use use) {
    const auto& left = stored(a);
    const auto& right = stored(b);
    update_in_memory(out, [&](grid<Scalar> entries) {
      multiply(entries, grid_of(left).read_only(), grid_of(right).read_only(), use);
    });
  }
};

}  // namespace pleat::detail::taping

namespace Eigen::internal {

// One for each of Eigen's own: a specialization over several shapes would be ambiguous with those.
template <class Lhs, class Rhs>
  requires pleat::detail::taping::involves_eigen_scalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemmProduct>
    : pleat::detail::taping::eigen_product<Lhs, Rhs> {};

template <class Lhs, class Rhs>
  requires pleat::detail::taping::involves_eigen_scalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemvProduct>
    : pleat::detail::taping::eigen_product<Lhs, Rhs> {};

template <class Lhs, class Rhs, int Tag>
  requires pleat::detail::taping::involves_eigen_scalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, TriangularShape, DenseShape, Tag>
    : pleat::detail::taping::eigen_product<Lhs, Rhs> {};

template <class Lhs, class Rhs, int Tag>
  requires pleat::detail::taping::involves_eigen_scalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, TriangularShape, Tag>
    : pleat::detail::taping::eigen_product<Lhs, Rhs> {};

template <class Lhs, class Rhs, int Tag>
  requires pleat::detail::taping::involves_eigen_scalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, SelfAdjointShape, DenseShape, Tag>
    : pleat::detail::taping::eigen_product<Lhs, Rhs> {};

template <class Lhs, class Rhs, int Tag>
  requires pleat::detail::taping::involves_eigen_scalar<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, SelfAdjointShape, Tag>
    : pleat::detail::taping::eigen_product<Lhs, Rhs> {};

}  // namespace Eigen::internal

#include "../../core/end.hpp"
