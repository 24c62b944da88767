// Runs the real bodies of GPU kernels on the CPU, as awkwardly as a GPU may: blocks and threads in shuffled order, each
// thread as far as it can go alone, and fresh memory full of rubbish. Memory is exact, so sanitizers see past it.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include <pleat/gpu/block.hpp>
#include <pleat/gpu/device.hpp>

namespace support {

using namespace pleat::detail;

class rubbish {
 public:
  explicit rubbish(int64 bytes) : data_(static_cast<char*>(::operator new(bytes, alignment))) {
    std::memset(data_, 0xA7, bytes);
  }
  rubbish(const rubbish&) = delete;
  rubbish& operator=(const rubbish&) = delete;
  ~rubbish() { ::operator delete(data_, alignment); }

  char* data() const { return data_; }

 private:
  static constexpr std::align_val_t alignment{256};
  char* data_;
};

inline std::vector<unsigned> shuffled(int64 count, std::minstd_rand& random) {
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

class emulated_block {
 public:
  emulated_block(const kernel_launch& l, unsigned index, std::minstd_rand& random)
      : index_(index), shared_(l.shared_bytes), registers_(l.threads, {0x5A5A5A5A, 0x5A5A5A5A}), random_(random) {}

  unsigned index() const { return index_; }
  char* shared() const { return shared_.data(); }

  template <class Function> void each_thread(Function f) { phases_.push_back({f, 0}); }
  void shuffle(int lanes, int /*size*/) { phases_.push_back({{}, lanes}); }

  // A shuffle holds back only its own warp. Between two, each of that warp's threads runs alone.
  void barrier() {
    const bool shuffles = std::ranges::any_of(phases_, [](const phase& p) { return p.shuffle != 0; });
    const auto together = static_cast<unsigned>(shuffles ? warp_size : 1);
    if (registers_.size() % together != 0) pleat::detail::fail("a shuffle needs whole warps");
    for (const unsigned group : shuffled(static_cast<int64>(registers_.size() / together), random_))
      for (auto first = phases_.begin(); first != phases_.end();) {
        const auto last = std::find_if(first, phases_.end(), [](const phase& p) { return p.shuffle != 0; });
        const auto turn = static_cast<unsigned>(random_());
        for (unsigned k = 0; k < together; ++k) {
          const unsigned thread = group * together + (k * 13 + turn) % together;
          for (auto each = first; each != last; ++each) each->run(thread, registers_[thread]);
        }
        if (last == phases_.end()) break;
        thread_registers* const warp = &registers_[std::size_t{group} * warp_size];
        for (int lane = 0; lane < warp_size; ++lane)
          warp[lane].received = warp[(lane + last->shuffle + warp_size) % warp_size].total;
        first = last + 1;
      }
    phases_.clear();
  }

 private:
  struct phase {
    std::function<void(unsigned, thread_registers&)> run;
    int shuffle;
  };

  unsigned index_;
  rubbish shared_;
  std::vector<thread_registers> registers_;
  std::vector<phase> phases_;
  std::minstd_rand& random_;
};

// Says where a pipeline runs, as pleat::gpu does, and keeps a record for tests that must see an optimisation fire.
struct emulator {
  struct record {
    std::vector<kernel_launch> launches;
    int64 scratch_bytes = 0;
    int copies = 0;
    int recordings = 0;  // Of steps, that were asked for.
  };

  device_limits limits{100 << 10};
  record* seen = nullptr;
  int64 scratch_bytes = int64{1} << 62;  // The most that it has.
};

class emulated_device final : public gpu_device {
 public:
  using kernel_runner = std::function<void(const kernel_launch&, emulated_block&)>;

  emulated_device(const emulator& settings, kernel_runner run) : settings_(settings), run_(std::move(run)) {}

  device_limits limits() override { return settings_.limits; }
  void check_reach(const void*, const char*) override {}

  void* take_scratch(int64 bytes, const char*) override {
    if (bytes > settings_.scratch_bytes) fail("the call needs more scratch, but this device has no more");
    if (settings_.seen != nullptr) settings_.seen->scratch_bytes = bytes;
    return (scratch_ = std::make_unique<rubbish>(bytes))->data();
  }

  void launch(const kernel_launch& l) override {
    if (l.blocks < 1 || l.blocks > limits().blocks || l.threads < 1 || l.threads > max_block_threads ||
        l.shared_bytes > limits().shared_bytes)
      fail("%s was launched past the device's limits", l.stage);
    if (settings_.seen != nullptr) settings_.seen->launches.push_back(l);
    for (const unsigned index : shuffled(l.blocks, random_)) {
      emulated_block block(l, index, random_);
      run_(l, block);
    }
  }

  void clear(void* memory, int64 bytes) override { std::memset(memory, 0, bytes); }

  void copy(const array_copy& c) override {
    if (settings_.seen != nullptr) ++settings_.seen->copies;
    c.on_host();
  }

 private:
  emulator settings_;
  kernel_runner run_;
  std::unique_ptr<rubbish> scratch_;
  std::minstd_rand random_;
};

template <class Kernel> void run_emulated(const Kernel& kernel, const kernel_launch& l, emulated_block& block) {
  std::vector<char*> addresses(l.arrays);
  std::memcpy(static_cast<void*>(addresses.data()), l.parameters.data(), l.arrays * sizeof(char*));
  run_block(kernel, addresses.data(), l.parameters.data() + l.arrays, block);
  block.barrier();
}

}  // namespace support
