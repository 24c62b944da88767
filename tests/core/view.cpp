// Views, and the buffers that stand for them.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/core/buffer.hpp>
#include <pleat/run/overlap.hpp>

using namespace pleat;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr int digits[] = {0, 1, 2, 3, 4, 5};
constexpr view<const int, 2> dense{digits, {3U, std::size_t{2}}};

static_assert(dense(2, 0) == 2 && dense(0, 1) == 3 && dense.stride(1) == 3 && dense.extent(1) == 2);
static_assert(view<const int, 2>{digits + 5, {2, 3}, {-3, -1}}(1, 1) == 1);
static_assert(view<const int, 0>{digits + 4}() == 4 && view<const int, 0>{digits + 4, {}}() == 4);
static_assert(dense.with_origin({-1, INT_MAX - 2})(0, INT_MAX - 1) == 4);
static_assert(dense.with_origin({5, 7}).region() == box<2>{{5, 8}, {7, 9}});
static_assert(dense.crop({{1, 3}, {1, 2}})(2, 1) == 5 && dense.crop({{1, 3}, {1, 2}}).data() == digits + 4);
static_assert(dense.crop({{3, 3}, {2, 2}}).region().empty());

static_assert(std::is_convertible_v<view<int, 1>, view<const int, 1>>);
static_assert(!std::is_convertible_v<view<const int, 1>, view<int, 1>>);
static_assert(std::is_convertible_v<buffer<int, 1>&, view<int, 1>>);
static_assert(std::is_convertible_v<buffer<int, 1>&, view<const int, 1>>);
static_assert(!std::is_convertible_v<const buffer<int, 1>&, view<int, 1>>);
static_assert(!std::is_copy_constructible_v<buffer<int, 1>> && std::is_nothrow_move_constructible_v<buffer<int, 1>>);

TEST_CASE("A shape that coordinates or offsets cannot hold throws") {
  using row = view<const int, 1>;
  CHECK_THROWS_WITH(row(digits, {-1}), ContainsSubstring("dimension 0 cannot have origin 0 and extent -1"));
  CHECK_THROWS_WITH(row(digits, {1LL << 31}), ContainsSubstring("extent 2147483648"));
  CHECK_THROWS_WITH(row(digits, {4}, {INT64_MIN}), ContainsSubstring("overflows"));
  CHECK_THROWS_WITH(dense.with_origin({0, INT_MAX - 1}),
                    ContainsSubstring("dimension 1 cannot have origin 2147483646"));
  CHECK_THROWS_WITH(dense.with_origin({0, UINT64_MAX}), ContainsSubstring("dimension 1 cannot have origin"));
  CHECK_THROWS_WITH(dense.crop({{0, 3}, {1, 3}}), ContainsSubstring("dimension 1, which is [0, 2), to [1, 3)"));
  CHECK_THROWS_WITH((box<2>{{0, 3}}), ContainsSubstring("one {begin, end} for each of its dimensions"));
  CHECK_THROWS_WITH((buffer<int, 3>{INT_MAX, INT_MAX, 4}), ContainsSubstring("overflows"));
  CHECK_THROWS_WITH((buffer<int, 1>{box<1>{{3, 1}}}), ContainsSubstring("origin 3 and extent -2"));
}

TEST_CASE("A buffer is dense, aligned and zeroed") {
  const buffer<double, 2> b{box<2>{{-2, 3}, {1, 4}}};
  CHECK((b.begin(0) == -2 && b.end(1) == 4 && b.extent(0) == 5 && b.stride(0) == 1 && b.stride(1) == 5));
  CHECK(reinterpret_cast<std::uintptr_t>(b.data()) % 64 == 0);
  CHECK(&b(2, 3) == b.data() + 14);
  for (int i = 0; i < 15; ++i) CHECK(b.data()[i] == 0);
  CHECK(buffer<int, 0>{}() == 0);
  CHECK(buffer<int, 2>{}.region().empty());
}

TEST_CASE("A buffer's views share its memory, which moves with it") {
  buffer<int, 2> first{4, 3}, second{1, 1};
  const view<const int, 2> whole{first};
  first.crop({{1, 2}, {2, 3}})(1, 2) = 7;
  first.with_origin({10, 10})(10, 10) = 8;
  second = std::move(first);
  CHECK((second(1, 2) == 7 && second(0, 0) == 8 && second.data() == whole.data()));
}

}  // namespace

TEST_CASE("A buffer whose size in bytes would wrap throws") {
  CHECK_THROWS_AS((pleat::buffer<pleat::vec<double, 32>, 2>{1 << 28, 1 << 28}), pleat::error);
  if constexpr (sizeof(void*) == 4) CHECK_THROWS_AS((pleat::buffer<float, 2>{1 << 15, 1 << 15}), std::bad_alloc);
}

TEST_CASE("Two views overlap or not, whichever of them lies first") {
  float numbers[8] = {};
  const auto four_from = [&](int first) { return pleat::detail::erased(pleat::view<float, 1>{numbers + first, {4}}); };
  for (int a = 0; a <= 4; ++a)
    for (int b = 0; b <= 4; ++b)
      CHECK(pleat::detail::overlap(four_from(a), 4, four_from(b), 4) == (a < b + 4 && b < a + 4));
}
