// The table of operations: integer values against exact arithmetic, and every interval rule against sampled values.
#include <optional>
#include <random>

#include <catch2/catch_test_macros.hpp>

#include "support/evaluate.hpp"
#include "support/samples.hpp"

using namespace support;

namespace {

__extension__ using exact = __int128;

// What the manual says, in a type that never overflows; the caller wraps it.
std::optional<exact> meaning(opcode op, element type, exact a, exact b, exact c) {
  const int bits = 8 * size_of(type);
  const exact lowest = is_signed_integer(type) ? -(exact{1} << (bits - 1)) : 0,
              highest = lowest + (exact{1} << bits) - 1;
  const exact rest = b == 0 ? 0 : (a % b + (b < 0 ? -b : b)) % b;
  switch (op) {
    case opcode::add: return a + b;
    case opcode::subtract: return a - b;
    case opcode::multiply: return static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b);
    case opcode::negate: return -a;
    case opcode::divide: return b == 0 ? 0 : (a - rest) / b;
    case opcode::modulo: return rest;
    case opcode::abs: return a < 0 ? -a : a;
    case opcode::abs_diff: return a < b ? b - a : a - b;
    case opcode::average_down: return (a + b) >> 1;
    case opcode::average_up: return (a + b + 1) >> 1;
    case opcode::add_saturated: return lesser(greater(a + b, lowest), highest);
    case opcode::subtract_saturated: return lesser(greater(a - b, lowest), highest);
    case opcode::clamp: return lesser(greater(a, b), c);
    case opcode::shift_left: return b < 0 || b >= bits ? 0 : static_cast<std::uint64_t>(a) << static_cast<int>(b);
    case opcode::shift_right: return a >> (b < 0 || b >= bits ? 100 : static_cast<int>(b));
    default: return std::nullopt;
  }
}

bool is_within(extremes e, element type, int64 value) {
  return is_nan(type, value) ? e.nan : e.lo <= number_in(type, value) && number_in(type, value) <= e.hi;
}

// The extremes of a value and of one other.
extremes around(element type, int64 value, int64 other) {
  const auto tight = [&](int64 x) { return is_nan(type, x) ? extremes{infinity, -infinity, true} : exactly(type, x); };
  return is_nan(type, value) && is_nan(type, other) ? extremes{0, 0, true} : hull(tight(value), tight(other));
}

}  // namespace

TEST_CASE("integer operations wrap, divide the Euclidean way and shift everything out") {
  int checked = 0;
  for (int number = 0; number < operation_count * 8; ++number) {
    const auto op = static_cast<opcode>(number / 8);
    const auto type = static_cast<element>(number % 8);
    if (!admits(entry_of(op).about.takes, type)) continue;
    for_each_choice(type, entry_of(op).about.arity, [&](const int64* in) {
      const auto wide = [&](int i) {
        return type == element::u64 ? exact{static_cast<std::uint64_t>(in[i])} : exact{in[i]};
      };
      const std::optional<exact> expected = meaning(op, type, wide(0), wide(1), wide(2));
      if (!expected) return;
      ++checked;
      const int64 wanted = wrapped(result_of(op, type), static_cast<int64>(*expected));
      const int64 folded = type == element::u64 ? wanted : wrapped(result_of(op, type), entry_of(op).on_integers(in));
      const bool is_folded = op != opcode::add_saturated && op != opcode::subtract_saturated;
      if (evaluate(op, type, in) != wanted || (is_folded && folded != wanted))
        FAIL(entry_of(op).about.name << " on " << name_of(type) << " " << in[0] << ", " << in[1] << ", " << in[2]);
    });
  }
  CHECK(checked > 100000);
}

TEST_CASE("no value escapes its operation's bounds") {
  std::mt19937 random(1);
  for (int number = 0; number < operation_count * element_count; ++number) {
    const auto op = static_cast<opcode>(number / element_count);
    const auto type = static_cast<element>(number % element_count);
    const operation_entry& entry = entry_of(op);
    if (!admits(entry.about.takes, type) || op == opcode::select) continue;
    const std::vector<int64> others = samples_of(type);
    int escaped = 0;
    for_each_choice(type, entry.about.arity, [&](const int64* in) {
      for (int sample_call = 0; sample_call < (entry.about.arity == 3 ? 2 : 12); ++sample_call) {
        extremes operands[3];
        for (int i = 0; i < 3; ++i)
          operands[i] = around(type, in[i], sample_call == 0 ? in[i] : others[random() % others.size()]);
        const extremes e = entry.bounds(type, operands);
        if (is_within(e, result_of(op, type), evaluate(op, type, in)) || ++escaped > 1) continue;
        UNSCOPED_INFO(entry.about.name << " on " << name_of(type) << " " << number_in(type, in[0]) << ", "
                                       << number_in(type, in[1]) << ", " << number_in(type, in[2]) << " is outside ["
                                       << e.lo << ", " << e.hi << "], for operands in [" << operands[0].lo << ", "
                                       << operands[0].hi << "] and [" << operands[1].lo << ", " << operands[1].hi
                                       << "]");
      }
    });
    CHECK(escaped == 0);
  }
}

TEST_CASE("no value escapes a cast's bounds") {
  for (int number = 0; number < 10 * 10; ++number) {
    const auto to = static_cast<element>(number / 10), from = static_cast<element>(number % 10);
    for_each_choice(from, 2, [&](const int64* in) {
      if (!is_within(operation<opcode::cast>::bounds(to, from, around(from, in[0], in[1])), to,
                     convert(to, from, in[0])))
        FAIL(name_of(from) << " " << number_in(from, in[0]) << " to " << name_of(to));
    });
  }
  // min and max let a NaN through, and it casts to 0.
  CHECK(operation<opcode::cast>::bounds(element::i32, element::f32, {5, 7, true}) == extremes{0, 7});
}
