// Graphs and schedules that are refused at compile time. tests/lang/refusals.cpp has the rest, which cost less there.
#include <pleat/pleat.hpp>

using namespace pleat;

constexpr void definition(graph& g) {
  const axis x{g, "x"}, y{g, "y"};
  const range r{g, "r", 1, 8};
  const input<int, 2> in{g, "in"};
  const stage<int, 2> rows{g, "rows"}, scan{g, "scan"}, out{g, "out"};

  rows(x, y) = in(x, y);
  scan(x, y) = rows(x, y - 1) + rows(x, y + 1);
  scan(r, y) += scan(r - 1, y);
  out(x, y) = scan(x, y);
#if defined(CASE_read_before_definition)
  // expect: "stage `later` is read before it is defined; define it above that read"
  const stage<int, 2> later{g, "later"};
  out(x, y) += later(x, y);
  later(x, y) = 0;
#elif defined(CASE_late_update)
  // expect: "stage `rows` is updated after stage `scan` read it; move the update above that read"
  rows(x, y) += 1;
#elif defined(CASE_stale_read)
  // expect: "stage `out` is used through a read made before its latest update; read it again after the update"
  const auto before = out(x, y);
  out(x, y) += 1;
  out(x, y) += before;
#elif defined(CASE_moving_axis)
  // expect: "stage `out` has an update that moves along the axis `x`", "so use a range"
  out(x, y) += out(x - 1, y);
#elif defined(CASE_constant_does_not_fit)
  // expect: "stage `out` uses the constant 256, which does not fit in uint8", "to a wider type"
  out(x, y) += cast<std::uint8_t>(x) + 256;
#elif defined(CASE_unnamed_stage)
  // expect: "is an output, but is never defined"
  g.output(stage<int, 1>{g});  // here
#elif defined(CASE_parallel_scan)
  // expect: "stage `scan` has an update whose steps along `r` must run in order; use parallel on one of its axes"
  scan.update(0).parallel(r);
#elif defined(CASE_fold_below_window)
  // expect: "stage `rows` is folded to 2, but 3 or more are needed at once; fold it to more"
  rows.store_root().compute_at(scan, y).fold_storage(y, 2);
#elif defined(CASE_unroll_without_bound)
  // expect: "stage `out` unrolls `y`, whose extent has no constant bound; give unroll a factor, or bound the axis"
  out.unroll(y);
#endif
  g.output(out);
}

#ifdef CASE_late_update  // A call and order() each report a refusal.
void call(view<const int, 2> in, view<int, 2> out) { pipeline<definition>(in, out); }
#else
auto order() { return pipeline<definition>.order(); }
#endif
