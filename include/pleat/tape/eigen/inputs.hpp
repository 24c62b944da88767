// A whole matrix as inputs of a tape, and its gradient.
#pragma once

#include "../tape.hpp"
#include "scalars.hpp"

namespace pleat::ad {

template <class T, class Values> auto inputs(tape<T>& on, const Eigen::DenseBase<Values>& values) {
  typename std::remove_cvref_t<decltype(values.derived().template cast<var<T>>())>::PlainObject made;
  made.resize(values.rows(), values.cols());
  const auto& plain = values.eval();
  detail::identity id = detail::tape_access::recording_of(on).append_inputs(made.size());
  for (Eigen::Index column = 0; column < made.cols(); ++column)
    for (Eigen::Index row = 0; row < made.rows(); ++row)
      made.coeffRef(row, column) = detail::var_access::make(static_cast<T>(plain.coeff(row, column)), id++);
  return made;
}

template <class T, class Vars> auto grads(const tape<T>& on, const Eigen::DenseBase<Vars>& xs) {
  return xs.derived().unaryExpr([&](const var<T>& x) { return on.grad(x); }).eval();
}

}  // namespace pleat::ad
