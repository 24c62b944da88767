// std::complex of vars and duals.
#include <complex>

// Parsed before pleat, so its qualified calls see only the standard library's own functions.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // Of fabs, which libstdc++ still has.
template <class Z> Z parsed_early(const Z& z, const Z& w) {
  return std::sqrt(z + Z(0, 2)) + std::acosh(z + Z(0, 1.5)) + std::pow(z, w * Z(0) + Z(1)) * std::fabs(z + Z(7)) +
         std::pow(z + Z(2), w.real());
}
#pragma GCC diagnostic pop

#include "support.hpp"

namespace {

using plain = std::complex<double>;
using recorded = std::complex<real>;
using nested = std::complex<ad::dual<ad::dual<double>>>;

struct function {
  const char* text;
  plain (*on_plain)(plain, plain);
  recorded (*on_tape)(recorded, recorded);
  nested (*on_duals)(nested, nested);
};

template <class F> function function_of(const char* text, F f) { return {text, f, f, f}; }
#define FUNCTION(...) \
  function_of(#__VA_ARGS__, []<class Z>([[maybe_unused]] Z z, [[maybe_unused]] Z w) -> Z { return __VA_ARGS__; })

bool is_near(plain found, plain expected, double tolerance) {
  return std::abs(found - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

// First and second derivatives along each of the four real axes, against differences that stay on the side of a branch
// cut that the sign of a zero gives.
void check_function(const function& f, plain z, plain w) {
  const std::array at = {z.real(), z.imag(), w.real(), w.imag()};
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    const auto moved = [&](double by) {
      std::array x = at;
      if (by != 0) x[axis] += by;
      return x;
    };
    const auto on_duals = [&](double by) {
      const auto part = [&](std::size_t i) { return nested::value_type({moved(by)[i], 1. * (i == axis)}, i == axis); };
      return f.on_duals({part(0), part(1)}, {part(2), part(3)});
    };
    const auto difference = [&](const auto& g) {
      const double h = std::copysign(1e-5, at[axis]);
      return (4. * g(h) - 3. * g(0) - g(2 * h)) / (2 * h);
    };
    const auto value = [&](double by) {
      return f.on_plain({moved(by)[0], moved(by)[1]}, {moved(by)[2], moved(by)[3]});
    };
    const auto slope = [&](double by) {
      return plain(on_duals(by).real().tangent().value(), on_duals(by).imag().tangent().value());
    };
    const plain curvature(on_duals(0).real().tangent().tangent(), on_duals(0).imag().tangent().tangent());

    ad::tape<double> tape;
    const std::vector x = tape.inputs(at);
    const recorded y = f.on_tape({x[0], x[1]}, {x[2], x[3]});
    const plain reverse(gradient_of(tape, y.real(), x[axis])[0], gradient_of(tape, y.imag(), x[axis])[0]);
    CAPTURE(f.text, z, w, axis, y, reverse, curvature);
    CHECK(is_near({y.real().value(), y.imag().value()}, value(0), 1e-14));
    CHECK(is_near(reverse, difference(value), 1e-7));
    CHECK(is_near(slope(0), reverse, 1e-14));
    CHECK(is_near(curvature, difference(slope), 1e-7));
  }
}

TEST_CASE("complex functions drop derivatives on the axes, on branch cuts and at 0") {
  const function whole[] = {
      FUNCTION(std::exp(z) + 2. * std::sin(z) + 3. * cos(z) + 5. * std::tan(z) + std::proj(w) * std::conj(z)),
      FUNCTION(sinh(z) + 2. * std::cosh(z) + 3. * std::tanh(z) + std::norm(z) +
               std::polar(z.real() * z.real(), z.imag() * w.real())),
      FUNCTION(std::asin(z) + 2. * std::acos(z) + 3. * atan(z) + 5. * std::asinh(z) + 7. * std::atanh(z) + acosh(z)),
      FUNCTION(z * w - z / w + std::pow(z, 2) + 2. * pow(w, z) + std::pow(2., z) + std::pow(w.real(), z)),
      FUNCTION(parsed_early(z * 0.25, w))};
  const function apart_from_zero[] = {
      FUNCTION(std::sqrt(z) + 2. * std::log(z) + 3. * log10(z) + 5. * std::abs(z) + std::arg(z) + 1. / z),
      FUNCTION(std::pow(z, w) + 2. * std::pow(z, w.real()) + 3. * pow(z, w.imag() * w.imag()) + std::pow(z, 1.5) +
               std::pow(z, -2))};
  const plain w(1.3, -0.4);
  for (const plain z : {plain(0.4, 0.7),
                        {-1.2, -2},
                        {2, 0},
                        {2, -0.},
                        {0.5, 0},
                        {-0.5, -0.},
                        {-3, 0},
                        {-3, -0.},
                        {0, 2},
                        {-0., 2},
                        {0, -0.5}}) {
    for (const function& f : whole) check_function(f, z, w);
    for (const function& f : apart_from_zero) check_function(f, z, w);
  }
  for (const function& f : whole) check_function(f, 0, w);
}

TEST_CASE("the root of 2i has no slope in x, and a power of 0 none at all") {
  ad::tape<double> tape;
  const real x = tape.input(0), y = tape.input(2), zero = tape.input(0), one = tape.input(1);
  const recorded root = std::sqrt(recorded(x, y)), power = std::pow(recorded(x, zero), one);
  check_close(gradient_of(tape, root.real(), x, y), {0.25, 0.25});
  check_close(gradient_of(tape, root.imag(), x, y), {-0.25, 0.25});
  CHECK(gradient_of(tape, power.real() + 2 * power.imag(), x, zero, one) == numbers{1, 2, 0});
  const auto square = [](const auto& v) { return std::pow(std::complex(v[0], v[1]), 2.0).real(); };
  CHECK(ad::hessian(square, {0, 0}) == std::vector<numbers>{{2, 0}, {0, -2}});
}

TEST_CASE("complex arithmetic mixes with plain numbers and expressions") {
  static constexpr plain i(0, 1);
  check_function(FUNCTION(z * 2.0 + (3.0 - z) * (w.real() * w.real()) + (w.imag() * 2) / z + z / (w.real() + 1) - 4.0),
                 {0, 2}, {1.5, 0});
  check_function(
      FUNCTION(z * i + i / w + w.real() * i + (z.imag() * z.imag() - i) + std::pow(z, i) + std::pow(i, w.real())),
      {0, 2}, {1.5, 0});
  recorded z = 2.0;
  z *= 3;
  z /= z;
  z += i;
  CHECK((z == plain(1, 1) && z - i == 1 && 1.0 != z && z * 2 == real(2) * z));
}

TEST_CASE("a complex quotient overflows with the square of its divisor") {
  using dual = ad::dual<float>;
  const std::complex<dual> quotient = std::complex<dual>(dual(3e30f, 1e30f), 0) / std::complex<dual>(0, 1e30f);
  check_close({quotient.imag().value(), quotient.imag().tangent()}, {-3, -1}, 1e-6);
}

}  // namespace
