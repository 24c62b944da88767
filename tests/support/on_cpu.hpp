// For test bodies that serve every back end: `tested` is the CPU.
#pragma once

#include <pleat/pleat.hpp>

struct tested {
  static void skip_if_absent() {}

  template <pleat::detail::definition_function Def> static constexpr auto pipeline = pleat::pipeline<Def>;
  template <pleat::detail::definition_function Def, pleat::detail::label... Names>
  static constexpr auto gradient = pleat::gradient<Def, Names...>;
};
