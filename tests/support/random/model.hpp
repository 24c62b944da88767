// A program of the language as plain data. It includes nothing of pleat's, so that its meaning can be worked out with
// no help from the code under test.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "functions.hpp"

namespace model {

enum class type { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, boolean };
inline constexpr int type_count = 11;

constexpr bool is_float(type t) { return t == type::f32 || t == type::f64; }
constexpr bool is_integer(type t) { return !is_float(t) && t != type::boolean; }
constexpr bool is_signed(type t) { return t == type::i8 || t == type::i16 || t == type::i32 || t == type::i64; }

constexpr int bits_of(type t) {
  constexpr int bits[type_count] = {8, 8, 16, 16, 32, 32, 64, 64, 32, 64, 1};
  return bits[static_cast<int>(t)];
}

constexpr type integer_type(int bits, bool has_sign) {
  if (bits == 8) return has_sign ? type::i8 : type::u8;
  if (bits == 16) return has_sign ? type::i16 : type::u16;
  if (bits == 32) return has_sign ? type::i32 : type::u32;
  return has_sign ? type::i64 : type::u64;
}

// A float is in `real`. Any other value is in `whole`, extended to 64 bits.
struct scalar {
  std::int64_t whole = 0;
  double real = 0;
};

enum class takes { all, numbers, signed_numbers, integers, bits, conditions, floats, float_and_int };
enum class gives { same, boolean, distance, int32, int64 };

enum class function {
#define MODEL_DEFINE(name, ...) name,
  MODEL_FUNCTIONS(MODEL_DEFINE)
#undef MODEL_DEFINE
};

struct signature {
  int arity;
  takes operands;
  gives result;
  const char* spelling;
};

inline constexpr signature signatures[] = {
#define MODEL_DEFINE(name, arity, operands, result, spelling) {arity, takes::operands, gives::result, #spelling},
    MODEL_FUNCTIONS(MODEL_DEFINE)
#undef MODEL_DEFINE
};
inline constexpr int function_count = std::size(signatures);

constexpr const signature& signature_of(function f) { return signatures[static_cast<int>(f)]; }

// Here and below, `t` is the type of the first operand.
constexpr bool admits(function f, type t) {
  switch (signature_of(f).operands) {
    case takes::all: return true;
    case takes::numbers: return t != type::boolean;
    case takes::signed_numbers: return is_float(t) || is_signed(t);
    case takes::integers: return is_integer(t);
    case takes::bits: return !is_float(t);
    case takes::conditions: return t == type::boolean;
    default: return is_float(t);
  }
}

constexpr type second_operand_of(function f, type t) {
  return signature_of(f).operands == takes::float_and_int ? type::i32 : t;
}

constexpr type result_of(function f, type t) {
  switch (signature_of(f).result) {
    case gives::boolean: return type::boolean;
    case gives::distance: return is_float(t) ? t : integer_type(bits_of(t), false);
    case gives::int32: return type::i32;
    case gives::int64: return type::i64;
    default: return t;
  }
}

enum class form { constant, variable, param, begin, end, read, call, select, cast, saturate, reduce };

struct node;
using term = std::shared_ptr<const node>;

struct node {
  form is;
  type gives;
  std::vector<term> in = {};  // Operands; or a read's indices.
  int index = 0;              // Which variable, argument or stage; a reduction's range; the dimension of `edged`.
  function calls = {};        // Or how a reduction combines: add, multiply, min, max, or log for logsumexp.
  scalar value = {};
};

inline constexpr int max_rank = 6;
using point = std::array<int, max_rank>;

// The first `max_rank` variables are the axes, which have no ends. The rest are ranges.
struct variable {
  std::string name;
  term begin = {};
  term end = {};
};

struct interval {
  int begin;
  int end;
};

struct definition {
  term target;  // A read.
  term value;
  // If set, `value` combines the target with this by the function `combine`, so a schedule may regroup its steps.
  term step = {};
  function combine = {};
};

enum class edge_rule { clamp, constant, wrap, reflect, symmetric };

struct edge {
  edge_rule rule;
  int source;
  std::vector<interval> region;  // Empty for an input, which has its own.
  term outside = {};
};

struct stage {
  std::string name;
  type holds;
  int rank;
  std::vector<definition> definitions = {};
  std::optional<edge> extends = {};
  std::array<std::optional<interval>, max_rank> bounds = {};
};

// Every program has these arguments, and its first two stages are the inputs. `edged` is only read through an edge, so
// it may have any shape; `raw` must cover what is read of it; `shift` is a small int; `gain` is of any type.
enum argument { edged, raw, shift, gain, argument_count };
inline constexpr const char* argument_names[] = {"edged", "raw", "shift", "gain"};

struct pipeline {
  type gain_type = type::f64;
  std::vector<variable> variables;
  std::vector<stage> stages;
  std::vector<int> outputs;

  type type_of(int a) const { return a == gain ? gain_type : a == shift ? type::i32 : stages[a].holds; }
};

// An argument that a gradient is asked for in.
struct wanted {
  int argument;
  bool accumulates;
};

}  // namespace model
