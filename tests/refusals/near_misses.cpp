// Programs that look like mistakes, and must not be caught by the overloads that refuse those.
#include <pleat/pleat.hpp>

#include <iterator>
#include <list>

using namespace pleat;

namespace {

constexpr float twice(float v) { return 2 * v; }
constexpr expr<float> twice(const expr<float>& v) { return 2 * v; }

constexpr stage<float, 1> operator*(const stage<float, 1>& f, const expr<float>& factor) {
  const axis x{f.graph()};
  const stage<float, 1> scaled{f.graph()};
  scaled(x) = f(x) * factor;
  return scaled;
}

template <bool Flag> constexpr void definition(graph& g) {
  const axis x{g, "x"};
  const input<float, 1> in{g, "in"};
  const stage<float, 1> out{g, "out"};

  const expr<float> held = twice(in(x)) + twice(1);
  out(x) = Flag ? held : 0;
  out(x) += (in * 2)(x);
  g.output(out);
}

// Lookup finds a stage's operators for any type that mentions one.
static_assert(!std::sized_sentinel_for<std::list<stage<float, 1>>::iterator, std::list<stage<float, 1>>::iterator>);

}  // namespace

static_assert(pipeline<definition<true>>.order().size() == 2);
