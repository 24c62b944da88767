// Each instruction of a GPU kernel as a type. Straight code runs for one copy after another; a loop or a store takes
// all the copies at once, so that no store comes between two loads that could be one.
#pragma once

#include "memory.hpp"
#include "operations.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

template <opcode Op, slot Out, int64 Payload, int Extra, int Step, slot... In> struct thread_instruction {
  template <version, class Own, class Frame, class Point>
  PLEAT_IN_KERNEL static void run(Own& f, Frame&, [[maybe_unused]] Point& point, [[maybe_unused]] int copy) {
    using T = slot_value<Out>;
    // clang-format off
    if constexpr (Op < opcode::cast) value_at<Out>(f) = in_thread<Op>(value_at<In>(f)...);
    else if constexpr (Op == opcode::cast) value_at<Out>(f) = converted<T>(value_at<In>(f)...);
    else if constexpr (Op == opcode::bit_cast) value_at<Out>(f) = from_bits<T>(to_bits(value_at<In>(f)...));
    else if constexpr (Op == opcode::constant) value_at<Out>(f) = constant_value<T>;
    else if constexpr (Op == opcode::uniform) value_at<Out>(f) = from_bits<T>(point.block.words[Payload]);
    else if constexpr (Op == opcode::coordinate && Payload == none) value_at<Out>(f) = copy / Step % Extra;
    else if constexpr (Op == opcode::coordinate) value_at<Out>(f) = point.at[Payload] + copy / Step % Extra;
    else if constexpr (Op == opcode::assign) point.total = to_bits(value_at<In>(f)...);
    else if constexpr (Op == opcode::across_threads) value_at<Out>(f) = from_bits<T>(point.total);
    else value_at<Out>(f) = T(value_at<In>(f)...);  // A counter, or an accumulator's first or next value.
    // clang-format on
  }

 private:
  template <class T> static constexpr T constant_value = from_raw<T>(Payload);
};

template <slot Out, class Access> struct thread_load {
  template <version Version, class Own, class Frame, class Point>
  PLEAT_IN_KERNEL static void run(Own& f, Frame& first, Point& point, int copy) {
    value_at<Out>(f) = Access::template load<slot_value<Out>, Version>(f, first, point, copy);
  }
};

template <slot Value, class Access, opcode Combine, bool SkipsNeutral> struct thread_scatter {
  template <version Version, class Own, class Frame, class Point>
  PLEAT_IN_KERNEL static void run(Own& f, Frame& first, Point& point, int copy) {
    if (!SkipsNeutral || value_at<Value>(f) != neutral)
      combine_atomically<Combine>(Access::template address<T, Version>(f, first, point, copy), value_at<Value>(f));
  }

 private:
  using T = slot_value<Value>;
  static constexpr T neutral = from_raw<T>(neutral_of(Combine, type_in(Value)));
};

template <class... Instructions> struct straight_code {
  template <version Version, class Frame, int Copies, class Point>
  PLEAT_IN_KERNEL static void run(Frame (&f)[Copies], Point& point) {
    for_each_below<Copies>([&](int copy) PLEAT_KERNEL_LAMBDA {
      typename Frame::temporaries temporaries;
      running_frame<Frame> own{f[copy], temporaries};
      // clang stops a fold at 256 terms.
      [[maybe_unused]] const int in_order[] = {(Instructions::template run<Version>(own, f[0], point, copy), 0)...};
    });
  }
};

template <slot Value, class Access> struct value_store {
  using type = slot_value<Value>;
  using access = Access;

  template <class Frame> PLEAT_IN_KERNEL static int64 bits(Frame& f) { return to_bits(value_at<Value>(f)); }

  template <version Version, class Own, class Frame, class Point>
  PLEAT_IN_KERNEL static void run(Own& f, Frame& first, Point& point, int copy) {
    *Access::template address<type, Version>(f, first, point, copy) = value_at<Value>(f);
  }
};

// Of one value, or of all those of an interleaved array. They have one size.
template <class First, class... Others> struct cell_store {
  template <version Version, class Frame, int Copies, class Point>
  PLEAT_IN_KERNEL static void run(Frame (&f)[Copies], Point& point) {
    if constexpr (Version <= version::narrow && width > 1)
      if (store_pieces<Version>(f, point)) return;
    straight_code<First, Others...>::template run<Version>(f, point);
  }

 private:
  using access = typename First::access;
  using number = typename First::type;
  static constexpr int values = 1 + sizeof...(Others);
  static constexpr int width = access::template width<version::wide>;

  // Returns whether they are aligned. An output's rows often are when its inputs' are not, so each thread looks.
  template <version Version, class Frame, int Copies, class Point>
  PLEAT_IN_KERNEL static bool store_pieces(Frame (&f)[Copies], Point& point) {
    constexpr int pieces = Copies * values / width;
    piece<number, width>* to[pieces];
    unsigned low_bits = 0;
    for_each_below<pieces>([&](int p) PLEAT_KERNEL_LAMBDA {
      const int copy = p * width / values;
      number* const first =
          access::template address<number, Version>(f[copy], f[0], point, copy, -(p * width % values));
      to[p] = reinterpret_cast<piece<number, width>*>(first);
      low_bits |= static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(first));
    });
    if (!access::starts_aligned && low_bits % sizeof(piece<number, width>) != 0) return false;

    for_each_below<pieces>([&](int p) PLEAT_KERNEL_LAMBDA {
      piece<number, width> whole{};
      for_each_below<width>([&](int i) PLEAT_KERNEL_LAMBDA {
        Frame& own = f[(p * width + i) / values];
        const int64 all[] = {First::bits(own), Others::bits(own)...};
        whole.put(i, from_bits<number>(all[(p * width + i) % values]));
      });
      *to[p] = whole;
    });
    return true;
  }
};

// Gives every point of a cell their values, combined.
template <slot Out, slot Value, opcode Combine> struct across_cell {
  template <version, class Frame, int Copies, class Point> PLEAT_IN_KERNEL static void run(Frame (&f)[Copies], Point&) {
    auto all = value_at<Value>(f[0]);
    for_each_below<Copies>([&](int copy)
                               PLEAT_KERNEL_LAMBDA { all = in_thread<Combine>(all, value_at<Value>(f[copy])); });
    for_each_below<Copies>([&](int copy) PLEAT_KERNEL_LAMBDA { value_at<Out>(f[copy]) = all; });
  }
};

template <class... Parts> struct cell_code {
  template <version Version, class Frames, class Point>
  PLEAT_IN_KERNEL static void run([[maybe_unused]] Frames& f, [[maybe_unused]] Point& point) {
    [[maybe_unused]] const int in_order[] = {(Parts::template run<Version>(f, point), 0)..., 0};
  }
};

// Along one of the pass's ranges, in steps of `Stride`; or, if there is no `Variable`, between two values.
template <slot Counter, int Variable, int Stride, slot Begin, slot End, int Unrolled, class Body> struct cell_loop {
  template <version Version, class Frame, int Copies, class Point>
  PLEAT_IN_KERNEL static void run(Frame (&f)[Copies], Point& point) {
    unsigned begin = 0;
    unsigned steps = 0;
    if constexpr (Variable != none) {
      begin = point.at[Variable];
      steps = point.steps[Variable];
    } else if (value_at<Begin>(f[0]) < value_at<End>(f[0])) {
      begin = value_at<Begin>(f[0]);
      steps = value_at<End>(f[0]) - begin;
    }
    PLEAT_KERNEL_UNROLL(Unrolled)
    for (unsigned step = 0; step < steps; ++step) {
      for_each_below<Copies>(
          [&](int copy) PLEAT_KERNEL_LAMBDA { value_at<Counter>(f[copy]) = static_cast<int>(begin + step * Stride); });
      Body::template run<Version>(f, point);
      if constexpr (sizeof(slot_value<Counter>) == 8)
        if (value_at<Counter>(f[0]) == past_any_end) break;
    }
  }
};

}  // namespace pleat::detail

#include "../core/end.hpp"
