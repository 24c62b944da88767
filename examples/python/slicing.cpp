// Recolours each pixel by a matrix that it looks up in a coarse grid, by its position and its guide value.
// The method is from Gharbi and others, "Deep Bilateral Learning for Real-Time Image Enhancement", 2017.

#include <pleat/python.hpp>

using namespace pleat;

using colour = vec<float, 3>;

constexpr void slice(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  input<mat<float, 3, 4>, 3> grid{g, "grid"};  // By guide value, then by x and y.
  input<float, 2> guide{g, "guide"};           // From 0 to 1.
  input<colour, 2> photo{g, "photo"};
  stage<colour, 2> out{g, "out"};

  const auto cells = [&](int d) { return cast<float>(grid.extent(d) - 1); };
  const auto across = cast<float>(x) / cast<float>(photo.extent(0)) * cells(1);
  const auto down = cast<float>(y) / cast<float>(photo.extent(1)) * cells(2);
  const auto depth = clamp(guide(x, y), 0, 1) * cells(0);
  const expr<int> i = cast<int>(across), j = cast<int>(down), k = cast<int>(depth);

  const auto [red, green, blue] = photo(x, y);
  const auto edge = edge_clamp(grid);
  const auto corner = [&](int di, int dj, int dk) {
    return expr<colour>(edge(k + dk, i + di, j + dj) * vec{red, green, blue, expr<float>(1)});
  };
  const auto in_depth = [&](int di, int dj) {
    return expr<colour>(lerp(corner(di, dj, 0), corner(di, dj, 1), depth - k));
  };
  const auto in_row = [&](int dj) { return expr<colour>(lerp(in_depth(0, dj), in_depth(1, dj), across - i)); };
  out(x, y) = lerp(in_row(0), in_row(1), down - j);
  g.output(out);
}

PLEAT_MODULE(slicing, m) { m.def<slice, "grid", "guide">("slice", "Recolours a photograph by a bilateral grid."); }
