// One type for every dense operand, so that a kernel is compiled once per scalar rather than once per expression.
#pragma once

#include "scalars.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

using Eigen::Index;

template <class X> struct grid {
  X* data;
  Index rows, columns, row_step, column_step;

  X& operator()(Index row, Index column) const { return data[row * row_step + column * column_step]; }
  Index size() const { return rows * columns; }

  grid<const X> read_only() const { return {data, rows, columns, row_step, column_step}; }
  grid transposed() const { return {data, columns, rows, column_step, row_step}; }
  grid upside_down() const { return {&(*this)(rows - 1, 0), rows, columns, -row_step, column_step}; }
};

template <class Matrix>
concept in_memory = (Matrix::Flags & Eigen::DirectAccessBit) != 0;

template <class Matrix> auto grid_of(Matrix& m) {
  return grid<std::remove_pointer_t<decltype(m.data())>>{m.data(), m.rows(), m.cols(), m.rowStride(), m.colStride()};
}

// The operand itself if it lies in memory, and otherwise a copy that does.
template <class Operand> decltype(auto) stored(const Operand& operand) {
  if constexpr (requires { operand.toDenseMatrix(); })
    return operand.toDenseMatrix();
  else if constexpr (in_memory<Operand>)
    return operand;
  else
    return typename Operand::PlainObject(operand);
}

template <class Destination, class Kernel> void update_in_memory(Destination& destination, const Kernel& kernel) {
  if constexpr (in_memory<Destination>) {
    kernel(grid_of(destination));
  } else {
    typename Destination::PlainObject copy = destination;
    kernel(grid_of(copy));
    destination = copy;
  }
}

}  // namespace pleat::detail::taping

#include "../../core/end.hpp"
