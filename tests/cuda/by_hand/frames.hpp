// Work on a camera's frames, as one would write it in CUDA. Rows are dense and aligned.
#pragma once

#include <cstdint>

namespace by_hand {

// Each block of 256 threads counts into shared memory, 16 bytes at a time. `counts` must start at 0.
__global__ void __launch_bounds__(256)
    histogram(const uint4* __restrict__ pieces, int piece_count, int* __restrict__ counts) {
  extern __shared__ __align__(16) int own_counts[];
  own_counts[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll 1
  for (int n = blockIdx.x * 256 + threadIdx.x; n < piece_count; n += gridDim.x * 256) {
    const uint4 piece = pieces[n];
    const unsigned words[] = {piece.x, piece.y, piece.z, piece.w};
#pragma unroll
    for (int i = 0; i < 16; ++i) atomicAdd(&own_counts[__byte_perm(words[i / 4], 0, 0x4440 + i % 4)], 1);
  }
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own_counts[threadIdx.x]);
}

struct nv12_frame {
  const std::uint8_t* luma;
  const uchar2* chroma;
  int width;
  int height;
};

// As OpenCV converts it.
__device__ inline int3 colour_at(const nv12_frame& frame, int x, int y) {
  const int luma = max(__ldg(&frame.luma[y * frame.width + x]) - 16, 0) * 1220542 + (1 << 19);
  const uchar2 chroma = __ldg(&frame.chroma[(y >> 1) * (frame.width >> 1) + (x >> 1)]);
  const int blue = chroma.x - 128;
  const int red = chroma.y - 128;
  const auto byte = [](int wide) { return min(max(wide >> 20, 0), 255); };
  return {byte(luma + 1673527 * red), byte(luma - 852492 * red - 409993 * blue), byte(luma + 2116026 * blue)};
}

// The two source pixels that a pixel of the result lies between, and the second's weight out of 2048.
struct taps {
  int first;
  int second;
  int weight;
};

__device__ inline taps taps_for(int at, float scale, int extent) {
  const float centre = (at + 0.5f) * scale - 0.5f;
  const int before = __float2int_rd(centre);
  return {max(before, 0), min(before + 1, extent - 1), __float2int_rn((centre - before) * 2048)};
}

// As OpenCV resizes bytes.
__device__ inline int blend(int top_left, int top_right, int bottom_left, int bottom_right, int across, int down) {
  const int top = (top_left * (2048 - across) + top_right * across) >> 4;
  const int bottom = (bottom_left * (2048 - across) + bottom_right * across) >> 4;
  return ((top * (2048 - down) >> 16) + (bottom * down >> 16) + 2) >> 2;
}

struct tensor_shape {
  int width;
  int height;
  float2 scale;
  float3 means;
  float3 factors;
};

// A thread makes the three channels of 1 x 4 pixels, in a block of 128 x 2.
__global__ void __launch_bounds__(256) nv12_tensor(nv12_frame frame, tensor_shape shape, float* __restrict__ tensor) {
  const int x = blockIdx.x * 128 + threadIdx.x;
  const taps columns = taps_for(x, shape.scale.x, frame.width);
  const int plane = shape.width * shape.height;
#pragma unroll
  for (int j = 0; j < 4; ++j) {
    const int y = 4 * (blockIdx.y * 2 + threadIdx.y) + j;
    const taps rows = taps_for(y, shape.scale.y, frame.height);
    const int3 a = colour_at(frame, columns.first, rows.first);
    const int3 b = colour_at(frame, columns.second, rows.first);
    const int3 c = colour_at(frame, columns.first, rows.second);
    const int3 d = colour_at(frame, columns.second, rows.second);
    const int at = y * shape.width + x;
    tensor[at] = (blend(a.x, b.x, c.x, d.x, columns.weight, rows.weight) - shape.means.x) * shape.factors.x;
    tensor[at + plane] = (blend(a.y, b.y, c.y, d.y, columns.weight, rows.weight) - shape.means.y) * shape.factors.y;
    tensor[at + 2 * plane] = (blend(a.z, b.z, c.z, d.z, columns.weight, rows.weight) - shape.means.z) * shape.factors.z;
  }
}

}  // namespace by_hand
