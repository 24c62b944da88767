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
  for (cv::Vec3i& pixel : photo) pixel = {count, -1, count * count}, ++count;
  const cv::Mat part = photo(cv::Rect(3, 1, width, height));
  std::vector<int> offset(width);
  for (int& number : offset) number = 1000 * ++count;

  const auto write = [&](view<int, 2> out) { pipeline<mix>(view_of<int, 3>(part), view_of(offset), out); };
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

}  // namespace
