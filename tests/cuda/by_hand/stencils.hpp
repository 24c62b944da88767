// Stencils as one would write them in CUDA, with the gallery's arithmetic. Rows are dense and aligned, and every extent
// is a multiple of the tile's.
#pragma once

#include <cfloat>

namespace by_hand {

// Four neighbouring floats, moved at once.
struct alignas(16) quad {
  float at[4];
};

__device__ inline quad load(const float* from) { return *reinterpret_cast<const quad*>(from); }
__device__ inline void store(float* to, quad values) { *reinterpret_cast<quad*>(to) = values; }

// Correctly rounded, and much shorter than nvcc's own division.
__device__ inline float third_of(float x) {
  const float guess = __fmul_rn(x, 1.0f / 3);
  return fmaf(fminf(fmaf(guess, 3, -x), FLT_MAX), -1.0f / 3, guess);
}

// A thread makes 4 x 4 points, in a block of 32 x 8.
__global__ void __launch_bounds__(256)
    readme_blur(const float* __restrict__ in, float gain, float* __restrict__ out, int width, int height) {
  const int x = 4 * (blockIdx.x * 32 + threadIdx.x);
  const int y = 4 * (blockIdx.y * 8 + threadIdx.y);
  const int left = max(x - 1, 0);
  const int right = min(x + 4, width - 1);

  float rows[6][4];
#pragma unroll
  for (int j = 0; j < 6; ++j) {
    const int row = width * (j == 0 ? max(y - 1, 0) : j == 5 ? min(y + 4, height - 1) : y + j - 1);
    const quad middle = load(&in[row + x]);
    const float all[] = {in[row + left], middle.at[0], middle.at[1], middle.at[2], middle.at[3], in[row + right]};
#pragma unroll
    for (int i = 0; i < 4; ++i) rows[j][i] = third_of(all[i] + all[i + 1] + all[i + 2]);
  }
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    quad result;
#pragma unroll
    for (int i = 0; i < 4; ++i) result.at[i] = third_of(gain * (rows[j][i] + rows[j + 1][i] + rows[j + 2][i]));
    store(&out[(y + j) * width + x], result);
  }
}

inline constexpr int harris_tile_width = 72;
inline constexpr int harris_tile_height = 36;
inline constexpr int harris_shared_bytes = sizeof(float) * harris_tile_width * harris_tile_height;

// The sums of each 3 x 3 window of a times b.
__device__ inline void window_sums(const float (&a)[6][6], const float (&b)[6][6], float (&sums)[4][4]) {
  float rows[6][4];
#pragma unroll
  for (int j = 0; j < 6; ++j)
#pragma unroll
    for (int i = 0; i < 4; ++i) rows[j][i] = a[j][i] * b[j][i] + a[j][i + 1] * b[j][i + 1] + a[j][i + 2] * b[j][i + 2];
#pragma unroll
  for (int j = 0; j < 4; ++j)
#pragma unroll
    for (int i = 0; i < 4; ++i) sums[j][i] = rows[j][i] + rows[j + 1][i] + rows[j + 2][i];
}

// A thread makes 4 x 4 points, in a block of 16 x 8 that shares its grey pixels. The input's three planes have four
// more columns on each side, and two more rows.
__global__ void __launch_bounds__(128)
    harris(const float* __restrict__ in, float* __restrict__ out, int width, int height) {
  extern __shared__ __align__(16) float tile[];
  const int pitch = width + 8;
  const int plane = pitch * (height + 4);
  constexpr int quads_in_row = harris_tile_width / 4;
#pragma unroll 1
  for (unsigned n = threadIdx.y * 16 + threadIdx.x; n < quads_in_row * harris_tile_height; n += 128) {
    const int at = (blockIdx.y * 32 + n / quads_in_row) * pitch + blockIdx.x * 64 + n % quads_in_row * 4;
    const quad red = load(&in[at]);
    const quad green = load(&in[at + plane]);
    const quad blue = load(&in[at + 2 * plane]);
    quad grey;
#pragma unroll
    for (int i = 0; i < 4; ++i) grey.at[i] = 0.299f * red.at[i] + 0.587f * green.at[i] + 0.114f * blue.at[i];
    store(&tile[4 * n], grey);
  }
  __syncthreads();

  float grey[8][8];
#pragma unroll
  for (int j = 0; j < 8; ++j) {
    const float* const row = &tile[(4 * threadIdx.y + j) * harris_tile_width + 4 * threadIdx.x];
    const quad pieces[] = {load(row), load(row + 4), load(row + 8)};
#pragma unroll
    for (int i = 0; i < 8; ++i) grey[j][i] = pieces[(i + 2) / 4].at[(i + 2) % 4];
  }
  constexpr float side = 1.0f / 12;
  constexpr float middle = 2.0f / 12;
  float across[6][6];
  float down[6][6];
#pragma unroll
  for (int j = 0; j < 6; ++j)
#pragma unroll
    for (int i = 0; i < 6; ++i) {
      across[j][i] = side * grey[j][i + 2] - side * grey[j][i] + middle * grey[j + 1][i + 2] - middle * grey[j + 1][i] +
                     side * grey[j + 2][i + 2] - side * grey[j + 2][i];
      down[j][i] = side * grey[j + 2][i] - side * grey[j][i] + middle * grey[j + 2][i + 1] - middle * grey[j][i + 1] +
                   side * grey[j + 2][i + 2] - side * grey[j][i + 2];
    }
  float a[4][4];
  float b[4][4];
  float c[4][4];
  window_sums(across, across, a);
  window_sums(down, down, b);
  window_sums(across, down, c);
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    quad result;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float trace = a[j][i] + b[j][i];
      result.at[i] = a[j][i] * b[j][i] - c[j][i] * c[j][i] - 0.04f * trace * trace;
    }
    store(&out[static_cast<int>((blockIdx.y * 32 + 4 * threadIdx.y + j) * width + blockIdx.x * 64 + 4 * threadIdx.x)],
          result);
  }
}

// A thread makes 4 x 1 x 4 points, in a block of 32 x 8.
__global__ void __launch_bounds__(256)
    heat(const float* __restrict__ now, float* __restrict__ next, int width, int height, int depth) {
  const int x = 4 * (blockIdx.x * 32 + threadIdx.x);
  const int y = blockIdx.y * 8 + threadIdx.y;
  const int z = 4 * blockIdx.z;
  const int plane = width * height;
  int at = z * plane + y * width + x;

  quad below = z > 0 ? load(&now[at - plane]) : quad{};
  quad own = load(&now[at]);
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const quad above = k < 3 || z + 4 < depth ? load(&now[at + plane]) : quad{};
    const quad north = y > 0 ? load(&now[at - width]) : quad{};
    const quad south = y + 1 < height ? load(&now[at + width]) : quad{};
    const float* const first = &now[at];
    const float row[] = {x > 0 ? first[-1] : 0,       own.at[0], own.at[1], own.at[2], own.at[3],
                         x + 4 < width ? first[4] : 0};
    quad result;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float neighbours = row[i] + row[i + 2] + north.at[i] + south.at[i] + below.at[i] + above.at[i];
      result.at[i] = own.at[i] + 0.1f * (neighbours - 6 * own.at[i]);
    }
    store(&next[at], result);
    below = own;
    own = above;
    at += plane;
  }
}

}  // namespace by_hand
