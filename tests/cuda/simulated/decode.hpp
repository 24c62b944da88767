// Works out what an instruction does from its name.
#pragma once

#include "ptx.hpp"

namespace simulated {

// The operands between two commas: one, or those of a vector or a pair.
using operand_group = std::vector<operand>;

// For any instruction but a branch or a call.
void decode(const mnemonic& m, const std::vector<operand_group>& operands, instruction& made);

}  // namespace simulated
