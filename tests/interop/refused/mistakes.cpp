// What view_of refuses to compile: see check.cmake. They share a file, since the headers take most of its time.
#include <Eigen/SparseCore>
#include <experimental/mdspan>

#include <pleat/core/buffer.hpp>
#include <pleat/interop/dlpack.hpp>
#include <pleat/interop/eigen.hpp>
#include <pleat/interop/mdspan.hpp>
#include <pleat/interop/opencv.hpp>
#include <pleat/interop/permuted.hpp>
#include <pleat/interop/vector.hpp>

using namespace pleat;
namespace md = std::experimental;

struct every_other : md::default_accessor<float> {
  float& access(float* data, std::size_t i) const { return data[2 * i]; }
};

struct layout_tiled {
  template <class Extents> struct mapping : md::layout_left::mapping<Extents> {
    static constexpr bool is_always_strided() { return false; }
  };
};

template <class Layout, class Accessor> using row = md::mdspan<float, md::dextents<int, 1>, Layout, Accessor>;

void mistakes(std::vector<bool>& bits, Eigen::MatrixXf& m, Eigen::SparseMatrix<float>& sparse, cv::Mat& mat,
              DLTensor& tensor, row<layout_tiled, md::default_accessor<float>> tiled,
              row<md::layout_left, every_other> skipping) {
  view_of(bits);                                    // refused: use std::vector<std::uint8_t>
  view_of(std::vector<float>(6));                   // refused: keep the vector in a variable
  view_of(std::vector<int>(6), {2, 3});             // refused: keep the vector in a variable
  view_of(tiled);                                   // refused: layout has no strides
  view_of(skipping);                                // refused: would bypass this mdspan's accessor
  view_of(Eigen::MatrixXf(2, 2));                   // refused: keep the matrix in a variable
  view_of(Eigen::Ref<const Eigen::MatrixXf>(m));    // refused: keep the matrix in a variable
  view_of(m + m);                                   // refused: assign it to a dense matrix
  view_of(m.reverse());                             // refused: assign it to a dense matrix
  view_of(m(2, Eigen::seq(0, 3, 2)));               // refused: assign it to a dense matrix
  view_of((m + m).transpose());                     // refused: assign it to a dense matrix
  view_of(sparse);                                  // refused: assign it to a dense matrix
  view_of(mat);                                     // refused: as in view_of<float, 2>(mat)
  view_of<float, 2>(cv::Mat::zeros(2, 2, CV_32F));  // refused: assign it to a cv::Mat
  view_of(&tensor);                                 // refused: as in view_of<float, 2>(t)
  permuted<0, 0>(view_of(m));                       // refused: list each of the view's dimensions once
}

// A mistake is reported once for each type, so each has its own.
template <class T> Eigen::MatrixX<T> made();
template <class T> const Eigen::MatrixX<T> made_const();
cv::Mat loaded();

void outlived(Eigen::MatrixXf& m) {
  const auto corner = view_of(made<float>().topLeftCorner(2, 2));
  const auto turned = view_of(made<double>().transpose().array());
  const auto copied = view_of(Eigen::Ref<const Eigen::MatrixXf>(m + m).col(0));
  const auto cropped = buffer<int, 1>{4}.crop({{0, 2}});
  corner(0, 0);                                                                // refused: may have outlived its memory
  detail::passed(turned);                                                      // refused: may have outlived its memory
  copied.with_origin({1});                                                     // refused: may have outlived its memory
  cropped.data();                                                              // refused: may have outlived its memory
  view_of(made_const<int>());                                                  // refused: keep the matrix in a variable
  view<int, 1> a = view_of(made<int>().row(0));                                // refused: could outlive its memory
  view<const float, 2> b = view_of<float, 2>(loaded()(cv::Rect(0, 0, 2, 2)));  // refused: could outlive its memory
  view<short, 1> c = buffer<short, 1>{4};                                      // refused: could outlive its memory
  view<long, 1> d = buffer<long, 1>{4}.with_origin({1});                       // refused: could outlive its memory
}
