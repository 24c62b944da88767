// A pipeline whose results tell which instruction set it was built for.
#include <memory_resource>

#include <pleat/pleat.hpp>

// With external linkage, so that both builds instantiate pipeline<> for the same function.
constexpr void residue(pleat::graph& g) {
  const pleat::axis x{g, "x"};
  const pleat::input<float, 1> in{g, "in"};
  const pleat::stage<float, 1> out{g, "out"};
  out(x) = select(x == 0, g.target().lanes<float>(), in(x)*in(x) + in(0));
  g.output(out);
}

void RESIDUE(const float* in, float* out, int size) {
  pleat::pipeline<residue>(pleat::view<const float, 1>{in, {size}}, pleat::view<float, 1>{out, {size}});
}

// Has what a call can meet: a sliding window, threads, private totals, bounds in floats, and the C library.
constexpr void everything(pleat::graph& g) {
  const pleat::axis x{g, "x"}, y{g, "y"};
  const pleat::input<float, 2> in{g, "in"};
  const pleat::param<float> gain{g, "gain"};
  const pleat::range r{g, "r", 0, in.extent(0)};
  const pleat::stage<float, 2> rows{g, "rows"}, out{g, "out"};
  const pleat::stage<float, 0> total{g, "total"};
  rows(x, y) = floor(exp(edge_clamp(in)(x, y))) + in(cast<int>(sqrt(abs(gain)) * clamp(in(x, 0), 0, 1)), 0);
  out(x, y) = rows(x, y - 1) + rows(x, y + 1);
  total() = 0;
  total() += in(r, 0);
  rows.store_at(out, y).compute_at(out, y);
  out.vectorize(x).parallel(y, 16);
  total.update(0).parallel(r, 256);
  g.output(out, total);
}

bool IS_EVERYTHING_RIGHT() {
  pleat::buffer<float, 2> in{1024, 64}, out;
  out = pleat::buffer<float, 2>{in.region()};
  in(9, 0) = in(9, 41) = 1;
  float total = 0;
  pleat::pipeline<everything>(in, 81, out, total);
  pleat::pipeline<everything>({.allocator = std::pmr::new_delete_resource()}, in, 81, out.crop({{0, 8}, {0, 8}}),
                              total);
  return out(9, 40) == 5 && out(8, 40) == 2 && total == 1;
}
