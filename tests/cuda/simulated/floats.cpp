// The instructions on floats and doubles, and the conversions.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "formulas.hpp"

namespace simulated {
namespace {

template <class F> using word_for = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;

// Sets the processor's rounding while it lives.
class rounding_scope {
 public:
  explicit rounding_scope(int mode) : is_usual_(mode == FE_TONEAREST) {
    if (!is_usual_) std::fesetround(mode);
  }
  ~rounding_scope() {
    if (!is_usual_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool is_usual_;
};

// How an instruction takes its operands and gives its result.
struct float_modes {
  int rounding;
  bool flushes;
  bool saturates;

  template <class F> F flushed(F x) const {
    return flushes && std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(F(0), x) : x;
  }

  template <class F> F operand(bits raw) const { return flushed(std::bit_cast<F>(static_cast<word_for<F>>(raw))); }

  // A float's NaN loses its sign and its payload.
  template <class F> bits result(F x) const {
    if (saturates) x = x > 0 ? std::min(x, F(1)) : 0;
    if (sizeof(F) == 4 && std::isnan(x)) return 0x7FFFFFFF;
    return std::bit_cast<word_for<F>>(flushed(x));
  }
};

float_modes modes_of(const mnemonic& m) { return {m.rounding, m.flushes, m.saturates}; }

// A NaN gives way to a number, and -0 is less than 0.
template <class F> F least(F a, F b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); }

template <class F>
const std::map<std::string_view, F (*)(F, F, F)> rules{
    {"add", [](F a, F b, F) { return a + b; }},
    {"sub", [](F a, F b, F) { return a - b; }},
    {"mul", [](F a, F b, F) { return a * b; }},
    {"div", [](F a, F b, F) { return a / b; }},
    {"fma", [](F a, F b, F c) { return std::fma(a, b, c); }},
    {"neg", [](F a, F, F) { return -a; }},
    {"abs", [](F a, F, F) { return std::fabs(a); }},
    {"copysign", [](F a, F b, F) { return std::copysign(b, a); }},
    {"min", [](F a, F b, F) { return least(a, b); }},
    {"max", [](F a, F b, F) { return -least(-a, -b); }},
    {"rcp", [](F a, F, F) { return 1 / a; }},
    {"sqrt", [](F a, F, F) { return std::sqrt(a); }},
    {"rsqrt", [](F a, F, F) { return static_cast<F>(1 / std::sqrt(double{a})); }},
    {"ex2", [](F a, F, F) { return static_cast<F>(std::exp2(double{a})); }},
    {"lg2", [](F a, F, F) { return static_cast<F>(std::log2(double{a})); }},
};

const std::map<std::string_view, bool (*)(double, double)> comparisons{
    {"setp.eq", [](double a, double b) { return a == b; }},
    {"setp.ne", [](double a, double b) { return a < b || a > b; }},
    {"setp.lt", [](double a, double b) { return a < b; }},
    {"setp.le", [](double a, double b) { return a <= b; }},
    {"setp.gt", [](double a, double b) { return a > b; }},
    {"setp.ge", [](double a, double b) { return a >= b; }},
    {"setp.equ", [](double a, double b) { return !(a < b || a > b); }},
    {"setp.neu", [](double a, double b) { return a != b; }},
    {"setp.ltu", [](double a, double b) { return !(a >= b); }},
    {"setp.leu", [](double a, double b) { return !(a > b); }},
    {"setp.gtu", [](double a, double b) { return !(a <= b); }},
    {"setp.geu", [](double a, double b) { return !(a < b); }},
    {"setp.num", [](double a, double b) { return !std::isunordered(a, b); }},
    {"setp.nan", [](double a, double b) { return std::isunordered(a, b); }},
};

template <class F> formula formula_on(const mnemonic& m) {
  const float_modes modes = modes_of(m);
  if (comparisons.contains(m.name))
    return [modes, compare = comparisons.at(m.name)](const inputs& in) -> bits {
      return compare(modes.operand<F>(in.a), modes.operand<F>(in.b));
    };
  if (!rules<F>.contains(m.name)) return {};
  return [modes, compute = rules<F>.at(m.name)](const inputs& in) {
    const rounding_scope scope(modes.rounding);
    return modes.result(compute(modes.operand<F>(in.a), modes.operand<F>(in.b), modes.operand<F>(in.c)));
  };
}

// Every number of every type is exact in it.
using exact = long double;
static_assert(std::numeric_limits<exact>::digits >= 64);

exact number_in(scalar_type type, bits raw, const float_modes& modes) {
  if (type.kind == 'f') return type.width == 32 ? modes.operand<float>(raw) : modes.operand<double>(raw);
  if (type.kind == 's') return static_cast<exact>(static_cast<std::int64_t>(type.extended(raw)));
  return static_cast<exact>(type.extended(raw));
}

bits saturated_integer(scalar_type to, scalar_type from, exact value) {
  if (std::isnan(value)) return from.width == 64 || to.width == 64 ? bits{1} << (to.width - 1) : 0;
  const exact limit = std::ldexp(exact{1}, to.kind == 's' ? to.width - 1 : to.width);
  const exact inside = std::clamp(value, to.kind == 's' ? -limit : 0, limit - 1);
  return to.kind == 's' ? static_cast<bits>(static_cast<std::int64_t>(inside)) : static_cast<bits>(inside);
}

}  // namespace

formula float_formula(const mnemonic& m) {
  if (m.types[0].width == 32) return formula_on<float>(m);
  if (m.types[0].width == 64) return formula_on<double>(m);
  return {};
}

formula conversion(const mnemonic& m) {
  const scalar_type to = m.types[0];
  const scalar_type from = m.types[1];
  if ((to.kind == 'f' && to.width < 32) || (from.kind == 'f' && from.width < 32)) return {};
  if (to.kind != 'f' && from.kind != 'f' && !m.saturates)
    return [=](const inputs& in) { return to.extended(from.extended(in.a)); };

  return [=, modes = modes_of(m), rounds = m.rounds_to_integer](const inputs& in) {
    const rounding_scope scope(modes.rounding);
    volatile exact value = number_in(from, in.a, modes);  // Or it could be converted outside the scope.
    if (rounds) value = std::nearbyint(value);
    if (to.kind != 'f') return to.extended(saturated_integer(to, from, value));
    const volatile bits result =
        to.width == 32 ? modes.result(static_cast<float>(value)) : modes.result(static_cast<double>(value));
    return result;
  };
}

}  // namespace simulated
