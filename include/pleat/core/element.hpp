// The element types, as C++ types and as values.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "begin.hpp"

namespace pleat::detail {

// Signed and unsigned alternate, by rising width.
enum class element : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, boolean };
inline constexpr int element_count = 11;

inline namespace PLEAT_BUILD {

template <class T>
concept element_type = (std::integral<T> && sizeof(T) <= 8) || std::same_as<T, float> || std::same_as<T, double>;

// For static_assert, which would explain a concept at length.
template <class T> inline constexpr bool is_element = element_type<T>;

constexpr bool is_float(element type) { return type == element::f32 || type == element::f64; }
constexpr bool is_integer(element type) { return type <= element::u64; }
constexpr bool is_signed_integer(element type) { return type <= element::u64 && static_cast<int>(type) % 2 == 0; }

PLEAT_ANYWHERE constexpr int size_of(element type) {
  if (type <= element::u64) return 1 << (static_cast<int>(type) / 2);
  return type == element::f32 ? 4 : type == element::f64 ? 8 : 1;
}

constexpr element integer_of(int bytes, bool is_signed) {
  return static_cast<element>(2 * __builtin_ctz(static_cast<unsigned>(bytes)) + (is_signed ? 0 : 1));
}

// Whether every value of `narrow` is a value of `wide`, counting a float as holding any integer.
constexpr bool holds(element wide, element narrow) {
  if (wide == narrow || narrow == element::boolean) return true;
  if (is_float(wide)) return narrow != element::f64;
  if (!is_integer(wide) || !is_integer(narrow)) return false;
  return size_of(wide) > size_of(narrow) && (is_signed_integer(wide) || !is_signed_integer(narrow));
}

constexpr const char* name_of(element type) {
  constexpr const char* names[] = {"int8",  "uint8",  "int16", "uint16", "int32", "uint32",
                                   "int64", "uint64", "float", "double", "bool"};
  return names[static_cast<int>(type)];
}

template <element_type T>
inline constexpr element element_of = std::same_as<T, bool>     ? element::boolean
                                      : std::same_as<T, float>  ? element::f32
                                      : std::same_as<T, double> ? element::f64
                                                                : integer_of(sizeof(T), std::is_signed_v<T>);

template <element Type> constexpr auto zero_of() {
  if constexpr (Type == element::i8) return std::int8_t{};
  if constexpr (Type == element::u8) return std::uint8_t{};
  if constexpr (Type == element::i16) return std::int16_t{};
  if constexpr (Type == element::u16) return std::uint16_t{};
  if constexpr (Type == element::i32) return std::int32_t{};
  if constexpr (Type == element::u32) return std::uint32_t{};
  if constexpr (Type == element::i64) return std::int64_t{};
  if constexpr (Type == element::u64) return std::uint64_t{};
  if constexpr (Type == element::f32) return float{};
  if constexpr (Type == element::f64) return double{};
  if constexpr (Type == element::boolean) return bool{};
}
template <element Type> using type_of = decltype(zero_of<Type>());

using int64 = std::int64_t;

// A raw value holds one of any element type: an integer extended to 64 bits, or the bits of a float made double.
template <element_type T> constexpr int64 to_raw(T value) {
  if constexpr (std::floating_point<T>)
    return __builtin_bit_cast(int64, static_cast<double>(value));
  else
    return static_cast<int64>(value);
}

template <element_type T> constexpr T from_raw(int64 bits) {
  if constexpr (std::floating_point<T>)
    return static_cast<T>(__builtin_bit_cast(double, bits));
  else
    return static_cast<T>(bits);
}

// What is left of an integer in an integer or boolean type.
constexpr int64 wrapped(element type, int64 value) {
  if (type == element::boolean) return value & 1;
  const int spare = 64 - 8 * size_of(type);
  const auto top = static_cast<std::uint64_t>(value) << spare;
  return is_signed_integer(type) ? static_cast<int64>(top) >> spare : static_cast<int64>(top >> spare);
}

}  // namespace PLEAT_BUILD
}  // namespace pleat::detail

#include "end.hpp"
