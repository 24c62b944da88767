// cpu_schedule<def>() and gpu_schedule<def>(): what pleat chose, as directives.
#pragma once

#include "../inspect/directives.hpp"
#include "gpu_passes.hpp"
#include "gradient.hpp"

namespace pleat {
namespace detail {

constexpr text automatic_directives_of(program& p) {
  survey facts = checked_survey(p);
  if (p.refused()) return {};
  directive_printer printer(p);
  scheduled summarized = summarized_for_target(p, facts);
  printer.note_lifted_reductions();
  (p.target.is_gpu ? schedule_for_gpu : schedule_for_cpu)(p, facts, summarized);
  if (p.refused()) return {};
  return printer.run();
}

template <template <class> class Table> struct printout {
  Table<char> characters;

  template <class Function> constexpr auto unpack(Function f) const { return f(characters); }
};

inline namespace PLEAT_ISA {

template <definition_function Def, bool IsGpu, capacities Capacity = first_capacity>
inline constexpr auto printout_within = [] {
  graph g{IsGpu ? any_gpu : host};
  Def(g);
  program& p = access::program_of(g);
  return kept_tables<printout<list>, Capacity>({automatic_directives_of(p)}, p);
}();

template <definition_function Def, bool IsGpu>
inline constexpr const auto& kept_printout = printout_within<Def, IsGpu, printout_within<Def, IsGpu>.capacity_needed>;

template <definition_function Def, bool IsGpu> constexpr auto schedule_text() {
  if constexpr (!is_accepted<kept_printout<Def, IsGpu>>) {
    return refusal<kept_printout<Def, IsGpu>>();
  } else {
    const table<char> all = constant_tables<printout<table>, kept_printout<Def, IsGpu>>().characters;
    return std::string_view(all.begin(), static_cast<std::size_t>(all.size()));
  }
}

template <definition_function Def, bool IsGpu, label... Names> constexpr auto schedule_text_of() {
  if constexpr (sizeof...(Names) == 0)
    return schedule_text<Def, IsGpu>();
  else if constexpr (!is_accepted<interface_of<Def, Names...>>)
    return refusal<interface_of<Def, Names...>>();
  else
    return []<int... Name>(std::integer_sequence<int, Name...>) {
      return schedule_text<gradient_definition<Def, false, 0, interface_of<Def, Names...>.named[Name]...>, IsGpu>();
    }(std::make_integer_sequence<int, sizeof...(Names)>{});
}

}  // namespace PLEAT_ISA
}  // namespace detail

inline namespace PLEAT_ISA {

// The directives that pleat adds to a definition's own, as a std::string_view. With names, those of that gradient.
template <detail::definition_function Def, detail::label... Names> constexpr auto cpu_schedule() {
  return detail::schedule_text_of<Def, false, Names...>();
}

template <detail::definition_function Def, detail::label... Names> constexpr auto gpu_schedule() {
  return detail::schedule_text_of<Def, true, Names...>();
}

}  // namespace PLEAT_ISA
}  // namespace pleat
