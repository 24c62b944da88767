// Pipelines beside kernels written by hand. They must agree, and work/check.py compares the work that they do.
#include "on_gpu.hpp"

#include <random>

#include <pleat/ops.hpp>

#include "by_hand/frames.hpp"
#include "by_hand/stencils.hpp"
#include "gallery/harris.hpp"
#include "gallery/heat.hpp"
#include "gallery/readme_blur.hpp"

using namespace pleat;

namespace frames {

using byte = std::uint8_t;

constexpr void histogram(graph& g) { g.output(ops::histogram(input<byte, 2>{g, "in"})); }

constexpr int tensor_width = 640;
constexpr int tensor_height = 360;
constexpr vec<float, 3> means{123.675f, 116.28f, 103.53f};
constexpr vec<float, 3> factors{1 / 58.395f, 1 / 57.12f, 1 / 57.375f};

constexpr void nv12_tensor(graph& g) {
  const axis x{g, "x"}, y{g, "y"}, c{g, "c"};
  const input<byte, 2> luma{g, "luma"};
  const input<vec<byte, 2>, 2> chroma{g, "chroma"};
  const stage<float, 3> tensor{g, "tensor"};
  const auto resized = ops::resize(ops::nv12_to_rgb(luma, chroma), tensor_width, tensor_height);
  const auto [red, green, blue] = (cast<float>(resized(x, y)) - means) * factors;
  tensor(x, y, c) = select(c == 0, red, select(c == 1, green, blue));
  tensor.bound(c, 0, 3);
  g.output(tensor);
}

}  // namespace frames

namespace {

constexpr int width = 1920;
constexpr int height = 1088;

template <class T, int N> std::size_t count_of(const device_buffer<T, N>& all) {
  return all.stride(N - 1) * all.extent(N - 1);
}

template <class T, int N> device_buffer<T, N> noise(const box<N>& region, float top) {
  device_buffer<T, N> all{region};
  std::vector<T> values(count_of(all));
  std::mt19937 bits(1);
  for (T& value : values) value = static_cast<T>(std::uniform_real_distribution<float>(0, top)(bits));
  copy(view<T, 1>{values.data(), {values.size()}}, device_view<T, 1>{all.data(), {values.size()}});
  return all;
}

template <class T, int N> std::vector<T> values_of(const device_buffer<T, N>& all) {
  std::vector<T> values(count_of(all));
  copy(device_view<const T, 1>{all.data(), {values.size()}}, view<T, 1>{values.data(), {values.size()}});
  return values;
}

// Of pleat, and of the kernel by hand.
template <class T, int N> struct results {
  box<N> region;
  device_buffer<T, N> own{region};
  device_buffer<T, N> by_hand{region};

  bool agree_within(double tolerance) const {
    const auto is_near = [=](T a, T b) { return std::abs(a - b) <= tolerance; };
    return std::ranges::equal(values_of(own), values_of(by_hand), is_near);
  }
};

}  // namespace

TEST_CASE("the README's blur agrees with a kernel by hand", "[counted]") {
  tested::skip_if_absent();
  results<float, 2> out{{{0, width}, {0, height}}};
  const auto in = noise<float>(out.region, 1);
  pipeline<gallery::readme_blur>(gpu{}, in, 2.0f, out.own);
  by_hand::readme_blur<<<dim3(width / 128, height / 32), dim3(32, 8)>>>(in.data(), 2, out.by_hand.data(), width,
                                                                        height);
  CHECK(out.agree_within(1e-6));
}

TEST_CASE("harris agrees with a kernel by hand", "[counted]") {
  tested::skip_if_absent();
  results<float, 2> out{{{0, width}, {0, height}}};
  const auto in = noise<float>(box<3>{{-4, width + 4}, {-2, height + 2}, {0, 3}}, 1);
  pipeline<gallery::harris>(gpu{}, in, out.own);
  const dim3 blocks(width / 64, height / 32);
  by_hand::harris<<<blocks, dim3(16, 8), by_hand::harris_shared_bytes>>>(in.data(), out.by_hand.data(), width, height);
  CHECK(out.agree_within(1e-7));
}

TEST_CASE("heat agrees with a kernel by hand", "[counted]") {
  tested::skip_if_absent();
  constexpr int side = 256;
  constexpr int depth = 64;
  results<float, 3> out{{{0, side}, {0, side}, {0, depth}}};
  const auto now = noise<float>(out.region, 1);
  pipeline<gallery::heat>(gpu{}, now, out.own);
  by_hand::heat<<<dim3(side / 128, side / 8, depth / 4), dim3(32, 8)>>>(now.data(), out.by_hand.data(), side, side,
                                                                        depth);
  CHECK(out.agree_within(1e-6));
}

TEST_CASE("a histogram agrees with a kernel by hand", "[counted]") {
  tested::skip_if_absent();
  results<int, 1> out{{{0, 256}}};
  const auto in = noise<frames::byte>(box<2>{{0, 2 * width}, {0, 2 * height}}, 256);
  pipeline<frames::histogram>(gpu{}, in, out.own);
  const auto* const pieces = reinterpret_cast<const uint4*>(in.data());
  by_hand::histogram<<<510, 256, 256 * sizeof(int)>>>(pieces, static_cast<int>(count_of(in) / 16), out.by_hand.data());
  CHECK(out.agree_within(0));
}

TEST_CASE("NV12 to a tensor agrees with a kernel by hand", "[counted]") {
  using namespace frames;
  tested::skip_if_absent();
  results<float, 3> out{{{0, tensor_width}, {0, tensor_height}, {0, 3}}};
  const auto luma = noise<byte>(box<2>{{0, width}, {0, height}}, 256);
  const auto chroma = noise<byte>(box<2>{{0, width}, {0, height / 2}}, 256);
  const auto* const pairs = reinterpret_cast<const vec<byte, 2>*>(chroma.data());
  pipeline<nv12_tensor>(gpu{}, luma, device_view<const vec<byte, 2>, 2>{pairs, {width / 2, height / 2}}, out.own);

  const by_hand::nv12_frame frame{luma.data(), reinterpret_cast<const uchar2*>(pairs), width, height};
  const by_hand::tensor_shape shape{tensor_width,
                                    tensor_height,
                                    {1.0f * width / tensor_width, 1.0f * height / tensor_height},
                                    {means[0], means[1], means[2]},
                                    {factors[0], factors[1], factors[2]}};
  by_hand::nv12_tensor<<<dim3(tensor_width / 128, tensor_height / 8), dim3(128, 2)>>>(frame, shape, out.by_hand.data());
  CHECK(out.agree_within(0.02));  // One level of a byte, since its places are floats and not doubles.
}
