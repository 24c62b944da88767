// Two ranks of one thread against one process of two threads, with the bytes that the ranks send and hold.
// It leaves the wave's arrays in the working folder, for Devito.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>

#include <pleat/mpi.hpp>

#include "gallery/acoustic.hpp"
#include "gallery/heat.hpp"

using namespace pleat;

namespace {

double bytes_sent = 0;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" int MPI_Isend(const void* from, int count, MPI_Datatype type, int to, int tag, MPI_Comm among,
                         MPI_Request* request) {
  bytes_sent += count;
  return PMPI_Isend(from, count, type, to, tag, among, request);
}

namespace {

int own_rank = 0;

struct counting_allocator {
  double held = 0;
  double most = 0;

  void* allocate(std::size_t bytes, std::size_t alignment) {
    most = std::max(most, held += static_cast<double>(bytes));
    return ::operator new(bytes, std::align_val_t{alignment});
  }
  void deallocate(void* memory, std::size_t bytes, std::size_t alignment) {
    held -= static_cast<double>(bytes);
    ::operator delete(memory, std::align_val_t{alignment});
  }
};

// MPI's own barrier would keep a processor busy.
void sleep_until_all_are_here() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int has_passed = 0; has_passed == 0; MPI_Test(&request, &has_passed, MPI_STATUS_IGNORE))
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

double seconds_for(const auto& work) {
  const double start = MPI_Wtime();
  work();
  return MPI_Wtime() - start;
}

struct workload {
  const char* name;
  int size;
  int count;
  int reach;
  int arrays;  // Of the cube's size, that the caller gives.
  int states;  // That one process would add for itself.
};

// `alone(where)` runs on the first rank, and `shared(where)` on both.
void compare(const workload& w, const auto& alone, const auto& shared) {
  constexpr int rounds = 9;
  const cpu one{.threads = 1, .flush_denormals = true}, two{.threads = 2, .flush_denormals = true};
  double threads = HUGE_VAL, ranks = HUGE_VAL;
  for (int round = 0; round < rounds; ++round) {
    if (own_rank == 0) threads = std::min(threads, seconds_for([&] { alone(two); }));
    sleep_until_all_are_here();
    MPI_Barrier(MPI_COMM_WORLD);
    ranks = std::min(ranks, seconds_for([&] { shared(mpi{MPI_COMM_WORLD, one}); }));
  }

  counting_allocator memory;
  bytes_sent = 0;
  shared(mpi{MPI_COMM_WORLD, cpu{.threads = 1, .allocator = &memory, .flush_denormals = true}});
  double most[] = {memory.most};
  MPI_Allreduce(MPI_IN_PLACE, most, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &bytes_sent, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  const double plane = 4.0 * w.size * w.size, block = plane * w.size / 2, halo = plane * w.reach;
  if (own_rank != 0) return;
  std::printf(
      "%s: %.4f s on 2 ranks, %.4f s on 2 threads, ratio %.2f; bytes over the least %.3f; memory over blocks and halos "
      "%.3f\n",
      w.name, ranks, threads, ranks / threads, bytes_sent / (2 * halo * w.count),
      (most[0] + w.arrays * block) / ((w.arrays + w.states) * block + w.states * halo));
}

void require_same(const distributed<float, 3>& shared, const buffer<float, 3>& alone) {
  const buffer<float, 3> whole = gather(shared);
  const auto count = static_cast<std::size_t>(whole.extent(0)) * whole.extent(1) * whole.extent(2);
  if (!std::equal(whole.data(), whole.data() + count, alone.data())) MPI_Abort(MPI_COMM_WORLD, 1);
}

void compare_heat(int size, int count) {
  const int own_size = own_rank == 0 ? size : 0;
  buffer<float, 3> first{size, size, size}, last{size, size, own_size};
  distributed<float, 3> shared_first{MPI_COMM_WORLD, {size, size, size}},
      shared_last{MPI_COMM_WORLD, {size, size, size}};
  for (int i = 0; i < size * size * size; ++i) first.data()[i] = static_cast<float>(i % 13);
  const view<float, 3> own = shared_first.local();
  std::copy_n(first.crop(own.region()).data(), size * size * own.extent(2), own.data());

  const std::string name = "heat on a cube of " + std::to_string(size);
  compare(
      {name.c_str(), size, count, 1, 2, 2},
      [&](cpu where) { pipeline<gallery::heat_run>(where, steps{count}, first, last); },
      [&](mpi where) { pipeline<gallery::heat_run>(where, steps{count}, shared_first, shared_last); });
  require_same(shared_last, last);
}

void compare_acoustic() {
  constexpr int size = 160, count = 100;
  using cube = gallery::acoustic<size, 11, 28>;
  buffer<float, 3> at_rest{size, size, size}, speed{size, size, size}, damping{size, size, size},
      traces{size, size, count};
  const auto volume = [](int depth) { return distributed<float, 3>{MPI_COMM_WORLD, {size, size, depth}}; };
  distributed<float, 3> shared_rest = volume(size), shared_speed = volume(size), shared_damping = volume(size),
                        shared_traces = volume(count);
  for (const view<float, 3> part : {view<float, 3>(speed), shared_speed.local()}) cube::fill_rock(part, 0.03f, 20);
  for (const view<float, 3> part : {view<float, 3>(damping), shared_damping.local()}) cube::fill_damping(part);

  compare(
      {"acoustic", size, count, 4, 3, 3},
      [&](cpu where) { pipeline<cube::definition>(where, steps{count}, at_rest, at_rest, speed, damping, traces); },
      [&](mpi where) {
        pipeline<cube::definition>(where, steps{count}, shared_rest, shared_rest, shared_speed, shared_damping,
                                   shared_traces);
      });
  require_same(shared_traces, traces);
  save_npy("speed.npy", shared_speed);
  save_npy("damping.npy", shared_damping);
  save_npy("traces.npy", shared_traces);
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks == 2) {
    compare_heat(352, 100);
    compare_heat(128, 500);
    compare_heat(24, 10000);
    compare_acoustic();
  } else {
    std::fputs("Run it on two ranks, and do not bind them to cores.\n", stderr);
  }
  MPI_Finalize();
  return ranks == 2 ? 0 : 1;
}
