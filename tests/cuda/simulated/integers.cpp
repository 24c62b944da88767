// The instructions on integers, bits and predicates.
#include <algorithm>
#include <bit>
#include <map>

#include "formulas.hpp"

namespace simulated {
namespace {

using wide = __int128;

// The first operands as numbers of the instruction's type, and the raw bits of all.
struct integers {
  wide a;
  wide b;
  wide c;
  const inputs& raw;
  int width;

  unsigned shift() const { return std::min<std::uint32_t>(static_cast<std::uint32_t>(raw.b), width); }
  wide product() const { return static_cast<wide>(static_cast<unsigned __int128>(a) * b); }

  wide unsigned_part(wide value) const { return scalar_type{'u', width}.extended(static_cast<bits>(value)); }
  wide with_carry_out(wide sum) const {
    raw.carry = sum >> width != 0;
    return sum;
  }
  wide sum(wide x, wide y) const { return unsigned_part(x) + unsigned_part(y); }
  wide difference() const { return unsigned_part(a) - unsigned_part(b); }
  wide joined_words() const { return unsigned_part(b) << width | unsigned_part(a); }
};

wide mask_of(unsigned length) { return (wide{1} << std::min(length, 64U)) - 1; }

wide permuted_bytes(const integers& x) {
  wide result = 0;
  for (int place = 0; place < 4; ++place) {
    const auto selector = static_cast<unsigned>(x.raw.c >> 4 * place);
    const wide byte = x.joined_words() >> 8 * (selector & 7) & 0xFF;
    const bool takes_sign = (selector & 8) != 0;
    result |= (takes_sign ? (byte >> 7) * 0xFF : byte) << 8 * place;
  }
  return result;
}

wide with_field(const integers& x) {
  const unsigned position = std::min<unsigned>(x.raw.c & 0xFF, x.width);
  const wide mask = x.unsigned_part(mask_of(x.raw.d & 0xFF)) << position;
  return (x.b & ~mask) | ((x.unsigned_part(x.a) << position) & mask);
}

wide field_of(const integers& x, bool is_signed) {
  const int length = std::min<int>(x.raw.c & 0xFF, x.width);
  const auto shifted = static_cast<bits>(x.a >> std::min<int>(x.raw.b & 0xFF, x.width));
  return length == 0 ? 0 : scalar_type{is_signed ? 's' : 'u', length}.extended(shifted);
}

using rule = wide (*)(const integers&);

// A quotient by 0 is left to the machine, and is all ones on those that exist.
const std::map<std::string_view, rule> rules{
    {"add", [](const integers& x) { return x.a + x.b; }},
    {"sub", [](const integers& x) { return x.a - x.b; }},
    {"neg", [](const integers& x) { return -x.a; }},
    {"abs", [](const integers& x) { return x.a < 0 ? -x.a : x.a; }},
    {"min", [](const integers& x) { return std::min(x.a, x.b); }},
    {"max", [](const integers& x) { return std::max(x.a, x.b); }},
    {"div", [](const integers& x) { return x.b == 0 ? -1 : x.a / x.b; }},
    {"rem", [](const integers& x) { return x.b == 0 ? -1 : x.a % x.b; }},
    {"mul.lo", [](const integers& x) { return x.product(); }},
    {"mul.wide", [](const integers& x) { return x.product(); }},
    {"mul.hi", [](const integers& x) { return x.product() >> x.width; }},
    {"mad.lo", [](const integers& x) { return x.sum(x.product(), x.c); }},
    {"mad.hi", [](const integers& x) { return x.sum(x.product() >> x.width, x.c); }},
    {"mad.wide", [](const integers& x) { return x.product() + x.raw.c; }},

    {"add.cc", [](const integers& x) { return x.with_carry_out(x.sum(x.a, x.b)); }},
    {"addc", [](const integers& x) { return x.sum(x.a, x.b) + x.raw.carry; }},
    {"addc.cc", [](const integers& x) { return x.with_carry_out(x.sum(x.a, x.b) + x.raw.carry); }},
    {"sub.cc", [](const integers& x) { return x.with_carry_out(x.difference()); }},
    {"subc", [](const integers& x) { return x.difference() - x.raw.carry; }},
    {"subc.cc", [](const integers& x) { return x.with_carry_out(x.difference() - x.raw.carry); }},
    {"mad.lo.cc", [](const integers& x) { return x.with_carry_out(x.sum(x.product(), x.c)); }},
    {"madc.lo.cc", [](const integers& x) { return x.with_carry_out(x.sum(x.product(), x.c) + x.raw.carry); }},
    {"madc.hi", [](const integers& x) { return x.sum(x.product() >> x.width, x.c) + x.raw.carry; }},
    {"madc.hi.cc",
     [](const integers& x) { return x.with_carry_out(x.sum(x.product() >> x.width, x.c) + x.raw.carry); }},

    {"and", [](const integers& x) { return x.a & x.b; }},
    {"or", [](const integers& x) { return x.a | x.b; }},
    {"xor", [](const integers& x) { return x.a ^ x.b; }},
    {"not", [](const integers& x) { return ~x.a; }},
    {"shl", [](const integers& x) { return x.a << x.shift(); }},
    {"shr", [](const integers& x) { return x.a >> x.shift(); }},
    {"shf.l", [](const integers& x) { return x.joined_words() << (x.raw.c & 31) >> 32; }},
    {"shf.r", [](const integers& x) { return x.joined_words() >> (x.raw.c & 31); }},
    {"clz", [](const integers& x) -> wide { return x.width - std::bit_width(static_cast<bits>(x.a)); }},
    {"popc", [](const integers& x) -> wide { return std::popcount(static_cast<bits>(x.a)); }},
    {"prmt", permuted_bytes},
    {"bfi", with_field},
    {"dp2a.lo.unsigned",
     [](const integers& x) { return x.c + (x.a & 0xFFFF) * (x.b & 0xFF) + (x.a >> 16) * (x.b >> 8 & 0xFF); }},

    {"setp.eq", [](const integers& x) -> wide { return x.a == x.b; }},
    {"setp.ne", [](const integers& x) -> wide { return x.a != x.b; }},
    {"setp.lt", [](const integers& x) -> wide { return x.a < x.b; }},
    {"setp.le", [](const integers& x) -> wide { return x.a <= x.b; }},
    {"setp.gt", [](const integers& x) -> wide { return x.a > x.b; }},
    {"setp.ge", [](const integers& x) -> wide { return x.a >= x.b; }},

    // Only atomics have these, and give the old value as the first operand.
    {"exch", [](const integers& x) { return x.b; }},
    {"cas", [](const integers& x) { return x.a == x.b ? x.c : x.a; }},
};

wide number_in(scalar_type type, bits value) {
  const bits whole = type.extended(value);
  return type.kind == 's' ? wide{static_cast<std::int64_t>(whole)} : wide{whole};
}

rule rule_for(const mnemonic& m) {
  if (m.name == "bfe" && m.types[0].kind == 's') return [](const integers& x) { return field_of(x, true); };
  if (m.name == "bfe") return [](const integers& x) { return field_of(x, false); };
  return rules.contains(m.name) && !m.saturates ? rules.at(m.name) : nullptr;
}

}  // namespace

formula integer_formula(const mnemonic& m) {
  const rule compute = rule_for(m);
  if (compute == nullptr) return {};
  return [compute, type = m.types[0]](const inputs& in) {
    return static_cast<bits>(
        compute({number_in(type, in.a), number_in(type, in.b), number_in(type, in.c), in, type.width}));
  };
}

}  // namespace simulated
