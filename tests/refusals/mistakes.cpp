// The mistakes that a newcomer is likeliest to make, each in a whole program. docs/errors.md lists them.
#include <pleat/pleat.hpp>

#include <vector>

#if defined(CASE_gpu_without_nvcc)  // not nvcc
// expect: "include it in a .cu file and compile that with nvcc"
#include <pleat/cuda.hpp>  // here
#elif defined(__CUDACC__)
#include <pleat/cuda.hpp>
#endif

using namespace pleat;

constexpr void definition(graph& g) {
  const axis x{g, "x"}, y{g, "y"};
  [[maybe_unused]] const range r{g, "r", -1, 2};
  const input<std::uint8_t, 2> in{g, "in"};
  const param<float> gain{g, "gain"};
  const stage<float, 2> scaled{g, "scaled"}, out{g, "out"};

  scaled(x, y) = gain * in(x, y);
#if defined(CASE_wrong_rank)
  // expect: "give one index for each of the stage's dimensions"
  out(x, y) = scaled(x);  // here
#elif defined(CASE_missing_cast)
  // expect: "assignment never narrows; use cast<T>() or saturate<T>()"
  const stage<std::uint8_t, 2> bytes{g, "bytes"};
  bytes(x, y) = scaled(x, y);  // here
  out(x, y) = bytes(x, y);
#elif defined(CASE_wrapping_bytes)
  // expect: "stage `out` divides uint8 arithmetic that can wrap; widen an operand first"
  out(x, y) = (in(x, y) + in(x + 1, y)) / 2;
#elif defined(CASE_float_index)
  // expect: "an index is an integer; cast<int>() the float"
  out(x, y) = scaled(x * 0.5f, y);  // here
#elif defined(CASE_float_function_of_integer)
  // expect: "this function takes floats; cast<float>() the integer first"
  out(x, y) = sqrt(x * x + y * y);  // here
#elif defined(CASE_if_on_expression)
  // expect: "an expression has no value until the pipeline runs; use select(c, a, b) for a branch"
  if (scaled(x, y) > 1) out(x, y) = 1;  // here
#elif defined(CASE_conditional_operator)
  // expect: "an expression has no value until the pipeline runs; use select(c, a, b) for a branch"
  out(x, y) = scaled(x, y) > 0 ? scaled(x, y) : 0;  // here
#elif defined(CASE_loop_to_extent)
  // expect: "an expression has no value until the pipeline runs", "a range for a loop"
  out(x, y) = 0;
  for (int i = 0; i < in.extent(0); ++i) out(x, y) += scaled(i, y);  // here
#elif defined(CASE_static_cast)
  // expect: "an expression has no value until the pipeline runs; convert it with cast<T>(e)"
  out(x, y) = static_cast<float>(in(x, y));  // here
#elif defined(CASE_number_from_expression)  // g++ 12 and clang
  // expect: "an_expression_has_no_value_until_the_pipeline_runs_so_hold_it_in_auto_or_an_expr"
  const int width = in.extent(0);  // here
  out(x, y) = scaled(width - 1 - x, y);
#elif defined(CASE_total_in_number)
  // expect: "a C++ number cannot hold an expression; declare the variable as an expr<T>"
  float total = 0;
  for (int i = -1; i <= 1; ++i) total += scaled(x + i, y);  // here
  out(x, y) = total;
#elif defined(CASE_total_in_auto)
  // expect: "only a temporary f(...) can be assigned to; to hold a value that changes, declare an expr<T>, not auto"
  auto total = scaled(x, y);
  total += scaled(x + 1, y);  // here
  out(x, y) = total;
#elif defined(CASE_handle_without_graph)
  // expect: "a handle belongs to a graph; give that first"
  const axis i("i"), j("j");  // here
  out(i, j) = scaled(i, j);
#elif defined(CASE_empty_handle)
  // expect: "this_stage_is_an_empty_handle_so_declare_it_with_a_graph"
  const stage<float, 2> levels[2];
  levels[0](x, y) = scaled(2 * x, 2 * y);  // here
  out(x, y) = levels[0](x, y);
#elif defined(CASE_update_before_definition)
  // expect: "stage `out` is updated before it is defined; define it above, as in f(x, y) = 0"
  out(x, y) += scaled(x + r, y);
#elif defined(CASE_unbounded_index)
  // expect: "stage `out` uses input `in` at an index that cannot be bounded; clamp(index, lo, hi) it"
  out(x, y) = in(cast<int>(scaled(x, y) / scaled(y, x)), y);
#elif defined(CASE_bad_compute_at)
  // expect: "stage `scaled` is computed at `y` of stage `rows`, which does not enclose its use by stage `out`",
  // "compute it further out, or at root"
  const stage<float, 2> rows{g, "rows"};
  rows(x, y) = sum(r, scaled(x + r, y));
  out(x, y) = scaled(x, y) - sum(r, rows(x, y + r));
  rows.compute_root();
  scaled.compute_at(rows, y);
#else
  out(x, y) = scaled(x, y);
#endif
#ifndef CASE_no_output
  g.output(out);
#endif
}

inline void plain_function(graph& g) { definition(g); }

void call(view<const std::uint8_t, 2> in, view<float, 2> out) {
#if defined(CASE_no_output)
  // expect: "the pipeline has no output; name one with g.output(...)"
  pipeline<definition>(in, 2.0f, out);  // here
#elif defined(CASE_not_constexpr)
  // expect: "the_definition_and_its_helpers_must_be_constexpr", "plain_function"
  pipeline<plain_function>(in, 2.0f, out);  // here
#elif defined(CASE_swapped_arguments)
  // expect: "input `in` is an array, but is given a number",
  // "inputs and params go in the order of their declaration, then outputs"
  pipeline<definition>(2.0f, in, out);  // here
#elif defined(CASE_missing_argument)
  // expect: "wrong number of arguments, 2 for 3; pass input `in`, param `gain`, then stage `out`"
  pipeline<definition>(in, out);  // here
#elif defined(CASE_wrong_element)
  // expect: "input `in` holds uint8, but is given float; pass uint8"
  pipeline<definition>(buffer<float, 2>{8, 8}, 2.0f, out);  // here
#elif defined(CASE_vector_for_array)
  // expect: "input `in` takes a view or a buffer", "wrap the memory, as in view<T, 2>{pointer, {extents}}"
  pipeline<definition>(std::vector<std::uint8_t>(64), 2.0f, out);  // here
#elif defined(CASE_host_memory_to_gpu)  // nvcc only
  // expect: "input `in` is given host memory, but gpu{} needs a device_view or a device_buffer; copy() it to one"
  pipeline<definition>(gpu{}, in, 2.0f, out);  // here
#else
  pipeline<definition>(in, 2.0f, out);
#endif
}
