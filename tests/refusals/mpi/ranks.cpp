// Calls across ranks that are refused.
#include <pleat/mpi.hpp>

using namespace pleat;

constexpr void twice(graph& g) {
  const axis x{g, "x"};
  const input<float, 1> in{g, "in"};
  const stage<float, 1> out{g, "out"};
  out(x) = 2 * in(x);
  g.output(out);
}

void call([[maybe_unused]] const distributed<float, 1>& in, [[maybe_unused]] distributed<float, 1>& out) {
#if defined(CASE_no_ranks)
  // expect: "input `in` is given a distributed array; make mpi{} the first argument, or pass its local() block"
  pipeline<twice>(in, out);  // here
#elif defined(CASE_ranks_last)
  // expect: "make it the first argument"
  pipeline<twice>(in.local(), out.local(), mpi{});  // here
#elif defined(CASE_other_elements)
  // expect: "input `in` holds float, but is given int32"
  pipeline<twice>(mpi{}, distributed<int, 1>{MPI_COMM_WORLD, {4}}, out);  // here
#elif defined(CASE_rank_0)
  // expect: "a distributed array has a rank of 1 or more"
  static_assert(sizeof(distributed<float, 0>) > 0);  // here
#endif
}
