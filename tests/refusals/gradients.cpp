// Gradients that are refused.
#include <pleat/pleat.hpp>

using namespace pleat;

constexpr void definition(graph& g) {
  const axis x{g, "x"};
  const input<float, 1> in{g, "in"};
  const input<int, 1> counts{g, "counts"};
  const stage<float, 1> out{g, "out"};
  out(x) = in(x)*counts(x);
#if defined(CASE_loss_of_rank_1)
  // expect: "a loss is a float stage of rank 0"
  differentiate(out, in);  // here
#endif
  g.output(out);
}

void call(view<float, 1> in, view<int, 1> counts, view<float, 1> cotangent, view<float, 1> slopes) {
#if defined(CASE_unknown_name)
  // expect: "the gradient in `inn` is asked for", "no input or param has that name"
  gradient<definition, "inn">(in, counts, cotangent, slopes);  // here
#elif defined(CASE_integer_input)
  // expect: "input `counts` is int32, which has no gradient"
  gradient<definition, "counts">(in, counts, cotangent, counts);
#elif defined(CASE_no_cotangent)
  // expect: "wrong number of arguments", "a cotangent for each output"
  gradient<definition, "in">(in, counts, slopes);  // here
#elif defined(CASE_accumulated_cotangent)
  // expect: "accumulate() is for a gradient's destination"
  gradient<definition, "in">(in, counts, accumulate(cotangent), slopes);  // here
#elif defined(CASE_no_names)
  // expect: "name 1 to 64 inputs or params"
  gradient<definition>(in, counts, cotangent, slopes);  // here
#elif defined(CASE_swapped_inputs)
  // expect: "input `in` holds float, but is given int32"
  gradient<definition, "in">(counts, in, cotangent, slopes);  // here
#else
  gradient<definition, "in">(in, counts, cotangent, accumulate(slopes));
#endif
}
