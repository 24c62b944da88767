// Every elementwise function of the language, with its spelling. The generator draws from this list, and the spelling
// is both compiled into the builder and printed in generated sources. arithmetic.cpp gives each its meaning.
#pragma once

// DEFINE(name, operands, the types that it takes, the type that it gives, spelling)
// clang-format off
#define MODEL_FUNCTIONS(DEFINE)                                          \
  DEFINE(add,            2, numbers,        same,     a + b)             \
  DEFINE(subtract,       2, numbers,        same,     a - b)             \
  DEFINE(multiply,       2, numbers,        same,     a * b)             \
  DEFINE(divide,         2, numbers,        same,     a / b)             \
  DEFINE(modulo,         2, integers,       same,     a % b)             \
  DEFINE(negate,         1, numbers,        same,     -a)                \
  DEFINE(bit_and,        2, bits,           same,     a & b)             \
  DEFINE(bit_or,         2, bits,           same,     a | b)             \
  DEFINE(bit_xor,        2, bits,           same,     a ^ b)             \
  DEFINE(bit_not,        1, bits,           same,     ~a)                \
  DEFINE(shift_left,     2, integers,       same,     a << b)            \
  DEFINE(shift_right,    2, integers,       same,     a >> b)            \
  DEFINE(both,           2, conditions,     same,     a && b)            \
  DEFINE(either,         2, conditions,     same,     a || b)            \
  DEFINE(is_not,         1, conditions,     same,     !a)                \
  DEFINE(less,           2, numbers,        boolean,  a < b)             \
  DEFINE(less_equal,     2, numbers,        boolean,  a <= b)            \
  DEFINE(greater,        2, numbers,        boolean,  a > b)             \
  DEFINE(greater_equal,  2, numbers,        boolean,  a >= b)            \
  DEFINE(equal,          2, all,            boolean,  a == b)            \
  DEFINE(not_equal,      2, all,            boolean,  a != b)            \
  DEFINE(min,            2, numbers,        same,     min(a, b))         \
  DEFINE(max,            2, numbers,        same,     max(a, b))         \
  DEFINE(clamp,          3, numbers,        same,     clamp(a, b, c))    \
  DEFINE(abs,            1, signed_numbers, same,     abs(a))            \
  DEFINE(abs_diff,       2, numbers,        distance, abs_diff(a, b))    \
  DEFINE(lerp,           3, floats,         same,     lerp(a, b, c))     \
  DEFINE(detach,         1, floats,         same,     detach(a))         \
  DEFINE(sqrt,           1, floats,         same,     sqrt(a))           \
  DEFINE(cbrt,           1, floats,         same,     cbrt(a))           \
  DEFINE(pow,            2, floats,         same,     pow(a, b))         \
  DEFINE(hypot,          2, floats,         same,     hypot(a, b))       \
  DEFINE(hypot3,         3, floats,         same,     hypot(a, b, c))    \
  DEFINE(exp,            1, floats,         same,     exp(a))            \
  DEFINE(exp2,           1, floats,         same,     exp2(a))           \
  DEFINE(expm1,          1, floats,         same,     expm1(a))          \
  DEFINE(log,            1, floats,         same,     log(a))            \
  DEFINE(log2,           1, floats,         same,     log2(a))           \
  DEFINE(log10,          1, floats,         same,     log10(a))          \
  DEFINE(log1p,          1, floats,         same,     log1p(a))          \
  DEFINE(sin,            1, floats,         same,     sin(a))            \
  DEFINE(cos,            1, floats,         same,     cos(a))            \
  DEFINE(tan,            1, floats,         same,     tan(a))            \
  DEFINE(asin,           1, floats,         same,     asin(a))           \
  DEFINE(acos,           1, floats,         same,     acos(a))           \
  DEFINE(atan,           1, floats,         same,     atan(a))           \
  DEFINE(atan2,          2, floats,         same,     atan2(a, b))       \
  DEFINE(sinh,           1, floats,         same,     sinh(a))           \
  DEFINE(cosh,           1, floats,         same,     cosh(a))           \
  DEFINE(tanh,           1, floats,         same,     tanh(a))           \
  DEFINE(asinh,          1, floats,         same,     asinh(a))          \
  DEFINE(acosh,          1, floats,         same,     acosh(a))          \
  DEFINE(atanh,          1, floats,         same,     atanh(a))          \
  DEFINE(erf,            1, floats,         same,     erf(a))            \
  DEFINE(erfc,           1, floats,         same,     erfc(a))           \
  DEFINE(tgamma,         1, floats,         same,     tgamma(a))         \
  DEFINE(lgamma,         1, floats,         same,     lgamma(a))         \
  DEFINE(sigmoid,        1, floats,         same,     sigmoid(a))        \
  DEFINE(softplus,       1, floats,         same,     softplus(a))       \
  DEFINE(floor,          1, floats,         same,     floor(a))          \
  DEFINE(ceil,           1, floats,         same,     ceil(a))           \
  DEFINE(trunc,          1, floats,         same,     trunc(a))          \
  DEFINE(round,          1, floats,         same,     round(a))          \
  DEFINE(rint,           1, floats,         same,     rint(a))           \
  DEFINE(nearbyint,      1, floats,         same,     nearbyint(a))      \
  DEFINE(lround,         1, floats,         int64,    lround(a))         \
  DEFINE(llround,        1, floats,         int64,    llround(a))        \
  DEFINE(fabs,           1, floats,         same,     fabs(a))           \
  DEFINE(fmin,           2, floats,         same,     fmin(a, b))        \
  DEFINE(fmax,           2, floats,         same,     fmax(a, b))        \
  DEFINE(fdim,           2, floats,         same,     fdim(a, b))        \
  DEFINE(fma,            3, floats,         same,     fma(a, b, c))      \
  DEFINE(fmod,           2, floats,         same,     fmod(a, b))        \
  DEFINE(remainder,      2, floats,         same,     remainder(a, b))   \
  DEFINE(copysign,       2, floats,         same,     copysign(a, b))    \
  DEFINE(signbit,        1, floats,         boolean,  signbit(a))        \
  DEFINE(frexp_fraction, 1, floats,         same,     frexp_fraction(a)) \
  DEFINE(frexp_exponent, 1, floats,         int32,    frexp_exponent(a)) \
  DEFINE(modf_fraction,  1, floats,         same,     modf_fraction(a))  \
  DEFINE(ldexp,          2, float_and_int,  same,     ldexp(a, b))       \
  DEFINE(scalbn,         2, float_and_int,  same,     scalbn(a, b))      \
  DEFINE(logb,           1, floats,         same,     logb(a))           \
  DEFINE(ilogb,          1, floats,         int32,    ilogb(a))          \
  DEFINE(nextafter,      2, floats,         same,     nextafter(a, b))   \
  DEFINE(fpclassify,     1, floats,         int32,    fpclassify(a))     \
  DEFINE(isfinite,       1, floats,         boolean,  isfinite(a))       \
  DEFINE(isinf,          1, floats,         boolean,  isinf(a))          \
  DEFINE(isnan,          1, floats,         boolean,  isnan(a))          \
  DEFINE(isnormal,       1, floats,         boolean,  isnormal(a))       \
  DEFINE(isless,         2, floats,         boolean,  isless(a, b))      \
  DEFINE(islessequal,    2, floats,         boolean,  islessequal(a, b)) \
  DEFINE(isgreater,      2, floats,         boolean,  isgreater(a, b))   \
  DEFINE(isgreaterequal, 2, floats,         boolean,  isgreaterequal(a, b)) \
  DEFINE(islessgreater,  2, floats,         boolean,  islessgreater(a, b))  \
  DEFINE(isunordered,    2, floats,         boolean,  isunordered(a, b))
// clang-format on
