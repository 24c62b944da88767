// Waves with each kind of edge, source and receiver, for tests that take their steps in unusual orders.
#pragma once

#include <pleat/pleat.hpp>

#include "support/interpreted_steps.hpp"

namespace waves {

using namespace pleat;
using detail::element;
using support::array, support::arrays, support::box_of, support::filled, support::interpreted_steps;

inline constexpr int width = 9, height = 120, step_count = 13;
inline const detail::region grid = box_of({{0, width}, {-4, height - 4}});

inline array field(unsigned seed, const detail::region& box = grid) { return filled({element::f32, box}, seed, -3, 3); }

// What a wave is given besides its stencil.
struct wave_parts {
  graph& g;
  axis x{g, "x"}, y{g, "y"}, i{g, "i"};
  input<float, 2> now{g, "now"}, before{g, "before"}, speed{g, "speed"};
  input<int, 1> places{g, "places"};
  stage<float, 2> next{g, "next"};
  stage<float, 1> heard{g, "heard"};
  stage<float, 2> u = edge_constant(now, 0);

  expr<int> place(const expr<int>& number) const { return clamp(places(number), now.begin(1), now.end(1) - 1); }
};

struct wave_case {
  const char* name;
  bool is_tiled;
  std::function<void(wave_parts&)> edges = {};
  std::function<void(wave_parts&)> updates = {};
  std::function<void(wave_parts&)> receivers = {};

  void operator()(graph& g) const {
    wave_parts w{g};
    if (edges) edges(w);
    const auto &x = w.x, &y = w.y;
    const auto curvature = w.u(x - 1, y) + w.u(x + 1, y) + w.u(x, y - 1) + w.u(x, y + 1) - 4 * w.u(x, y);
    w.next(x, y) = 2 * w.u(x, y) - w.before(x, y) + 0.03f * w.speed(x, y) * curvature;
    if (updates) updates(w);
    if (receivers)
      receivers(w);
    else
      w.heard(w.i) = w.next(2 * w.i, 100);
    g.carry(w.now, w.next);
    g.carry(w.before, w.now);
    g.output(w.next);
    g.output_each_step(w.heard);
  }
};

inline const wave_case cases[] = {
    {"a row of receivers", true},
    {"a clamped edge", true, [](wave_parts& w) { w.u = edge_clamp(w.now); }},
    {"a mirror", true, [](wave_parts& w) { w.u = edge_reflect(w.now); }},
    {"a source", true, {}, [](wave_parts& w) { w.next(4, 30) += cast<float>(w.g.step()); }},
    {"walls that are updates",
     true,
     {},
     [](wave_parts& w) {
       const range r{w.g, w.now.begin(1), w.now.end(1)};
       w.next(0, r) = 0;
       w.next(w.x, -4) = w.next(w.x, -3);
     }},
    {"sources and receivers that are placed by data",
     true,
     {},
     [](wave_parts& w) {
       const range r{w.g, 0, 2};
       w.next(r, w.place(r)) += 1;
     },
     [](wave_parts& w) { w.heard(w.i) = w.next(w.i, w.place(w.i)); }},
    {"receivers of the state and of its successor",
     true,
     {},
     {},
     [](wave_parts& w) { w.heard(w.i) = w.next(w.i, 50) - w.now(w.i, 51); }},
    {"a source that drifts",
     true,
     {},
     [](wave_parts& w) {
       w.next(w.x, w.y) += edge_constant(w.speed, 0)(w.x, w.y + 5 * (step_count - 2 - w.g.step()));
     }},
    {"an edge that wraps", false, [](wave_parts& w) { w.u = edge_wrap(w.now); }},
    {"a receiver that moves", false, {}, {}, [](wave_parts& w) { w.heard(w.i) = w.next(w.i, 8 * w.g.step()); }},
    {"a receiver of all the grid",
     false,
     {},
     {},
     [](wave_parts& w) {
       const range r{w.g, w.now.begin(1), w.now.end(1)};
       w.heard(w.i) = sum(r, w.next(w.i, r));
     }},
};

inline const detail::region traces = box_of({{0, 4}, {0, step_count}});

inline arrays inputs() {
  return {field(1), field(2), filled({element::f32, grid}, 3, 1, 5), support::array_of({60, 62, 61, 60})};
}

inline arrays arrays_of_run() {
  arrays all = inputs();
  all.insert(all.end(), {{element::f32, grid}, {element::f32, traces}});
  return all;
}

// For the value and the gradient in `now` and `speed`.
inline arrays arrays_of_gradient() {
  arrays all = inputs();
  all.insert(all.end(), {field(4),
                         field(5, traces),
                         {element::f32, grid},
                         {element::f32, traces},
                         {element::f32, grid},
                         {element::f32, grid}});
  return all;
}

// Its gradient in `pulse` needs nothing of the later steps. The receivers read past the grid.
inline void short_pulse(graph& g) {
  const axis x{g, "x"}, y{g, "y"};
  const input<float, 2> now{g, "now"};
  const input<float, 1> pulse{g, "pulse"};
  const stage<float, 2> next{g, "next"};
  const stage<float, 1> heard{g, "heard"};
  const auto u = edge_constant(now, 0);
  next(x, y) = 0.5f * u(x, y - 1) + 0.25f * u(x + 1, y + 1);
  next(4, 30) += edge_constant(pulse, 0)(g.step());
  heard(x) = next(x - 1, 33);
  g.carry(now, next);
  g.output_each_step(heard);
}

// For its gradient in `pulse`.
inline arrays arrays_of_short_pulse() {
  const detail::region length = box_of({{0, 7}});
  return {field(1), field(2, length), field(3, traces), {element::f32, traces}, {element::f32, length}};
}

}  // namespace waves
