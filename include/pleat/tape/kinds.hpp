// The kinds of record, each with the function that reverses it.
#pragma once

#include <cstring>
#include <utility>

#include "number.hpp"
#include "registry.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// Records are packed, so nothing in them is aligned.
template <class X> PLEAT_INLINE X read(const std::byte* from) {
  X x;
  std::memcpy(static_cast<void*>(&x), from, sizeof x);
  return x;
}

// Volatile, or g++ gathers a record's fields into vectors, which costs more than the stores that it saves.
template <class X> PLEAT_INLINE void write(std::byte* to, const X& x) {
  if constexpr (std::is_scalar_v<X>) {
    struct [[gnu::packed]] unaligned {
      volatile X field;
    };
    reinterpret_cast<unaligned*>(to)->field = x;
  } else {
    std::memcpy(to, &x, sizeof x);
  }
}

PLEAT_INLINE kind kind_before(const std::byte* end) { return read<kind>(end - sizeof(kind)); }

// Where a reverse sweep stands: the end of a record, and the adjoint of its result.
template <class T> struct position {
  const std::byte* end;
  T* result;
  const kind_entry* kinds;
};

template <class T>
using reverse_function = void (*)(const std::byte* end, T* result, T* adjoints, unsigned own, int hops,
                                  position<T>& stop);

template <class T> PLEAT_INLINE reverse_function<T> reverse_of(const position<T>& at, unsigned own) {
  return reinterpret_cast<reverse_function<T>>(at.kinds[own].reverse);
}

template <class T, shape Shape> class statement {
 public:
  static constexpr std::size_t bytes = Shape.bytes<T>();

  [[gnu::cold, gnu::noinline]] static kind own_kind() {
    static const kind own = shared_registry().add_kind({reinterpret_cast<void (*)()>(&reverse), &layout});
    cached_kind.store(own, std::memory_order_release);
    return own;
  }

  // 0 until the first record. Reading it spares the others the guard of a local static. It has no initialiser to run as
  // the program starts, since its file may be built for a newer processor.
  static inline constinit std::atomic<kind> cached_kind{0};

 private:
  static constexpr shape layout = Shape;

  // The weight is not zero, but one part of a dual may be.
  PLEAT_INLINE static T share(T weight, T partial) {
    if constexpr (plain<T>)
      return weight * partial;
    else
      return scaled(weight, partial);
  }

  struct update {
    const T* adjoint = nullptr;
    T value{};
  };

  template <int Leaf> PLEAT_INLINE static update pass_to(const std::byte* record, const T* shares, T* adjoints) {
    constexpr int partial = Shape.partial_of[Leaf];
    T& adjoint = adjoints[read<slot>(record + Shape.slots_offset<T>() + Leaf * sizeof(slot))];
    adjoint = Shape.negated[Leaf] ? adjoint - shares[partial] : adjoint + shares[partial];
    return {&adjoint, adjoint};
  }

  // Serves the first leaf last, and gives its update.
  template <int... Partial, int... Leaf>
  PLEAT_INLINE static update pass_back([[maybe_unused]] const std::byte* record, T weight, [[maybe_unused]] T* adjoints,
                                       std::integer_sequence<int, Partial...>, std::integer_sequence<int, Leaf...>) {
    [[maybe_unused]] const T shares[] = {weight, share(weight, read<T>(record + Partial * sizeof(T)))...};
    update last;
    ((last = pass_to<Shape.leaves - 1 - Leaf>(record, shares, adjoints)), ...);
    return last;
  }

  // Loops while the kind repeats, then jumps straight to the function of the next kind. Returning the position
  // would keep clang from making that a tail call.
  static void reverse(const std::byte* end, T* result, T* adjoints, unsigned own, int hops, position<T>& stop) {
    unsigned next = 0;
    for (T weight = *result;;) {
      end -= bytes;
      --result;
      update first;
      if (!is_zero(weight)) [[likely]]
        first = pass_back(end, weight, adjoints, std::make_integer_sequence<int, Shape.partials>(),
                          std::make_integer_sequence<int, Shape.leaves>());
      next = kind_before(end);
      if (next != own) break;
      // In `sum += ...` the next weight has just been computed, and would take three times as long through memory.
      weight = first.adjoint == result ? first.value : *result;
    }
    if (next >= first_statement_kind && hops > 0)
      return reverse_of(stop, next)(end, result, adjoints, next, hops - 1, stop);
    stop.end = end;
    stop.result = result;
  }
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
