// The gallery's edge_map, compiled apart from its peers.
#include "gallery/edge_map.hpp"
#include "pipelines/with_pleat.hpp"
#include "reference/view_of.hpp"

void bench::with_pleat::edge_map(int threads, grid<const float, 2> in, grid<float, 2> out) {
  pleat::pipeline<gallery::edge_map<float, float>>(pleat::cpu{.threads = threads}, view_of(in), view_of(out));
}

void bench::with_pleat::edge_map(int threads, grid<const std::uint8_t, 2> in, grid<std::uint8_t, 2> out) {
  pleat::pipeline<gallery::edge_map<std::uint8_t, std::uint16_t>>(pleat::cpu{.threads = threads}, view_of(in),
                                                                  view_of(out));
}
