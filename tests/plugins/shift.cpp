// A plug-in, whose pipeline depends on REACH.
#include <pleat/pleat.hpp>

// Not static, as is usual, so every build has a function of this name.
constexpr void shifted(pleat::graph& g) {
  const pleat::axis x{g, "x"};
  const pleat::input<float, 1> in{g, "in"};
  const pleat::stage<float, 1> scaled{g, "scaled"}, out{g, "out"};
  scaled(x) = REACH * in(x);
  out(x) = scaled(x + REACH);
  scaled.compute_root();
  out.parallel(x, 4096);
  g.output(out);
}

// Whether the pipeline and its gradient are right, at a size that takes threads and a megabyte of scratch.
extern "C" bool ENTRY() {
  constexpr int size = 1 << 18;
  pleat::buffer<float, 1> in{size + REACH}, out{size}, slopes{size + REACH};
  in(size - 1 + REACH) = 5;
  pleat::pipeline<shifted>(in, out);
  pleat::gradient<shifted, "in">(in, out, slopes);
  return out(size - 1) == 5 * REACH && slopes(size - 1 + REACH) == 5 * REACH * REACH;
}

namespace {

// Its destructor runs as the plug-in is unloaded, after pleat has let go of its threads and scratch.
struct last_caller {
  ~last_caller() {
    if (verdict != nullptr) *verdict = ENTRY();
  }
  bool* verdict = nullptr;
} last;

}  // namespace

#if REACH == 1
extern "C" void call_when_unloaded(bool* verdict) { last.verdict = verdict; }
#endif
