// The driver, the pool of threads and scratch, compiled once for all the files of a project.
#include <pleat/run/call.hpp>
#include <pleat/run/run_plan.hpp>

#include <pleat/core/begin.hpp>

namespace pleat::detail {
inline namespace PLEAT_ISA {

extern "C" void pleat_run_call(const plan<table>& tables, const back_end& machine, const array_argument* given,
                               const cpu& where, bool may_be_unloaded) {
  run_call(tables, machine, given, where, may_be_unloaded);
}

extern "C" std::size_t pleat_kept_bytes(bool may_be_unloaded) { return kept_bytes(may_be_unloaded); }

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include <pleat/core/end.hpp>
