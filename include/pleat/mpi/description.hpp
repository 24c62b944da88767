// What a call is, in words, so that ranks can check that they make the same one.
#pragma once

#include <cstdio>

#include "part_bounds.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

inline std::string in_hex(std::uint64_t checksum) {
  char digits[17];
  std::snprintf(digits, sizeof digits, "%016llx", static_cast<unsigned long long>(checksum));
  return digits;
}

inline std::string text_of(element type, int64 raw) {
  if (!is_float(type))
    return type == element::u64 ? std::to_string(static_cast<std::uint64_t>(raw)) : std::to_string(raw);
  char digits[32];
  std::snprintf(digits, sizeof digits, type == element::f32 ? "%.9g" : "%.17g", from_raw<double>(raw));
  return digits;
}

inline std::string shape_in_words(const array_argument& array) {
  if (array.held == nullptr) return "over " + text_of(array.extent) + " as a plain array";
  return "over " + text_of(array.extent) + " in blocks with the checksum " + in_hex(layout_of(array).checksum);
}

inline std::uint64_t checksum_of_values(const array_argument& array, const stage_summary& stage) {
  const array_shape dense = dense_shape(array.extent, stage.value_count, size_of(stage.type));
  std::vector<char> bytes(dense.bytes);
  const array_argument copy = moved_by(dense.array, reinterpret_cast<std::intptr_t>(bytes.data()));
  copy_of(copy, array, array.extent, stage.value_count, size_of(stage.type)).on_host();
  return checksum_of_bytes(bytes.data(), bytes.size());
}

// A line for each argument. The values of a small plain input count too, if they are on the host.
inline std::string arguments_in_words(const plan<table>& tables, const array_argument* given, bool is_on_host) {
  std::string lines;
  for (int piece = 0; piece < frame_size(tables); ++piece) {
    const array_argument& each = given[piece];
    if (stage_at(tables, piece) == none) {
      const plan_argument& param = tables.arguments[piece];
      lines += std::string(&tables.bounds.names[param.name]) + " = ";
      lines += text_of(param.type, *static_cast<const int64*>(each.data)) + "\n";
      continue;
    }
    const stage_summary& stage = summary_at(tables, piece);
    const std::string name = &tables.bounds.names[stage.name];
    lines += name + " " + shape_in_words(each) + "\n";
    const bool is_read = piece < tables.arguments.size() && !tables.arguments[piece].is_destination;
    if (is_read && is_on_host && each.data != nullptr && can_survey(each, most_surveyed_points))
      lines += "values in " + name + " with the checksum " + in_hex(checksum_of_values(each, stage)) + "\n";
  }
  return lines;
}

// Of what tells one compiled pipeline from another.
constexpr std::uint64_t checksum_of_code(table<instruction> code) {
  std::uint64_t sum = 0;
  for (const instruction& i : code) {
    for (const int64 word : {static_cast<int64>(i.op), int64{i.out}, i.payload, int64{i.extra}, int64{i.step}})
      sum = mixed(sum, static_cast<std::uint64_t>(word));
    for (int k = 0; k < i.count; ++k) sum = mixed(sum, static_cast<std::uint64_t>(i.in[k]));
  }
  return sum;
}

inline std::uint64_t checksum_of_plan(const plan<table>& tables, std::uint64_t of_code) {
  std::uint64_t sum = of_code;
  for (const int64 weight : tables.weights) sum = mixed(sum, static_cast<std::uint64_t>(weight));
  for (const span& s : tables.bounds.spans)
    for (const int64 word : {s.low, s.high, s.divisor}) sum = mixed(sum, static_cast<std::uint64_t>(word));
  for (const interval_op& op : tables.bounds.interval_ops)
    for (const double end : {op.known.lo, op.known.hi}) sum = mixed(sum, static_cast<std::uint64_t>(to_raw(end)));
  return sum;
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
