// The way into the driver: the compiled library's, or else one that this file compiles.
#pragma once

#include "back_end.hpp"
#include "cpu.hpp"
#include "erased_array.hpp"
#include "float_check.hpp"
#include "library.hpp"

#ifndef PLEAT_CALLS_LIBRARY
#include "call.hpp"
#endif

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

#if defined(__PIC__) && !defined(__PIE__)
constexpr bool is_position_independent = true;
#else
constexpr bool is_position_independent = false;
#endif

// The library's functions. Each build has its own namespace for these types, all with one layout, so the symbols must
// not spell them.
extern "C" void pleat_run_call(const plan<table>& tables, const back_end& machine, const array_argument* given,
                               const cpu& where, bool may_be_unloaded);
extern "C" std::size_t pleat_kept_bytes(bool may_be_unloaded);

// `given` holds the inputs and params, then the outputs.
inline void run_plan(const plan<table>& tables, const back_end& machine, const array_argument* given,
                     const cpu& where) {
  check_floats();
#ifdef PLEAT_CALLS_LIBRARY
  pleat_run_call(tables, machine, given, where, is_position_independent);
#else
  run_call(tables, machine, given, where, is_position_independent);
#endif
}

// What is kept for this thread's next call.
inline std::size_t kept_scratch_bytes() {
#ifdef PLEAT_CALLS_LIBRARY
  return pleat_kept_bytes(is_position_independent);
#else
  return kept_bytes(is_position_independent);
#endif
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"

#undef PLEAT_CALLS_LIBRARY
