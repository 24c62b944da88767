// Views of Eigen's objects.
#include <utility>

#include <pleat/interop/eigen.hpp>

#include "checks.hpp"

using namespace pleat;

namespace {

using Eigen::MatrixXf;
using row_major = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Array> using view_type = decltype(view_of(std::declval<Array>()));

static_assert(std::same_as<view_type<MatrixXf&>, view<float, 2>>);
static_assert(std::same_as<view_type<const MatrixXf&>, view<const float, 2>>);
static_assert(std::same_as<view_type<Eigen::RowVector3d&>, view<double, 1>>);
static_assert(std::same_as<view_type<Eigen::Array<bool, 2, 2>&>, view<bool, 2>>);
static_assert(std::same_as<view_type<Eigen::Map<MatrixXf>>, view<float, 2>>);
static_assert(std::same_as<view_type<Eigen::Map<const MatrixXf>>, view<const float, 2>>);
static_assert(std::same_as<view_type<Eigen::Block<const MatrixXf>&>, view<const float, 2>>);
static_assert(std::same_as<view_type<Eigen::Transpose<const MatrixXf>&>, view<const float, 2>>);
static_assert(std::same_as<view_type<Eigen::Block<Eigen::Map<MatrixXf>>>, view<float, 2>>);
static_assert(std::same_as<view_type<Eigen::Ref<MatrixXf>>, view<float, 2>>);
static_assert(std::same_as<view_type<Eigen::Ref<const MatrixXf>&>, view<const float, 2>>);
static_assert(std::same_as<view_type<const Eigen::MatrixBase<MatrixXf>&>, view<const float, 2>>);

// Against the addresses that Eigen's own evaluator gives.
template <class Matrix> bool is_viewed(Matrix&& matrix) {
  const int rows = static_cast<int>(matrix.rows()), columns = static_cast<int>(matrix.cols());
  const auto at = [&](auto... i) -> auto& { return matrix(i...); };
  if constexpr (view_type<Matrix>::rank == 1)
    return is_same_memory(view_of(std::forward<Matrix>(matrix)), {rows * columns}, at);
  else
    return is_same_memory(view_of(std::forward<Matrix>(matrix)), {rows, columns}, at);
}

template <class Matrix> void check_parts() {
  Matrix m(5, 7);
  CHECK(is_viewed(m));
  CHECK(is_viewed(m.array()));
  CHECK(is_viewed(m.transpose()));
  CHECK(is_viewed(m.block(1, 2, 3, 4)));
  CHECK(is_viewed(m.block(1, 2, 1, 4)));
  CHECK(is_viewed(m.template block<1, 4>(1, 2)));
  CHECK(is_viewed(m.block(1, 2, 3, 4).transpose().bottomRows(2)));
  CHECK(is_viewed(m.row(3)));
  CHECK(is_viewed(m.col(2).segment(1, 3)));
  CHECK(is_viewed(m.diagonal(1)));
  CHECK(is_viewed(m.block(5, 0, 0, 7)));
  CHECK(is_viewed(Eigen::Ref<Matrix>(m.block(1, 1, 2, 3))));

  const Eigen::Ref<const Matrix> constant = m.block(1, 1, 2, 3);
  CHECK(is_same_memory(view_of(constant), {2, 3}, [&](int i, int j) -> auto& { return m(i + 1, j + 1); }));
  CHECK(is_same_memory(view_of(std::as_const(m).row(1)), {7}, [&](int j) -> auto& { return m(1, j); }));

  Matrix empty;
  CHECK(is_viewed(empty));
  CHECK(is_viewed(empty.diagonal()));
}

TEST_CASE("An Eigen matrix and its parts are indexed (row, column) in either storage order") {
  check_parts<MatrixXf>();
  check_parts<row_major>();
}

TEST_CASE("An Eigen map keeps its inner and outer strides") {
  float numbers[100];
  using stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  CHECK(is_viewed(Eigen::Map<Eigen::Matrix3f>(numbers)));
  CHECK(is_viewed(Eigen::Map<MatrixXf, 0, stride>(numbers, 3, 4, stride(20, 2))));
  CHECK(is_viewed(Eigen::Map<row_major, 0, stride>(numbers, 3, 4, stride(20, 2))));
  CHECK(is_viewed(Eigen::Map<row_major, 0, stride>(numbers + 99, 3, 4, stride(-20, -2))));
  CHECK(is_viewed(Eigen::Map<MatrixXf, 0, Eigen::InnerStride<3>>(numbers, 3, 4)));
  CHECK(is_viewed(Eigen::Map<Eigen::VectorXf, 0, Eigen::InnerStride<>>(numbers, 9, Eigen::InnerStride<>(5))));
}

TEST_CASE("An Eigen matrix is viewed through reshapes, wrappers and diagonals") {
  MatrixXf m(6, 4);
  CHECK(is_viewed(m.reshaped(8, 3)));
  CHECK(is_viewed(m.reshaped()));
  CHECK(is_viewed(m(Eigen::seq(1, 4), Eigen::seq(2, 3))));
  CHECK(is_viewed(m.array().transpose().matrix()));
  CHECK(is_same_memory(view_of(std::as_const(m).diagonal(-1)), {4}, [&](int i) -> auto& { return m(i + 1, i); }));

  // Its innerStride() forgets the map's.
  Eigen::Map<MatrixXf, 0, Eigen::Stride<6, 2>> every_other_row(m.data(), 3, 4);
  CHECK(is_viewed(every_other_row.diagonal()));
  CHECK(is_viewed(every_other_row.diagonal(1).transpose()));
}

}  // namespace
