// The values of one point of a cell. Every index into them is constant, so they dissolve into registers.
#pragma once

#include <utility>

#include "words.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

template <element Type, int Count> struct values_of_type {
  type_of<Type> at[Count + 1];
};

template <class... Banks> struct thread_values : Banks... {};

// What a point keeps from one part of the code to another.
template <class Kept, class Temporaries> struct point_frame : Kept {
  using temporaries = Temporaries;
};

// That, and what the point needs during one run of straight code.
template <class Frame> struct running_frame {
  Frame& kept;
  typename Frame::temporaries& temporaries;
};

template <slot S> inline constexpr element slot_type = type_in(S);
template <slot S> inline constexpr int slot_number = number_of(S);
template <slot S> inline constexpr bool is_kept = varies(S);
template <slot S> using slot_value = type_of<slot_type<S>>;

template <slot S, int Count> PLEAT_IN_KERNEL slot_value<S>& value_at(values_of_type<slot_type<S>, Count>& values) {
  return values.at[slot_number<S>];
}

template <slot S, class Frame> PLEAT_IN_KERNEL slot_value<S>& value_at(running_frame<Frame>& f) {
  if constexpr (is_kept<S>)
    return value_at<S>(f.kept);
  else
    return value_at<S>(f.temporaries);
}

template <class Function, int... I> PLEAT_IN_KERNEL void for_each_of(Function f, std::integer_sequence<int, I...>) {
  (f(I), ...);
}

// f(0) to f(Count - 1), written out.
template <int Count, class Function> PLEAT_IN_KERNEL void for_each_below(Function f) {
  for_each_of(f, std::make_integer_sequence<int, Count>{});
}

}  // namespace pleat::detail

#include "../core/end.hpp"
