// Elements in memory, read and written as raw values.
#pragma once

#include <cstring>

#include "../core/element.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

static_assert(std::endian::native == std::endian::little);  // An element is the low bytes of its cell.

inline int64 read_element(element type, const void* from) {
  int64 bits = 0;
  std::memcpy(&bits, from, static_cast<std::size_t>(size_of(type)));
  if (type == element::f32) return to_raw(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  return type == element::f64 ? bits : wrapped(type, bits);
}

inline void write_element(element type, void* to, int64 value) {
  if (type == element::f32) value = std::bit_cast<std::uint32_t>(from_raw<float>(value));
  std::memcpy(to, &value, static_cast<std::size_t>(size_of(type)));
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
