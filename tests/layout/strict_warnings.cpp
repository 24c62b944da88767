// Instantiates a part of everything, to be compiled with warnings that users' projects turn on.
// The system's headers define macros with short names in lower case, such as no_argument.
#include <getopt.h>
#include <sys/sysmacros.h>
#include <termios.h>

#include <pleat/bridge.hpp>
#include <pleat/inspect.hpp>

namespace {

using namespace pleat;

constexpr void tone_curve(graph& g) {
  const axis x{g, "x"};
  const input<std::uint8_t, 1> in{g, "in"};
  const input<float, 1> curve{g, "curve"};
  const range r{g, "r", 0, in.end(0)};
  const stage<std::int16_t, 1> narrow{g, "narrow"};
  const stage<float, 0> total{g, "total"};
  narrow(x) = saturate<std::int16_t>(cast<std::int64_t>(in(x)) * 300 / (x + 1)) >> 2;
  total() = sum(r, exp(curve(in(r))) + sin(cast<float>(narrow(r))));
  g.output(total);
}

}  // namespace

double use_everything(view<const std::uint8_t, 1> in, view<float, 1> curve) {
  float total = 0;
  profile figures;
  pipeline<tone_curve>(profiled(figures), in, curve, total);

  ad::tape<double> tape;
  const ad::array<float, 1> active = tape.input(ad::array<float, 1>{curve});
  ad::var<double> loss;
  ad::pipeline<tone_curve>(in, active, loss);
  const auto squares = [](const auto& v) { return pow(v[0], 2) + atan2(v[0], 3); };
  tape.backward(loss * loss);
  return tape.grad(active)(0) + ad::hessian(squares, std::vector<float>{total})[0][0];
}
