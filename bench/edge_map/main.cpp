// Times five stencils on six megapixels, in floats and in bytes, against one loop for each.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/edge_map.hpp"

template <class T, class Wide> static void measure(const char* name) {
  using reference::grid;
  const auto in = bench::photo_plane<T>(3006, 2006);
  const reference::array<T, 2> out({3000, 2000}, {3, 3});
  const auto variants = bench::automatic_variants<grid<const T, 2>, grid<T, 2>>(bench::with_pleat::edge_map,
                                                                                reference::edge_map<T, Wide>, in, out);
  bench::measure({"six_megapixels", name, variants, {.absolute = 1e-6}});
}

int main() {
  measure<float, float>("edge_map_floats");
  measure<std::uint8_t, std::uint16_t>("edge_map_bytes");
}
