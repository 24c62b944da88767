// A whole matrix as inputs of a tape, and its gradient.
#pragma once

#include "../tape.hpp"
#include "scalars.hpp"

#include "../../core/begin.hpp"

namespace pleat::ad {

// Into a matrix that is used again, which saves allocating and zeroing one.
template <class T, class Values, class Vars>
void inputs(tape<T>& on, const Eigen::DenseBase<Values>& values, Eigen::PlainObjectBase<Vars>& made) {
  const auto& plain = values.eval();
  made.resize(plain.rows(), plain.cols());
  detail::identity id = detail::tape_access::recording_of(on).append_inputs(made.size());
  for (Eigen::Index column = 0; column < made.cols(); ++column)
    for (Eigen::Index row = 0; row < made.rows(); ++row)
      made.coeffRef(row, column) = detail::var_access::make(static_cast<T>(plain.coeff(row, column)), id++);
}

template <class T, class Values> auto inputs(tape<T>& on, const Eigen::DenseBase<Values>& values) {
  typename std::remove_cvref_t<decltype(values.derived().template cast<var<T>>())>::PlainObject made;
  ad::inputs(on, values, made);
  return made;
}

template <class T, class Vars> auto grads(const tape<T>& on, const Eigen::DenseBase<Vars>& xs) {
  return xs.derived().unaryExpr([&](const var<T>& x) { return on.grad(x); }).eval();
}

}  // namespace pleat::ad

#include "../../core/end.hpp"
