// Definitions to inspect.
#pragma once

#include <pleat/inspect.hpp>

#include "support/interpreted_gpu.hpp"

namespace subjects {

using namespace pleat;

struct parts {
  graph& g;
  axis x{g, "x"}, y{g, "y"}, xo{g, "xo"}, yo{g, "yo"}, xi{g, "xi"}, yi{g, "yi"};
  input<float, 2> in{g, "in"};
  stage<float, 2> f{g, "f"}, out{g, "out"};

  constexpr void blur() const {
    f(x, y) = in(x - 1, y) + in(x + 1, y);
    out(x, y) = f(x, y - 1) * f(x, y + 1);
  }
};

inline support::definition_code definition(const std::function<void(parts&)>& define) {
  return [define](graph& g) {
    parts p{g};
    define(p);
    g.output(p.out);
  };
}

constexpr void roots(graph& g) {
  const parts p{g};
  p.f(p.x, p.y) = sqrt(p.in(p.x, p.y));
  p.out(p.x, p.y) = p.f(p.x, p.y) + p.f(p.x, p.y + 1);
  p.f.compute_root();
  g.output(p.out);
}

report report_on(const support::definition_code& define, detail::machine target = support::test_machine);

// Of one call on dense arrays, through the interpreter.
profile profile_of(const support::interpreted& run, const support::arrays& given, int threads = 1);

inline support::arrays images(int width, int height, int margin = 1) {
  using support::array, support::box_of, detail::element;
  return {support::filled({element::f32, box_of({{-margin, width + margin}, {-margin, height + margin}})}, 1, 1, 9),
          array(element::f32, box_of({{0, width}, {0, height}}))};
}

}  // namespace subjects
