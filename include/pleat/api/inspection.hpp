// What pleat chose for a pipeline or a gradient: as directives, and as a report.
#pragma once

#include "../inspect/directives.hpp"
#include "../inspect/report.hpp"
#include "gpu_passes.hpp"
#include "gradient.hpp"
#include "own_definition.hpp"
#include "report_texts_for.hpp"
#include "time_steps.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {

// Afterwards `p` is as the passes left it, perhaps refused.
constexpr text automatic_directives_of(program& p) {
  compilation c = start_compilation(std::move(p));
  const int users_variables = c.p.variables.size();
  const table<compiler_pass> passes = passes_for(c.p.target);
  c = run_passes(passes, std::move(c));
  p = std::move(c.p);
  if (p.refused()) return {};
  return directive_printer(p, users_variables).run();
}

template <template <class> class Table> struct printout {
  Table<char> characters;

  template <class Function> constexpr auto unpack(Function f) const { return f(characters); }
};

inline namespace PLEAT_ISA {

template <definition_function Def, bool IsGpu, capacities Capacity = first_capacity<Def>>
inline constexpr auto printout_within = [] {
  graph g{IsGpu ? any_gpu : host};
  Def(g);
  program& p = access::program_of(g);
  return kept_tables<printout<list>, Capacity>({automatic_directives_of(p)}, p);
}();

template <definition_function Def, bool IsGpu>
inline constexpr const auto& kept_printout = printout_within<Def, IsGpu, printout_within<Def, IsGpu>.capacity_needed>;

}  // namespace PLEAT_ISA

inline namespace {

template <definition_function Def, bool IsGpu> constexpr auto schedule_text() {
  if constexpr (!is_accepted<kept_printout<Def, IsGpu>>) {
    return refusal<kept_printout<Def, IsGpu>>();
  } else {
    const table<char> all = constant_tables<printout<table>, kept_printout<Def, IsGpu>>().characters;
    return std::string_view(all.begin(), static_cast<std::size_t>(all.size()));
  }
}

// Calls f.operator()<Def>() with the definition that a pipeline or a gradient runs; or that it runs at each time step.
template <definition_function Def> constexpr auto with_definition(compiled_pipeline<Def>, auto f) {
  if constexpr (interface_of<Def>.takes_steps)
    return f.template operator()<one_step<Def>>();
  else
    return f.template operator()<Def>();
}

template <definition_function Def, bool KeepsOutputs, label... Names>
constexpr auto with_definition(compiled_gradient<Def, KeepsOutputs, Names...>, auto f) {
  if constexpr (!is_accepted<interface_of<Def, Names...>>)
    return refusal<interface_of<Def, Names...>>();
  else
    return [&]<int... Name>(std::integer_sequence<int, Name...>) {
      constexpr const auto& about = interface_of<Def, Names...>;
      if constexpr (about.takes_steps)
        return f.template operator()<backward_step<Def, about.named[Name]...>>();
      else
        return f.template operator()<gradient_definition<Def, KeepsOutputs, 0, about.named[Name]...>>();
    }(std::make_integer_sequence<int, sizeof...(Names)>{});
}

template <bool IsGpu> auto report_for(auto compiled, machine target) {
  check_is_own(compiled);
  return with_definition(compiled, [&]<definition_function Def>() {
    graph g{target};
    Def(g);
    return report(report_texts_for<IsGpu>(access::program_of(g)));
  });
}

}  // namespace
}  // namespace detail

inline namespace PLEAT_ISA {

// Each of these takes a pipeline<def>, a gradient<def, names...> or a value_and_gradient<def, names...>.

// The directives that pleat adds to a definition's own, as a std::string_view.
constexpr auto cpu_schedule(auto compiled) {
  return detail::with_definition(compiled,
                                 []<detail::definition_function Def>() { return detail::schedule_text<Def, false>(); });
}

constexpr auto gpu_schedule(auto compiled) {
  return detail::with_definition(compiled,
                                 []<detail::definition_function Def>() { return detail::schedule_text<Def, true>(); });
}

// A report. If the definition is refused, they throw the reason.
auto cpu_report(auto compiled) { return detail::report_for<false>(compiled, detail::host); }
auto gpu_report(auto compiled) { return detail::report_for<true>(compiled, detail::any_gpu); }

}  // namespace PLEAT_ISA
}  // namespace pleat

#include "../core/end.hpp"
