// Calls, questions and views that are refused.
#include <pleat/pleat.hpp>

using namespace pleat;

constexpr void definition(graph& g) {
  const axis x{g, "x"};
  const input<float, 1> in{g, "in"};
  const param<int> shift{g, "shift"};
  const stage<float, 1> out{g, "out"};
  const stage<float, 0> first{g, "first"};

  out(x) = in(x + shift);
  first() = in(0);
  g.output(out, first);
}

constexpr void identity(graph& g) { g.output(input<float, 1>{g, "in"}); }

void call([[maybe_unused]] view<const float, 1> in, [[maybe_unused]] view<float, 1> out,
          [[maybe_unused]] float& first) {
#if defined(CASE_cpu_last)
  // expect: "make it the first argument"
  pipeline<definition>(in, 1, out, first, cpu{});  // here
#elif defined(CASE_array_for_param)
  // expect: "param `shift` is a number, but is given an array"
  pipeline<definition>(in, in, out, first);  // here
#elif defined(CASE_float_for_integer_param)
  // expect: "param `shift` is int32, but is given a double; pass an integer"
  pipeline<definition>(in, 1.5, out, first);  // here
#elif defined(CASE_pointer_for_array)
  // expect: "input `in` takes a view or a buffer, but is given a pointer", "view<T, 1>{pointer, {extents}}"
  pipeline<definition>(in.data(), 1, out, first);  // here
#elif defined(CASE_wrong_rank)
  // expect: "input `in` has rank 1, but is given an array of rank 2; pass one of rank 1"
  pipeline<definition>(view<float, 2>{}, 1, out, first);  // here
#elif defined(CASE_const_output)
  // expect: "stage `out` is written, so pass a view or a buffer that is not const"
  pipeline<definition>(in, 1, in, first);  // here
#elif defined(CASE_wrong_scalar)
  // expect: "stage `first` holds float, but is given double"
  double wide = 0;
  pipeline<definition>(in, 1, out, wide);  // here
#elif defined(CASE_temporary_scalar_output)
  // expect: "stage `first` is written, so pass a variable that is not const"
  pipeline<definition>(in, 1, out, 0.0f);  // here
#elif defined(CASE_required_of_no_input)
  // expect: "names no input; give the name that one was declared with"
  pipeline<definition>.required<"shift">(box<1>{{0, 4}}, box<0>{});  // here
#elif defined(CASE_required_depends_on_param)
  // expect: "input `in` is needed over a region that depends on a param or a shape", "call the pipeline"
  pipeline<definition>.required<"in">(box<1>{{0, 4}}, box<0>{});  // here
#elif defined(CASE_required_of_wrong_rank)
  // expect: "give required<> one box for each output, of that output's rank"
  pipeline<identity>.required<"in">(box<2>{});  // here
#elif defined(CASE_element_of_view)
  // expect: "elements are bool, an integer of 8 to 64 bits, float or double"
  const view<long double, 1> wide;  // here
#elif defined(CASE_rank_of_view)
  // expect: "the rank is from 0 to 6"
  const view<float, 7> deep;  // here
#elif defined(CASE_too_many_coordinates)
  // expect: "give one coordinate for each dimension"
  first = in(0, 0);  // here
#else
  pipeline<definition>(in, 1, out, first);
#endif
}
