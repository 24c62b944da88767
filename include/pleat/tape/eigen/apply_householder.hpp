// Makes a matrix's applyHouseholderOnTheLeft and OnTheRight keep the derivative of a tau whose value is 0.
#pragma once

#include "no_derivative.hpp"

#include "../../core/begin.hpp"

namespace pleat::detail::taping {

// Eigen skips a reflection whose tau is 0. This goes between a matrix and its MatrixBase, and hides those two members.
template <class Derived> class reflectable_matrix : public Eigen::MatrixBase<Derived> {
  using matrix_base = Eigen::MatrixBase<Derived>;
  using entry = typename matrix_base::Scalar;

 public:
  using matrix_base::operator=;
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it returns what Eigen's does.
  Derived& operator=(const reflectable_matrix& other) {
    return matrix_base::operator=(static_cast<const matrix_base&>(other));
  }

  template <class Essential>
  void applyHouseholderOnTheLeft(const Essential& essential, const entry& tau, entry* workspace) {
    if (!is_skipped_wrongly(tau)) return matrix_base::applyHouseholderOnTheLeft(essential, tau, workspace);
    const auto at = [&](Eigen::Index row, Eigen::Index column) -> entry& { return this->coeffRef(row, column); };
    reflect_columns(at, this->cols(), essential, tau);
  }

  template <class Essential>
  void applyHouseholderOnTheRight(const Essential& essential, const entry& tau, entry* workspace) {
    if (!is_skipped_wrongly(tau)) return matrix_base::applyHouseholderOnTheRight(essential, tau, workspace);
    const auto at = [&](Eigen::Index column, Eigen::Index row) -> entry& { return this->coeffRef(row, column); };
    reflect_columns(at, this->rows(), essential.conjugate(), tau);
  }

 protected:
  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): Eigen puts other classes between this and Derived.
  constexpr reflectable_matrix() = default;
  constexpr reflectable_matrix(const reflectable_matrix&) = default;
  // NOLINTEND(bugprone-crtp-constructor-accessibility)
  ~reflectable_matrix() = default;

 private:
  static bool is_skipped_wrongly(const entry& tau) { return tau == entry(0) && moves(tau); }

  // Multiplies by I - tau v v*, where v is 1 followed by `essential`.
  static void reflect_columns(const auto& at, Eigen::Index columns, const auto& essential, const entry& tau) {
    for (Eigen::Index column = 0; column < columns; ++column) {
      entry product = at(0, column);
      for (Eigen::Index i = 0; i < essential.size(); ++i)
        product += Eigen::numext::conj(essential.coeff(i)) * at(i + 1, column);
      product *= tau;
      at(0, column) -= product;
      for (Eigen::Index i = 0; i < essential.size(); ++i) at(i + 1, column) -= essential.coeff(i) * product;
    }
  }
};

}  // namespace pleat::detail::taping

template <class Derived>
  requires(pleat::detail::taping::real_or_complex_scalar<typename Eigen::internal::traits<Derived>::Scalar> &&
           (Eigen::internal::traits<Derived>::Flags & Eigen::LvalueBit) != 0)
struct Eigen::internal::dense_xpr_base<Derived, Eigen::MatrixXpr> {
  using type = pleat::detail::taping::reflectable_matrix<Derived>;
};

#include "../../core/end.hpp"
