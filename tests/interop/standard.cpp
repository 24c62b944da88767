// Views of the standard library's arrays: spans, vectors and mdspans.
#include <experimental/mdspan>

#include <pleat/interop/mdspan.hpp>
#include <pleat/interop/permuted.hpp>
#include <pleat/interop/vector.hpp>

#include "checks.hpp"
#include "reference/view_of.hpp"

using namespace pleat;
namespace md = std::experimental;

namespace {

template <class Array> using view_type = decltype(view_of(std::declval<Array>()));

static_assert(std::same_as<view_type<std::span<float>>, view<float, 1>>);
static_assert(std::same_as<view_type<const std::span<bool, 3>&>, view<bool, 1>>);
static_assert(std::same_as<view_type<std::span<const float>>, view<const float, 1>>);
static_assert(std::same_as<view_type<std::vector<short>&>, view<short, 1>>);
static_assert(std::same_as<view_type<const std::vector<short>&>, view<const short, 1>>);
static_assert(std::same_as<view_type<const md::mdspan<int, md::dextents<int, 3>>&>, view<int, 3>>);
static_assert(std::same_as<view_type<md::mdspan<const int, md::extents<int, 2, 2>>>, view<const int, 2>>);

constexpr int digits[] = {0, 1, 2, 3, 4, 5};
static_assert(view_of(std::span(digits), {3, 2})(1, 1) == 4);

constexpr auto turned = permuted<1, 2, 0>(view_of(std::span(digits), {1, 3, 2}).with_origin({7, 8, 9}));
static_assert(turned.region() == box<3>{{8, 11}, {9, 11}, {7, 8}} && turned(10, 9, 7) == 2 && turned(8, 10, 7) == 3);

TEST_CASE("A span or a vector is viewed in place, as it is or in a shape") {
  std::vector<float> numbers(24);
  const std::span<float> middle = std::span(numbers).subspan(2, 6);
  CHECK(is_same_memory(view_of(numbers), {24}, [&](int i) -> auto& { return numbers[i]; }));
  CHECK(is_same_memory(view_of(middle), {6}, [&](int i) -> auto& { return numbers[2 + i]; }));
  CHECK(is_same_memory(view_of(middle, {3, 2}), {3, 2}, [&](int x, int y) -> auto& { return middle[x + 3 * y]; }));
  CHECK(is_same_memory(view_of(std::as_const(numbers), {4U, 3, std::size_t{2}}), {4, 3, 2},
                       [&](int x, int y, int z) -> auto& { return numbers[x + 4 * y + 12 * z]; }));

  std::vector<float> nothing;
  CHECK(view_of(nothing).extent(0) == 0);
  CHECK(view_of(nothing, {0, 5}).region() == box<2>{{0, 0}, {0, 5}});
}

TEST_CASE("A shape that is not the size of its span or vector throws") {
  std::vector<float> numbers(24);
  CHECK_ERROR(view_of(numbers, {5, 5}), "a shape of 25 elements, but is given 24");
  CHECK_ERROR(view_of(std::span(numbers), {23}), "a shape of 23 elements, but is given 24");
  CHECK_ERROR(view_of(numbers, {-4, -6}), "extent -4");
  CHECK_ERROR(view_of(numbers, {(std::size_t{1} << 63) + 12, 2}), "coordinates have 32 bits");
}

// Its first element is not at the start of its memory.
struct layout_backwards {
  template <class Extents> struct mapping : md::layout_left::mapping<Extents> {
    using layout_type = layout_backwards;
    using md::layout_left::mapping<Extents>::mapping;

    int operator()(int i) const { return this->extents().extent(0) - 1 - i; }
    int stride(std::size_t) const { return -1; }
  };
};

TEST_CASE("An mdspan keeps its indices in every layout") {
  double numbers[60] = {};
  const auto check = [](auto array) {
    CHECK(is_same_memory(view_of(array), {2, 3, 4}, [&](auto... i) -> auto& { return array[std::array{i...}]; }));
  };
  using extents = md::dextents<std::size_t, 3>;
  check(md::mdspan(numbers, 2, 3, 4));
  check(md::mdspan<double, md::extents<short, 2, 3, 4>, md::layout_left>(numbers));
  check(md::mdspan(numbers + 0, md::layout_stride::mapping(extents(2, 3, 4), std::array{2, 20, 5})));
  check(md::submdspan(md::mdspan(numbers, 3, 4, 5), std::tuple(1, 3), std::tuple(0, 3), std::tuple(1, 5)));

  const md::mdspan<double, md::dextents<int, 1>, layout_backwards> backwards(numbers, 5);
  CHECK(is_same_memory(view_of(backwards), {5}, [&](int i) -> auto& { return numbers[4 - i]; }));
  CHECK(&view_of(md::mdspan<double, md::extents<int>>(numbers + 3))() == numbers + 3);
  CHECK(view_of(md::mdspan(numbers, 3, 0)).region() == box<2>{{0, 3}, {0, 0}});
  CHECK_ERROR(view_of(md::mdspan(numbers, std::size_t{1} << 31, 0)), "extent 2147483648");
}

TEST_CASE("view_of leaves other types to functions of the same name") {
  float numbers[3] = {};
  reference::grid<float, 1> grid{};
  grid.data = numbers;
  grid.extent[0] = 3;
  CHECK(is_same_memory(view_of(grid), {3}, [&](int i) -> auto& { return numbers[i]; }));
}

}  // namespace
