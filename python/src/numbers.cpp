#include "numbers.hpp"

#include <cstring>

namespace pleat::detail::python {
namespace {

using code = nanobind::dlpack::dtype_code;

template <class T> given_number read(const void* address) {
  T number;
  std::memcpy(&number, address, sizeof number);
  if constexpr (std::integral<T>)
    return {static_cast<double>(number), true, static_cast<int64>(number)};
  else
    return {static_cast<double>(number)};
}

template <class... T> given_number read_of_width(const void* address, int bits) {
  given_number found{};
  ((found = 8 * sizeof(T) == static_cast<std::size_t>(bits) ? read<T>(address) : found), ...);
  return found;
}

}  // namespace

given_number number_at(const void* address, number_type type, const argument& wanted) {
  const auto kind = static_cast<code>(type.code);
  const int bits = kind == code::Complex ? type.bits / 2 : type.bits;
  const bool is_real = kind == code::Float || (kind == code::Complex && wanted.is_complex);
  if (is_real && bits >= 16 && bits <= 64) return read_of_width<float16, float, double>(address, bits);
  if (kind == code::Bfloat) return read<bfloat16>(address);
  if (kind == code::Int && bits >= 8)
    return read_of_width<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(address, bits);
  if ((kind == code::UInt || kind == code::Bool) && bits >= 8)
    return read_of_width<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(address, bits);
  throw wrong_type(wanted.name + " is " + name_of(wanted.type) + ", but is given " + name_of(type));
}

int64 raw_param(const given_number& given, const argument& wanted) {
  const element type = wanted.summary.number;
  if (type == element::f32) return to_raw(static_cast<float>(given.value));
  if (type == element::f64) return to_raw(given.value);
  if (!given.is_integer)
    throw wrong_type(wanted.name + " is " + name_of(wanted.type) + ", but is given a float; pass an integer");

  const bool is_read_as_negative = is_signed_integer(type) && given.low_bits < 0;
  if (wrapped(type, given.low_bits) != given.low_bits || is_read_as_negative != (given.value < 0))
    fail("%s is %s, which cannot hold %.0f", wanted.name.c_str(), name_of(wanted.type).c_str(), given.value);
  return given.low_bits;
}

}  // namespace pleat::detail::python
