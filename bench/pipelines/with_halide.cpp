// Sets Halide's runtime up to be timed fairly.
#include "pipelines/with_halide.hpp"

#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace bench {
namespace {

struct alignas(128) line {
  std::size_t block_size;  // Set in the line that comes before a block.
};

// Memory handed back to the system would be faulted in again by every call. A pipeline asks for the same sizes each
// time, so each thread keeps what it freed, by size.
thread_local std::map<std::size_t, std::vector<std::unique_ptr<line[]>>> freed;

void* allocate(void* /*context*/, std::size_t size) {
  auto& spare = freed[size];
  if (spare.empty()) spare.emplace_back(new line[size / sizeof(line) + 3]);  // Halide may read a little past the end.
  line* header = spare.back().release();
  spare.pop_back();
  header->block_size = size;
  return header + 1;
}

void keep(void* /*context*/, void* block) {
  line* header = static_cast<line*>(block) - 1;
  freed[header->block_size].emplace_back(header);
}

}  // namespace

void prepare_halide(int threads) {
  static int current = 0;
  if (std::exchange(current, threads) == threads) return;
  halide_shutdown_thread_pool();  // A running pool would keep the threads it has.
  halide_set_num_threads(threads);
  halide_set_custom_malloc(allocate);
  halide_set_custom_free(keep);
}

}  // namespace bench
