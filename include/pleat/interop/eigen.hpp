// Views of Eigen's matrices, arrays, maps and blocks. See docs/arrays.md.
#pragma once

#include <Eigen/Core>

#include "../core/temporary_view.hpp"
#include "../core/view.hpp"

namespace pleat {
namespace detail {

template <class Derived> Derived* eigen_type_of(const Eigen::EigenBase<Derived>&);

// The type that an Eigen object really has, though it may be passed as a MatrixBase or derived from.
template <class A> using eigen_type = std::remove_pointer_t<decltype(detail::eigen_type_of(std::declval<A>()))>;

template <class A>
concept eigen_object = requires { typename eigen_type<A>; };

template <class M>
concept eigen_plain = std::is_base_of_v<Eigen::PlainObjectBase<M>, M>;

// Maps, blocks, Refs and most reshapes.
template <class M>
concept eigen_mapped = std::is_base_of_v<Eigen::MapBase<M, Eigen::ReadOnlyAccessors>, M>;

struct eigen_steps {
  Eigen::Index row, column;
};

// Only matrices and maps are read through the strides that they report. Other expressions may report wrong ones, as
// the diagonal of a map with an inner stride and a row sliced by seq() do, so each kind is worked out or left out.
template <class M> struct eigen_layout {};

template <class M>
concept eigen_strided = requires(const M& m) { eigen_layout<std::remove_const_t<M>>::steps(m); };

template <eigen_strided M> eigen_steps steps_of(const M& m) { return eigen_layout<M>::steps(m); }

template <class M>
  requires eigen_plain<M> || eigen_mapped<M>
struct eigen_layout<M> {
  static eigen_steps steps(const M& m) { return {m.rowStride(), m.colStride()}; }
};

template <eigen_strided M> struct eigen_layout<Eigen::ArrayWrapper<M>> {
  static eigen_steps steps(const auto& m) { return detail::steps_of(m.nestedExpression()); }
};

template <eigen_strided M> struct eigen_layout<Eigen::MatrixWrapper<M>> : eigen_layout<Eigen::ArrayWrapper<M>> {};

template <eigen_strided M> struct eigen_layout<Eigen::Transpose<M>> {
  static eigen_steps steps(const auto& m) {
    const eigen_steps nested = detail::steps_of(m.nestedExpression());
    return {nested.column, nested.row};
  }
};

template <eigen_strided M, int Which> struct eigen_layout<Eigen::Diagonal<M, Which>> {
  static eigen_steps steps(const auto& m) {
    const eigen_steps nested = detail::steps_of(m.nestedExpression());
    return {nested.row + nested.column, 0};
  }
};

// A Ref to const holds a copy of whatever it cannot point at.
template <class M> inline constexpr bool eigen_may_own = eigen_plain<M>;
template <class M, int Options, class Stride>
inline constexpr bool eigen_may_own<Eigen::Ref<const M, Options, Stride>> = true;

// Whether this is a block, a transpose or the like of something that may own its elements. A map does not.
template <class M> constexpr bool is_part_of_owner() {
  if constexpr (requires(const M& m) { m.nestedExpression(); }) {
    using Whole = std::remove_cvref_t<decltype(std::declval<const M&>().nestedExpression())>;
    return eigen_may_own<Whole> || is_part_of_owner<Whole>();
  } else {
    return false;
  }
}

template <class M> auto view_of_eigen(M& matrix) {
  constexpr bool is_writable = !std::is_const_v<M> && (int{M::Flags} & Eigen::LvalueBit) != 0;
  using T = std::conditional_t<is_writable, typename M::Scalar, const typename M::Scalar>;
  T* const data = matrix.size() == 0 ? nullptr : matrix.data();  // Some take the address of their first element.
  const eigen_steps steps = detail::steps_of(matrix);
  if constexpr (M::IsVectorAtCompileTime)
    return view<T, 1>{data, {matrix.size()}, {M::ColsAtCompileTime == 1 ? steps.row : steps.column}};
  else
    return view<T, 2>{data, {matrix.rows(), matrix.cols()}, {steps.row, steps.column}};
}

}  // namespace detail

// A view indexed (row, column) whatever the storage order, or of rank 1 if the type is a vector's.
template <detail::eigen_object Matrix> auto view_of(Matrix&& matrix) {
  using M = detail::eigen_type<Matrix>;
  constexpr bool is_strided = detail::eigen_strided<M>;
  static_assert(is_strided,
                "pleat: this Eigen expression has no storage to view; assign it to a dense matrix, and view that");
  if constexpr (is_strided) {
    static_assert(std::is_lvalue_reference_v<Matrix> || !detail::eigen_may_own<M>,
                  "pleat: a view of a temporary matrix would dangle; keep the matrix in a variable");
    if constexpr (!std::is_lvalue_reference_v<Matrix> && detail::is_part_of_owner<M>())
      return detail::temporary_view(detail::view_of_eigen(matrix.derived()));
    else
      return detail::view_of_eigen(matrix.derived());
  }
}

}  // namespace pleat
