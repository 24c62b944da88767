// Built with -fno-exceptions, -fno-rtti and -fsanitize=undefined. Given an argument, it makes a faulty call.
#include <cstdio>

#include <pleat/bridge.hpp>
#include <pleat/inspect.hpp>

namespace {

using namespace pleat;

constexpr void squares(graph& g) {
  const axis x{g, "x"};
  const input<float, 1> in{g, "in"};
  const stage<float, 1> out{g, "out"};
  out(x) = in(x)*in(x);
  out.parallel(x, 4);
  g.output(out);
}

static_assert(pipeline<squares>.required<"in">(box<1>{{0, 8}}) == box<1>{{0, 8}});

}  // namespace

int main(int arguments, char**) {
  buffer<float, 1> in{8}, out{arguments > 1 ? 9 : 8};
  in(7) = 3;
  profile figures;
  pipeline<squares>(profiled(figures), in, out);
  std::printf("value %g, %d call, ", out(7), static_cast<int>(figures.calls));

  ad::tape<double> tape;
  const ad::array<float, 1> active = tape.input(ad::array<float, 1>{in});
  ad::array<float, 1> result{in.region()};
  ad::pipeline<squares>(active, result);
  tape.backward(result.vars()[7] * 5);
  std::printf("slope %g\n", tape.grad(active)(7));
}
