// The acoustic wave with a cube of 160 on each rank, for SimGrid's SMPI. That runs each rank's code in turn, and adds
// the times that it measures to those of a model of the network.
#include <sys/mman.h>

#include <cstdio>
#include <map>
#include <string>

#include <pleat/mpi.hpp>

#include "gallery/acoustic.hpp"

using namespace pleat;

namespace {

constexpr int side = 160, count = 100;
using cube = gallery::acoustic<side, 11, 28>;

// Hundreds of ranks would not fit in one machine, so the n-th large block of each is the same memory. That spoils the
// wave's values, but leaves the work as it is.
class folding_allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) {
    if (bytes < least_folded) return ::operator new(bytes, std::align_val_t{alignment});
    if (bytes > most_folded) throw std::bad_alloc();
    void*& block = blocks_[++taken];
    if (block != nullptr) return block;
    block = smpi_shared_malloc(most_folded, __FILE__, taken);
    // The first page stays the rank's own, since pleat keeps a header there.
    return mmap(block, page, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }

  static void deallocate(void* memory, std::size_t bytes, std::size_t alignment) {
    if (bytes < least_folded) ::operator delete(memory, std::align_val_t{alignment});
  }

  int taken = 0;

 private:
  static constexpr std::size_t page = 4096, most_folded = 1 << 27;
  static constexpr std::size_t least_folded = 1 << 18;  // Smaller blocks hold pleat's own tables.
  std::map<int, void*> blocks_;
};

// The blocks are those that pleat would choose.
distributed<float, 3> folded_volume(int width, int height, int depth, folding_allocator& memory) {
  const box<3> own = distributed<char, 3>(MPI_COMM_WORLD, {width, height, depth}).local().region();
  const std::size_t bytes = sizeof(float) * own[0].extent() * own[1].extent() * own[2].extent();
  const view<float, 3> block{static_cast<float*>(memory.allocate(bytes, 64)),
                             {own[0].extent(), own[1].extent(), own[2].extent()}};
  return {MPI_COMM_WORLD, block.with_origin({own[0].begin, own[1].begin, own[2].begin})};
}

double seconds_for_a_run(int width, int height, int depth) {
  folding_allocator memory;
  const auto volume = [&](int planes) { return folded_volume(width, height, planes, memory); };
  const auto at_rest = volume(depth), speed = volume(depth), damping = volume(depth);
  auto short_traces = volume(count / 10), long_traces = volume(count);
  const int arrays = memory.taken;

  const mpi where{MPI_COMM_WORLD, {.threads = 1, .allocator = &memory, .flush_denormals = true}};
  double seconds = 0;
  for (auto* const traces : {&short_traces, &long_traces}) {  // The first only touches the memory.
    memory.taken = arrays;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    pipeline<cube::definition>(where, steps{traces->extent(2)}, at_rest, at_rest, speed, damping, *traces);
    seconds = MPI_Wtime() - start;
  }
  return seconds;
}

}  // namespace

// The arguments are how many cubes lie along each dimension.
int main(int argc, char** argv) {
  if (argc != 4) return 2;
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const auto extent = [&](int d) { return side * std::stoi(argv[1 + d]); };
  const double seconds = seconds_for_a_run(extent(0), extent(1), extent(2));
  if (rank == 0) std::printf("%s x %s x %s ranks: %.3f simulated seconds\n", argv[1], argv[2], argv[3], seconds);
  MPI_Finalize();
}
