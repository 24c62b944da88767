// One program for many processors, with CMake's pleat_add_dispatched_library. See docs/projects.md.
#pragma once

#include <array>
#include <type_traits>
#include <utility>

#include "cpu/levels.hpp"
#include "pleat.hpp"

namespace pleat {
namespace detail {

// A file is built once for each level, and each build defines its own level's entry. cmake/isolate.cmake, which knows
// it by name, hides every other function of the higher builds.
template <isa_level Level, auto Function, class... Given> struct dispatch_entry {
  static std::invoke_result_t<decltype(Function), Given...> call(Given&&... given);
};

#ifdef PLEAT_DISPATCH_LEVEL
template <auto Function, class... Given> struct dispatch_entry<isa_level::PLEAT_DISPATCH_LEVEL, Function, Given...> {
  [[gnu::used]] static std::invoke_result_t<decltype(Function), Given...> call(Given&&... given) {
    return Function(std::forward<Given>(given)...);
  }
};
#endif

}  // namespace detail

// Calls the best build of a function that is defined in this file, and is neither static nor in an unnamed namespace.
// Static itself, since its meaning depends on how the file is built.
template <auto Function, class... Given> static decltype(auto) dispatch(Given&&... given) {
#ifdef PLEAT_DISPATCH_LEVEL
  using detail::dispatch_entry, detail::isa_level;
  constexpr std::array builds{dispatch_entry<isa_level::sse4_2, Function, Given...>::call,
                              dispatch_entry<isa_level::avx2, Function, Given...>::call,
                              dispatch_entry<isa_level::avx512, Function, Given...>::call};
  return builds[static_cast<std::size_t>(detail::best_level())](std::forward<Given>(given)...);
#else
  return Function(std::forward<Given>(given)...);
#endif
}

}  // namespace pleat
