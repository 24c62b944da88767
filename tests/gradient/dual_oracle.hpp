// What a gradient must be: the oracle, run on dual numbers.
#pragma once

#include <pleat/ad.hpp>

#include "support/oracle.hpp"

namespace support {

// One direction for each level of dual, with an array for each argument. Where there is none, it is 0.
using direction_of_change = std::map<int, array>;

class dual_numbers {
 public:
  using real = pleat::ad::dual<pleat::ad::dual<double>>;

  struct value {
    int64 bits;
    real traced;
  };

  struct too_large {};

  const direction_of_change* outer = nullptr;
  const direction_of_change* inner = nullptr;
  double largest = infinity;  // Past it, too_large is thrown.

  static int64 bits_of(const value& x) { return x.bits; }
  static value constant(element type, int64 bits) { return {bits, is_float(type) ? from_raw<double>(bits) : 0.0}; }

  value given(int argument, const point& at, element type, int64 bits) const {
    const auto along = [&](const direction_of_change* d) {
      return d != nullptr && d->contains(argument) ? from_raw<double>(d->at(argument).get(at)) : 0.0;
    };
    if (!is_float(type)) return constant(type, bits);
    return {bits, {{from_raw<double>(bits), along(inner)}, {along(outer), 0.0}}};
  }

  static value cast(element to, element from, const value& x) {
    const value plain = constant(to, convert(to, from, x.bits));
    return is_float(to) && is_float(from) ? value{plain.bits, x.traced} : plain;
  }

  value apply(opcode op, element type, const value* in) const {
    const int64 bits[] = {in[0].bits, in[1].bits, entry_of(op).about.arity == 3 ? in[2].bits : 0};
    const int64 result = evaluate(op, type, bits);
    if (!is_float(result_of(op, type))) return {result, 0.0};
    if (const double size = std::abs(from_raw<double>(result)); size > largest && size != infinity) throw too_large{};
    return {result, traced(op, in)};
  }

 private:
  static real traced(opcode op, const value* in) {
    const real &a = in[0].traced, &b = in[1].traced;
    switch (op) {
      case opcode::add: return a + b;
      case opcode::subtract: return a - b;
      case opcode::multiply: return a * b;
      case opcode::divide: return a / b;
      case opcode::negate: return -a;
      case opcode::abs: return abs(a);
      case opcode::sqrt: return sqrt(a);
      case opcode::exp: return exp(a);
      case opcode::tanh: return tanh(a);
      case opcode::sin: return sin(a);
      case opcode::cos: return cos(a);
      case opcode::atan2: return atan2(a, b);
      case opcode::copysign: return copysign(a, b);
      case opcode::floor: return floor(a);
      case opcode::round: return nearbyint(a);
      case opcode::min: return min(a, b);
      case opcode::max: return max(a, b);
      case opcode::clamp: return min(max(a, b), in[2].traced);
      case opcode::lerp: return lerp(a, b, in[2].traced);
      case opcode::detach: return a.value().value();
      default: throw std::logic_error(std::string("the oracle has no dual form of ") + entry_of(op).about.name);
    }
  }
};

// A sum, and the scale of its rounding errors.
struct inner_product {
  double total = 0;
  double scale = 0;

  void add(double a, double b) {
    if (a != 0 || b != b) {
      total += a * b;
      scale += std::abs(a * b);
    }
  }
};

// The outputs, weighted by `cotangents`, differentiated along one direction, or two.
inline inner_product change_in_outputs(const program& p, const arrays& given, const arrays& cotangents,
                                       dual_numbers along) {
  oracle<dual_numbers> truth(p, given, along);
  inner_product result;
  for (int i = 0; i < p.outputs.size(); ++i)
    for_each_point(cotangents[i].extent(), [&](const point& at) {
      const pleat::ad::dual<double> change = truth.value(p.outputs[i], at).traced.tangent();
      if (is_float(cotangents[i].type()))
        result.add(from_raw<double>(cotangents[i].get(at)), along.inner != nullptr ? change.tangent() : change.value());
    });
  return result;
}

// Compares the `gradients` of some arguments with the oracle, along a random direction for each. Gives the first
// difference, or nothing.
inline std::string gradient_mismatch(const program& p, const arrays& given, const arrays& cotangents,
                                     const direction_of_change& gradients, const direction_of_change* inner = nullptr,
                                     double largest = infinity) {
  for (const auto& each : gradients) {
    const array& gradient = each.second;
    const direction_of_change along{{each.first, filled(gradient, 7 + each.first, 1, 9)}};
    inner_product got;
    for_each_point(gradient.extent(), [&](const point& at) {
      got.add(from_raw<double>(along.at(each.first).get(at)), from_raw<double>(gradient.get(at)));
    });
    const inner_product expected = change_in_outputs(p, given, cotangents, {&along, inner, largest});
    if (!(std::abs(got.total - expected.total) <= 1e-5 * (got.scale + expected.scale)))
      return "along argument " + std::to_string(each.first) + " the slope is " + std::to_string(got.total) + ", not " +
             std::to_string(expected.total);
  }
  return {};
}

}  // namespace support
