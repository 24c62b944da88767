// gradient<> and value_and_gradient<> on the CPU.
#include "support/on_cpu.hpp"

#include "calls.hpp"

using namespace pleat;

namespace {

constexpr void squares(graph& g) {
  const axis i{g};
  const input<double, 1> in{g, "in"};
  const range all{g, in.begin(0), in.end(0)};
  const stage<double, 1> each{g, "each"};
  const stage<double, 0> total{g, "total"};
  const stage<int, 0> count{g, "count"};
  each(i) = in(i)*in(i);
  total() = sum(all, each(all));
  count() = in.extent(0);
  g.output(each, total, count);
}

}  // namespace

TEST_CASE("value_and_gradient gives every output, and checks its arguments before it writes") {
  double values[] = {1, 2, 3}, weights[] = {10, 100}, squared[2] = {}, slopes[] = {7, 7, 7}, total = 0;
  int count = 0;
  const view<double, 1> in{values, {3}}, cotangent{weights, {2}}, each{squared, {2}}, d_in{slopes, {3}};
  const auto call = [&](view<double, 1> output, view<double, 1> destination) {
    value_and_gradient<squares, "in">(cpu{.threads = 1}, in, output, total, count, cotangent, 0.5, 0, destination);
  };

  CHECK_THROWS_WITH(
      call(each.with_origin({1}), d_in),
      "pleat: the cotangent of output 0 has [0, 2) in dimension 0, but that output has [1, 3); give both one region");
  CHECK_THROWS_WITH(call(each, in), Catch::Matchers::ContainsSubstring("overlaps input 'in'"));
  CHECK((total == 0 && squared[0] == 0 && slopes[0] == 7));

  call(each, d_in);
  CHECK((squared[0] == 1 && squared[1] == 4 && total == 14 && count == 3));
  CHECK(std::vector(slopes, slopes + 3) == std::vector<double>{21, 402, 3});
}
