// Elements of several numbers, and the smaller things that a definition can say.
#include <complex>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "gradient/differentiated.hpp"
#include "results.hpp"

using namespace pleat;
using namespace std;  // Every function must survive this.
using support::box_of, support::element, support::layout, support::opcode;

namespace {

template <class X> support::array array_holding(const vector<X>& values) {
  const int count = detail::numbers_of<X>.count;
  support::array all(detail::numbers_of<X>.types[0], box_of({{0, static_cast<int>(values.size())}, {0, count}}),
                     layout::compound);
  for (int i = 0; i < ssize(values); ++i) {
    int number = 0;
    detail::for_each_number(values[i], [&](auto each, ptrdiff_t) { all.set({i, number++}, detail::to_raw(each)); });
  }
  return all;
}

template <class X> vector<X> elements_in(const support::array& all) {
  vector<X> values(all.extent().of[0].extent());
  memcpy(static_cast<void*>(values.data()), all.bytes().data(), all.bytes().size());
  return values;
}

// out(x) = f(in(x)), where both are compounds.
template <class In, class Function> definition_code mapping(Function f) {
  return [f](graph& g) {
    const axis x{g, "x"};
    const input<In, 1> in{g, "in"};
    const expr result = f(expr(in(x)));
    const stage<typename decltype(result)::value_type, 1> out{g, "out"};
    out(x) = result;
    g.output(out);
  };
}

// With no oracle, which would take long over a decomposition.
template <class In, class Function> auto each_of(const vector<In>& values, Function f) {
  using Out = typename decltype(expr(f(expr<In>{})))::value_type;
  support::arrays given{array_holding(values), array_holding(vector<Out>(values.size()))};
  support::interpreted(mapping<In>(f)).run(given);
  return elements_in<Out>(given[1]);
}

template <class In, class Function> auto of(const In& value, Function f) { return each_of(vector{value}, f)[0]; }

template <class T, int N> T distance(const mat<T, N, N>& a, const mat<T, N, N>& b) {
  T greatest = 0;
  for (int c = 0; c < N; ++c)
    for (int r = 0; r < N; ++r) greatest = abs(a(r, c) - b(r, c)) <= greatest ? greatest : abs(a(r, c) - b(r, c));
  return greatest;
}

// Random ones, and those that are hard: of low rank, with equal singular values, mirrored, huge and tiny.
template <class T, int N> vector<mat<T, N, N>> matrices() {
  using M = mat<T, N, N>;
  mt19937 random(1);
  vector<M> all{M{}, M::identity(), M::identity() * -1, M::identity(), M{}};
  all[3](0, 0) = -1;
  all[4](N - 1, 0) = 2;
  for (int i = 0; i < 120; ++i) {
    M m{};
    for (int c = 0; c < N; ++c)
      for (int r = 0; r < N; ++r)
        m(r, c) = i % 2 == 0 ? uniform_real_distribution<T>(-1, 1)(random) : T(random() % 3) - 1;
    if (i % 5 == 0) m[1] = m[0] * 2;
    if (i % 7 == 0) m = M::identity() + m * T(1e-5);
    all.push_back(m * (i % 11 == 0 ? T(1e30) : i % 13 == 0 ? T(1e-30) : T(1)));
  }
  return all;
}

template <class T, int N> constexpr expr<mat<T, N, N>> scaled_columns(expr<mat<T, N, N>> m, const expr<vec<T, N>>& by) {
  for (int c = 0; c < N; ++c) m[c] *= by[c];
  return m;
}

// The gradient of the first number of f(m), beside central differences.
template <int N, class Function> double error_in_gradient(const mat<double, N, N>& at, Function f) {
  using M = mat<double, N, N>;
  const auto padded = [&](const expr<M>& m) { return vec{f(m), 0}; };
  support::differentiated reverse(mapping<M>(padded), {0});
  const M slopes =
      elements_in<M>(reverse.on_cpu({array_holding(vector{at}), array_holding(vector{vec{1.0, 0.0}})}).at(0))[0];
  vector<M> nearby(2 * N * N, at);
  for (int i = 0; i < 2 * N * N; ++i) nearby[i](i / 2 % N, i / 2 / N) += i % 2 == 0 ? 1e-5 : -1e-5;
  const auto values = each_of(nearby, padded);
  M estimate{};
  for (int i = 0; i < N * N; ++i) estimate(i % N, i / N) = (values[2 * i][0] - values[2 * i + 1][0]) / 2e-5;
  return distance(slopes, estimate);
}

using triple = vec<float, 3>;

}  // namespace

static_assert(sizeof(vec<uint8_t, 3>) == 3 && sizeof(mat<float, 3, 2>) == 24 && is_trivially_copyable_v<triple>);
static_assert(columns(vec{1, 2}, vec{3, 4})(0, 1) == 3 && columns(vec{1, 2}, vec{3, 4}) * vec{1, 1} == vec{4, 6});
static_assert(2 * vec{1.f, 2.f} - vec{1.f, 1.f} / 2 == vec{1.5f, 3.5f});

TEST_CASE("operators and functions go number by number, and a single number stands for all") {
  const triple v{1, -2, 4};
  CHECK(of(v, [](auto e) { return 2 * e + triple{1, 1, 0} - e[0]; }) == triple{2, -4, 7});
  CHECK(of(v, [](auto e) { return sqrt(abs(e * e)) + min(e, e) + clamp(e, 0, 2); }) == triple{3, 0, 10});
  CHECK(of(v, [](auto e) { return select(e > 0, e, 9) + select(any_of(e < 0) && !all_of(e < 0), 1, -e); }) ==
        triple{2, 10, 5});
  CHECK(of(v, [](auto e) { return saturate<uint8_t>(cast<int>(e) * 100); }) == vec<uint8_t, 3>{100, 0, 255});
  CHECK(of(v, [](auto e) {
          auto [a, b, c] = e;
          e[1] = c;
          return lerp(e, vec{a, b, 0}, 0.5f);
        }) == triple{1, 1, 2});
}

TEST_CASE("vectors and matrices have their products, determinants and inverses") {
  const triple v{1, 2, 2};
  CHECK(of(v, [](auto e) { return vec{dot(e, triple{1, 0, 3}), length(e), normalize(e * 2)[0] * 3}; }) ==
        triple{7, 3, 1});
  CHECK(of(v, [](auto e) { return cross(e, triple{0, 1, 0}); }) == triple{-2, 0, 1});
  CHECK(of(v, [](auto e) { return outer(e, vec{1.f, 3.f}); }) == columns(v, v * 3));
  CHECK(of(v, [](auto e) { return transpose(outer(e, vec{1.f, 3.f})) * e; }) == vec{9.f, 27.f});

  const auto m = columns(vec{2., 0., 1., 0.}, vec{1., 1., 0., 0.}, vec{0., 3., 1., 1.}, vec{0., 0., 2., 1.});
  CHECK(of(m, [](auto e) { return vec{determinant(e), trace(e)}; }) == vec{1.0, 5.0});
  CHECK(of(m, [](auto e) { return inverse(e) * e; }) == mat<double, 4, 4>::identity());
  CHECK(of(m, [](auto e) { return e * e; }) == m * m);
}

TEST_CASE("complex arithmetic is complex") {
  using number = complex<double>;
  const number other{0.5, -2};
  for (const number z : {number{3, 4}, number{-4, 0.0}, number{-1, -1e-9}, number{1e200, 1e200}}) {
    CAPTURE(z);
    const auto is_near = [](number got, number expected) { return abs(got - expected) <= 1e-15 * abs(expected); };
    CHECK(is_near(of(z, [&](auto e) { return (1 - e) * other + 2; }), (1.0 - z) * other + 2.0));
    CHECK(is_near(of(z, [&](auto e) { return other / e + 1 / conj(e); }), other / z + 1.0 / conj(z)));
    CHECK(is_near(of(z, [](auto e) { return sqrt(e); }), sqrt(z)));
    CHECK(is_near(of(z, [](auto e) { return log(e); }), log(z)));
    CHECK(is_near(of(z, [](auto e) { return select(e == e, 1, e) * exp(e / abs(e)); }), exp(z / abs(z))));
  }
}

TEMPLATE_TEST_CASE_SIG("svd and polar give rotations and ordered values, for any matrix", "", ((class T, int N), T, N),
                       (float, 2), (float, 3), (double, 3)) {
  using M = mat<T, N, N>;
  const vector<M> all = matrices<T, N>();
  const auto errors = each_of(all, [](const expr<M>& m) {
    const auto size_of = [](const expr<M>& e) {
      expr<T> total = 0;
      for (int c = 0; c < N; ++c)
        for (int r = 0; r < N; ++r) total += abs(e(r, c));
      return total;
    };
    const auto from_rotation = [&](const expr<M>& r) {
      return size_of(transpose(r) * r - M::identity()) + abs(determinant(r) - 1);
    };
    const auto [u, s, v] = svd(m);
    const auto [r, stretch] = polar(m);
    const expr<T> size = max(size_of(m), numeric_limits<T>::min());
    const expr<bool> is_ordered = s[0] >= abs(s[1]) && s[N - 2] >= abs(s[N - 1]);
    return vec{from_rotation(u) + from_rotation(v) + from_rotation(r),
               size_of(scaled_columns<T, N>(u, s) * transpose(v) - m) / size, size_of(r * stretch - m) / size,
               size_of(r - u * transpose(v)), select(is_ordered, 0, 1)};
  });
  for (size_t i = 0; i < all.size(); ++i)
    for (int k = 0; k < 5; ++k) {
      CAPTURE(i, k);
      REQUIRE(errors[i][k] <= 200 * numeric_limits<T>::epsilon());
    }
}

TEST_CASE("polar has its gradient at the identity, and svd has its own") {
  using M = mat<double, 3, 3>;
  const M weights = columns(vec{1., 2., -1.}, vec{0., 3., 5.}, vec{-4., 1., 2.});
  const auto of_polar = [&](const expr<M>& m) {
    const auto [r, s] = polar(m);
    return trace(r * weights) + s(0, 1) * s(2, 2);
  };
  CHECK(error_in_gradient(M::identity(), of_polar) < 1e-7);
  CHECK(error_in_gradient(weights, of_polar) < 1e-7);
  CHECK(error_in_gradient(M::identity(), [](const expr<M>& m) {
          const auto [u, s, v] = svd(m);
          return dot(s, log(s));
        }) < 1e-7);
  CHECK(error_in_gradient(weights, [](const expr<M>& m) {
          const auto [u, s, v] = svd(m);
          return s[1] + u(0, 1) * v(2, 1) + s[2] * u(1, 0) * u(2, 0);
        }) < 1e-7);
  CHECK(error_in_gradient(mat<double, 2, 2>::identity(),
                          [](const auto& m) { return polar(m).template get<0>()(1, 0); }) < 1e-7);
}

TEST_CASE("an update reads all the old numbers before it writes any, and may change a part") {
  const ints got = results({{0, 3}}, on_line([](const line& l) {
                             const stage<vec<int, 2>, 1> pair{l.g, "pair"};
                             const range r{l.g, "r", 0, 10};
                             pair(l.x) = vec{0, l.x};
                             pair(l.x) = vec{pair(l.x)[1], pair(l.x)[0] + pair(l.x)[1] + 0 * r};
                             pair(l.x)[1] = -1;
                             where(l.x == 2, pair(l.x)) *= 2;
                             l.out(l.x) = pair(vec{l.x})[0] + pair(l.x)[1];
                           }));
  CHECK(got == ints{-1, 54, 218});
  CHECK_THAT(refusal_of(on_line([](const line& l) {
               const stage<vec<int, 2>, 1> pair{l.g, "pair"};
               pair(l.x)[0] = 1;
               l.out(l.x) = pair(l.x)[0];
             })),
             ContainsSubstring("is first defined in part"));
}

TEMPLATE_TEST_CASE("a long float sum does not drift beside other numbers", "", float, int, double) {
  const bool scatters = GENERATE(false, true);
  const definition_code define = [&](graph& g) {
    const axis x{g, "x"};
    const input<int, 1> bin{g, "bin"};
    const range r{g, "r", 0, 200'000};
    const stage<tuple<TestType, float>, 1> totals{g, "totals"};
    const stage<float, 1> out{g, "out"};
    totals(x) = 0;
    totals(scatters ? expr(clamp(bin(r % 1), 0, 1)) : expr<int>(0)) += tuple{select(r < 9, 1, 0), 0.1f};
    const auto [count, total] = totals(x);
    out(x) = total + cast<float>(count);
    g.output(out);
  };
  support::arrays given{array_of({0}), array_of({0.f})};
  support::interpreted(define).run(given);
  CHECK(abs(support::values_of<float>(given[1])[0] / 20'009 - 1) < 1e-5);
}

TEST_CASE("vecs that lie end to end are loaded and stored by shuffles, and others through a copy") {
  support::interpreted swapped(mapping<vec<uint8_t, 3>>([](auto e) { return vec{e[2], e[1], e[0]}; }));
  const support::array in = support::filled({element::u8, box_of({{0, 100}, {0, 3}}), layout::compound}, 1, 0, 255);
  CHECK(swapped.mismatch({in, in.blank()}) == "");
  CHECK(swapped.instructions(opcode::store, "out") == 1);
  CHECK(swapped.instructions(opcode::gather, "out") + swapped.instructions(opcode::scatter, "out") == 0);
  CHECK(swapped.counts().most_bytes_held == 0);

  support::interpreted wide(mapping<mat<float, 3, 3>>([](auto e) { return transpose(e); }));
  const support::array nine = support::filled({element::f32, box_of({{0, 100}, {0, 9}}), layout::compound}, 1, 0, 255);
  CHECK(wide.mismatch({nine, nine.blank()}) == "");
  CHECK(wide.scalar_points("out") == 0);
}

TEST_CASE("the adjoints of a vec are one stage") {
  support::differentiated reverse(mapping<vec<double, 2>>([](auto e) { return e * e[0]; }), {0});
  const support::array in = array_holding(vector{vec{2.0, 3.0}});
  reverse.expect({in, in}, {{17, 6}});
  CHECK(reverse.points_of("the adjoint of in") == 1);
}

TEST_CASE("the adjoints of a sum of vecs over pairs share their work") {
  using point = vec<double, 3>;
  const auto define = [](graph& g) {
    const axis i{g, "i"};
    const input<point, 1> place{g, "place"};
    const range j{g, "j", 0, place.extent(0)};
    const stage<point, 1> pull{g, "pull"};
    const auto span = place(j) - place(i);
    pull(i) = sum(j, span * sqrt(dot(span, span) + 1));
    g.output(pull);
  };
  constexpr int bodies = 40;
  vector<point> places;
  vector<point> cotangents;
  for (int i = 0; i < bodies; ++i) {
    places.push_back({sin(i), cos(3 * i), 0.1 * i});
    cotangents.push_back({1.0 * i, cos(i), sin(2 * i)});
  }
  const auto inner = [](point a, point b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; };
  vector<point> expected(bodies);
  for (int i = 0; i < bodies; ++i)
    for (int j = 0; j < bodies; ++j) {
      const point span = places[j] - places[i];
      const double root = sqrt(inner(span, span) + 1);
      const point owed = cotangents[i] * root + span * (inner(cotangents[i], span) / root);
      expected[j] = expected[j] + owed;
      expected[i] = expected[i] - owed;
    }

  support::differentiated pairs(define, {0});
  const auto slopes = elements_in<point>(pairs.on_cpu({array_holding(places), array_holding(cotangents)}).at(0));
  for (int i = 0; i < bodies; ++i) CHECK(inner(slopes[i] - expected[i], slopes[i] - expected[i]) < 1e-16);

  // A root is taken for each pass over the pairs that a call may choose, and not for each coordinate.
  CHECK(pairs.instructions_in_all(opcode::sqrt) == 3);
}

TEST_CASE("the adjoints of a stencil of vecs work out each neighbour's part once") {
  using point = vec<double, 3>;
  constexpr int springs = 6;
  const auto define = [](graph& g) {
    const axis x{g, "x"};
    const input<point, 1> place{g, "place"};
    const stage<point, 1> pull{g, "pull"};
    expr<point> total = point{};
    for (int i = 1; i <= springs; ++i) total += normalize(place(x + i) - place(x));
    pull(x) = total;
    g.output(pull);
  };
  vector<point> places(20);
  for (int i = 0; i < 20; ++i) places[i] = point{sin(i), cos(3 * i), 0.1 * i};
  support::differentiated chain(define, {0});
  const vector<point> cotangents(places.begin(), places.end() - springs);
  CHECK(chain.mismatch({array_holding(places), array_holding(cotangents)}) == "");
  CHECK(chain.instructions_in_all(opcode::sqrt) == springs);
}

TEST_CASE("a table holds constants, and any index may read it") {
  const definition_code define = [](graph& g) {
    const axis x{g, "x"};
    const input<int, 1> in{g, "in"};
    const stage<int, 1> out{g, "out"};
    const auto squares = table(g, array{0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100});
    const auto steps = table(g, array{vec{1, 0}, vec{0, 1000}});
    out(x) = squares(in(x)) + steps(x % 2)[1];
    g.output(out);
  };
  CHECK(results({{0, 5}}, define, {array_of({3, 10, -7, 1 << 30, 0})}) == ints{9, 1100, 0, 1100, 0});
}

TEST_CASE("bit_cast keeps the bits") {
  CHECK(mapped<float>({1, -2}, [](auto e) { return bit_cast<uint32_t>(e); }) ==
        vector<uint32_t>{0x3F800000, 0xC0000000});
  CHECK(mapped<int64_t>({0x4000000000000000}, [](auto e) { return bit_cast<double>(e); }) == vector{2.0});
  CHECK(mapped<int8_t>({-1}, [](auto e) { return bit_cast<uint8_t>(e); }) == vector<uint8_t>{255});
}

TEST_CASE("a select of constants may be assigned to any type that holds them") {
  const auto with = [](int bright) -> definition_code {
    return [=](graph& g) {
      const axis x{g, "x"};
      const stage<uint8_t, 1> out{g, "out"};
      out(x) = select(x == 0, bright, select(x == 1, 7, 0));
      g.output(out);
    };
  };
  CHECK(results<uint8_t>({{0, 3}}, with(255)) == vector<uint8_t>{255, 7, 0});
  CHECK_THAT(refusal_of(with(256)), ContainsSubstring("256, which does not fit in uint8"));
}

TEST_CASE("a definition can use the region that is asked of an output, and so can its gradient") {
  CHECK(results({{-2, 1}}, on_line([](const line& l) {
                  l.out(l.x) = l.g.extent(l.out, 0) * 10 + l.x - l.g.begin(l.out, 0);
                })) == ints{30, 31, 32});
  CHECK_THAT(refusal_of(on_line([](const line& l) { l.out(l.x) = l.g.extent(l.f, 0); })),
             ContainsSubstring("is no output"));

  const definition_code mirrored = [](graph& g) {
    const axis x{g, "x"};
    const input<double, 1> in{g, "in"};
    const stage<double, 1> out{g, "out"};
    out(x) = in(g.end(out, 0) - 1 - x);
    g.output(out);
  };
  support::differentiated(mirrored, {0}).expect({support::doubles({0, 0, 0}), support::doubles({1, 2})}, {{2, 1, 0}});
}

TEST_CASE("a call throws a requirement's message, before any other complaint") {
  support::interpreted pairs([](graph& g) {
    const axis x{g, "x"};
    const input<int, 1> in{g, "in"};
    const stage<int, 1> out{g, "out"};
    g.require(in.extent(0) == 2 * g.extent(out, 0), "give 100% more input than output");
    out(x) = in(2 * x) + in(2 * x + 1);
    g.output(out);
  });
  CHECK(pairs.mismatch({array_of({1, 2, 3, 4}), array_of({0, 0})}) == "");
  CHECK_THROWS_WITH(pairs.mismatch({array_of({1, 2, 3}), array_of({0, 0})}), "pleat: give 100% more input than output");
  CHECK_THROWS_WITH(refusal_of(on_line([](const line& l) { l.g.require(l.x > 0, "positive"); })),
                    ContainsSubstring("is not made of params"));
}

TEST_CASE("an output may be the very memory of an input that is read only at the point being written") {
  const int form = GENERATE(0, 1, 2, 3);
  const definition_code define = [&](graph& g) {
    const axis x{g, "x"};
    const input<int, 1> in{g, "in"};
    const stage<int, 1> doubled{g, "doubled"};
    const stage<int, 1> out{g, "out"};
    doubled(x) = 2 * in(x);
    out(x) = doubled(x) + (form == 3 ? expr(edge_clamp(in)(x + 1)) : expr(in(x)));
    if (form == 1) doubled.compute_at(out, x);
    if (form == 1) out.vectorize(x, 16);
    if (form == 2) out(x) += in(x);
    g.output(out);
  };
  support::interpreted pipeline(define);
  const support::array in = support::filled({element::i32, box_of({{0, 203}})}, 1, 1, 99);
  support::arrays apart{in, in.blank()};
  pipeline.run(apart);

  support::arrays shared{in, in};
  shared[1] = support::array::alias_of(shared[0]);
  if (form == 3) {
    CHECK_THROWS_WITH(pipeline.run(shared), ContainsSubstring("overlaps"));
    return;
  }
  pipeline.run(shared);
  CHECK(shared[0].bytes() == apart[1].bytes());
  if (form == 0) CHECK(pipeline.counts().most_bytes_held == 0);

  shared[0] = in;
  shared[1] = support::array::alias_of(shared[0]);
  support::run_interpreted(borrowed(support::interpreted_gpu(define).plan), shared, {});
  CHECK(shared[0].bytes() == apart[1].bytes());
}

TEMPLATE_TEST_CASE("floats of 16 bits are read exactly, and cast rounds to nearest even", "", float16, bfloat16) {
  using T = TestType;
  const auto value_of = [](int bits) { return float{std::bit_cast<T>(static_cast<uint16_t>(bits))}; };
  const int infinity_bits = std::bit_cast<uint16_t>(T(infinite));
  const definition_code define = [](graph& g) {
    const axis x{g, "x"};
    const input<T, 1> in{g, "in"};
    const input<double, 1> wide{g, "wide"};
    const stage<float, 1> read{g, "read"};
    const stage<vec<T, 2>, 1> rounded{g, "rounded"};
    read(x) = in(x);
    rounded(x) = vec{cast<T>(wide(x)), cast<T>(cast<float>(wide(x)))};
    g.output(read, rounded);
  };
  // Each value, then just below, at and just above the middle between it and the next.
  const int count = 4 * (infinity_bits + 1);
  support::arrays given{{element::u16, box_of({{0, count}})},
                        {element::f64, box_of({{0, count}})},
                        {element::f32, box_of({{0, count}})},
                        array_holding(vector<vec<uint16_t, 2>>(count))};
  for (int i = 0; i < count; ++i) {
    const double low = value_of(i / 4);
    const double step = i / 4 + 1 < infinity_bits ? value_of(i / 4 + 1) - low
                                                  : value_of(infinity_bits - 1) - double{value_of(infinity_bits - 2)};
    const double fractions[] = {0, 0.5 - 1e-9, 0.5, 0.5 + 1e-9};
    given[0].set({i}, i % 65536);
    given[1].set({i}, detail::to_raw((i % 8 < 4 ? 1 : -1) * (low + fractions[i % 4] * step)));
  }
  support::interpreted(define).run(given);

  const auto read = support::values_of<float>(given[2]);
  const auto wide = support::values_of<double>(given[1]);
  const auto rounded = elements_in<vec<uint16_t, 2>>(given[3]);
  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    const bool goes_up = i % 4 == 3 || (i % 4 == 2 && i / 4 % 2 == 1);
    const int expected = std::min(i / 4 + (goes_up ? 1 : 0), infinity_bits) + (i % 8 < 4 ? 0 : 0x8000);
    wrong += rounded[i][0] == expected ? 0 : 1;
    wrong += rounded[i][1] == std::bit_cast<uint16_t>(T(static_cast<float>(wide[i]))) ? 0 : 1;
    wrong += read[i] == value_of(i) || (std::isnan(read[i]) && std::isnan(value_of(i))) ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(std::isnan(float{T(not_a_number)}));
}

static_assert(float16(1.5f) == 1.5f && float16(65519.f) == 65504 && float16(0x1.8p-24f) == 0x1p-23f);
static_assert(std::bit_cast<uint16_t>(float16(-2.f)) == 0xC000 && std::bit_cast<uint16_t>(bfloat16(1.f)) == 0x3F80);

TEST_CASE("a stage of 16-bit floats takes no other float without a cast") {
  CHECK_THAT(refusal_of(on_line([](const line& l) {
               const stage<float16, 1> half{l.g, "half"};
               half(l.x) = 0.1f;
               half(l.x) += 1;
               l.out(l.x) = cast<int>(half(l.x));
             })),
             ContainsSubstring("use cast<float16>()"));
}
