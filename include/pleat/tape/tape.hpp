// The tape, as its user sees it.
#pragma once

#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "integer.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

template <class A> inline constexpr bool is_tape_array = false;
template <class A>
concept whole_array = is_tape_array<A>;

struct tape_access {
  template <class T> static recording<T>& recording_of(ad::tape<T>& tape) { return *tape.recording_; }
};

}  // namespace pleat::detail::taping

namespace pleat::ad {

// Records what one thread computes from its inputs.
template <class T = double> class tape {
  static_assert(std::floating_point<detail::primal_type<T>> && std::is_trivially_copyable_v<T>,
                "pleat: a tape is of float, double or a dual of them; an integer var records on a tape<double>");

  template <class U>
  static constexpr bool records_type = std::same_as<U, T> || (std::integral<U> && std::same_as<T, double>);

 public:
  explicit tape(std::uint64_t max_records) : recording_(std::make_unique<detail::recording<T>>(max_records)) {}
  tape() : tape(detail::most_records) {}

  // Its vars go with it, and leave an empty tape behind.
  tape(tape&& other) noexcept : tape() { recording_.swap(other.recording_); }
  tape& operator=(tape&& other) noexcept {
    tape taken(std::move(other));
    recording_.swap(taken.recording_);
    return *this;
  }

  // From now on it records the calling thread, and no other. Making an input does this too.
  void record_here() { recording_->record_here(); }

  template <class U = T> PLEAT_INLINE var<U> input(std::type_identity_t<U> value) {
    static_assert(records_type<U>, "pleat: a tape<T> makes inputs of type T, and a tape<double> integers as well");
    return detail::var_access::make(value, recording_->append_input());
  }

  // For the arrays of <pleat/bridge.hpp>.
  template <detail::whole_array Array> Array input(const Array& values) {
    static_assert(std::same_as<T, double>, "pleat: arrays are recorded on a tape<double>, whatever they hold");
    return values.as_input(*recording_);
  }
  template <detail::whole_array Array> auto grad(const Array& values) const { return values.gradient_on(*recording_); }

  // An input for each value, at the cost of one record in all.
  template <std::ranges::sized_range Values> std::vector<var<T>> inputs(const Values& values) {
    std::vector<var<T>> made(std::ranges::size(values));
    detail::identity id = recording_->append_inputs(made.size());
    var<T>* next = made.data();
    for (const auto& value : values) *next++ = detail::var_access::make(static_cast<T>(value), id++);
    return made;
  }

  // Replaces the gradient that any earlier sweep left.
  void backward(const var<T>& result) {
    T* const adjoints = recording_->fresh_adjoints();
    adjoints[slot_for_seed(result)] = T(1);
    recording_->sweep();
  }

  // For the sum of results[i] * seeds[i].
  void backward(std::span<const var<T>> results, std::span<const T> seeds) {
    if (results.size() != seeds.size())
      pleat::detail::fail("backward is given %zu results but %zu seeds", results.size(), seeds.size());
    T* const adjoints = recording_->fresh_adjoints();
    for (std::size_t i = 0; i < results.size(); ++i)
      if (!detail::is_zero(seeds[i])) adjoints[slot_for_seed(results[i])] += seeds[i];
    recording_->sweep();
  }

  // From the latest backward(), and 0 for a constant. Throws for any var that this sweep did not cover.
  template <class U> T grad(const var<U>& x) const {
    static_assert(records_type<U>, "pleat: this var belongs on a tape of another type");
    return recording_->adjoint_of(detail::var_access::id_of(x));
  }

  std::vector<T> grads(std::span<const var<T>> xs) const {
    std::vector<T> all(xs.size());
    for (std::size_t i = 0; i < xs.size(); ++i) all[i] = grad(xs[i]);
    return all;
  }

  // Of what is recorded so far. clear() forgets that, and keeps the memory.
  std::size_t bytes() const { return recording_->bytes() + recording_->storage.bytes(); }
  std::size_t records() const { return recording_->slots() - 1; }
  void clear() { recording_->clear(); }

 private:
  friend struct detail::tape_access;

  detail::slot slot_for_seed(const var<T>& x) const { return recording_->slot_for_seed(detail::var_access::id_of(x)); }

  std::unique_ptr<detail::recording<T>> recording_;  // Never null.
};

}  // namespace pleat::ad

#include "../core/end.hpp"
