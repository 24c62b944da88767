// Pipelines as records on a tape.
#include <malloc.h>

#include <catch2/matchers/catch_matchers_string.hpp>

#include <thread>

#include <pleat/bridge.hpp>
#include <pleat/eigen.hpp>

#include "support/on_cpu.hpp"

template <class T, int N> using tested_array = pleat::ad::array<T, N>;
using tested_place = pleat::cpu;

#include "loops.hpp"
#include "support/sanitized.hpp"

using namespace pleat;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr void doubled(graph& g) {
  const axis i{g};
  const stage<float, 1> out{g};
  out(i) = 2 * input<float, 1>{g, "a"}(i);
  g.output(out);
}

std::vector<float> numbers_in(view<const float, 1> v) { return {v.data(), v.data() + v.extent(0)}; }

const float one_two_three[] = {1, 2, 3};
const view<const float, 1> counting{one_two_three, {3}};

}  // namespace

TEST_CASE("a call is one record, between scalar code before and after it") {
  ad::tape<double> tape;
  const line a = tape.input(line{counting});
  const real k = tape.input(3), twice = 2 * k;
  line out{three};
  real total;
  const std::size_t before = tape.records();
  ad::pipeline<mix>(a, a, twice, out, total);
  CHECK(tape.records() == before + 2);
  CHECK(numbers_in(out.value()) == std::vector<float>{6, 24, 54});

  const real first = out.vars()[0], loss = total * k + first;
  for (int sweep = 0; sweep < 2; ++sweep) {
    tape.backward(loss);
    CHECK(tape.grad(k) == 4 * 3 * 14 + 2);
    CHECK(numbers_in(tape.grad(a)) == std::vector<float>{48, 72, 108});
    CHECK(numbers_in(tape.grad(out)) == std::vector<float>{1, 0, 0});
  }
  tape.backward(twice);
  CHECK(numbers_in(tape.grad(a)) == std::vector<float>{0, 0, 0});
}

TEST_CASE("Eigen feeds a pipeline, and takes its result") {
  using vector = Eigen::Matrix<real, 3, 1>;
  ad::tape<double> tape;
  const vector x = ad::inputs(tape, Eigen::Vector3d(1, 2, 3));
  const vector scaled = x * x.sum();
  line out{three};
  ad::pipeline<doubled>(line{three, scaled.reshaped()}, out);
  const std::vector<real> results = out.vars();
  // That is 2 (sum of x) (sum of x^2).
  tape.backward(Eigen::Map<const vector>(results.data()).dot(x));
  CHECK(ad::grads(tape, x) == Eigen::Vector3d(52, 76, 100));
}

TEST_CASE("passive and stale arrays record nothing") {
  ad::tape<double> tape;
  const line stale = tape.input(line{counting});
  tape.clear();
  const line a = tape.input(stale);
  line out{three};
  real total;
  ad::pipeline<mix>(stale, detach(a), real{2}, out, total);
  CHECK((tape.records() == 1 && total.value() == 28));

  ad::pipeline<mix>(stale, a, real{2}, out, total);
  tape.backward(total);
  CHECK(numbers_in(tape.grad(a)) == std::vector<float>{2, 4, 6});
  CHECK_THROWS_WITH(tape.grad(stale), ContainsSubstring("from before clear()"));
  ad::pipeline<doubled>(stale, out);
  CHECK_THROWS_WITH(tape.grad(out), ContainsSubstring("from before clear()"));
  CHECK(numbers_in(tape.grad(detach(a))) == std::vector<float>{0, 0, 0});
}

TEST_CASE("arrays drop no derivative between tapes and threads") {
  ad::tape<double> older;
  const line a = older.input(line{counting});
  const real k = older.input(2);
  line out{three};
  real total;
  {
    ad::tape<double> newer;
    const line b = newer.input(line{counting});
    ad::pipeline<mix>(a, line{three, a.vars()}, k, out, total);
    older.backward(total);
    CHECK(numbers_in(older.grad(a)) == std::vector<float>{4, 8, 12});

    ad::pipeline<mix>(a, b, k, out, total);
    newer.backward(total);
    CHECK(numbers_in(newer.grad(b)) == std::vector<float>{2, 4, 6});
    CHECK_THROWS_WITH(newer.grad(a), ContainsSubstring("a var of another tape"));
  }
  const auto check_is_refused = [&](const char* cause) {
    CHECK_THROWS_WITH(older.backward(total + k), ContainsSubstring(cause));
    CHECK_THROWS_WITH(older.backward(line(three, out.vars()).vars()[0] + k), ContainsSubstring(cause));
    ad::pipeline<mix>(a, out, k, out, total);
    CHECK_THROWS_WITH(older.backward(total), ContainsSubstring(cause));
  };
  check_is_refused("computed on another tape");
  std::thread([&] { ad::pipeline<mix>(a, a, k, out, total); }).join();
  check_is_refused("on another thread");
}

TEST_CASE("a view of a temporary array keeps its values") {
  const auto values = line{counting}.value();
  const line in_its_place{three};
  CHECK(in_its_place.value()(2) == 0);
  CHECK(numbers_in(values) == std::vector<float>{1, 2, 3});
}

TEST_CASE("a plain input may change after the call, but a sweep throws if a borrowed one has") {
  for (const bool borrows : {false, true}) {
    ad::tape<double> tape;
    const line a = tape.input(line{counting});
    buffer<float, 1> plain{3}, out{3};
    plain(1) = 5;
    real total;
    if (borrows)
      ad::pipeline<mix>(a, ad::borrow(plain), 1, out, total);
    else
      ad::pipeline<mix>(a, plain, 1, out, total);
    plain(1) = 7;
    if (borrows) {
      CHECK_THROWS_WITH(tape.backward(total), ContainsSubstring("a borrowed input of ad::pipeline has changed"));
      plain(1) = 5;
    }
    tape.backward(total);
    CHECK(numbers_in(tape.grad(a)) == std::vector<float>{0, 5, 0});
  }
}

TEST_CASE("a checkpointed step may refill a borrowed input before its call, but not after") {
  for (const std::size_t spoiled_step : {0, 1, 2, 3}) {
    ad::tape<double> tape;
    const line start = tape.input(line{counting});
    buffer<float, 1> lent{3};
    const auto step = [&](auto& state, const auto&, std::size_t i) {
      real total;
      lent(2) = static_cast<float>(i + 2);
      ad::pipeline<mix>(std::get<0>(state), ad::borrow(lent), 1, std::get<0>(state), total);
      if (i == spoiled_step) lent(2) = 0;
    };
    const real last = std::get<0>(ad::checkpointed_loop(std::tuple{start}, std::tuple{}, 3, 2, step)).vars()[2];
    if (spoiled_step < 3) {
      CHECK_THROWS_WITH(tape.backward(last), ContainsSubstring("a borrowed input of ad::pipeline has changed"));
    } else {
      tape.backward(last);
      CHECK(numbers_in(tape.grad(start)) == std::vector<float>{0, 0, 24});
    }
  }
}

TEST_CASE("a checkpointed loop misses a change to one element of a large borrowed input, if it is undone") {
  constexpr int size = 1000;
  ad::tape<double> tape;
  const line start = tape.input(line{buffer<float, 1>{size}});
  buffer<float, 1> lent{size};
  const auto step = [&](auto& state, const auto&, std::size_t i) {
    real total;
    lent(7) = i == 1 ? 5 : 0;
    ad::pipeline<mix>(std::get<0>(state), ad::borrow(lent), 1, std::get<0>(state), total);
    lent(7) = 0;
  };
  const real last = std::get<0>(ad::checkpointed_loop(std::tuple{start}, std::tuple{}, 4, 2, step)).vars()[7];
  CHECK_THROWS_WITH(tape.backward(last), ContainsSubstring("a borrowed input of ad::pipeline has changed"));
}

TEST_CASE("a checksum sees each element of a view, and nothing between them") {
  using namespace detail::taping;
  constexpr int size = 275;  // Two steps of all the chains, some words and a half.
  std::vector<float> memory(std::size_t{2} * size, 1);
  for (const int stride : {1, 2}) {
    const view<const float, 1> seen{memory.data(), {size}, {stride}};
    const std::uint64_t before = fingerprint_of<host_memory>(seen);
    for (int i = 0; i < 2 * size; ++i) {
      memory[i] = -1;
      CHECK((fingerprint_of<host_memory>(seen) != before) == (i % stride == 0 && i / stride < size));
      memory[i] = 1;
    }
  }
}

TEST_CASE("a jacobian's seeds keep their arrays apart") {
  const auto squares = [](const std::vector<real>& x) {
    const line a{three, x};
    line out{three};
    real total;
    ad::pipeline<mix>(a, a, real{1}, out, total);
    std::vector<real> all = out.vars();
    all.push_back(total);
    return all;
  };
  const auto slopes = ad::jacobian(squares, std::vector{1.0, 2.0, 3.0});
  for (std::size_t row = 0; row < 4; ++row)
    for (std::size_t column = 0; column < 3; ++column)
      CHECK(slopes[row][column] == (row == column || row == 3 ? 2.0 * static_cast<double>(column + 1) : 0));
}

TEST_CASE("a call that throws changes neither its outputs nor the tape") {
  ad::tape<double> tape{3};
  const line a = tape.input(line{counting}), b = tape.input(a);
  line wide{box<1>{{0, 4}}}, out{three};
  real total = 5;
  CHECK_THROWS_WITH(ad::pipeline<mix>(detach(a), detach(b), real{1}, wide, total),
                    ContainsSubstring("input 'a' has [0, 3)"));
  CHECK_THROWS_WITH(ad::pipeline<mix>(a, b, real{1}, out, total), ContainsSubstring("the tape is full"));
  CHECK((tape.records() == 2 && total.value() == 5 && out.value()(0) == 0));
  CHECK_THROWS_WITH((line{three, std::vector<real>(2)}), "pleat: an array of 3 elements is given 2");
}

TEST_CASE("a replayed step computes an array only if it reads it") {
  for (const bool reads : {false, true}) {
    ad::tape<double> tape;
    const line start = tape.input(line{counting});
    // A replay is given an input that is too short, which only computing would notice.
    bool is_spoiled = false;
    const auto step = [&](auto& state, const auto&, std::size_t) {
      line& now = std::get<0>(state);
      line unused{three};
      ad::pipeline<doubled>(is_spoiled ? line{box<1>{{0, 1}}, std::vector{now.vars()[0]}} : now, unused);
      ad::pipeline<doubled>(now, now);
      if (reads) unused.value();
    };
    const real last = std::get<0>(ad::checkpointed_loop(std::tuple{start}, std::tuple{}, 1, 1, step)).vars()[2];
    is_spoiled = true;
    if (reads) {
      CHECK_THROWS_WITH(tape.backward(last), ContainsSubstring("input 'a' has [0, 1)"));
    } else {
      tape.backward(last);
      CHECK(numbers_in(tape.grad(start)) == std::vector<float>{0, 0, 2});
    }
  }
}

TEST_CASE("a checkpointed step may not reach round its params") {
  ad::tape<double> tape;
  const real outside = tape.input(2);
  const auto step = [&](auto& state, const auto&, std::size_t) { std::get<0>(state) *= outside; };
  const auto loop = [&](const real& start) {
    return std::get<0>(ad::checkpointed_loop(std::tuple{start}, std::tuple{}, 3, 2, step));
  };
  for (const real& start : {real{1}, tape.input(1)})
    CHECK_THROWS_WITH(loop(start), ContainsSubstring("uses an active value from outside; pass that among the params"));

  // To a newer tape it is a constant.
  real end;
  const auto f = [&](const std::vector<real>& v) {
    const std::size_t records = tape.records();
    end = loop(v[0]);
    CHECK(tape.records() == records);
    return end += loop(1);
  };
  CHECK(ad::gradient(f, {1})[0] == 8);
  CHECK_THROWS_WITH(tape.backward(end + outside), ContainsSubstring("computed on another tape"));
}

TEST_CASE("a checkpointed step may not let a value out by any way but its state") {
  ad::tape<double> tape;
  real loss = 0;
  const auto step = [&](auto& state, const auto&, std::size_t i) {
    ad::pipeline<doubled>(std::get<0>(state), std::get<0>(state));
    if (i == 1) loss += std::get<0>(state).vars()[0];
  };
  ad::checkpointed_loop(std::tuple{tape.input(line{counting})}, std::tuple{}, 3, 2, step);
  CHECK_THROWS_WITH(tape.backward(loss), ContainsSubstring("in a checkpointed step outside its state"));
}

TEST_CASE("a checkpointed loop of arrays throws if a step does not repeat") {
  for (const std::size_t snapshots : {1, 2, 9}) {
    ad::tape<double> tape;
    const line start = tape.input(line{counting});
    const line factors{counting};
    std::array<real, 4> gains = {1, 1, 1, 1};
    buffer<float, 1> plain{3}, lent{3};
    plain(2) = lent(2) = 2;
    const auto step = [&](auto& state, const auto&, std::size_t i) {
      line& now = std::get<0>(state);
      real total;
      if (i == 0) ad::pipeline<mix>(now, plain, 1, now, total);
      if (i == 1) ad::pipeline<mix>(now, ad::borrow(lent), 1, now, total);
      ad::pipeline<mix>(now, i == 2 ? line{counting} : factors, gains[i], now, total);
    };
    const auto check_change = [&](auto& changed) {
      const real last =
          std::get<0>(ad::checkpointed_loop(std::tuple{start}, std::tuple{}, 4, snapshots, step)).vars()[2];
      tape.backward(last);
      CHECK(numbers_in(tape.grad(start)) == std::vector<float>{0, 0, 324});
      changed += 1;
      CHECK_THROWS_WITH(tape.backward(last), ContainsSubstring("does not give the same result when it is replayed"));
      changed -= 1;
    };
    for (real& gain : gains) check_change(gain);
    check_change(plain(2));
    check_change(lent(2));
  }
}

#ifndef IS_SANITIZED  // A sanitizer has a heap of its own.
TEST_CASE("arrays are aligned, and fill the holes that others of their size left") {
  constexpr int count = 256, length = 10'000;
  const box<1> region = buffer<float, 1>{length}.region();
  std::vector<ad::array<float, 1>> kept, dropped;
  for (int i = 0; i < count; ++i) {
    dropped.emplace_back(region);
    kept.emplace_back(region);
  }
  dropped.clear();

  const std::size_t heap_before = mallinfo2().arena;
  for (int i = 0; i < count; ++i) dropped.emplace_back(region);
  CHECK(mallinfo2().arena < heap_before + count * length * sizeof(float) / 4);
  for (const auto& each : dropped) REQUIRE(reinterpret_cast<std::uintptr_t>(each.value().data()) % 64 == 0);
}
#endif
