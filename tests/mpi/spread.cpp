#include "spread.hpp"

#include <pleat/mpi/cpu_rank.hpp>
#include <pleat/mpi/gpu_rank.hpp>

#include "ranks.hpp"
#include "support/interpreted_gpu.hpp"
#include "support/random/call.hpp"

namespace support {
namespace {

class emulated_rank final : public gpu_rank {
  std::unique_ptr<gpu_device> open(const gpu_back_end* compiled) override {
    return std::make_unique<emulated_device>(emulator{},
                                             compiled == nullptr ? nullptr : interpreter_for(*compiled->whole_plan));
  }
  void copy_through_host(const array_copy& c, bool) override { c.on_host(); }
};

void with_context(int threads, const std::function<void(const rank_context&)>& f) {
  collective::run(*communicator::of(MPI_COMM_WORLD), [&](collective& together) {
    with_cpu_rank({threads}, together.ranks(),
                  [&](rank_machine& machine, scratch& on_host) { f({together, machine, on_host}); });
  });
}

void copy_box(const array_argument& to, const array_argument& from, const region& box, element type) {
  if (!box.empty) copy_of(to, from, box, 1, size_of(type)).on_host();
}

}  // namespace

std::vector<region> least_surface_blocks(const region& whole) {
  return blocks_on_grid(whole, grid_chooser(whole, any_dimension).run(ranks::count()), ranks::count());
}

std::vector<region> random_blocks(const region& whole, choices& pick) {
  std::vector<region> blocks{whole};
  while (static_cast<int>(blocks.size()) < ranks::count()) {
    const int chosen = pick.below(static_cast<int>(blocks.size()));
    const int d = pick.below(whole.rank);
    const region block = blocks[chosen];
    const int cut = block.of[d].begin + pick.below(static_cast<int>(block.of[d].extent()) + 1);
    blocks[chosen].set(d, block.of[d].begin, cut);
    blocks.insert(blocks.begin() + pick.below(static_cast<int>(blocks.size()) + 1),
                  with_interval(block, d, cut, block.of[d].end));
  }
  return blocks;
}

spread_arrays::spread_arrays(const plan<table>& tables, const arrays& given, const block_chooser& blocks_for,
                             choices& pick)
    : given_(given), arguments_(arguments_of(given)) {
  for (int piece = 0; piece < frame_size(tables); ++piece) {
    const array_argument whole = arguments_[piece];
    if (stage_at(tables, piece) == none || whole.extent.rank == 0 || whole.extent.empty) continue;
    const auto is_same_memory = [&](const array& other) { return other.argument().data == whole.data; };
    const auto first = static_cast<int>(std::ranges::find_if(given, is_same_memory) - given.begin());
    if (first < piece && !given[first].extent().empty) {
      arguments_[piece] = arguments_[first];
      continue;
    }
    std::vector<region> blocks = blocks_for(piece, whole.extent);
    if (blocks.empty()) continue;
    const element type = given[piece].type();
    const array own(type, blocks[ranks::own()], random_layout(pick));
    const spread& made = spread_.emplace_back(spread{whole, own, {whole.extent, std::move(blocks), ranks::own()}});
    copy_box(made.own.argument(), whole, made.layout.here, type);
    arguments_[piece] = seen_as_whole(made.own.argument(), whole.extent, &made.layout, size_of(type));
    if (made.layout.here.empty) arguments_[piece].data = &made;
  }
}

void spread_arrays::collect() const {
  for (const spread& each : spread_) {
    array sum(each.own.type(), each.whole.extent);
    auto* const bytes = static_cast<char*>(const_cast<void*>(sum.argument().data));
    std::fill_n(bytes, sum.bytes().size(), 0);
    copy_box(sum.argument(), each.own.argument(), each.layout.here, sum.type());
    MPI_Allreduce(MPI_IN_PLACE, bytes, static_cast<int>(sum.bytes().size()), MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    copy_box(each.whole, sum.argument(), each.whole.extent, sum.type());
  }
  std::uint64_t all = 0;
  for (const array& each : given_) all = mixed(all, checksum_of_bytes(each.bytes().data(), each.bytes().size()));
  const auto own = static_cast<int64>(all >> 1);
  int64 ends[] = {own, -own};
  communicator::of(MPI_COMM_WORLD)->keep_greatest(ends);
  if (ends[0] != -ends[1]) throw pleat::error("the ranks were left with different arrays");
}

void call_across_ranks(const plan_with_kernels& compiled, const array_argument* given, const division_limits& limits,
                       int threads, bool is_on_gpu) {
  with_context(threads, [&](const rank_context& context) {
    emulated_rank device;
    const rank_context chosen{context.together, is_on_gpu ? device : context.machine, context.on_host};
    run_across_ranks(chosen, {0, 0, limits}, {compiled}, given);
  });
}

int steps_across_ranks(const step_job& job, const division_limits& limits, int halo_steps, int threads) {
  int taken = 0;
  with_context(threads, [&](const rank_context& context) {
    taken = run_steps_across_ranks(context, {0, halo_steps, limits}, job);
  });
  return taken;
}

}  // namespace support
