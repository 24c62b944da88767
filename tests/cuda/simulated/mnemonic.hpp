// The name of a PTX instruction, such as cvt.rzi.ftz.s32.f32, taken apart.
#pragma once

#include <cfenv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace simulated {

// What a register holds. Those above an instruction's width mean nothing to it.
using bits = std::uint64_t;

struct scalar_type {
  char kind = 'b';  // As PTX spells it: b, u, s or f; or p for a predicate.
  int width = 64;

  int bytes() const { return width / 8; }
  bits extended(bits value) const {
    const int spare = 64 - width;
    return kind == 's' ? static_cast<bits>(static_cast<std::int64_t>(value << spare) >> spare)
                       : value << spare >> spare;
  }
};

struct mnemonic {
  explicit mnemonic(std::string_view spelling);

  std::string name;  // Without the parts below, as in "mul.wide" or "setp.lt".
  std::vector<scalar_type> types;
  int rounding = FE_TONEAREST;
  bool rounds_to_integer = false;
  bool flushes = false;
  bool saturates = false;
  bool is_in_shared = false;
  bool is_read_only = false;  // A load that may miss what the same kernel writes.
  bool is_to_space = false;   // Of cvta.
};

}  // namespace simulated
