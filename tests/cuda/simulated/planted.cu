// Kernels and calls that each break one of CUDA's rules, to show that the simulated device catches it.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

using Catch::Matchers::ContainsSubstring;

namespace {

constexpr int threads = 64;
constexpr int bytes = threads * sizeof(int);

extern __shared__ int tile[];

__global__ void __launch_bounds__(threads) number(int* out, int offset) { out[threadIdx.x + offset] = threadIdx.x; }

__global__ void load_wide(const int* in, int* out) {
  const int4 four = *reinterpret_cast<const int4*>(in);
  *out = four.x + four.y + four.z + four.w;
}

__global__ void reverse(int* out, bool waits) {
  tile[threadIdx.x] = threadIdx.x;
  if (waits) __syncthreads();
  out[threadIdx.x] = tile[threads - 1 - threadIdx.x];
}

__global__ void wait_apart(volatile int* out) {
  if (threadIdx.x < threads / 2) {
    __syncthreads();
    out[threadIdx.x] = 1;
  } else {
    out[threadIdx.x] = 2;
    __syncthreads();
  }
}

__global__ void shuffle_apart(int* out) {
  if (threadIdx.x % 2 == 0) out[threadIdx.x] = __shfl_sync(~0U, threadIdx.x, 2);
  __syncthreads();
}

__global__ void add_one(const int* __restrict__ in, int* __restrict__ out) { out[threadIdx.x] = in[threadIdx.x] + 1; }

int* new_array() {
  void* memory = nullptr;
  REQUIRE(cudaMalloc(&memory, bytes) == cudaSuccess);
  return static_cast<int*>(memory);
}

// Runs what is queued, and then makes the device usable again.
std::string fault() {
  const cudaError_t status = cudaDeviceSynchronize();
  const std::string message = status == cudaSuccess ? "" : cudaGetErrorString(status);
  cudaDeviceReset();
  return message;
}

int first_of(const int* array) {
  int value = -1;
  cudaMemcpyAsync(&value, array, sizeof value, cudaMemcpyDefault, nullptr);
  cudaStreamSynchronize(nullptr);
  return value;
}

}  // namespace

TEST_CASE("a kernel's accesses must be inside memory that it may use, and aligned") {
  int* const array = new_array();
  number<<<1, threads>>>(array, 0);
  load_wide<<<1, 1>>>(array + 4, array);
  CHECK(first_of(array) == 4 + 5 + 6 + 7);

  number<<<1, threads>>>(array, 1);
  CHECK_THAT(fault(), ContainsSubstring("outside every allocation") && ContainsSubstring("in thread 63"));
  load_wide<<<1, 1>>>(array + 1, array);
  CHECK_THAT(fault(), ContainsSubstring("misaligned"));
  add_one<<<1, threads>>>(array, array);
  CHECK_THAT(fault(), ContainsSubstring("loads as read-only"));

  cudaSetDevice(1);
  number<<<1, threads>>>(array, 0);
  cudaSetDevice(0);
  CHECK_THAT(fault(), ContainsSubstring("device 1 uses the memory of device 0"));

  cudaFree(array);
  number<<<1, threads>>>(array, 0);
  CHECK_THAT(fault(), ContainsSubstring("outside every allocation"));
}

TEST_CASE("a block's threads must not race, or wait apart") {
  int* const array = new_array();
  reverse<<<1, threads, bytes>>>(array, true);
  CHECK(first_of(array) == threads - 1);

  reverse<<<1, threads, bytes>>>(array, false);
  CHECK_THAT(fault(), ContainsSubstring("race"));
  reverse<<<1, threads, bytes - 4>>>(array, true);
  CHECK_THAT(fault(), ContainsSubstring("of shared memory"));
  wait_apart<<<1, threads>>>(array);
  CHECK_THAT(fault(), ContainsSubstring("different barriers"));
  shuffle_apart<<<1, threads>>>(array);
  CHECK_THAT(fault(), ContainsSubstring("waits at a shuffle"));
}

TEST_CASE("a launch must keep to the limits") {
  int* const array = new_array();
  number<<<1, threads + 1>>>(array, 0);
  CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
  number<<<dim3(1, 65536), threads>>>(array, 0);
  CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
  reverse<<<1, threads, 49 << 10>>>(array, true);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  CHECK(fault() == "");
}

TEST_CASE("a stream's work is not done until something waits for it") {
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  int* const array = new_array();
  number<<<1, threads, 0, other>>>(array, 0);
  CHECK(first_of(array + 5) != 5);
  cudaStreamSynchronize(other);
  CHECK(first_of(array + 5) == 5);

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool = nullptr;
  void* scratch = nullptr;
  cudaMemPoolCreate(&pool, &properties);
  cudaMallocFromPoolAsync(&scratch, bytes, pool, other);
  cudaFreeAsync(scratch, other);
  number<<<1, threads, 0, other>>>(static_cast<int*>(scratch), 0);
  CHECK_THAT(fault(), ContainsSubstring("is freed"));
}

TEST_CASE("what may not be done during a capture spoils it") {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  void* memory = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  CHECK(cudaMalloc(&memory, bytes) == cudaErrorStreamCaptureUnsupported);
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  CHECK(cudaStreamSynchronize(stream) == cudaErrorStreamCaptureUnsupported);
  CHECK(cudaStreamEndCapture(stream, &graph) == cudaErrorStreamCaptureInvalidated);
  cudaGetLastError();
}
