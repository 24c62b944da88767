// Expressions that break the rules of types and ranks. Each error must point at the user's line.
#include <pleat/pleat.hpp>

using namespace pleat;

constexpr void definition(graph& g) {
  const axis x{g, "x"};
  const range r{g, "r", 0, 4};
  const input<std::uint8_t, 1> bytes{g, "bytes"};
  const input<float, 1> reals{g, "reals"};
  const stage<int, 1> out{g, "out"};

  out(x) = sum<int>(r, bytes(x + r)) + cast<int>(reals(x));
#if defined(CASE_element_of_stage)
  // expect: "elements are bool, an integer of 8 to 64 bits, float or double"
  const stage<long double, 1> wide;  // here
#elif defined(CASE_element_of_param)
  // expect: "elements are bool, an integer of 8 to 64 bits, float or double"
  const param<long double> wide;  // here
#elif defined(CASE_rank_above_six)
  // expect: "the rank is from 0 to 6"
  const stage<int, 7> deep;  // here
#elif defined(CASE_too_many_indices)
  // expect: "give one index for each of the stage's dimensions"
  out(x) = bytes(x, x);  // here
#elif defined(CASE_signed_with_unsigned)
  // expect: "neither operand's type holds all values of the other", "cast<T>() one of them"
  out(x) = bytes(x) + cast<std::int8_t>(x);  // here
#elif defined(CASE_narrowing_update)
  // expect: "assignment never narrows"
  out(x) *= 0.5f;  // here
#elif defined(CASE_fdim_of_integers)
  // expect: "this function takes floats"
  out(x) = fdim(x, 1);  // here
#elif defined(CASE_saturated_floats)
  // expect: "this function takes integers"
  out(x) = add_sat(reals(x), 1);  // here
#elif defined(CASE_random_integer)
  // expect: "this gives a float or a double", "random_bits(seed, i) % n"
  out(x) = cast<int>(random_uniform<int>(1, x));  // here
#elif defined(CASE_where_as_select)
  // expect: "where takes an element to update", "use select"
  where(x > 0, x + 1);  // here
#elif defined(CASE_float_exponent)
  // expect: "the exponent is an integer"
  out(x) = cast<int>(ldexp(reals(x), reals(x)));  // here
#elif defined(CASE_abs_of_unsigned)
  // expect: "abs of an unsigned value", "abs_diff(a, b)"
  out(x) = abs(bytes(x) - bytes(x + 1));  // here
#elif defined(CASE_bits_of_float)
  // expect: "this operator takes integers", "fmod"
  out(x) = cast<int>(reals(x) % 2);  // here
#elif defined(CASE_arithmetic_on_bool)
  // expect: "a bool is not a number", "select"
  out(x) = (x > 0) + (x > 1);  // here
#elif defined(CASE_number_as_condition)
  // expect: "a condition is a bool", "e != 0"
  out(x) = select(x, 1, 2);  // here
#elif defined(CASE_logic_on_numbers)
  // expect: "a condition is a bool"
  out(x) = x && x > 0;  // here
#elif defined(CASE_narrow_sum)
  // expect: "need an accumulator type", "sum<int>(r, e)"
  out(x) = sum(r, bytes(r));  // here
#elif defined(CASE_sum_without_term)
  // expect: "give one or more ranges, then the expression"
  out(x) = sum(r);  // here
#elif defined(CASE_sum_over_axis)
  // expect: "give one or more ranges, then the expression"
  out(x) = sum(x, x * x);  // here
#elif defined(CASE_assignment_to_kept_read)
  // expect: "only a temporary f(...) can be assigned to", "declare an expr<T>"
  auto kept = out(x);
  kept = 1;  // here
#elif defined(CASE_assignment_to_operation)
  // expect: "only a temporary f(...) can be assigned to"
  x + 1 = x + 2;  // here
#elif defined(CASE_assignment_to_reduction)
  // expect: "only a temporary f(...) can be assigned to"
  sum(r, out(r)) = 1;  // here
#elif defined(CASE_expression_as_output)
  // expect: "an output is a stage", "assign the expression to one"
  g.output(out(x) + 1);  // here
#elif defined(CASE_double_in_float_stage)
  // expect: "this is a double; write constants as 0.5f"
  stage<float, 1>{g}(x) = bytes(x) / 255.0;  // here
#elif defined(CASE_stage_as_operand)
  // expect: "a stage or an input is used at indices; write f(x, y), or f() at rank 0"
  out(x) = bytes + 1;  // here
#elif defined(CASE_stage_as_value)
  // expect: "is used at indices"
  out(x) = bytes;  // here
#elif defined(CASE_assignment_to_whole_stage)
  // expect: "is used at indices"
  out = 0;  // here
#elif defined(CASE_square_brackets)
  // expect: "is used at indices"
  out(x) = bytes[x];  // here
#elif defined(CASE_increment)
  // expect: "a stage has no ++ or --; write += 1"
  out(bytes(r))++;  // here
#elif defined(CASE_select_of_many_conditions)
  // expect: "select takes one condition; nest them"
  out(x) = select(x < 0, 0, x < 9, 1, 2);  // here
#elif defined(CASE_edge_around_read)
  // expect: "an edge goes around the input", "edge_clamp(in)(x, y)"
  out(x) = edge_clamp(bytes(x - 1));  // here
#elif defined(CASE_tile_without_outer_loops)
  // expect: "name the outer loops too"
  out.tile(x, r, axis{g}, axis{g}, 8, 8);  // here
#elif defined(CASE_loop_before_consumer)
  // expect: "give the consumer first"
  out.compute_at(x, out);  // here
#endif
  g.output(out);
}

static_assert(pipeline<definition>.order().size() == 1);
