// What the record of a pipeline's call keeps of its inputs and params.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "array.hpp"
#include "fingerprints.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

template <class View> struct borrowed_view {
  View values;
};

// Each kind has value(), for the call and for its gradient; keep(), for when the call is known to be recorded; and
// fingerprint(), for checkpointed loops. One that is differentiated has a link, and share().
template <class Number> struct kept_number {
  Number number;

  Number value() const { return number; }
  void keep(recording<double>&) {}
  std::uint64_t fingerprint() const {
    std::uint64_t all = 0;
    for_each_number(number,
                    [&](auto each, std::ptrdiff_t) { all = mixed(all, checksum_of_bytes(&each, sizeof each)); });
    return all;
  }
};

template <class View, class Memory> struct kept_borrowed {
  View view;
  std::optional<std::uint64_t> checksum = {};  // At the call.

  View value() const { return view; }
  void keep(recording<double>&) { checksum = fingerprint_of<Memory>(view); }
  std::uint64_t fingerprint() const { return checksum ? *checksum : fingerprint_of<Memory>(view); }

  void check_is_unchanged() const {
    if (fingerprint_of<Memory>(view) != checksum)
      fail(
          "a borrowed input of ad::pipeline has changed since the call; leave it as it is until the last sweep, or "
          "pass it without ad::borrow, to have it copied");
  }
};

// The caller may change it before the sweep, so it is copied once the call is known to be recorded.
template <class T, int N, class Memory> struct kept_view {
  typename Memory::template view<const T, N> view;
  std::shared_ptr<block<T, N, Memory>> copy = nullptr;

  auto value() const { return view; }
  std::uint64_t fingerprint() const { return fingerprint_of<Memory>(view); }
  void keep(recording<double>&) {
    copy = std::make_shared<block<T, N, Memory>>(view.region());
    Memory::copy(view, copy->all());
    view = copy->all();
  }
};

template <class T, class Memory> struct kept_var : kept_number<T> {
  scalar_link link;

  void keep(recording<double>& records) { link.attach(records); }
  auto share(adjoint_view<double>, std::vector<const void*>&) const { return array_adjoint<T, 0, Memory>({}).zeros(); }
  void settle(adjoint_view<double> adjoints, const auto& share) const {
    T owed = 0;
    share->read(&owed);
    link.add(adjoints, owed);
  }
};

template <class T, int N, class Memory> struct kept_array {
  std::shared_ptr<block<T, N, Memory>> values;
  array_link<T, N, Memory> link;

  typename Memory::template view<const T, N> value() const { return values->all(); }
  void keep(recording<double>& records) { link.attach(records); }
  std::uint64_t fingerprint() const { return mixed(values->fingerprint, checksum_of(values->region())); }

  // The adjoint itself, unless there is none, or the array was passed before: destinations must not overlap.
  auto share(adjoint_view<double> adjoints, std::vector<const void*>& taken) const {
    if (link.at == 0 || std::ranges::count(taken, link.adjoint.get()) != 0)
      return array_adjoint<T, N, Memory>(values->region()).zeros();
    taken.push_back(link.adjoint.get());
    return link.adjoint->owed(adjoints[link.at]);
  }
  void settle(adjoint_view<double> adjoints, const auto& share) const {
    if (link.at != 0 && share != link.adjoint->owed(adjoints[link.at])) link.add(adjoints, share);
  }
};

// A param that is a vec of vars, whose adjoint is that of an array of rank 0.
template <class Vector, class Memory> struct kept_vars : kept_array<Vector, 0, Memory> {
  Vector numbers;

  Vector value() const { return numbers; }
  std::uint64_t fingerprint() const { return checksum_of_bytes(&numbers, sizeof numbers); }
};

template <class T, class Memory, int N> auto kept_vars_of(const vec<bridge_var, N>& given) {
  static_assert(std::floating_point<T>,
                "pleat: this param holds integers, which have no gradient; pass the vars' values");
  vec<T, N> numbers{};
  for (int i = 0; i < N; ++i) numbers[i] = static_cast<T>(given[i].value());
  const basic_array<vec<T, N>, 0, Memory> all({}, std::span(&given[0], N));
  return kept_vars<vec<T, N>, Memory>{{array_access::values_of(all), array_access::link_to(all)}, numbers};
}

template <class A> inline constexpr bool is_vec_of_vars = false;
template <int N> inline constexpr bool is_vec_of_vars<vec<bridge_var, N>> = true;

template <class A> inline constexpr bool is_borrowed = false;
template <class View> inline constexpr bool is_borrowed<borrowed_view<View>> = true;

// `T` is the type that the definition declares, or that of its first number.
template <class T, class Memory, class Given> auto kept_argument(const Given& given) {
  if constexpr (is_tape_array<Given>) {
    return kept_array{array_access::values_of(given), array_access::link_to(given)};
  } else if constexpr (differentiable<Given>) {
    static_assert(std::floating_point<T>,
                  "pleat: this param is an integer, which has no gradient; pass the var's value()");
    const bridge_var x = given;
    return kept_var<T, Memory>{{static_cast<T>(x.value())}, array_access::link_to(x)};
  } else if constexpr (is_vec_of_vars<Given>) {
    return kept_vars_of<T, Memory>(given);
  } else if constexpr (is_borrowed<Given>) {
    return kept_borrowed<decltype(given.values), Memory>{given.values};
  } else if constexpr (is_array<Given>) {
    return kept_view<typename Given::value_type, Given::rank, Memory>{given};
  } else {
    return kept_number<Given>{given};
  }
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
