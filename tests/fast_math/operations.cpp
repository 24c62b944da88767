// Under -ffast-math, every operation on floats has the value and the bounds that it has without.
#include "built_fast/operations.hpp"

#include <algorithm>
#include <array>
#include <random>

#include <catch2/catch_test_macros.hpp>

#include <pleat/run/raw_elements.hpp>

#include "support/samples.hpp"

using namespace support;

namespace {

template <class T, int... Op> int64 value_in_table(opcode op, const int64* in, std::integer_sequence<int, Op...>) {
  const auto function_for = []<opcode Each>() -> raw_function {
    if constexpr (admits(operation<Each>::about.takes, element_of<T>))
      return value_on_raw<Each, T>;
    else
      return nullptr;
  };
  const raw_function functions[] = { function_for.template operator()<static_cast<opcode>(Op)>()... };
  return functions[static_cast<int>(op)](in);
}

template <class T, int... To> int64 cast_in_table(element to, int64 value, std::integer_sequence<int, To...>) {
  const int64 casts[] = {
      to_raw(operation<opcode::cast>::value<type_of<static_cast<element>(To)>>(from_raw<T>(value)))...};
  return casts[static_cast<int>(to)];
}

template <class T> int64 expected_of(const built_fast::on_lanes& s, const int64* in) {
  if (s.op == opcode::cast) return cast_in_table<T>(s.result, in[0], std::make_integer_sequence<int, element_count>{});
  const int64 value = value_in_table<T>(s.op, in, std::make_integer_sequence<int, operation_count>{});
  return is_comparison(s.op) && s.width > 1 ? -value : value;
}

int arity_of(opcode op) { return op == opcode::cast ? 1 : entry_of(op).about.arity; }
const char* title_of(opcode op) { return op == opcode::cast ? "cast" : entry_of(op).about.name; }

std::vector<std::array<int64, 3>> operands_for(const built_fast::on_lanes& s) {
  std::vector<std::array<int64, 3>> all;
  for_each_choice(s.type, arity_of(s.op), [&](const int64* in) { all.push_back({in[0], in[1], in[2]}); });
  std::mt19937 random(7);
  const auto any_size = [&] {
    const int reach = random() % 4 != 0 ? 8 : random() % 2 != 0 ? 64 : s.type == element::f32 ? 140 : 1040;
    const double x = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random),
                                std::uniform_int_distribution(-reach, reach)(random));
    return s.type == element::f32 ? to_raw(static_cast<float>(x)) : to_raw(x);
  };
  for (int i = 0; i < (s.width > 2 || s.type == element::f64 ? 20000 : 1000); ++i)
    all.push_back({any_size(), any_size(), any_size()});
  std::shuffle(all.begin(), all.end(), random);
  return all;
}

}  // namespace

TEST_CASE("lanes give what the table gives") {
  for (const built_fast::on_lanes& s : built_fast::operations()) {
    const auto operands = operands_for(s);
    const bool is_close = is_approximate(s.op);
    double worst = 0;
    std::array<int64, 3> worst_operands{};
    int64 worst_result = 0;
    for (std::size_t first = 0; first + s.width <= operands.size(); first += s.width) {
      char in[3][512], out[512];
      for (int lane = 0; lane < s.width; ++lane)
        for (int i = 0; i < 3; ++i) write_element(s.type, in[i] + lane * size_of(s.type), operands[first + lane][i]);
      s.run(in[0], in[1], in[2], out);
      for (int lane = 0; lane < s.width; ++lane) {
        const auto& own = operands[first + lane];
        const int64 result = read_element(s.result, out + lane * size_of(s.result));
        const int64 expected =
            s.type == element::f32 ? expected_of<float>(s, own.data()) : expected_of<double>(s, own.data());
        if (result == expected || (is_nan(s.result, result) && is_nan(s.result, expected))) continue;
        const bool has_wrong_sign = (result < 0) != (expected < 0);
        const double error = is_close && !has_wrong_sign ? ulps_between(s.type, result, expected) : infinity;
        if (error <= worst) continue;
        worst = error;
        worst_operands = own;
        worst_result = result;
      }
    }
    INFO(title_of(s.op) << " of " << s.width << " " << name_of(s.type) << " (" << number_in(s.type, worst_operands[0])
                        << ", " << number_in(s.type, worst_operands[1]) << ") gives " << name_of(s.result) << " "
                        << number_in(s.result, worst_result));
    CHECK(worst <= (is_close ? 4 : 0));
  }
}

TEST_CASE("bounds are those of an ordinary build") {
  const double ends[] = {-infinity, -1e30, -2.5, -1, 0, 1e-30, 0.5, 1, 200, infinity};
  std::mt19937 random(11);
  const auto any_range = [&](element type) {
    const double a = ends[random() % std::size(ends)], b = ends[random() % std::size(ends)];
    return rounded_to(type, {std::min(a, b), std::max(a, b), random() % 3 == 0});
  };
  for (const built_fast::on_lanes& s : built_fast::operations()) {
    int differing = 0;
    for (int sample_call = 0; sample_call < 500 && s.width == 1; ++sample_call) {
      const extremes in[] = {any_range(s.type), any_range(s.type), any_range(s.type)};
      const extremes expected = s.op == opcode::cast ? operation<opcode::cast>::bounds(s.result, s.type, in[0])
                                                     : entry_of(s.op).bounds(s.type, in);
      const auto found = built_fast::bounds(s.op, s.type, s.result, reinterpret_cast<const built_fast::range*>(in));
      differing += extremes{found.lo, found.hi, found.nan} == expected ? 0 : 1;
    }
    INFO(title_of(s.op) << " of " << name_of(s.type));
    CHECK(differing == 0);
  }
}
