// What the tests of view_of share.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/core/temporary_view.hpp>
#include <pleat/core/view.hpp>

#define CHECK_ERROR(expression, text) \
  CHECK_THROWS_MATCHES(expression, pleat::error, MessageMatches(Catch::Matchers::ContainsSubstring(text)))

// Whether the view has these extents, and each of its elements is the very object that `at` gives for its indices.
template <class T, int N, class At, class... I>
bool is_same_memory(pleat::view<T, N> array, const int (&extents)[N], At at, I... indices) {
  constexpr int d = sizeof...(I);
  if constexpr (d == N) {
    return &array(indices...) == &at(indices...);
  } else {
    bool same = array.begin(d) == 0 && array.end(d) == extents[d];
    for (int i = 0; same && i < extents[d]; ++i) same = is_same_memory(array, extents, at, indices..., i);
    return same;
  }
}

template <class View, class Owner, class At>
bool is_same_memory(pleat::detail::temporary_view<View, Owner>&& array, const int (&extents)[View::rank], At at) {
  return is_same_memory(std::move(array).borrowed(), extents, at);
}
