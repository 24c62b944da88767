// Each instruction as a type, whose `run` the compiler inlines into one function per kernel.
#pragma once

#include "../run/back_end.hpp"
#include "gather.hpp"
#include "lookup.hpp"
#include "operations.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

template <slot S> using element_in = type_of<type_in(S)>;

template <int Kind, int N, int Count> struct bank {
  lanes<element_in<Kind>, varies(Kind) ? N : 1> at[Count];
};

// A kernel's values. Every index into it is constant, so the optimiser dissolves it into registers.
template <int N, class... Banks> struct frame : Banks... {
  static constexpr int width = N;
  const kernel_arguments* arguments;
};

template <slot S, int N, int Count> PLEAT_INLINE auto& value_in(bank<S % slot_kinds, N, Count>& values) {
  return values.at[number_of(S)];
}

// The value in S as N lanes of T. Only bools ever change type here.
template <class T, int N, slot S, int Width, int Count>
PLEAT_INLINE lanes<T, N> fetch(const bank<S % slot_kinds, Width, Count>& values) {
  if constexpr (varies(S) && std::same_as<T, element_in<S>>)
    return values.at[number_of(S)];
  else if constexpr (varies(S))
    return plainly_converted<T, element_in<S>, N>(values.at[number_of(S)]);
  else if constexpr (N == 1)
    return values.at[number_of(S)];
  else if constexpr (type_in(S) == element::boolean)
    return broadcast<T, N>(T(-int{values.at[number_of(S)]}));
  else
    return broadcast<T, N>(values.at[number_of(S)]);
}

// Lanes that meet at one element take their turns in order. They are read back from memory, which is cheaper than
// shuffling each out of its register.
template <opcode Combine, class T, int N>
PLEAT_INLINE void scatter(T* base, lanes<int, N> offsets, lanes<T, N> values) {
  asm("" : "+m"(offsets), "+m"(values));
  PLEAT_UNROLL
  for (int i = 0; i < N; ++i) {
    T* const target = offset_by(base, load<int, 1>(reinterpret_cast<const int*>(&offsets) + i));
    const T value = load<T, 1>(reinterpret_cast<const T*>(&values) + i);
    if constexpr (Combine == opcode::assign)
      store_woven<T, 1>(target, value);
    else
      store_woven<T, 1>(target, operate<Combine, T, 1>(load<T, 1>(target), value, value));
  }
}

template <opcode Op, slot Out, int64 Payload, int Extra, slot A = Out, slot B = A, slot C = B> struct step {
  template <class Frame> PLEAT_INLINE static void run(Frame& f) {
    using T = element_in<Out>;
    constexpr int n = varies(Out) ? Frame::width : 1;
    // clang-format off
    if constexpr (Op == opcode::select && varies(A))
      value_in<Out>(f) = blended<T, n>(fetch<mask_element<T>, n, A>(f), fetch<T, n, B>(f), fetch<T, n, C>(f));
    else if constexpr (Op == opcode::select) value_in<Out>(f) = value_in<A>(f) ? fetch<T, n, B>(f) : fetch<T, n, C>(f);
    else if constexpr (is_elementwise(Op)) {
      using Operand = type_of<static_cast<element>(Extra)>;
      const auto b = fetch<Operand, n, B>(f);
      if constexpr (B == C) value_in<Out>(f) = operate<Op, Operand, n>(fetch<Operand, n, A>(f), b, b);
      else value_in<Out>(f) = operate<Op, Operand, n>(fetch<Operand, n, A>(f), b, fetch<Operand, n, C>(f));
    }
    else if constexpr (Op == opcode::cast) value_in<Out>(f) = converted<T, element_in<A>, n, Payload != 0>(value_in<A>(f));
    else if constexpr (Op == opcode::constant) value_in<Out>(f) = constant_value<T>;
    else if constexpr (Op == opcode::uniform) value_in<Out>(f) = from_raw<T>(f.arguments->uniforms[Payload]);
    else if constexpr (Op == opcode::weight) value_in<Out>(f) = from_raw<T>(f.arguments->weights[Payload]);
    else if constexpr (Op == opcode::assign) f.arguments->uniforms[Payload] = to_raw(value_in<A>(f));
    else if constexpr (Op == opcode::origin) value_in<Out>(f) = static_cast<int64>(f.arguments->descriptors[Payload]->origin);
    else if constexpr (Op == opcode::stride) value_in<Out>(f) = f.arguments->descriptors[Payload]->strides[Extra];
    else if constexpr (Op == opcode::mask) value_in<Out>(f) = f.arguments->descriptors[Payload]->masks[Extra];
    else if constexpr (Op == opcode::counter)
      value_in<Out>(f) = operate<opcode::add, int, n>(broadcast<int, n>(static_cast<int>(value_in<A>(f))), counting<n>(), counting<n>());
    
    else if constexpr (Op == opcode::gather) gather<T, n, run_of(Extra), is_padded(Extra)>(address(value_in<A>(f)), value_in<B>(f), &value_in<Out>(f));
    else if constexpr (Op == opcode::lookup) value_in<Out>(f) = lookup<T, element_in<B>, n, Extra>(address(value_in<A>(f)), value_in<B>(f));
    else if constexpr (Op == opcode::prefetch)
      for (int line = 0; line < Frame::width * Extra; line += cache_line) __builtin_prefetch(at_address<char>(value_in<A>(f) + line), 0, 2);
    else if constexpr (Op == opcode::scatter)
      scatter<static_cast<opcode>(Extra), T, Frame::width>(address(value_in<A>(f)), fetch<int, Frame::width, B>(f), fetch<T, Frame::width, C>(f));
    else if constexpr (Op == opcode::across_lanes) value_in<Out>(f) = across<static_cast<opcode>(Extra), T, Frame::width>(value_in<A>(f));
    else value_in<Out>(f) = fetch<T, n, A>(f);  // An accumulator's first or next value.
    // clang-format on
  }

 private:
  template <class T> static constexpr T constant_value = from_raw<T>(Payload);
  PLEAT_INLINE static auto* address(int64 base) {
    return at_address<element_in<Out>>(static_cast<std::uint64_t>(base) + static_cast<std::uint64_t>(Payload));
  }
};

template <slot Out, int64 Displacement, int Stride, bool Reused, slot Address> struct load_step {
  template <class Frame> PLEAT_INLINE static void run(Frame& f) {
    using T = element_in<Out>;
    constexpr int n = varies(Out) ? Frame::width : 1;
    value_in<Out>(f) = load<T, n, Stride>(
        at_address<T>(static_cast<std::uint64_t>(value_in<Address>(f)) + static_cast<std::uint64_t>(Displacement)));
    if constexpr (Reused)
      hide<T, n>(value_in<Out>(f));  // g++ would load it again for each use, though it is unaligned.
  }
};

template <slot Out, int64 Displacement, bool EveryLane, bool MayStream, slot Address, slot... Values>
struct store_step {
  template <class Frame> PLEAT_INLINE static void run(Frame& f) {
    using T = element_in<Out>;
    constexpr int n = EveryLane ? Frame::width : 1;
    const std::uint64_t address =
        static_cast<std::uint64_t>(value_in<Address>(f)) + static_cast<std::uint64_t>(Displacement);
    if constexpr (MayStream && sizeof...(Values) == 1 && can_stream<T, n>)
      if (f.arguments->streams && address % lesser<int>(n * sizeof(T), cache_line) == 0)
        return stream<T, n>(at_address<T>(address), fetch<T, n, Values>(f)...);
    store_woven<T, n>(at_address<T>(address), fetch<T, n, Values>(f)...);
  }
};

template <class... Steps> struct block {
  template <class Frame> PLEAT_INLINE static void run([[maybe_unused]] Frame& f) {
    [[maybe_unused]] const int in_order[] = {(Steps::run(f), 0)..., 0};  // clang stops a fold at 256 terms.
  }
};

template <slot Counter, slot Begin, slot End, class Body> struct range_loop {
  template <class Frame> PLEAT_INLINE static void run(Frame& f) {
    for (int64 i = value_in<Begin>(f), end = value_in<End>(f); i < end; ++i) {
      value_in<Counter>(f) = i;
      Body::run(f);
    }
  }
};

// The hint keeps what only the body uses out of the registers.
template <slot Begin, slot End, class Body> struct rare_branch {
  template <class Frame> PLEAT_INLINE static void run(Frame& f) {
    if (__builtin_expect_with_probability(value_in<Begin>(f) < value_in<End>(f), 0, 0.999)) Body::run(f);
  }
};

// Short first and last steps go round again from elsewhere, so that there is one copy of the body and a plain inner
// loop.
template <slot Counter, int Which, int Step, bool HasLanes, class Body> struct variable_loop {
  template <class Frame> PLEAT_INLINE static void run(Frame& f) {
    const int64 first = f.arguments->limits[2 * Which], last = f.arguments->limits[2 * Which + 1] - Step;
    for (int64 i = first, stop = HasLanes && f.arguments->lead != 0 ? first : last;; stop = last) {
      do {
        value_in<Counter>(f) = i;
        Body::run(f);
      } while ((i += Step) <= stop);
      if (Step == 1 || i == last + Step) return;
      i = stop == last ? last : first + f.arguments->lead;
    }
  }
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
