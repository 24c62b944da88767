// What bulk records of matrices share: taking operands apart into values and slots, and passing adjoints back.
#pragma once

#include "grid.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

template <class T> using plain_matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T> using matrix_map = Eigen::Map<plain_matrix<T>>;

// Those whose values Eigen has kernels for.
template <class Number>
concept has_bulk_records = recorded<Number> && std::floating_point<typename Number::value_type>;

// With fewer multiplications than this, a statement for each is faster than a bulk record.
inline constexpr Index least_bulk_work = 128;

template <class To, class X> void add_operands(To& to, grid<const X> m) {
  if constexpr (recorded<X>)
    for (Index column = 0; column < m.columns && !to.is_settled(); ++column)
      for (Index row = 0; row < m.rows && !to.is_settled(); ++row) to.add_operand(var_access::id_of(m(row, column)));
}

template <class T> matrix_map<T> take_matrix(arena& memory, Index rows, Index columns) {
  return {memory.take<T>(rows * columns).data(), rows, columns};
}

// Faster than Eigen's allFinite(). It also says no to a sum that overflows, which only costs a slower path.
template <class T> bool surely_finite(const matrix_map<T>& m) { return is_a_finite_number(m.sum()); }

// Which entries of an operand are read. The rest count as constants: 0, or 1 on a unit diagonal.
enum class part : std::uint8_t { whole, lower, unit_lower };

constexpr Index first_row(part read, Index column) {
  return read == part::whole ? 0 : read == part::lower ? column : column + 1;
}

// Where the adjoints of an operand's entries lie.
struct slot_matrix {
  Index rows = 0, columns = 0;
  part read = part::whole;
  slot first = 0;                // If they are consecutive, as for inputs made together or another record's results.
  const slot* listed = nullptr;  // If not. Either way by columns; with neither, every entry is passive.

  bool passive() const { return first == 0 && !listed; }

  template <class T, class Shares> void add(adjoint_view<T> adjoints, const Shares& shares) const {
    if (passive()) return;
    std::size_t index = 0;
    for (Index column = 0; column < columns; ++column)
      for (Index row = first_row(read, column); row < rows; ++row) {
        const std::size_t at = listed ? listed[index] : first + index;
        if (at != 0) adjoints[at] += shares(row, column);
        ++index;
      }
  }

  // Adds sign * left * right.
  template <class T, class Left, class Right>
  void add_product(adjoint_view<T> adjoints, T sign, const Left& left, const Right& right, arena& scratch) const {
    if (passive()) return;
    if (left.cols() == 1)  // Not worth forming.
      return add(adjoints, [&](Index row, Index column) { return sign * left.coeff(row, 0) * right.coeff(0, column); });

    const bool in_place = !listed && read == part::whole && adjoints.stride == 1;
    const arena::scope temporary(scratch);
    matrix_map<T> sums =
        in_place ? matrix_map<T>(&adjoints[first], rows, columns) : take_matrix<T>(scratch, rows, columns);
    if (!in_place) sums.setZero();
    sums.noalias() += sign * left * right;
    if (!in_place) add(adjoints, sums);
  }
};

template <class T> struct kept_matrix {
  matrix_map<T> values;
  slot_matrix slots;
};

template <class T>
matrix_map<T> copy_of_adjoints(adjoint_view<T> adjoints, std::size_t first, Index rows, Index columns, arena& scratch) {
  matrix_map<T> copy = take_matrix<T>(scratch, rows, columns);
  for (Index i = 0; i < copy.size(); ++i) copy.coeffRef(i) = adjoints[first + i];
  return copy;
}

// With X = A^-1 B, the adjoint of B is W = A^-T times that of X, and the adjoint of A is -W X^T.
template <class T, class Solve>
auto reverse_of_solve(const kept_matrix<T>& a, const kept_matrix<T>& x, Solve solve_transposed) {
  return [a, x, solve = std::move(solve_transposed)](adjoint_view<T> adjoints, std::size_t first, arena& scratch) {
    matrix_map<T> weights = copy_of_adjoints(adjoints, first, x.values.rows(), x.values.cols(), scratch);
    solve(weights);
    x.slots.add(adjoints, weights);
    a.slots.add_product(adjoints, T(-1), weights, x.values.transpose(), scratch);
  };
}

// A bulk record in the making. What it has taken from the tape goes back unless it is finished. If no operand has a
// tape to go to, it records nothing.
template <class T> class dense_record {
 public:
  template <class... X>
  explicit dense_record(grid<const X>... operands)
      : chosen_([&](auto& to) { (add_operands(to, operands), ...); }),
        recording_(chosen_.tape()),
        memory_(recording_ ? recording_->storage : own_memory_),
        scratch_(recording_ ? recording_->scratch : own_memory_),
        start_(memory_.top()),
        temporaries_(scratch_) {}
  ~dense_record() { memory_.rewind(start_); }

  matrix_map<T> temporary(Index rows, Index columns) { return take_matrix<T>(scratch_, rows, columns); }

  template <class X> kept_matrix<T> keep(grid<const X> m, part read = part::whole) {
    kept_matrix<T> kept{take_matrix<T>(memory_, m.rows, m.columns), {}};
    if (read != part::whole) kept.values.setIdentity();
    kept.slots = take_apart(m, kept.values, read);
    return kept;
  }

  // Copies the values of `m`, and keeps its slots.
  template <class X> slot_matrix take_apart(grid<const X> m, matrix_map<T> values, part read = part::whole) {
    const auto for_each_entry = [&](const auto& visit) {
      std::size_t index = 0;
      for (Index column = 0; column < m.columns; ++column)
        for (Index row = first_row(read, column); row < m.rows; ++row) visit(row, column, index++);
      return index;
    };
    const auto id_at = [&](Index row, Index column) {
      if constexpr (recorded<X>)
        return var_access::id_of(m(row, column));
      else
        return passive;
    };

    const identity first = m.size() > 0 ? id_at(0, 0) : passive;
    identity gaps = 0;
    identity all_ids = passive;
    const std::size_t count = for_each_entry([&](Index row, Index column, std::size_t index) {
      values.coeffRef(row, column) = primal(m(row, column));
      gaps |= id_at(row, column) - (first + index);
      all_ids |= id_at(row, column);
    });
    if (recording_ == nullptr || all_ids == passive) return {};

    if (gaps == 0 && recording_->slot_of(first) != 0) return {m.rows, m.columns, read, recording_->slot_of(first)};
    slot* const slots = memory_.take<slot>(count).data();
    slot all_slots = 0;
    for_each_entry([&](Index row, Index column, std::size_t index) {
      slots[index] = recording_->slot_for_operand(id_at(row, column));
      all_slots |= slots[index];
    });
    if (all_slots == 0) return {};
    return {m.rows, m.columns, read, 0, slots};
  }

  template <class Reverse> void finish(grid<ad::var<T>> results, const matrix_map<T>& values, Reverse reverse) {
    identity id = recording_ ? recording_->append_bulk(results.size(), std::move(reverse)) : chosen_.unrecorded_id();
    const identity step = recording_ ? 1 : 0;
    start_ = memory_.top();
    for (Index column = 0; column < results.columns; ++column)
      for (Index row = 0; row < results.rows; ++row) {
        results(row, column) = var_access::make(values.coeff(row, column), id);
        id += step;
      }
  }

 private:
  arena own_memory_;
  tape_choice<T> chosen_;
  recording<T>* recording_;
  arena &memory_, &scratch_;
  arena::mark start_;
  arena::scope temporaries_;
};

}  // namespace pleat::detail::taping

#include "../../core/end.hpp"
