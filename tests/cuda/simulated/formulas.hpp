// What the instructions that only compute do, by the PTX manual.
#pragma once

#include <functional>

#include "mnemonic.hpp"

namespace simulated {

struct inputs {
  bits a;
  bits b;
  bits c;
  bits d;
  bool& carry;
};

using formula = std::function<bits(const inputs&)>;

// Each is empty for an instruction that it does not know.
formula integer_formula(const mnemonic& m);
formula float_formula(const mnemonic& m);
formula conversion(const mnemonic& m);

}  // namespace simulated
