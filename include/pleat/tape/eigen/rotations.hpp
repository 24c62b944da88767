// Takes over the rotations that Eigen makes constant at an angle of 0, which is where an optimisation starts.
#pragma once

#include "no_derivative.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

template <class Number> using matrix3 = Eigen::Matrix<Number, 3, 3>;

// The matrix that takes w to the cross product of v and w.
template <class Number> matrix3<Number> cross_matrix(const Eigen::Matrix<Number, 3, 1>& v) {
  matrix3<Number> m = matrix3<Number>::Zero();
  for (Index i = 0; i < 3; ++i) {
    m((i + 2) % 3, (i + 1) % 3) = v(i);
    m((i + 1) % 3, (i + 2) % 3) = -v(i);
  }
  return m;
}

// sin(x) / x, from the square of x. The quotient's derivatives cancel near 0, so there it is a series.
template <class Number> Number sinc_of_root(const Number& square) {
  if (square > 1) return sin(sqrt(square)) / sqrt(square);
  constexpr int terms = 11;
  Number total = 1;
  for (int k = terms; k > 0; --k) total = 1 - total * square / (2 * k * (2 * k + 1));
  return total;
}

// By Rodrigues' formula, for a vector whose length is the angle.
template <class Number> matrix3<Number> rotation_about(const Eigen::Matrix<Number, 3, 1>& v) {
  const Number square = v.squaredNorm();
  const Number half = sinc_of_root<Number>(square / 4);
  const matrix3<Number> cross = cross_matrix(v);
  return matrix3<Number>::Identity() + sinc_of_root(square) * cross +
         Number(half * half / 2) * matrix3<Number>(cross * cross);
}

}  // namespace pleat::detail::taping

namespace Eigen {

template <pleat::detail::taping::eigen_scalar Number>
class AngleAxis<Number> : public RotationBase<AngleAxis<Number>, 3> {
 public:
  using Scalar = Number;
  using Matrix3 = Matrix<Scalar, 3, 3>;
  using Vector3 = Matrix<Scalar, 3, 1>;
  using QuaternionType = Quaternion<Scalar>;
  enum { Dim = 3 };

  AngleAxis() = default;
  template <class Axis> AngleAxis(const Scalar& by, const MatrixBase<Axis>& about) : axis_(about), angle_(by) {}
  template <class Q> explicit AngleAxis(const QuaternionBase<Q>& q) { *this = q; }
  template <class M> explicit AngleAxis(const MatrixBase<M>& m) { *this = m; }
  template <class Other>
  explicit AngleAxis(const AngleAxis<Other>& other)
      : axis_(other.axis().template cast<Scalar>()), angle_(other.angle()) {}
  static AngleAxis Identity() { return {0, Vector3::UnitX()}; }

  template <class Q> AngleAxis& operator=(const QuaternionBase<Q>& q) {
    const Scalar length = hypot(q.x(), q.y(), q.z());
    if (length == 0) return take_no_rotation(pleat::detail::taping::moving_entry(q.vec()));
    const int side = q.w() < 0 ? -1 : 1;
    angle_ = 2 * atan2(length, side * q.w());
    axis_ = q.vec() / Scalar(side * length);
    return *this;
  }
  template <class M> AngleAxis& operator=(const MatrixBase<M>& m) { return fromRotationMatrix(m); }
  template <class M> AngleAxis& fromRotationMatrix(const MatrixBase<M>& m) { return *this = QuaternionType(m); }

  Scalar angle() const { return angle_; }
  Scalar& angle() { return angle_; }
  const Vector3& axis() const { return axis_; }
  Vector3& axis() { return axis_; }

  using RotationBase<AngleAxis, 3>::operator*;
  QuaternionType operator*(const AngleAxis& other) const { return *this * QuaternionType(other); }
  QuaternionType operator*(const QuaternionType& q) const { return QuaternionType(*this) * q; }
  friend QuaternionType operator*(const QuaternionType& q, const AngleAxis& turn) { return q * QuaternionType(turn); }

  AngleAxis inverse() const { return {-angle_, axis_}; }
  template <class Other> AngleAxis<Other> cast() const { return AngleAxis<Other>(*this); }

  Matrix3 toRotationMatrix() const {
    const Scalar cosine = cos(angle_);
    Matrix3 m = Scalar(sin(angle_)) * pleat::detail::taping::cross_matrix(axis_);
    m.noalias() += Vector3(Scalar(1 - cosine) * axis_) * axis_.transpose();
    m.diagonal().array() += cosine;
    return m;
  }

  bool isApprox(const AngleAxis& other, const Scalar& precision = NumTraits<Scalar>::dummy_precision()) const {
    return internal::isApprox(angle_, other.angle_, precision) && axis_.isApprox(other.axis_, precision);
  }

 private:
  AngleAxis& take_no_rotation(const Scalar& source) {
    const auto refused = [&](int value) {
      return pleat::detail::taping::no_derivative(
          static_cast<pleat::detail::taping::primal_type<Scalar>>(value), source,
          "the angle and the axis of no rotation have no derivative; keep the quaternion, or there take twice its "
          "vec() over its w() for the angle times the axis");
    };
    angle_ = refused(0);
    axis_ = Vector3(refused(1), refused(0), refused(0));
    return *this;
  }

  Vector3 axis_;
  Scalar angle_;
};

#if EIGEN_VERSION_AT_LEAST(3, 4, 90)

template <pleat::detail::taping::eigen_scalar Number>
class SkewSymmetricMatrix3<Number> : public SkewSymmetricBase<SkewSymmetricMatrix3<Number>> {
 public:
  using SkewSymmetricVectorType = Matrix<Number, 3, 1>;
  using Nested = const SkewSymmetricMatrix3&;

  SkewSymmetricMatrix3() = default;
  SkewSymmetricMatrix3(const Number& x, const Number& y, const Number& z) : vector_(x, y, z) {}
  template <class V> explicit SkewSymmetricMatrix3(const MatrixBase<V>& v) : vector_(v) {}
  template <class S> SkewSymmetricMatrix3(const SkewSymmetricBase<S>& other) : vector_(other.vector()) {}

  const SkewSymmetricVectorType& vector() const { return vector_; }
  SkewSymmetricVectorType& vector() { return vector_; }
  void setZero() { vector_.setZero(); }
  static SkewSymmetricMatrix3 Zero() { return {}; }
  Matrix<Number, 3, 3> exponential() const { return pleat::detail::taping::rotation_about(vector_); }

 private:
  SkewSymmetricVectorType vector_;
};

template <class Vector>
  requires pleat::detail::taping::eigen_scalar<typename Vector::Scalar>
class SkewSymmetricWrapper<Vector> : public SkewSymmetricBase<SkewSymmetricWrapper<Vector>> {
 public:
  using SkewSymmetricVectorType = Vector;
  using Nested = SkewSymmetricWrapper;

  explicit SkewSymmetricWrapper(Vector& v) : vector_(v) {}

  const Vector& vector() const { return vector_; }
  auto exponential() const { return pleat::detail::taping::rotation_about<typename Vector::Scalar>(vector_); }

 private:
  typename Vector::Nested vector_;
};

#endif

}  // namespace Eigen

#include "../../core/end.hpp"
