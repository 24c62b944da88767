// A module of PTX, parsed and ready to run.
#pragma once

#include <map>

#include "formulas.hpp"

namespace simulated {

// Generic addresses. That of shared memory is an offset into its window, and all others are generic as they stand.
inline constexpr bits window_size = bits{1} << 32;
inline constexpr bits shared_window = bits{0x1000} << 32;
inline constexpr bits local_window = shared_window + window_size;
inline constexpr bits parameter_window = local_window + window_size;

// Every function's first registers. Each of the first four has an x, a y and a z.
enum special_register : std::uint8_t {
  thread_index = 0,
  block_size = 3,
  block_index = 6,
  grid_size = 9,
  local_base = 12,  // Of the function's own variables.
  clock_value,
  zero,
  special_registers,
};

// A register plus a constant, which serves for immediates, symbols and addresses too.
struct operand {
  int slot = zero;
  bits offset = 0;
};

enum class action : std::uint8_t {
  compute,
  load,
  store,
  atomic,
  pack,
  unpack,
  branch,
  call,
  leave,
  barrier,
  shuffle,
  trap,
};

struct function;

struct instruction {
  action does = action::compute;
  operand predicate = {zero, 1};
  bool is_predicate_negated = false;
  std::vector<operand> results = {};
  std::vector<operand> sources = {};  // An address comes first.
  scalar_type type = {};
  bool is_in_shared = false;
  bool is_read_only = false;
  formula compute = {};
  std::size_t target = 0;  // Of a branch.
  const function* callee = nullptr;
  std::string_view text = {};
};

// Where a parameter lies: in a kernel's parameters, or in a function's local memory.
struct parameter {
  bits offset;
  bits bytes;
};

struct function {
  std::string_view name;
  std::vector<parameter> parameters;
  std::vector<parameter> returns;
  std::vector<instruction> code;
  int registers = special_registers;
  bits parameter_bytes = 0;
  bits local_bytes = 0;
  bits most_threads = 1024;
};

using ptx_module = std::map<std::string_view, function>;

// Gives a variable of the module its place in the device's memory.
using variable_loader = std::function<bits(const std::vector<std::byte>& contents)>;

// The result refers to the text.
ptx_module parse(std::string_view text, const variable_loader& load);

}  // namespace simulated
