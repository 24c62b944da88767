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
#elif defined(CASE_too_few_indices)
  // expect: "give one index for each of the stage's dimensions"
  out() = 1;  // here
#elif defined(CASE_float_index)
  // expect: "an index is an integer", "cast<int>()"
  out(x) = bytes(reals(x));  // here
#elif defined(CASE_signed_with_unsigned)
  // expect: "neither operand's type holds all values of the other", "cast<T>() one of them"
  out(x) = bytes(x) + cast<std::int8_t>(x);  // here
#elif defined(CASE_narrowing)
  // expect: "assignment never narrows", "cast<T>() or saturate<T>()"
  out(x) = reals(x);  // here
#elif defined(CASE_narrowing_update)
  // expect: "assignment never narrows"
  out(x) *= 0.5f;  // here
#elif defined(CASE_float_function_of_integer)
  // expect: "this function takes floats", "cast<float>()"
  out(x) = sqrt(x);  // here
#elif defined(CASE_fdim_of_integers)
  // expect: "this function takes floats"
  out(x) = fdim(x, 1);  // here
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
#elif defined(CASE_branch_on_expression)
  // expect: "has no value until the pipeline runs", "select(c, a, b)"
  out(x) = x > 0 ? 1 : 2;  // here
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
#elif defined(CASE_update_of_kept_read)
  // expect: "only a temporary f(...) can be assigned to"
  auto kept = out(x);
  kept += 1;  // here
#elif defined(CASE_assignment_to_operation)
  // expect: "only a temporary f(...) can be assigned to"
  x + 1 = x + 2;  // here
#elif defined(CASE_assignment_to_reduction)
  // expect: "only a temporary f(...) can be assigned to"
  sum(r, out(r)) = 1;  // here
#elif defined(CASE_expression_as_output)
  // expect: "an output is a stage", "assign the expression to one"
  g.output(out(x) + 1);  // here
#endif
  g.output(out);
}

static_assert(pipeline<definition>.order().size() == 1);
