// Printed schedules, as a user gets them and pastes them.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/inspect.hpp>

#include "pasting.hpp"

using namespace pleat;
using Catch::Matchers::ContainsSubstring;

namespace {

// clang-format off
#define PASTED \
  axis strip{g, "strip"}; \
  axis tile_{g, "tile_"}; \
  tile.compute_at(out, strip).store_root().vectorize(x); \
  out.split(y, strip, y, 4).split(x, tile_, x, 19968).reorder(x, y, strip, tile_).parallel(strip).parallel(tile_).grain(strip, 6144).vectorize(x);
// clang-format on
#define TEXT_OF(...) #__VA_ARGS__
#define EXPANDED_TEXT_OF(...) TEXT_OF(__VA_ARGS__)

template <bool IsPasted> constexpr void blur(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<float, 2> in{g, "in"};
  stage<float, 2> tile{g, "tile"}, out{g, "out"};
  tile(x, y) = (in(x - 1, y) + in(x, y) + in(x + 1, y)) / 3;
  out(x, y) = (tile(x, y - 1) + tile(x, y) + tile(x, y + 1)) / 3;
  g.output(out);
  if (IsPasted) {
    PASTED
  }
}

}  // namespace

TEST_CASE("a printed schedule is C++ that gives the same plan") {
  constexpr std::string_view printed = cpu_schedule(pipeline<blur<false>>);
  std::string on_one_line(printed.substr(0, printed.size() - 1));
  std::ranges::replace(on_one_line, '\n', ' ');
  CHECK(on_one_line == EXPANDED_TEXT_OF(PASTED));
  CHECK(support::are_alike(support::interpreted(blur<false>).tables(), support::interpreted(blur<true>).tables()));
  STATIC_CHECK(cpu_schedule(pipeline<blur<true>>).empty());
}

TEST_CASE("the schedules of a GPU and of a gradient print too") {
  CHECK_THAT(std::string(gpu_schedule(pipeline<blur<false>>)), ContainsSubstring("tile.compute_"));
  CHECK_THAT(std::string(cpu_schedule(gradient<blur<false>, "in">)),
             ContainsSubstring("\nadjoint(in).split(adjoint(in).axis(1), strip, "));
}

TEST_CASE("a stage that C++ has no name for prints as one line of comment") {
  graph g{support::test_machine};
  axis x{g};
  stage<int, 1> odd{g, "two\nlines"}, out{g, "out"};
  odd(x) = x, out(x) = odd(x);
  g.output(out);
  CHECK_THAT(support::directives_for(detail::access::program_of(g)),
             ContainsSubstring("\n// stage 'two lines': .compute_inline();\nout.split(out.axis(0), strip, "));
}
