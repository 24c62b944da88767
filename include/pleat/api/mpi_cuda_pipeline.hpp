// pipeline<def>(mpi_gpu{}, ...): ranks that each compute on their current CUDA device.
#pragma once

#include "../mpi/gpu_rank.hpp"
#include "cuda_pipeline.hpp"
#include "mpi_pipeline.hpp"

#include "../core/begin.hpp"

namespace pleat {

// As mpi, but all the arrays are on the ranks' devices.
struct mpi_gpu {
  MPI_Comm communicator = MPI_COMM_WORLD;
  gpu on_each{};
  std::size_t whole_bytes = mpi{}.whole_bytes;
};

namespace detail {

struct device_blocks {
  template <class T, int N> using view_type = device_view<T, N>;
  template <class T, int N> using buffer_type = device_buffer<T, N>;
};

inline namespace PLEAT_ISA {

class cuda_rank final : public gpu_rank {
 public:
  explicit cuda_rank(gpu where) : where_(where) {}

 private:
  std::unique_ptr<gpu_device> open(const gpu_back_end* compiled) override {
    return std::make_unique<cuda_device>(where_, compiled == nullptr ? nullptr : compiled->kernels());
  }
  void copy_through_host(const array_copy& c, bool to_device) override { copy_across(c, to_device, where_); }

  gpu where_;
};

}  // namespace PLEAT_ISA

inline namespace {

template <definition_function Def>
inline constexpr gpu_back_end on_gpu_rank{on_host<Def>, &gpu_plan_of<Def>, kernel_addresses<Def>};

template <> struct rank_on<mpi_gpu> {
  template <definition_function Def> static constexpr const auto& tables() { return host_part_of<Def>; }
  template <definition_function Def> static constexpr std::uint64_t code() {
    return mixed(checksum_of_code(host_part_of<Def>.code), checksum_of_code(gpu_plan_of<Def>.sources.code));
  }
  static int halo_steps(const mpi_gpu&) { return 1; }

  template <definition_function Def> static step_call call_for() {
    step_call call{{&host_part_of<Def>, &on_gpu_rank<Def>}};
    if constexpr (host_part_of<Def>.bounds.specializations.size() > 0)
      call.choose = [](const array_argument* given) {
        plan_with_kernels chosen;
        with_gpu_plan_for<Def>(given, [&]<definition_function Chosen>(definition_tag<Chosen>) {
          chosen = {&host_part_of<Chosen>, &on_gpu_rank<Chosen>};
        });
        return chosen;
      };
    return call;
  }

  static void with_machine(const mpi_gpu& where, const communicator&, const auto& f) {
    memory_source heap({});
    scratch messages(heap);
    cuda_rank machine(where.on_each);
    f(machine, messages);
  }
};

template <> struct elsewhere<mpi_gpu> : call_over_ranks<mpi_gpu> {};
template <> struct elsewhere<stepping<mpi_gpu>> : steps_over_ranks<mpi_gpu> {};

}  // namespace

template <> inline constexpr bool says_where<mpi_gpu> = true;
template <> inline constexpr bool has_ranks<mpi_gpu> = true;

}  // namespace detail

// As distributed, with each block in the memory of its rank's current device.
template <class T, int N> using device_distributed = distributed<T, N, detail::device_blocks>;

}  // namespace pleat

#include "../core/end.hpp"
