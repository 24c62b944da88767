// What only a real device can show: streams, graphs, its limits, its memory and its errors.
#include "on_gpu.hpp"

#include <algorithm>

#include <catch2/matchers/catch_matchers_string.hpp>

#include "linked.hpp"

using namespace pleat;
using Catch::Matchers::ContainsSubstring;

namespace {

template <class T, int N> buffer<T, N> on_host(const device_buffer<T, N>& from) {
  buffer<T, N> to{from.region()};
  copy(from, to);
  return to;
}

buffer<float, 1> ramp(int count) {
  buffer<float, 1> values{count};
  for (int x = 0; x < count; ++x) values(x) = static_cast<float>(x);
  return values;
}

struct stream {
  cudaStream_t handle = nullptr;
  explicit stream(unsigned flags = cudaStreamNonBlocking) { cudaStreamCreateWithFlags(&handle, flags); }
  ~stream() { cudaStreamDestroy(handle); }
};

std::uint64_t scratch_pool_bytes(cudaMemPoolAttr which) {
  cudaDeviceSynchronize();
  std::uint64_t bytes = 1;
  cudaMemPoolGetAttribute(detail::scratch_pool(detail::current_device()), which, &bytes);
  return bytes;
}

__global__ void wait_until_set(const volatile int* flag) {
  for (const long long start = clock64(); *flag == 0 && clock64() - start < 20'000'000'000;) {
  }
}

constexpr void spread(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  param<int> reach{g, "reach"};
  stage<float, 2> table{g, "table"};
  stage<float, 1> out{g, "out"};
  table(x, y) = x + y;
  out(x) = table(x, x) + table(reach, reach);
  table.compute_root();
  g.output(out);
}

constexpr void looked_up(graph& g) {
  axis x{g, "x"};
  input<float, 1> in{g, "in"};
  param<int> entries{g, "entries"};
  stage<float, 1> table{g, "table"}, out{g, "out"};
  table(x) = 2 * x;
  out(x) = table(clamp(cast<int>(in(x)), 0, entries - 1));
  out.gpu_tile(x, 128);
  table.compute_at(out, x);
  g.output(out);
}

constexpr void squared(graph& g) {
  axis x{g, "x"};
  input<float, 1> in{g, "in"};
  stage<float, 1> out{g, "out"};
  out(x) = in(x)*in(x);
  g.output(out);
}

constexpr void numbered(graph& g) {
  axis x{g, "x"}, y{g, "y"};
  stage<std::uint8_t, 2> out{g, "out"};
  out(x, y) = cast<std::uint8_t>(x + 3 * y);
  out.gpu_blocks(x, y);
  g.output(out);
}

constexpr void count_mistakes(graph& g) {
  input<std::uint8_t, 2> in{g, "in"};
  range i{g, "i", 0, in.end(0)}, j{g, "j", 0, in.end(1)};
  stage<std::int64_t, 0> right{g, "right"};
  right() = sum<std::int64_t>(i, j, in(i, j) == cast<std::uint8_t>(i + 3 * j));
  g.output(right);
}

constexpr void harmonic(graph& g) {
  axis bin{g, "bin"};
  range r{g, "r", 1, 3'000'000};
  stage<float, 0> total{g, "total"};
  stage<float, 1> tiny{g, "tiny"};
  total() = sum(r, 1.0f / r);
  tiny(bin) = 0;
  tiny(r % 2) += 0x1p-149f;
  g.output(total, tiny);
}

}  // namespace

TEST_CASE("a .cu file runs a definition on the CPU, beside a .cpp file that runs it too") {
  const buffer<float, 1> in = ramp(21);
  buffer<float, 1> here{21}, there{21};
  pipeline<linked::two_steps>(in, here);
  linked::run_in_cpp_file(in, there);
  CHECK(here(10) == 40);
  CHECK(std::equal(here.data(), here.data() + 21, there.data()));
}

TEST_CASE("with no device, a call says so") {
  if (support::has_device()) SKIP("there is a CUDA device");
  CHECK_THROWS_WITH(pipeline<spread>(gpu{}, 1, device_view<float, 1>{}), ContainsSubstring("there is no CUDA device"));
  CHECK_THROWS_AS((device_buffer<float, 1>{4}), error);
}

TEST_CASE("a call returns before its stream gets to it, and can be captured in a graph") {
  tested::skip_if_absent();
  const stream s;
  device_buffer<float, 1> in{1000}, out{1000}, replayed{1000};
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t ready = nullptr;
  REQUIRE(cudaStreamBeginCapture(s.handle, cudaStreamCaptureModeGlobal) == cudaSuccess);
  pipeline<linked::two_steps>(gpu{.stream = s.handle}, in, replayed);
  REQUIRE(cudaStreamEndCapture(s.handle, &captured) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&ready, captured) == cudaSuccess);
  copy(ramp(1000), in);
  CHECK(on_host(replayed)(500) == 0);
  for (int launch = 0; launch < 2; ++launch) REQUIRE(cudaGraphLaunch(ready, s.handle) == cudaSuccess);
  pipeline<linked::two_steps>(gpu{.stream = s.handle}, in, out);
  REQUIRE(cudaStreamSynchronize(s.handle) == cudaSuccess);
  CHECK(on_host(replayed)(500) == 2000);
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(captured);
}

TEST_CASE("a call waits for nothing", "[unsanitized]") {
  tested::skip_if_absent();
  const stream s;
  device_buffer<float, 1> in{1000}, out{1000};
  pipeline<linked::two_steps>(gpu{.stream = s.handle}, in, out);  // CUDA loads kernels at their first launch.
  REQUIRE(cudaStreamSynchronize(s.handle) == cudaSuccess);
  copy(ramp(1000), in);
  int* flag = nullptr;
  REQUIRE(cudaMallocHost(&flag, sizeof(int)) == cudaSuccess);
  *flag = 0;
  wait_until_set<<<1, 1, 0, s.handle>>>(flag);
  pipeline<linked::two_steps>(gpu{.stream = s.handle}, in, out);
  CHECK(cudaStreamQuery(s.handle) == cudaErrorNotReady);
  *static_cast<volatile int*>(flag) = 1;
  REQUIRE(cudaStreamSynchronize(s.handle) == cudaSuccess);
  CHECK(on_host(out)(500) == 2000);
  cudaFreeHost(flag);
}

TEST_CASE("what a device cannot do is named, with nothing written and nothing leaked") {
  tested::skip_if_absent();
  device_buffer<float, 1> in{300}, out{300};
  copy(ramp(300), in);
  CHECK_THROWS_WITH(pipeline<spread>(gpu{}, 999'999, out),
                    ContainsSubstring("stage 'table'") && ContainsSubstring("4000000000000 bytes"));
  CHECK_THROWS_WITH(
      pipeline<looked_up>(gpu{}, in, 100'000, out),
      ContainsSubstring("stage 'table' brings the shared memory of a block of stage 'out' to 400000 bytes"));
  CHECK_THROWS_WITH((device_buffer<double, 2>{1'000'000, 1'000'000}), ContainsSubstring("8000000000000 bytes"));

  // The default stream may not be used while one that waits for it is being captured.
  const stream blocking(cudaStreamDefault);
  REQUIRE(cudaStreamBeginCapture(blocking.handle, cudaStreamCaptureModeRelaxed) == cudaSuccess);
  CHECK_THROWS_WITH(pipeline<looked_up>(gpu{}, in, 10, out),
                    ContainsSubstring("stage 'out' cannot be launched as 3 blocks of 128 threads"));
  cudaGraph_t spoilt = nullptr;
  cudaStreamEndCapture(blocking.handle, &spoilt);
  cudaGetLastError();

  CHECK(on_host(out)(299) == 0);
  pipeline<spread>(gpu{}, 1000, out);
  CHECK(scratch_pool_bytes(cudaMemPoolAttrUsedMemCurrent) == 0);
  release_gpu_scratch();
  CHECK(scratch_pool_bytes(cudaMemPoolAttrReservedMemCurrent) == 0);
  pipeline<looked_up>(gpu{}, in, 20'000, out);  // More shared memory than a block gets unasked.
  CHECK(on_host(out)(299) == 598);
}

TEST_CASE("a device_view of host memory is caught before a kernel meets it") {
  tested::skip_if_absent();
  if (detail::attribute_of(0, cudaDevAttrPageableMemoryAccess) != 0) SKIP("this device can reach all host memory");
  float on_stack[4] = {};
  CHECK_THROWS_WITH(pipeline<spread>(gpu{}, 1, device_view<float, 1>{on_stack, {4}}),
                    ContainsSubstring("stage 'out' at") && ContainsSubstring("can reach"));
}

TEST_CASE("an array on another device is refused") {
  tested::skip_if_absent();
  int devices = 0;
  cudaGetDeviceCount(&devices);
  if (devices < 2) SKIP("there is only one CUDA device");
  cudaSetDevice(1);
  device_buffer<float, 1> elsewhere{4};
  cudaSetDevice(0);
  CHECK_THROWS_WITH(pipeline<spread>(gpu{}, 1, elsewhere),
                    ContainsSubstring("is on CUDA device 1, but the current device is 0"));
}

TEST_CASE("an output may be the very memory of an input") {
  tested::skip_if_absent();
  device_buffer<float, 1> values{1000};
  copy(ramp(1000), values);
  pipeline<squared>(gpu{}, values, values);
  CHECK(on_host(values)(999) == 999 * 999);
}

TEST_CASE("dense and pitched arrays are copied with no scratch") {
  tested::skip_if_absent();
  using pixel = vec<std::uint8_t, 3>;
  buffer<pixel, 2> frame{9, 5};
  frame(6, 3) = pixel{1, 2, 3};
  device_buffer<pixel, 2> whole{9, 5}, part{4, 3};
  release_gpu_scratch();
  const std::uint64_t before = scratch_pool_bytes(cudaMemPoolAttrReservedMemCurrent);
  copy(frame, whole);
  copy(frame.crop({{4, 8}, {1, 4}}), part);
  CHECK(on_host(whole)(6, 3)[2] == 3);
  CHECK(on_host(part)(2, 2)[1] == 2);
  CHECK(scratch_pool_bytes(cudaMemPoolAttrReservedMemCurrent) == before);
}

TEST_CASE("an array of over 2^31 elements, in more blocks than a grid holds", "[unsanitized][device_only]") {
  tested::skip_if_absent();
  device_buffer<std::uint8_t, 2> all{65537, 32769};
  device_buffer<std::int64_t, 0> right;
  pipeline<numbered>(gpu{}, all);
  pipeline<count_mistakes>(gpu{}, all, right);
  CHECK(on_host(right)() == std::int64_t{65537} * 32769);
}

TEST_CASE("a float sum is the same in every run, and a scatter keeps subnormals") {
  tested::skip_if_absent();
  device_buffer<float, 0> total;
  device_buffer<float, 1> tiny{2};
  pipeline<harmonic>(gpu{}, total, tiny);
  const float first = on_host(total)();
  CHECK(std::abs(first - 15.4913383f) < 1e-4);
  CHECK(on_host(tiny)(1) == 1'500'000 * 0x1p-149);
  for (int run = 0; run < 3; ++run) {
    pipeline<harmonic>(gpu{}, total, tiny);
    CHECK(on_host(total)() == first);
  }
}

TEST_CASE("copy goes between any two layouts, wherever they are") {
  tested::skip_if_absent();
  buffer<short, 2> source{7, 5}, back{5, 7};
  for (short i = 0; i < 35; ++i) source.data()[i] = i;
  device_buffer<short, 2> large{20, 9}, turned{5, 7};
  const auto part = large.crop({{3, 10}, {2, 7}});
  copy(view<short, 2>{source.data() + 6, {7, 5}, {-1, 7}}, part);
  copy(part, device_view<short, 2>{turned.data(), {7, 5}, {5, 1}});
  copy(turned, back);
  CHECK(back(4, 1) == source(5, 4));
  copy(part, view<short, 2>{back.data(), {7, 5}, {5, 1}});
  CHECK(back(2, 6) == source(0, 2));
  const buffer<short, 2> all = on_host(large);
  CHECK(std::count(all.data(), all.data() + 180, 0) == 180 - 34);
  CHECK_THROWS_WITH(copy(source, turned), ContainsSubstring("extent 7 in dimension 0, but its destination has 5"));
  CHECK_THROWS_WITH(copy(part, large.crop({{4, 11}, {2, 7}})), ContainsSubstring("overlaps"));
}
