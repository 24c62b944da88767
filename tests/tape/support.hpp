// What the tape's tests share.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>
#include <pleat/ad.hpp>
#include <vector>

namespace ad = pleat::ad;
using real = ad::var<double>;
using numbers = std::vector<double>;
using Catch::Matchers::ContainsSubstring;

inline bool close(double actual, double expected, double tolerance = 1e-12) {
  return std::abs(actual - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

inline void check_close(const numbers& actual, const numbers& expected, double tolerance = 1e-12) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    CAPTURE(i, actual[i], expected[i]);
    CHECK(close(actual[i], expected[i], tolerance));
  }
}

template <class... Vars> numbers gradient_of(ad::tape<double>& tape, const real& y, const Vars&... xs) {
  tape.backward(y);
  return {tape.grad(xs)...};
}

template <class F> void check_throws(const F& f, const char* text) {
  CHECK_THROWS_MATCHES(f(), pleat::error, Catch::Matchers::MessageMatches(ContainsSubstring(text)));
}

// How often this thread has asked for memory, or -1 where that is not counted.
long allocations();
