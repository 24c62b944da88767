// One pipeline, called on the memory of each library.
#include <experimental/mdspan>

#include <pleat/interop/dlpack.hpp>
#include <pleat/interop/eigen.hpp>
#include <pleat/interop/mdspan.hpp>
#include <pleat/interop/opencv.hpp>
#include <pleat/interop/vector.hpp>
#include <pleat/pleat.hpp>

#include "checks.hpp"

using namespace pleat;

namespace {

// No two coordinates play the same part, so a wrong order of indices shows.
constexpr void mix(graph& g) {
  const axis x{g, "x"}, y{g, "y"};
  const input<int, 3> colour{g, "colour"};
  const input<int, 1> offset{g, "offset"};
  const stage<int, 2> out{g, "out"};
  out(x, y) = colour(x, y, 0) + 2 * colour(x, y, 2) + offset(x);
  g.output(out);
}

TEST_CASE("A pipeline reads and writes other libraries' arrays in place") {
  constexpr int width = 19, height = 5;
  cv::Mat3i photo(height + 2, width + 3);
  int count = 0;
  for (cv::Vec3i& pixel : photo) {
    pixel = {count, -1, count * count};
    ++count;
  }
  const cv::Rect region(3, 1, width, height);
  std::vector<int> offset(width);
  for (int& number : offset) number = 1000 * ++count;

  const auto write = [&]<class Out>(Out&& out) {
    pipeline<mix>(view_of<int, 3>(photo(region)), view_of(offset), std::forward<Out>(out));
  };
  const auto is_written = [&](auto at) {
    for (int y = 0; y < height; ++y)
      for (int x = 0; x < width; ++x)
        if (at(x, y) != photo(y + 1, x + 3)[0] + 2 * photo(y + 1, x + 3)[2] + offset[x]) return false;
    return true;
  };

  std::vector<int> numbers(width * height);
  SECTION("an Eigen block") {
    Eigen::MatrixXi matrix = Eigen::MatrixXi::Zero(width + 2, height + 2);
    write(view_of(matrix.block(1, 1, width, height)));
    CHECK(is_written([&](int x, int y) { return matrix(x + 1, y + 1); }));
    CHECK(std::count(matrix.data(), matrix.data() + matrix.size(), 0) == matrix.size() - width * height);
  }
  SECTION("a row-major mdspan") {
    write(view_of(std::experimental::mdspan(numbers.data(), width, height)));
    CHECK(is_written([&](int x, int y) { return numbers[x * height + y]; }));
  }
  SECTION("a DLPack tensor") {
    std::int64_t shape[] = {height, width};
    write(view_of<int, 2>(DLTensor{numbers.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1}, shape, nullptr, 0}));
    CHECK(is_written([&](int x, int y) { return numbers[y * width + x]; }));
  }
  SECTION("the input's own memory, by way of another library") {
    CHECK_ERROR(write(view_of(Eigen::Map<Eigen::MatrixXi>(photo[1]->val, width, height))), "overlaps");
  }
}

constexpr void squares(graph& g) {
  const axis x{g, "x"};
  const input<float, 1> in{g, "in"};
  const stage<float, 1> out{g, "out"};
  out(x) = in(x)*in(x);
  g.output(out);
}

TEST_CASE("A gradient takes parts of temporaries, which last as long as the call") {
  Eigen::MatrixXf slopes = Eigen::MatrixXf::Ones(3, 2);
  const auto cotangent = [] {
    buffer<float, 1> weights{5};
    std::fill_n(weights.data(), 5, 10.0f);
    return weights;
  };
  gradient<squares, "in">(view_of(Eigen::Vector4f(1, 2, 3, 4).tail(3)), cotangent().crop({{0, 3}}),
                          accumulate(view_of(slopes.col(1))));
  CHECK(slopes.col(0) == Eigen::Vector3f(1, 1, 1));
  CHECK(slopes.col(1) == Eigen::Vector3f(41, 61, 81));
}

}  // namespace
