// Learns a retouching from one example of it. The model is a bilateral grid: a coarse table over position and
// brightness, whose cells each hold a gain and an offset.
#include <cmath>

#include <pleat/pleat.hpp>

#include "fitting/report.hpp"

namespace {

using namespace pleat;

constexpr int cell = 64, levels = 8;

// The grid is indexed by x, y, level and coefficient.
constexpr stage<float, 2> through_grid(const input<float, 2>& photo, const input<float, 4>& grid) {
  const axis x{photo.graph()}, y{photo.graph()};
  const auto height = clamp(photo(x, y), 0, 0.999f) * levels;
  const auto level = cast<int>(height);
  const auto tx = cast<float>(x % cell) / cell, ty = cast<float>(y % cell) / cell;
  const auto coefficient = [&](int which) {
    const auto row = [&](int dy, int dz) {
      const auto at = [&](int dx) { return grid(x / cell + dx, y / cell + dy, level + dz, which); };
      return expr<float>(lerp(at(0), at(1), tx));
    };
    return expr<float>(lerp(lerp(row(0, 0), row(1, 0), ty), lerp(row(0, 1), row(1, 1), ty), height - level));
  };
  const stage<float, 2> out{photo.graph(), "out"};
  out(x, y) = (1 + coefficient(0)) * photo(x, y) + coefficient(1);
  return out;
}

// One step of descent, as one pipeline. It also gives the picture and the loss before the step.
constexpr void learn(graph& g) {
  const input<float, 2> photo{g, "photo"}, wanted{g, "wanted"};
  const input<float, 4> grid{g, "grid"};
  const param<float> rate{g, "rate"};
  const range rx{g, 0, photo.end(0)}, ry{g, 0, photo.end(1)};
  const axis x{g}, y{g}, z{g}, c{g};
  const stage<float, 0> loss{g, "loss"};
  const stage<float, 4> next{g, "next"};

  const stage<float, 2> out = through_grid(photo, grid);
  const auto miss = out(rx, ry) - wanted(rx, ry);
  loss() = sum(rx, ry, miss * miss) / (cell * cell);
  differentiate(loss, grid);
  next(x, y, z, c) = grid(x, y, z, c) - rate * adjoint(grid)(x, y, z, c);
  g.output(next, out, loss);
}

bool learn_grid() {
  constexpr int steps = 200;
  const image::picture file = image::read(BUNDLED_PHOTO);
  const int width = file.width, height = file.height;
  const view<const float, 2> photo{&file.samples[file.index(0, 0, 1)], {width, height}};

  // Shadows are lifted, and the corners darkened.
  buffer<float, 2> wanted{width, height}, result{width, height};
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x)
      wanted(x, y) = std::sqrt(photo(x, y)) *
                     static_cast<float>(1 - std::pow(std::hypot(1.0 * x / width - 0.5, 1.0 * y / height - 0.5), 2));

  buffer<float, 4> grid{width / cell + 2, height / cell + 2, levels + 1, 2}, next{grid.region()};
  float first = 0, loss = 0;
  for (int step = 1; step <= steps; ++step) {
    pipeline<learn>(photo, wanted, grid, 0.8f, next, result, loss);
    std::swap(grid, next);
    if (step == 1) first = loss;
    fitting::show_progress(step, steps, loss);
  }
  fitting::write_side_by_side("learn_grid.png",
                              {fitting::as_colour(photo), fitting::as_colour(result), fitting::as_colour(wanted)});
  return loss < first / 50;
}

}  // namespace

int main() { return fitting::exit_status_of(learn_grid); }
