// Derivatives of a callable, each on a tape of its own. The callable takes a const std::vector of numbers.
#pragma once

#include <algorithm>
#include <vector>

#include "jacobian.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

template <class T> std::vector<std::vector<T>> split_rows(const std::vector<T>& all, std::size_t rows) {
  std::vector<std::vector<T>> split(rows);
  const std::size_t columns = rows == 0 ? 0 : all.size() / rows;
  for (std::size_t i = 0; i < rows; ++i) split[i].assign(all.data() + i * columns, all.data() + (i + 1) * columns);
  return split;
}

// Forward over reverse: the tangent of the gradient.
template <class T, class F>
std::vector<T> gradient_tangent(ad::tape<ad::dual<T>>& tape, F& f, const std::vector<ad::dual<T>>& at) {
  tape.clear();
  const std::vector inputs = tape.inputs(at);
  tape.backward(f(inputs));
  std::vector<T> tangents(at.size());
  std::ranges::transform(inputs, tangents.begin(), [&](const auto& x) { return tape.grad(x).tangent(); });
  return tangents;
}

}  // namespace pleat::detail::taping

namespace pleat::ad {

template <class T = double, class F> std::pair<T, std::vector<T>> value_and_gradient(F&& f, const std::vector<T>& x) {
  tape<T> own;
  const std::vector inputs = own.inputs(x);
  const var<T> y = f(inputs);
  own.backward(y);
  return {y.value(), own.grads(inputs)};
}

template <class T = double, class F> std::vector<T> gradient(F&& f, const std::vector<T>& x) {
  return ad::value_and_gradient(f, x).second;
}

inline namespace PLEAT_ISA {

// `f` returns a range of numbers. Element [i][j] is the slope of result i in x[j].
template <class T = double, class F> std::vector<std::vector<T>> jacobian(F&& f, const std::vector<T>& x) {
  tape<T> own;
  const std::vector inputs = own.inputs(x);
  std::vector<var<T>> results;
  for (const auto& y : f(inputs)) results.push_back(y);
  std::vector<T> rows(results.size() * x.size());
  ad::jacobian(own, results, inputs, rows);
  return detail::split_rows(rows, results.size());
}

}  // namespace PLEAT_ISA

// The Hessian at x times `direction`, from one recording. `f` must be generic.
template <class T = double, class F>
std::vector<T> hessian_times(F&& f, const std::vector<T>& x, const std::vector<T>& direction) {
  if (direction.size() != x.size())
    pleat::detail::fail("hessian_times is given a point of %zu numbers but a direction of %zu", x.size(),
                        direction.size());
  std::vector<dual<T>> at(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) at[i] = dual<T>(x[i], direction[i]);
  tape<dual<T>> own;
  return detail::gradient_tangent(own, f, at);
}

template <class T = double, class F> std::vector<std::vector<T>> hessian(F&& f, const std::vector<T>& x) {
  std::vector<dual<T>> at(x.begin(), x.end());
  tape<dual<T>> own;
  std::vector<std::vector<T>> rows(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    at[i] = dual<T>(x[i], 1);
    rows[i] = detail::gradient_tangent(own, f, at);
    at[i] = x[i];
  }
  return rows;
}

}  // namespace pleat::ad

#include "../core/end.hpp"
