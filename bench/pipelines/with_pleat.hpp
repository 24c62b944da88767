// The gallery's pipelines as ordinary functions. Each is defined by its workload's pleat.cpp.
#pragma once

#include <cstdint>

#include "reference/grid.hpp"

namespace bench {

enum scheduling { by_hand, automatic, profiled };

}  // namespace bench

namespace bench::with_pleat {

using reference::grid;

template <scheduling> void blur(int threads, grid<const std::uint16_t, 2> in, grid<std::uint16_t, 2> out);
template <scheduling> void harris(int threads, grid<const float, 3> in, grid<float, 2> out);
template <scheduling> void unsharp(int threads, grid<const float, 3> in, grid<float, 3> out);
template <scheduling> void stencil_chain(int threads, grid<const std::uint16_t, 2> in, grid<std::uint16_t, 2> out);
template <scheduling> void bilateral_grid(int threads, grid<const float, 2> in, float r, grid<float, 2> out);
template <scheduling>
void local_laplacian(int threads, grid<const std::uint16_t, 3> in, int levels, float alpha, float beta,
                     grid<std::uint16_t, 3> out);
template <scheduling>
void camera_pipe(int threads, grid<const std::uint16_t, 2> raw, grid<const float, 2> warm, grid<const float, 2> cool,
                 float temperature, float gamma, float contrast, float sharpness, int black, int white,
                 grid<std::uint8_t, 3> out);
template <scheduling> void hist(int threads, grid<const std::uint8_t, 3> in, grid<std::uint8_t, 3> out);
template <scheduling> void iir_blur(int threads, grid<const float, 3> in, float a, grid<float, 3> out);
template <scheduling> void heat(int threads, grid<const float, 3> u, grid<float, 3> next);
template <scheduling> void matmul(int threads, grid<const float, 2> a, grid<const float, 2> b, grid<float, 2> c);
template <scheduling> void readme_blur(int threads, grid<const float, 2> in, float gain, grid<float, 2> out);

// These have no hand schedule.
void optical_flow(int threads, grid<const float, 2> first, grid<const float, 2> second, grid<float, 3> flow);
void nl_means(int threads, grid<const float, 2> in, float strictness, grid<float, 2> out);
void conv_layer(int threads, grid<const float, 4> in, grid<const float, 4> filter, grid<const float, 1> bias,
                grid<float, 4> out);
void multigrid(int threads, grid<const float, 2> guess, grid<const float, 2> source, grid<float, 2> out);
void lattice_boltzmann(int threads, grid<const float, 3> now, float rate, grid<float, 3> next);
void resize(int threads, grid<const float, 3> in, float pitch, grid<float, 3> out);
void edge_map(int threads, grid<const float, 2> in, grid<float, 2> out);
void edge_map(int threads, grid<const std::uint8_t, 2> in, grid<std::uint8_t, 2> out);

}  // namespace bench::with_pleat
