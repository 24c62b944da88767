// Products, determinants and inverses of small vectors and matrices.
#pragma once

#include "../core/trace_name.hpp"
#include "compound_functions.hpp"

namespace pleat {
namespace detail {

template <class... E>
concept vectors = compound_operands<E...> && (operand_of_kind<E, compound_kind::vector> && ...);

template <class E> inline constexpr int length_of_vector = parts_of<value_in_operand<E>>::count;

// As an expression with the numbers that all of `E` meet in.
template <class Vector, class... E> using vector_for = expr<vec<common_number_of<E...>, length_of_vector<Vector>>>;

// The determinant of the rows and columns whose bits are set, by expansion along the first such column.
template <class T, int N> constexpr expr<T> minor_of(const expr<mat<T, N, N>>& m, unsigned rows, unsigned columns) {
  if (columns == 0) return 1;
  const int column = std::countr_zero(columns);
  const unsigned other_columns = columns & (columns - 1);
  expr<T> total;
  for (int row = 0, count = 0; row < N; ++row) {
    if ((rows >> row & 1) == 0) continue;
    if (other_columns == 0) return m(row, column);
    const expr<T> term = m(row, column) * minor_of(m, rows & ~(1U << row), other_columns);
    if (count == 0)
      total = term;
    else if (count % 2 == 1)
      total -= term;
    else
      total += term;
    ++count;
  }
  return total;
}

template <int Rows, int Columns> constexpr bool is_small_square() {
  constexpr bool fits = Rows == Columns && Rows <= 4;
  static_assert(fits, "pleat: this function takes a square matrix of up to 4 x 4");
  return fits;
}

}  // namespace detail

template <class A, class B>
  requires detail::vectors<A, B>
constexpr auto dot(const A& a, const B& b) {
  const auto products = a * b;
  expr total = products[0];
  for (int i = 1; i < detail::length_of_vector<A>; ++i) total += products[i];
  return total;
}

// Of two numbers each, it is the single number a[0] b[1] - a[1] b[0].
template <class A, class B>
  requires detail::vectors<A, B>
constexpr auto cross(const A& a, const B& b) {
  constexpr int size = detail::length_of_vector<A>;
  static_assert((size == 2 || size == 3) && size == detail::length_of_vector<B>,
                "pleat: cross takes two vecs of 3 numbers, or of 2");
  const expr u = detail::vector_for<A, A, B>(a);
  const expr v = detail::vector_for<B, A, B>(b);
  if constexpr (size == 2)
    return expr(u[0] * v[1] - u[1] * v[0]);
  else
    return expr(vec{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]});
}

template <class A, class B>
  requires detail::vectors<A, B>
constexpr auto outer(const A& a, const B& b) {
  expr<mat<detail::common_number_of<A, B>, detail::length_of_vector<A>, detail::length_of_vector<B>>> product;
  for (int column = 0; column < detail::length_of_vector<B>; ++column) product[column] = a * b[column];
  return product;
}

// Its gradient at 0 is 0.
template <class T, int N> constexpr expr<T> length(const expr<vec<T, N>>& v) {
  const expr<T> square = dot(v, v);
  return select(square > 0, sqrt(square), square);
}

template <class T, int N> constexpr expr<vec<T, N>> normalize(const expr<vec<T, N>>& v) {
  return v * (1 / sqrt(dot(v, v)));
}

template <class A, class B>
  requires detail::compound_operands<A, B> && detail::matrix_product<A, B>
constexpr auto operator*(const A& a, const B& b) {
  using Right = detail::value_in_operand<B>;
  if constexpr (detail::compound_of_kind<Right, detail::compound_kind::matrix>) {
    return detail::part_by_part([&](const auto& column) { return a * column; }, b);
  } else {
    constexpr int size = detail::parts_of<detail::value_in_operand<A>>::count;
    static_assert(detail::vectors<B, expr<vec<int, 1>>> && detail::parts_of<Right>::count == size,
                  "pleat: in a matrix product, the right side has as many rows as the left has columns");
    expr total = a[0] * b[0];
    for (int i = 1; i < size; ++i) total += a[i] * b[i];
    return total;
  }
}

template <class T, int Rows, int Columns> constexpr auto transpose(const expr<mat<T, Rows, Columns>>& m) {
  expr<mat<T, Columns, Rows>> result;
  for (int c = 0; c < Columns; ++c)
    for (int r = 0; r < Rows; ++r) result(c, r) = m(r, c);
  return result;
}

template <class T, int Rows, int Columns> class trace<mat<T, Rows, Columns>> : public expr<T> {
  static_assert(Rows == Columns, "pleat: trace takes a square matrix");

 public:
  constexpr explicit trace(const expr<mat<T, Rows, Columns>>& m) : expr<T>(diagonal_sum(m)) {}
  using expr<T>::operator=;

 private:
  static constexpr expr<T> diagonal_sum(const expr<mat<T, Rows, Columns>>& m) {
    expr<T> total = m(0, 0);
    for (int i = 1; i < Rows; ++i) total += m(i, i);
    return total;
  }
};

template <detail::compound X> trace(const expr<X>&) -> trace<X>;

template <class T, int Rows, int Columns> constexpr auto determinant(const expr<mat<T, Rows, Columns>>& m) {
  constexpr unsigned all = (1U << Rows) - 1;
  if constexpr (detail::is_small_square<Rows, Columns>())
    return detail::minor_of(m, all, all);
  else
    return expr<T>(0);
}

// By cofactors, with no pivoting. That of a singular matrix has infinities or NaNs.
template <class T, int Rows, int Columns> constexpr auto inverse(const expr<mat<T, Rows, Columns>>& m) {
  static_assert(std::floating_point<T>, "pleat: this function takes floats; cast<float>() the integer first");
  expr<mat<T, Rows, Columns>> result;
  if constexpr (detail::is_small_square<Rows, Columns>()) {
    constexpr unsigned all = (1U << Rows) - 1;
    const expr<T> scale = 1 / determinant(m);
    for (int c = 0; c < Columns; ++c)
      for (int r = 0; r < Rows; ++r) {
        result(r, c) = detail::minor_of(m, all & ~(1U << c), all & ~(1U << r)) * scale;
        if ((r + c) % 2 == 1) result(r, c) = -result(r, c);
      }
  }
  return result;
}

}  // namespace pleat
