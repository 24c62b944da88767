// The shape of a statement: all that its record need not store, because the compiler knows it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/begin.hpp"

namespace pleat::detail::taping {

using slot = std::uint32_t;  // A value's place on its tape. Slot 0 takes what is due to passive operands.
using kind = std::uint16_t;  // Ends each record, and says how to read it.

inline constexpr int max_leaves = 48;

// A record holds `partials` numbers, a slot for each of its `leaves`, then its kind. Leaves that are only added or
// subtracted share a partial, and need none if that is all that lies between them and the result.
struct shape {
  int leaves = 0;
  int partials = 0;
  std::uint8_t partial_of[max_leaves] = {};  // Counted from 1; 0 stands for a partial of 1.
  bool negated[max_leaves] = {};

  // Whether some leaf takes the weight of the whole, give or take a sign.
  constexpr bool exposes_leaf() const {
    for (int leaf = 0; leaf < leaves; ++leaf)
      if (partial_of[leaf] == 0) return true;
    return false;
  }

  // With one more operand, whose slope is `sign`, or known only at run time if that is 0.
  constexpr shape with(const shape& operand, int sign) const {
    shape whole = *this;
    const int own = sign == 0 && operand.exposes_leaf() ? ++whole.partials : 0;
    for (int leaf = 0; leaf < operand.leaves; ++leaf) {
      const int inner = operand.partial_of[leaf];
      whole.partial_of[whole.leaves] = static_cast<std::uint8_t>(inner == 0 ? own : whole.partials + inner);
      whole.negated[whole.leaves] = operand.negated[leaf] != (inner == 0 && sign < 0);
      ++whole.leaves;
    }
    whole.partials += operand.partials;
    return whole;
  }

  template <class T> constexpr std::size_t slots_offset() const { return partials * sizeof(T); }
  template <class T> constexpr std::size_t bytes() const {
    return slots_offset<T>() + leaves * sizeof(slot) + sizeof(kind);
  }
};

inline constexpr shape no_leaves{}, one_leaf{1};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
