// Tests that no derivative is dropped between tapes, threads and the steps of a checkpointed loop.
#include <cstdlib>
#include <functional>
#include <future>
#include <optional>
#include <random>
#include <thread>

#include "support.hpp"

namespace {

constexpr const char* from_another_tape = "computed on another tape from this tape's vars";
constexpr const char* from_another_thread = "on another thread";
constexpr const char* from_before_clear = "from before clear()";
constexpr const char* captured = "uses an active value from outside; pass that among the params";

template <class F> auto on_another_thread(const F& f) { return std::async(std::launch::async, f).get(); }

real tripled_by_rule(const real& x) {
  return ad::array_rule(std::vector{x}, {3 * x.value()}, [](auto from, auto to) { to[0] = 3 * from[0]; })[0];
}

template <class T> void check_two_tapes() {
  ad::tape<T> a;
  ad::tape<T> b;
  const ad::var<T> x = a.input(3);
  const ad::var<T> y = b.input(5);
  const ad::var<T> square = x * x;
  const ad::var<T> cube = y * y * y;
  a.backward(square * x);
  b.backward(cube);
  CHECK(a.grad(x) == 27);
  CHECK(b.grad(y) == 75);
}

TEST_CASE("each of two live tapes records its own vars") {
  check_two_tapes<float>();
  check_two_tapes<double>();
  check_two_tapes<ad::dual<double>>();

  ad::tape<double> a;
  const real x = a.input(3);
  const ad::var<int> n = a.input<int>(4);
  ad::tape<double> b;
  b.input(1);
  CHECK(gradient_of(a, n * n * tripled_by_rule(x), x, n) == numbers{48, 72});
  numbers row(1);
  ad::jacobian(a, std::vector<real>{x * x}, std::vector{x}, row);
  CHECK(row == numbers{6});
  CHECK(b.records() == 1);
}

TEST_CASE("a sweep throws if it needs what a newer tape computed from its vars") {
  ad::tape<double> older;
  const real x = older.input(3);
  std::optional<ad::tape<double>> newer(std::in_place);
  const real y = newer->input(5);
  const real unrelated = y * y;
  const real product = x * y;
  const real later = 2 * product;
  CHECK(gradient_of(*newer, later, y) == numbers{6});

  SECTION("while that tape lives") {}
  SECTION("after it is cleared") { newer->clear(); }
  SECTION("after it is destroyed") { newer.reset(); }
  for (const real& lost : {later, real(later * x), real(unrelated + later), real(tripled_by_rule(later) + x)})
    check_throws([&] { older.backward(lost); }, from_another_tape);
  numbers row(1);
  check_throws([&] { ad::jacobian(older, std::vector<real>{later + x}, std::vector{x}, row); }, from_another_tape);
  CHECK(gradient_of(older, x * detach(later), x) == numbers{30});

  newer.reset();
  CHECK(gradient_of(older, x * unrelated + 0 * later, x) == numbers{25});
  older.clear();
  const real again = older.input(3);
  CHECK(gradient_of(older, again * later, again) == numbers{30});
}

TEST_CASE("a var that ad::gradient's function captures keeps its derivative, or the outer sweep throws") {
  ad::tape<double> tape;
  const real k = tape.input(3);
  real of_k_alone;
  real of_both;
  const auto f = [&](const std::vector<real>& v) {
    of_k_alone = k * k;
    of_both = of_k_alone * v[0] * v[0];
    return of_both;
  };
  for (int call = 0; call < 100; ++call) CHECK(ad::gradient(f, {2}) == numbers{36});
  CHECK(ad::jacobian([&](const auto& v) { return std::vector{f(v), k}; }, {2}) == std::vector<numbers>{{36}, {0}});
  CHECK(ad::check_gradient(f, {2}));
  CHECK(gradient_of(tape, of_k_alone + k, k) == numbers{7});
  check_throws([&] { tape.backward(of_both + k); }, from_another_tape);
}

TEST_CASE("ad::hessian's function may capture vars of an outer tape, of its own type or of another") {
  using dual = ad::dual<double>;
  ad::tape<double> of_integers;
  ad::tape<dual> outer;
  const ad::var<int> n = of_integers.input<int>(5);
  const ad::var<dual> k = outer.input(3);
  ad::var<dual> inside;
  CHECK(ad::hessian([&](const auto& v) { return inside = k * n * v[0] * v[0]; }, {2})[0][0] == 30);
  CHECK(of_integers.records() == 1);
  check_throws([&] { outer.backward(inside + k); }, from_another_tape);
}

TEST_CASE("a sweep throws if it needs what another thread computed from its vars") {
  ad::tape<double> tape;
  const real x = tape.input(2);
  const ad::var<int> n = tape.input<int>(3);
  const real a = x * x;
  const real b = on_another_thread([&]() -> real { return 3 * x * x; });
  const real c = on_another_thread([&]() -> real { return x * x * x; });
  CHECK(a + b == 16);
  for (const real& lost :
       {b, real(a + b), real(a + b - c), real(a * real(b - c)), tripled_by_rule(b),
        on_another_thread([&] { return tripled_by_rule(x); }), on_another_thread([&] { return real(n * n); })})
    check_throws([&] { tape.backward(lost); }, from_another_thread);
  CHECK(gradient_of(tape, a * detach(b), x) == numbers{48});
  check_throws([&] { tape.grad(b); }, from_another_thread);

  const real on_its_own_tape = on_another_thread([&]() -> real {
    ad::tape<double> own;
    return own.input(1) * x;
  });
  check_throws([&] { tape.backward(a + on_its_own_tape); }, from_another_tape);

  tape.clear();
  const real again = tape.input(2);
  CHECK(gradient_of(tape, again * b * on_its_own_tape, again) == numbers{24});
}

// Each value is worked out beside its true slopes in the inputs of three tapes, on this thread or on another.
TEST_CASE("random statements across tapes and threads give the right gradient or throw") {
  constexpr std::size_t count = 3;
  struct known {
    real value;
    std::array<double, count> slopes{};
  };
  std::mt19937 random(11);
  int right = 0;
  int refused = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::array<ad::tape<double>, count> tapes;
    std::array<real, count> inputs;
    std::vector<known> values{{real(2)}};
    const auto restart = [&](std::size_t t) {
      tapes[t].clear();
      inputs[t] = tapes[t].input(0.5);
      for (known& each : values) each.slopes[t] = 0;
      values.push_back({inputs[t]});
      values.back().slopes[t] = 1;
    };
    for (std::size_t t = 0; t < count; ++t) restart(t);

    for (int statement = 0; statement < 12; ++statement) {
      const known a = values[random() % values.size()];
      const known b = values[random() % values.size()];
      const auto combine = [&]() -> real { return a.value - 2 * b.value; };
      known result{random() % 8 == 0 ? on_another_thread(combine) : combine()};
      for (std::size_t t = 0; t < count; ++t) result.slopes[t] = a.slopes[t] - 2 * b.slopes[t];
      values.push_back(result);
      if (random() % 6 == 0) restart(random() % count);
    }

    for (const known& each : values) {
      for (std::size_t t = 0; t < count; ++t) {
        try {
          tapes[t].backward(each.value);
        } catch (const pleat::error&) {
          ++refused;
          continue;
        }
        REQUIRE(tapes[t].grad(inputs[t]) == each.slopes[t]);
        right += each.slopes[t] != 0 ? 1 : 0;
      }
    }
  }
  CHECK(right > 400);
  CHECK(refused > 100);
}

TEST_CASE("grad throws for a var that the last sweep did not cover") {
  ad::tape<double> tape;
  real w = tape.input(1);
  check_throws([&] { tape.grad(w); }, "call backward() first");
  CHECK(gradient_of(tape, (w - 5) * (w - 5), w) == numbers{-8});
  check_throws([&] { tape.grad(real(w - 1)); }, "made after the last sweep");

  ad::tape<double> other;
  const real foreign = other.input(1);
  check_throws([&] { tape.grad(foreign); }, "a var of another tape");
  numbers row(1);
  check_throws([&] { ad::jacobian(tape, std::vector{w}, std::vector{foreign}, row); }, "a var of another tape");
  ad::jacobian(tape, std::vector{w}, std::vector{w}, row);
  check_throws([&] { tape.grad(w); }, "call backward() first");

  tape.clear();
  check_throws([&] { gradient_of(tape, (w - 5) * (w - 5), w); }, from_before_clear);
  w -= 0.1;
  check_throws([&] { gradient_of(tape, (w - 5) * (w - 5), w); }, from_before_clear);
  check_throws([&] { tape.grads(std::vector{tripled_by_rule(w)}); }, from_before_clear);
  CHECK(tape.grad(detach(w)) == 0);
}

TEST_CASE("a tape may be moved to another thread, and destroyed there") {
  ad::tape<double> stays;
  const real w = stays.input(2);
  ad::tape<double> leaves;
  const real x = leaves.input(3);
  const real square = x * x;
  numbers slopes;
  std::thread worker([&, job = std::move(leaves)]() mutable {
    ad::tape<double> tape = std::move(job);
    tape.record_here();
    slopes = gradient_of(tape, square * x, x);
  });
  real sum = 0;
  for (int i = 0; i < 1000; ++i) sum += w * w;
  worker.join();
  CHECK(slopes == numbers{27});
  CHECK(gradient_of(stays, sum + square * w, w) == numbers{4009});

  auto last_used = std::make_unique<ad::tape<double>>();
  const real y = last_used->input(5);
  on_another_thread([&] { last_used.reset(); });
  CHECK(gradient_of(stays, real(y * y) * w, w) == numbers{25});
}

TEST_CASE("a tape records only the thread that made its latest input") {
  ad::tape<double> tape;
  const real x = tape.input(3);
  const real y = on_another_thread([&]() -> real { return tape.input(5) * x; });
  CHECK(gradient_of(tape, y, x) == numbers{5});
  check_throws([&] { tape.backward(y * x); }, "call record_here()");
  tape.record_here();
  CHECK(gradient_of(tape, y * x, x) == numbers{30});
}

// Uses one tape that is as old as it is, and a new one.
struct late_user {
  ad::tape<double> tape;
  real x = tape.input(3);

  ~late_user() {
    const double slope = ad::gradient([&](const auto& v) { return v[0] * v[0] * x; }, {2})[0];
    if (slope != 12 || gradient_of(tape, x * x, x) != numbers{6}) std::abort();
  }
};

TEST_CASE("tapes work in the destructors of static and thread-local objects") {
  static const late_user at_exit;
  double slope = 0;
  struct first_made {
    double& slope;
    ~first_made() {
      slope = ad::gradient([](const auto& v) { return v[0] * v[0]; }, {2})[0];
    }
  };
  std::thread([&] {
    thread_local const first_made last_to_go{slope};
    thread_local const late_user at_thread_exit;
  }).join();
  CHECK(slope == 4);
}

TEST_CASE("a reverse function may not use the tape that calls it") {
  ad::tape<double> tape;
  const real x = tape.input(2);
  const std::function<void()> misuses[] = {[&] { tape.clear(); }, [&] { tape.input(1); }, [&] { tape.backward(x); }};
  for (const auto& misuse : misuses) {
    const real y = ad::array_rule(std::vector{x}, {1}, [&](auto, auto) { misuse(); })[0];
    check_throws([&] { tape.backward(y); }, "one of its own reverse functions");
    CHECK(gradient_of(tape, x * x, x) == numbers{4});
  }
}

// Multiplies the state by `k` in step `only`, or in every step.
struct scaling_step {
  const real& k;
  std::optional<std::size_t> only = {};

  template <class V> void operator()(std::vector<V>& state, const std::vector<V>&, std::size_t i) const {
    if (i == only.value_or(i)) state[0] *= static_cast<V>(k);
  }
};

TEST_CASE("a checkpointed step that captures an active value keeps its derivative or throws") {
  ad::tape<double> tape;
  const real k = tape.input(0.5);
  const real start = tape.input(1);
  const auto loop = [](const real& from, const scaling_step& step) {
    return ad::checkpointed_loop(std::vector{from}, {}, 3, 2, step)[0];
  };
  CHECK(gradient_of(tape, loop(1, {k}), k) == numbers{0.75});
  check_throws([&] { loop(start, {k}); }, captured);
  check_throws([&] { tape.backward(loop(start, {k, 1})); }, captured);
  const real constant = detach(k);
  CHECK(gradient_of(tape, loop(start, {constant}), start) == numbers{0.125});

  for (const std::size_t only : {1, 2}) {
    real end;
    CHECK(ad::gradient([&](const auto& v) { return end = loop(v[0], {k, only}); }, {1}) == numbers{0.5});
    check_throws([&] { tape.backward(end + k); }, from_another_tape);
  }
}

TEST_CASE("a checkpointed step may not add to a loss outside its state") {
  for (const std::size_t counted : {3, 4}) {
    ad::tape<double> tape;
    real loss = 0;
    const auto step = [&](auto& state, const auto&, std::size_t i) {
      state[0] *= 2;
      if (i < counted) loss += state[0];
    };
    const real end = ad::checkpointed_loop(std::vector{tape.input(1)}, {}, 4, 2, step)[0];
    if (counted == 4) check_throws([&] { tape.backward(loss); }, from_another_tape);
    check_throws([&] { tape.backward(loss + end); }, captured);
  }
}

TEST_CASE("a checkpointed step that does not repeat throws") {
  for (const std::size_t snapshots : {1, 3, 10}) {
    ad::tape<double> tape;
    const real start = tape.input(1);
    numbers factors(5, 1.5);
    double drift = 0;
    int calls = 0;
    const auto step = [&](auto& state, const auto&, std::size_t i) { state[0] *= factors[i] + drift * ++calls; };
    const auto loop = [&] { return ad::checkpointed_loop(std::vector{start}, {}, 5, snapshots, step)[0]; };
    const real end = loop();
    for (double& factor : factors) {
      factor = 2;
      check_throws([&] { tape.backward(end); }, "does not give the same result when it is replayed");
      factor = 1.5;
    }
    CHECK(gradient_of(tape, loop(), start) == numbers{7.59375});
    drift = 1e-9;
    check_throws([&] { tape.backward(loop()); }, "does not give the same result when it is replayed");
  }
}

TEST_CASE("a checkpointed step may round otherwise on vars, and may give NaN") {
  ad::tape<double> tape;
  const std::vector start = tape.inputs(numbers{1, -1});
  const auto step = []<class V>(std::vector<V>& state, const std::vector<V>&, std::size_t) {
    using std::sqrt;
    state[0] = 2 * state[0] + (std::same_as<V, double> ? 0 : 1e-12);
    state[1] = sqrt(state[1]);
  };
  CHECK(gradient_of(tape, ad::checkpointed_loop(start, {}, 3, 2, step)[0], start[0]) == numbers{8});
}

}  // namespace
