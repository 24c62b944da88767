// The gallery's pipelines as ordinary functions. Each is defined by its workload's pleat.cpp.
#pragma once

#include <cstdint>

#include "reference/grid.hpp"

namespace bench::with_pleat {

using reference::grid;

void blur(int threads, grid<const std::uint16_t, 2> in, grid<std::uint16_t, 2> out);
void harris(int threads, grid<const float, 3> in, grid<float, 2> out);
void unsharp(int threads, grid<const float, 3> in, grid<float, 3> out);
void stencil_chain(int threads, grid<const std::uint16_t, 2> in, grid<std::uint16_t, 2> out);
void bilateral_grid(int threads, grid<const float, 2> in, float r, grid<float, 2> out);
void local_laplacian(int threads, grid<const std::uint16_t, 3> in, int levels, float alpha, float beta,
                     grid<std::uint16_t, 3> out);
void camera_pipe(int threads, grid<const std::uint16_t, 2> raw, grid<const float, 2> warm, grid<const float, 2> cool,
                 float temperature, float gamma, float contrast, float sharpness, int black, int white,
                 grid<std::uint8_t, 3> out);
void hist(int threads, grid<const std::uint8_t, 3> in, grid<std::uint8_t, 3> out);
void iir_blur(int threads, grid<const float, 3> in, float a, grid<float, 3> out);
void heat(int threads, grid<const float, 3> u, grid<float, 3> next);
void matmul(int threads, grid<const float, 2> a, grid<const float, 2> b, grid<float, 2> c);
void readme_blur(int threads, grid<const float, 2> in, float gain, grid<float, 2> out);

}  // namespace bench::with_pleat
