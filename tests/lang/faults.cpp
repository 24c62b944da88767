// Faults that users of similar systems met.
#include <catch2/generators/catch_generators.hpp>

#include "results.hpp"

using namespace pleat;

namespace {

using schedule = std::function<void(const line&)>;

definition_code scheduled(const schedule& algorithm, const schedule& directives) {
  return on_line([=](const line& l) { algorithm(l), directives(l); });
}

TEST_CASE("A sliding window that resamples reads values never computed") {
  const auto define = on_line([](const line& l) {
    const axis x = l.x;
    const stage<int, 1> e = edge_clamp(input<int, 1>{l.g, "in"}), a{l.g, "a"}, b{l.g, "b"};
    a(x) = e(2 * x - 1) + e(2 * x);
    b(x) = a(x - 1) + 2 * a(x + 1);
    l.out(x) = b(x / 2) - b((x + 3) / 2);
    a.store_root().compute_at(l.out, x);
    b.store_root().compute_at(l.out, x);
  });
  CHECK(results({{-3, 5}}, define, {array_of({3, 1, 4, 1, 5, 9, 2, 6})}) == ints{2, 2, 0, -2, -11, -9, -12, -3});
}

TEST_CASE("A sliding window that runs backwards reads values already folded away") {
  const auto mirror = [](const line& l) {
    l.f(l.x) = l.x * l.x;
    l.out(l.x) = l.f(4 - l.x) + l.f(6 - l.x);
    l.f.store_root().compute_at(l.out, l.x);
  };
  for (const schedule& s : std::vector<schedule>{[](const line&) {}, [](const line& l) { l.f.vectorize(l.x, 8); },
                                                 [](const line& l) { l.f.fold_storage(l.x, 4); }})
    CHECK(results({{0, 9}}, scheduled(mirror, s)) == ints{52, 34, 20, 10, 4, 2, 4, 10, 20});
  CHECK_THAT(refusal_of(scheduled(mirror, [](const line& l) { l.f.fold_storage(l.x, 2); })),
             ContainsSubstring("stage 'f' is folded to 2, but 3 or more are needed at once"));
}

TEST_CASE("A fold is refused for a window whose radius only the call knows") {
  const auto define = [](graph& g) {
    const axis x{g, "x"}, y{g, "y"};
    const param<int> radius{g, "radius"};
    const range r{g, "r", -min(radius, 3), min(radius, 3) + 1};
    const stage<int, 2> f{g, "f"}, out{g, "out"};
    f(x, y) = x + y * y;
    out(x, y) = sum(r, f(x, y + r));
    f.store_root().compute_at(out, y).fold_storage(y, 4);
    g.output(out);
  };
  CHECK(results({{0, 1}, {0, 3}}, define, {support::array::param(1)}) == ints{2, 5, 14});
  CHECK(results({{0, 1}, {0, 3}}, define, {support::array::param(3)}) == ints{28, 35, 56});
}

TEST_CASE("An update loses the range in the arm that a constant condition drops") {
  const auto define = on_line([](const line& l) {
    const range r{l.g, "r", 0, 5};
    l.out(l.x) = 0;
    l.out(l.x) += select(false, r, l.x);
  });
  CHECK(results({{0, 3}}, define) == ints{0, 5, 10});
}

TEST_CASE("A select in an update keeps its range from running in parallel") {
  using step = std::function<expr<int>(const expr<int>& total, const expr<int>& term)>;
  const auto define = [](const step& next) {
    return on_line([=](const line& l) {
      const range r{l.g, "r", 0, 100};
      l.out(l.x) = 50;
      l.out(l.x) = next(l.out(l.x), r * 37 % 101);
      l.out.update().vectorize(r, 4).parallel(r, 4);
    });
  };
  const auto result = [&](const step& next) { return results({{0, 1}}, define(next))[0]; };
  CHECK(result([](auto& total, auto& term) { return select(term < 5, total + term, total); }) == 60);
  CHECK(result([](auto& total, auto& term) { return select(term < 5, total + 2, total - 1); }) == -35);
  CHECK(result([](auto& total, auto& term) { return select(term > total, term, total); }) == 100);
  CHECK(result([](auto& total, auto& term) { return select(total <= term, total, term); }) == 0);
  CHECK(result([](auto& total, auto& term) { return select(term < 90, max(total, term), total); }) == 89);

  const step ordered[] = {[](auto& total, auto& term) { return select(term < 5, 0, total + term); },
                          [](auto& total, auto& term) { return select(total < 500, total + term, total); },
                          [](auto& total, auto& term) { return select(term < 5, total * 2, total + 1); },
                          [](auto& total, auto& term) { return select(term > total, term + 1, total); },
                          [](auto& total, auto& term) { return total + select(term > total, 1, 0); }};
  for (const step& next : ordered) CHECK_THAT(refusal_of(define(next)), ContainsSubstring("must run in order"));
}

TEST_CASE("The tail of a split overwrites finished values or goes out of bounds") {
  const auto affine = [](const line& l) { l.out(l.x) = 3 * input<int, 1>{l.g, "in"}(l.x) + 1; };
  const schedule schedules[] = {
      [](const line& l) { l.out.vectorize(l.x, 8); },
      [](const line& l) { l.out.split(l.x, l.xo, l.xi, 2).split(l.xi, l.a, l.b, 4).reorder(l.xo, l.a, l.b); },
      [](const line& l) { l.out.split(l.x, l.xo, l.xi, 2).vectorize(l.xi, 8); }};
  for (const int size : {0, 1, 4, 5}) {
    support::array in(support::element::i32, support::box_of({{0, size}}));
    for (int x = 0; x < size; ++x) in.set({x}, x * x);
    ints expected{1, 4, 13, 28, 49};
    expected.resize(size);
    for (const schedule& s : schedules) CHECK(results({{0, size}}, scheduled(affine, s), {in}) == expected);
  }
  CHECK_THAT(refusal_of(scheduled(affine, [](const line& l) { l.out.split(l.x, l.xi, l.xi, 4); })),
             ContainsSubstring("stage 'out' would have two loops named 'xi' after split; give the new loop an axis"));
}

TEST_CASE("A split update runs twice on some points") {
  const auto define = on_line([](const line& l) {
    l.out(l.x) = l.x;
    l.out(l.x) = 2 * l.out(l.x) + 1;
    l.out.update(0).split(l.x, l.xo, l.xi, 4).split(l.xi, l.a, l.b, 3);
  });
  CHECK(results({{0, 7}}, define) == ints{1, 3, 5, 7, 9, 11, 13});
}

TEST_CASE("A split update runs in another order") {
  const auto digits = [](const line& l) {
    const range r{l.g, "r", 0, 5};
    l.out(l.x) = 0;
    l.out(l.x) = 10 * l.out(l.x) + input<int, 1>{l.g, "in"}(l.x + r);
    l.out.update(0).split(r, l.a, l.b, 2);
  };
  CHECK(results({{0, 3}}, on_line(digits), {array_of({1, 2, 3, 4, 5, 6, 7})}) == ints{12345, 23456, 34567});
  CHECK_THAT(refusal_of(scheduled(digits, [](const line& l) { l.out.update(0).reorder(l.a, l.b); })),
             ContainsSubstring("stage 'out' has an update whose ranges must run in order; keep each range's outer"));
}

TEST_CASE("An index that wraps gets wrong bounds") {
  const auto lookup = [](bool is_input) {
    return on_line([=](const line& l) {
      const input<std::uint8_t, 1> a{l.g, "a"}, b{l.g, "b"};
      l.f(l.x) = 1000 + l.x;
      const stage<int, 1> t = is_input ? input<int, 1>{l.g, "t"} : l.f.compute_root();
      l.out(l.x) = t(a(l.x) + b(l.x) + 60);
    });
  };
  const support::array a = array_of<std::uint8_t>({0, 100, 100, 255}), b = array_of<std::uint8_t>({0, 95, 96, 255});
  CHECK(results({{0, 4}}, lookup(false), {a, b}) == ints{1060, 1255, 1000, 1058});

  const auto table = [](int begin, int end) {
    return support::array(support::element::i32, support::box_of({{begin, end}}));
  };
  CHECK(results({{0, 4}}, lookup(true), {a, b, table(0, 256)}).size() == 4);
  CHECK_THROWS_WITH(results({{0, 4}}, lookup(true), {a, b, table(0, 255)}), ContainsSubstring("[0, 256) is needed"));
  CHECK_THROWS_WITH(results({{0, 4}}, lookup(true), {a, b, table(1, 256)}), ContainsSubstring("[0, 256) is needed"));
}

TEST_CASE("Idle lanes read outside a table") {
  const auto define = on_line([](const line& l) {
    const input<int, 1> k{l.g, "k"}, t{l.g, "t"};
    l.f(l.x) = clamp(k(l.x), 500, 502);
    l.out(l.x) = t(l.f(l.x));
    l.f.compute_root();
    l.out.vectorize(l.x, 16);
  });
  CHECK(results({{0, 3}}, define, {array_of({-9, 501, 70000}), array_of({7, 8, 9}, 500)}) == ints{7, 8, 9});
}

// Checks `convert` in scalar loops, in vectors and on constants.
template <class T>
void check_conversion(const std::vector<T>& values, const std::function<expr<int>(expr<T>)>& convert,
                      const ints& expected) {
  const int size = static_cast<int>(values.size());
  support::array in(support::element_of<T>, support::box_of({{0, size}}));
  for (int x = 0; x < size; ++x) in.set({x}, support::to_raw(values[x]));

  const auto loaded = [&](const line& l) { l.out(l.x) = convert(input<T, 1>{l.g, "in"}(l.x)); };
  CHECK(results({{0, size}}, scheduled(loaded, [](const line& l) { l.out.unroll(l.x, 1); }), {in}) == expected);
  CHECK(results({{0, size}}, scheduled(loaded, [](const line& l) { l.out.vectorize(l.x, 2); }), {in}) == expected);
  const auto folded = [&](const line& l) {
    l.out(l.x) = 0;
    for (int x = 0; x < size; ++x) l.out(x) = convert(values[x]);
  };
  CHECK(results({{0, size}}, on_line(folded)) == expected);
}

TEST_CASE("A narrowing cast saturates under one schedule and wraps under another") {
  using std::int8_t, std::uint8_t, std::uint16_t;
  const floats v{-200.6f, 2.5f, 127.5f, 3e9f, not_a_number};
  check_conversion<float>(v, [](const auto& e) { return cast<int8_t>(round(e)); }, {-128, 2, 127, 127, 0});
  check_conversion<float>(v, [](const auto& e) { return saturate<int8_t>(cast<int>(round(e))); },
                          {-128, 2, 127, 127, 0});
  check_conversion<float>(v, [](const auto& e) { return cast<int8_t>(cast<int>(round(e))); }, {55, 2, -128, -1, 0});
  check_conversion<uint16_t>({255, 256, 40000}, [](const auto& e) { return saturate<uint8_t>(e); }, {255, 255, 255});
  check_conversion<uint16_t>({255, 256, 40000}, [](const auto& e) { return cast<uint8_t>(e); }, {255, 0, 64});
}

TEST_CASE("An edge is wrong on a border wider than the input, or on a 1-wide or empty input") {
  using row = stage<int, 1>;
  const auto extended = [](row (*edge)(const row&), std::initializer_list<int> in, interval region = {-7, 5}) {
    const auto define = on_line([=](const line& l) { l.out(l.x) = edge(input<int, 1>{l.g, "in"})(l.x); });
    return results({region}, define, {array_of(in)});
  };
  CHECK(extended(edge_wrap, {1, 2, 3}) == ints{3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2});
  CHECK(extended(edge_reflect, {1, 2, 3}) == ints{2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 2, 1});
  CHECK(extended(edge_symmetric, {1, 2, 3}) == ints{1, 1, 2, 3, 3, 2, 1, 1, 2, 3, 3, 2});
  for (row (*const edge)(const row&) :
       std::initializer_list<row (*)(const row&)>{edge_clamp, edge_wrap, edge_reflect, edge_symmetric}) {
    CHECK(extended(edge, {7}) == ints(12, 7));
    CHECK_THROWS_WITH(extended(edge, {}), ContainsSubstring("input 'in' has [0, 0) in dimension 0"));
    CHECK(extended(edge, {}, {3, 3}).empty());
  }
  CHECK(extended([](const row& in) { return edge_constant(in, 9); }, {}) == ints(12, 9));
}

TEST_CASE("Tasks race to add into shared cells") {
  const bool is_stored_at_root = GENERATE(false, true);
  const auto define = on_line([=](const line& l) {
    const range r{l.g, "r", 0, 3};
    l.f(l.x) = 0;
    l.f(l.x) += l.x + r;
    l.out(l.x) = l.f(l.x - 5) + l.f(l.x + 5);
    l.out.split(l.x, l.xo, l.xi, 4).parallel(l.xo);
    l.f.compute_at(l.out, l.xo);
    if (is_stored_at_root) l.f.store_root();
  });
  ints expected;
  for (int x = 0; x < 1000; ++x) expected.push_back(6 * x + 6);
  CHECK(results({{0, 1000}}, define) == expected);
}

TEST_CASE("Tasks race to write last") {
  const auto define = [](graph& g, bool is_parallel) {
    const range r{g, "r", 0, 5000};
    const stage<int, 0> last{g, "last"};
    last() = -1;
    last() = 2 * r;
    if (is_parallel) last.update(0).parallel(r);
    g.output(last);
  };
  CHECK(results({}, [&](graph& g) { define(g, false); }) == ints{9998});
  CHECK_THAT(refusal_of([&](graph& g) { define(g, true); }),
             ContainsSubstring("stage 'last' has an update whose steps along 'r' must run in order"));
}

TEST_CASE("Two stages with one label are taken for one") {
  const auto define = on_line([](const line& l) {
    const auto step = [&](const stage<int, 1>& f) {
      const stage<int, 1> t{l.g, "t"};
      t(l.x) = 2 * f(l.x) + 1;
      return t.compute_root();
    };
    l.f(l.x) = l.x;
    l.out(l.x) = 10 * l.x - step(step(l.f))(l.x);
  });
  CHECK(results({{0, 4}}, define) == ints{-3, 3, 9, 15});
}

TEST_CASE("Two axes with one label are taken for one") {
  const auto define = [](graph& g) {
    const axis x{g, "i"}, y{g, "i"};
    const stage<int, 2> f{g, "f"};
    f(x, y) = x + 10 * y;
    g.output(f.reorder(y, x));
  };
  CHECK(results({{0, 2}, {0, 2}}, define) == ints{0, 1, 10, 11});
}

}  // namespace
