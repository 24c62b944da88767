// pipeline<def>(mpi{}, ...): a definition, shared by the ranks of a communicator.
#pragma once

#include "../mpi/cpu_rank.hpp"
#include "../mpi/distributed.hpp"
#include "../mpi/run.hpp"
#include "time_steps.hpp"

#include "../core/begin.hpp"

namespace pleat {

// The first argument of a call that every rank of a communicator makes.
struct mpi {
  MPI_Comm communicator = MPI_COMM_WORLD;
  cpu on_each{};                                    // With no count of threads, the ranks on a node share its cores.
  int halo_steps = 0;                               // The time steps that one halo serves; 0 for pleat's choice.
  std::size_t whole_bytes = std::size_t{16} << 20;  // The largest distributed array that a rank may need all of.
};

namespace detail {
inline namespace PLEAT_ISA {

template <definition_function Def, bool IsStep> constexpr void over_ranks(graph& g) {
  Def(g);
  prepare_for_ranks(access::program_of(g), IsStep);
}

}  // namespace PLEAT_ISA

// A call that the ranks have begun. `Where` is mpi or its like.
template <class Where> struct begun_call {
  const Where& where;
  collective& together;
};

template <class Where> void begin_call(const Where& where, const auto& body) {
  collective::run(*communicator::of(where.communicator),
                  [&](collective& together) { body(begun_call<Where>{where, together}); });
}

template <class Where> inline constexpr bool has_ranks = std::same_as<Where, mpi>;

template <class Where>
  requires has_ranks<Where>
struct checker<Where> {
  static void run(const Where& where, const auto& check) {
    begin_call(where, [&](const begun_call<Where>& call) {
      check();
      call.together.agree("a gradient");
    });
  }
};

template <class Where>
  requires has_ranks<Where>
struct checker<stepping<Where>> {
  static void run(const stepping<Where>& first, const auto& check) { checker<Where>::run(first.where, check); }
};

inline namespace {

// How a rank computes. Each specialisation has the members of the CPU's.
template <class Where> struct rank_on;

template <> struct rank_on<mpi> {
  template <definition_function Def> static constexpr const auto& tables() { return plan_of<Def>; }
  template <definition_function Def> static constexpr std::uint64_t code() {
    return checksum_of_code({code_of<Def>.items, code_of<Def>.count});
  }
  static int halo_steps(const mpi& where) { return where.halo_steps; }
  template <definition_function Def> static step_call call_for() { return steps_on<cpu>::call_for<Def, false>({}); }
  static void with_machine(const mpi& where, const communicator& ranks, const auto& f) {
    with_cpu_rank(where.on_each, ranks, f);
  }
};

// Calls f(context, settings).
template <definition_function Def, class Where> void with_context(const begun_call<Where>& call, const auto& f) {
  constexpr std::uint64_t code = rank_on<Where>::template code<Def>();
  const auto whole_bytes = static_cast<int64>(lesser<std::size_t>(call.where.whole_bytes, INT64_MAX));
  const shared_settings settings{code, rank_on<Where>::halo_steps(call.where), {whole_bytes}};
  rank_on<Where>::with_machine(call.where, call.together.ranks(), [&](rank_machine& machine, scratch& on_host) {
    f(rank_context{call.together, machine, on_host}, settings);
  });
}

template <class Where> struct device_code<begun_call<Where>> {
  template <definition_function Def> static void instantiate() {
    device_code<decltype(Where::on_each)>::template instantiate<over_ranks<Def, true>>();
  }
};

template <class Where> struct call_over_ranks {
  using local = decltype(Where::on_each);

  template <definition_function Def, class... Given> static auto call(const Where& where, Given&&... given) {
    constexpr definition_function shared = over_ranks<Def, false>;
    if constexpr (!is_host_compiler<Def>) {
      device_code<local>::template instantiate<shared>();
    } else if constexpr (!is_accepted<steps_on<local>::template kept<shared>()>) {
      return refusal<steps_on<local>::template kept<shared>()>();
    } else {
      begin_call(where, [&](const begun_call<Where>& begun) {
        const auto run = [&](const array_argument* arguments) {
          with_context<shared>(begun, [&](const rank_context& context, const shared_settings& settings) {
            run_across_ranks(context, settings, rank_on<Where>::template call_for<shared>(), arguments);
          });
        };
        with_arguments<rank_on<Where>::template tables<shared>(), steps_on<local>::on_device>(
            run, seen_by(begun.together.ranks(), std::forward<Given>(given))...);
      });
    }
  }
};

template <class Where> struct steps_over_ranks {
  using begun = stepping<begun_call<Where>>;

  template <definition_function Def, class... Given> static int call(const stepping<Where>& first, Given&&... given) {
    int taken = 0;
    begin_call(first.where, [&](const begun_call<Where>& call) {
      taken = elsewhere<begun>::template call<Def>({call, first.run},
                                                   seen_by(call.together.ranks(), std::forward<Given>(given))...);
    });
    return taken;
  }

  template <definition_function Def, bool KeepsOutputs, std::uint64_t Accumulated, int... Named, class... Given>
  static int call_gradient(const stepping<Where>& first, Given&&... given) {
    int taken = 0;
    begin_call(first.where, [&](const begun_call<Where>& call) {
      taken = elsewhere<begun>::template call_gradient<Def, KeepsOutputs, Accumulated, Named...>(
          {call, first.run}, seen_by(call.together.ranks(), std::forward<Given>(given))...);
    });
    return taken;
  }
};

template <> struct elsewhere<mpi> : call_over_ranks<mpi> {};
template <> struct elsewhere<stepping<mpi>> : steps_over_ranks<mpi> {};

}  // namespace

template <> inline constexpr bool says_where<mpi> = true;

template <class Where> struct steps_on<begun_call<Where>> {
  using local = steps_on<decltype(Where::on_each)>;
  static constexpr bool on_device = local::on_device;

  template <definition_function Def> static constexpr const auto& kept() {
    return local::template kept<over_ranks<Def, true>>();
  }

  template <definition_function Def, bool IsMain> static step_call call_for(const begun_call<Where>&) {
    return rank_on<Where>::template call_for<over_ranks<Def, true>>();
  }

  template <definition_function Step> static int run(const step_job& job, const begun_call<Where>& call) {
    int taken = 0;
    with_context<over_ranks<Step, true>>(call, [&](const rank_context& context, const shared_settings& settings) {
      taken = run_steps_across_ranks(context, settings, job);
    });
    return taken;
  }
};

}  // namespace detail
}  // namespace pleat

#include "../core/end.hpp"
