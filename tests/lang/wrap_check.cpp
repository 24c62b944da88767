// Narrow arithmetic that can wrap is refused wherever C++'s promotion would have given another answer.
#include "results.hpp"

using namespace pleat;
using std::int16_t, std::int8_t, std::uint16_t, std::uint8_t;

namespace {

// The refusal of out(x) = f(a(x), b(x)).
template <class In, class Out, class Function> std::string refusal_for(Function f) {
  return refusal_of([&](graph& g) {
    const axis x{g, "x"};
    const input<In, 1> a{g, "a"}, b{g, "b"};
    const stage<Out, 1> out{g, "out"};
    out(x) = f(expr<In>(a(x)), expr<In>(b(x)));
    g.output(out);
  });
}

#define REFUSAL(In, Out, ...) \
  (refusal_for<In, Out>([]([[maybe_unused]] const auto& a, [[maybe_unused]] const auto& b) { return __VA_ARGS__; }))

auto says(const char* use) {
  return ContainsSubstring(std::string("stage 'out' ") + use + " arithmetic that can wrap");
}

TEST_CASE("Bytes wrap on their way into something wider") {
  CHECK_THAT(REFUSAL(uint8_t, int16_t, b - a),
             says("widens uint8") && ContainsSubstring("widen an operand first") &&
                 ContainsSubstring("cast<std::uint8_t>(a + b) to say that wrapping is meant"));
  CHECK_THAT(REFUSAL(uint8_t, float, (a + b) / 2.0f), says("widens uint8"));
  CHECK_THAT(REFUSAL(uint8_t, int, cast<int>(a * b)), says("widens uint8"));
  CHECK_THAT(REFUSAL(uint8_t, int, select(a > b, a - b, b) | 1), says("widens uint8"));
  CHECK_THAT(REFUSAL(int8_t, int, -a), says("widens int8"));
  CHECK_THAT(REFUSAL(uint8_t, uint8_t, saturate<uint8_t>(a + b)), says("saturates uint8"));
  CHECK_THAT(REFUSAL(uint8_t, uint8_t, (a + b) / 2), says("divides uint8"));
  CHECK_THAT(REFUSAL(uint8_t, uint8_t, a % (b + 1)), says("divides uint8"));
  CHECK_THAT(REFUSAL(uint8_t, uint8_t, (a << 1) >> 1), says("shifts right uint8"));
  CHECK_THAT(REFUSAL(uint8_t, bool, a + 10 > b), says("compares uint8"));
  CHECK_THAT(REFUSAL(uint8_t, uint8_t, min(a + b, 255)), says("compares uint8"));
  CHECK_THAT(REFUSAL(int8_t, int8_t, abs(a - b)), says("compares int8"));
  CHECK_THAT(REFUSAL(uint8_t, int, expr<uint8_t>(200) + expr<uint8_t>(100)), says("widens uint8"));
}

TEST_CASE("16-bit arithmetic wraps when it is saturated, or widened without a cast") {
  CHECK_THAT(REFUSAL(uint16_t, int, a + b), says("widens uint16"));
  CHECK_THAT(REFUSAL(int16_t, uint8_t, saturate<uint8_t>(a - b)), says("saturates int16"));
  CHECK_THAT(REFUSAL(int16_t, int, saturate<int>(a - b)), says("saturates int16"));
  CHECK(REFUSAL(uint16_t, int, cast<int>(a + b)).empty());
  CHECK(REFUSAL(uint16_t, uint16_t, (a + b) / 2).empty());
  CHECK(REFUSAL(int16_t, bool, a - b > 0).empty());
}

TEST_CASE("Narrow arithmetic that cannot wrap, or is meant to, is accepted") {
  CHECK(REFUSAL(uint8_t, uint8_t, a + b * 3).empty());
  CHECK(REFUSAL(uint8_t, int, a / 2 + b / 2).empty());
  CHECK(REFUSAL(uint8_t, int, a / 2 - b / 2 + 128).empty());
  CHECK(REFUSAL(uint8_t, int, 255 - a / b).empty());
  CHECK(REFUSAL(uint8_t, int, (a - b) & 15).empty());
  CHECK(REFUSAL(uint8_t, int, ~a >> 4).empty());
  CHECK(REFUSAL(uint8_t, uint8_t, saturate<uint8_t>(cast<int16_t>(a) * 3 - b)).empty());

  CHECK(mapped<uint8_t>({200}, [](const auto& a) { return cast<uint8_t>(a + 100) / 2.0f; }) == floats{22});
  CHECK(mapped<uint8_t>({200}, [](const auto& a) { return (cast<int>(a) + 100) / 2.0f; }) == floats{150});
}

TEST_CASE("Ranges of narrow values are followed through stages, but not round an update") {
  const auto refusal = [](int divisor, bool grows) {
    return refusal_of(on_line([=](const line& l) {
      const stage<uint8_t, 1> small{l.g, "small"};
      const range r{l.g, "r", 1, 9};
      small(l.x) = input<uint8_t, 1>{l.g, "in"}(l.x) / divisor;
      if (grows) small(r) = small(r - 1) + 1;
      l.out(l.x) = small(l.x) + small(l.x + 1) + small(l.x + 2);
    }));
  };
  CHECK(refusal(3, false).empty());
  CHECK_THAT(refusal(2, false), says("widens uint8"));
  CHECK_THAT(refusal(3, true), says("widens uint8"));
}

TEST_CASE("An update with no range reads what the definitions before it left") {
  const auto refusal = [](int divisor) {
    return refusal_of(on_line([=](const line& l) {
      const input<uint8_t, 1> in{l.g, "in"};
      const stage<uint8_t, 1> mean{l.g, "mean"};
      mean(l.x) = in(l.x) / divisor;
      mean(l.x) = (mean(l.x) + in(l.x + 1) / 2) / 2;
      l.out(l.x) = mean(l.x) + 1;
    }));
  };
  CHECK(refusal(2).empty());
  CHECK_THAT(refusal(1), ContainsSubstring("stage 'mean' divides uint8"));
}

TEST_CASE("An index, and a stage of the narrow type, take wrapped values") {
  const auto define = on_line([](const line& l) {
    const input<uint8_t, 1> in{l.g, "in"};
    const stage<uint8_t, 1> kept{l.g, "kept"};
    kept(l.x) = in(l.x) + 100;
    l.f(l.x) = 1000 * l.x;
    l.out(l.x) = l.f(in(l.x) + 60) + kept(l.x) / 2;
  });
  CHECK(results({{0, 1}}, define, {array_of<uint8_t>({200})}) == ints{4022});
}

TEST_CASE("Wrapping is checked in reductions, ranges and edges") {
  const auto refusal = [](const std::function<expr<int>(const line&, const expr<uint8_t>&)>& value) {
    return refusal_of(on_line([&](const line& l) {
      l.f(l.x) = l.x;
      l.out(l.x) = value(l, param<uint8_t>{l.g, "n"} + 1);
    }));
  };
  CHECK_THAT(refusal([](auto& l, auto& n) { return sum<int>(range{l.g, 0, 3}, n); }), says("widens uint8"));
  CHECK_THAT(refusal([](auto& l, auto& n) { return maximum(range{l.g, 0, 3}, n); }), says("compares uint8"));
  CHECK_THAT(refusal([](auto& l, auto& n) { return sum(range{l.g, 0, n}, l.x); }),
             ContainsSubstring("the end of a range widens uint8"));
  CHECK(refusal([](auto& l, auto& n) { return sum(range{l.g, 0, cast<uint8_t>(n)}, l.x); }).empty());
  CHECK(refusal([](auto& l, auto& n) { return edge_clamp(l.f, {{0, cast<uint8_t>(n)}})(l.x); }).empty());
}

}  // namespace
