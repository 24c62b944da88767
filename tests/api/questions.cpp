// order() and required<>(), which need no call.
#include <algorithm>
#include <string>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/pleat.hpp>

using namespace pleat;
using Catch::Matchers::ContainsSubstring;

namespace {

using row = stage<int, 1>;
using labels = std::array<std::string_view, 5>;

constexpr row step(const row& f, std::string_view label) {
  const axis x{f.graph()};
  const row t{f.graph(), label};
  t(x) = 2 * f(x) + 1;
  return t;
}

// The labels are in the order of computation.
constexpr void two_branches(graph& g, const labels& label, bool declares_backwards) {
  const axis x{g, "x"};
  row out, p, unused, q;
  if (declares_backwards) {
    q = {g, label[0]};
    unused = {g, "u"};
    p = {g, label[1]};
    out = {g, label[4]};
  } else {
    out = {g, label[4]};
    p = {g, label[1]};
    unused = {g, "u"};
    q = {g, label[0]};
  }
  p(x) = x;
  unused(x) = x;
  q(x) = 10 * x;
  const expr<int> right = step(step(p, label[2]), label[3])(x);
  out(x) = q(x) - right;
  g.output(out);
}

constexpr labels plain{"q", "p", "t", "t", "out"}, numbered{"f10", "f9", "", "f2", "a"};

template <const labels& Labels, bool Backwards> constexpr void labelled(graph& g) {
  two_branches(g, Labels, Backwards);
}

static_assert(pipeline<labelled<plain, false>>.order() == plain);
static_assert(pipeline<labelled<numbered, true>>.order() == numbered);

// A plan that outgrows its first tables is made again, in ones that fit.
constexpr auto capacity = detail::plan_within<labelled<plain, false>, detail::each_table(2)>.capacity_needed;
constexpr const auto& regrown = detail::plan_within<labelled<plain, false>, capacity>;
constexpr auto tables = detail::constant_tables<detail::plan<detail::table>, regrown>();
static_assert(capacity.of[0] > 2 && regrown.capacity_needed.of[0] == capacity.of[0] &&
              detail::labels_of<tables>() == plain);

TEST_CASE("order() is the same at run time") { CHECK(pipeline<labelled<plain, false>>.order() == plain); }

TEST_CASE("Labels, the order of declaration and the target move no stage") {
  using namespace pleat::detail;
  for (const labels& label : {plain, numbered, labels{"f9", "f10", "z", "y", "x"}, labels{}})
    for (const bool backwards : {false, true})
      for (const machine target : {machine{}, machine{.vector_bytes = 64}, machine{.is_gpu = true}}) {
        graph g{target};
        two_branches(g, label, backwards);
        program& p = detail::access::program_of(g);
        const std::vector<int> expected = backwards ? std::vector{0, 2, 4, 5, 3} : std::vector{3, 1, 4, 5, 0};
        CHECK(std::ranges::equal(realization_order(p, analyze_dependences(p)), expected));
      }
}

// Edges, inputs and the stages that the passes make are not the user's.
constexpr void two_outputs(graph& g) {
  const axis x{g, "x"};
  const input<int, 1> in{g, "in"};
  const range r{g, "r", 0, in.end(0)};
  const row a{g, "a"}, b{g, "b"}, c{g, "c"}, first{g, "first"}, second{g, "second"};
  a(x) = edge_clamp(in)(x);
  b(x) = x;
  c(x) = x;
  second(x) = sum(r, a(r)) + c(x);
  second.vectorize(r, 8);
  first(x) = select(c(x) > b(x), 1, 2);
  first(x) += a(x);
  g.output(first, second, in);
}

static_assert(pipeline<two_outputs>.order() == labels{"c", "b", "a", "first", "second"});

constexpr void pyramid(graph& g) {
  const axis x{g, "x"}, y{g, "y"};
  const input<float, 2> in{g, "in"}, unread{g, "unread"};
  const input<float, 1> table{g, "table"};
  const input<std::uint8_t, 0> key{g, "key"};
  const param<float> gain{g, "gain"};
  const range r{g, "r", -1, 2};
  const stage<float, 2> half{g, "half"}, mirror{g, "mirror"};
  half(x, y) = gain * sum(r, in(2 * x + r, y / 2));
  mirror(x, y) = in(9 - x, 0) + table(key());
  half.vectorize(x, 8).parallel(y, 16).bound(y, 0, 100);
  g.output(half, mirror);
}

constexpr box<2> frame{{0, 64}, {-3, 48}}, nothing{};

static_assert(pipeline<pyramid>.required<"in">(frame, nothing) == box<2>{{-1, 128}, {-2, 24}});
static_assert(pipeline<pyramid>.required<"in">(nothing, frame) == box<2>{{-54, 10}, {0, 1}});
static_assert(pipeline<pyramid>.required<"in">(frame, frame) == box<2>{{-54, 128}, {-2, 24}});
static_assert(pipeline<pyramid>.required<"in">(nothing, nothing).empty());
static_assert(pipeline<pyramid>.required<"table">(frame, frame)[0] == interval{0, 256});
static_assert(pipeline<pyramid>.required<"table">(frame, nothing).empty());
static_assert(pipeline<pyramid>.required<"unread">(frame, frame).empty());

TEST_CASE("required<>() takes a region known only at run time") {
  for (int width = 1; width < 4; ++width)
    CHECK(pipeline<pyramid>.required<"in">(box<2>{{0, width}, {0, 1}}, nothing) == box<2>{{-1, 2 * width}, {0, 1}});
  CHECK_THROWS_WITH(pipeline<pyramid>.required<"in">(box<2>{{0, INT_MAX}, {0, 1}}, nothing),
                    ContainsSubstring("input 'in' is needed at coordinates that would wrap"));
}

TEST_CASE("required<>() is refused wherever a param or a shape shows in the answer") {
  using source = input<int, 1>;
  using reading = expr<int> (*)(source, axis, param<int>);
  const auto is_refused = [](reading read) {
    graph g{detail::machine{}};
    const axis x{g};
    const row out{g};
    out(x) = read({g, "in"}, x, {g, "n"});
    g.output(out);
    detail::program& p = detail::access::program_of(g);
    requirement_of(p, "in");
    return view_of(p.refusal).find("depends on a param or a shape") != std::string_view::npos;
  };
  CHECK(is_refused([](source in, axis x, param<int> n) -> expr<int> { return in(x + n); }));
  CHECK(is_refused([](source in, axis x, param<int> n) -> expr<int> { return in(clamp(x + n, 0, 9)); }));
  CHECK(is_refused([](source in, axis x, param<int> n) -> expr<int> { return in(clamp(x + n, 0, 1)); }));
  CHECK(is_refused([](source in, axis x, param<int> n) -> expr<int> { return in(min(x, n)); }));
  CHECK(is_refused([](source in, axis x, param<int>) -> expr<int> { return edge_clamp(in)(x); }));
  CHECK(is_refused([](source in, axis x, param<int>) -> expr<int> { return edge_wrap(in)(x); }));
  CHECK(is_refused([](source in, axis x, param<int>) -> expr<int> { return edge_constant(in, 0)(x); }));
  CHECK(is_refused([](source in, axis, param<int> n) -> expr<int> {
    const range r{in.graph(), 0, n};
    return sum(r, in(r));
  }));
  CHECK_FALSE(is_refused([](source in, axis x, param<int> n) -> expr<int> { return in(x)*n + in.extent(0); }));
  CHECK_FALSE(is_refused([](source in, axis x, param<int>) -> expr<int> { return edge_wrap(in, {{0, 8}})(x); }));
}

}  // namespace
