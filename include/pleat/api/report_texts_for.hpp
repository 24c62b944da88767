// The way to a report's texts: through the compiled library, or else by passes and writers that this file compiles.
#pragma once

#include "../inspect/report_texts.hpp"
#include "../ir/program.hpp"

#if !defined(PLEAT_HAS_REPORTS) || !defined(__cpp_exceptions)
#include "../inspect/write_report.hpp"
#include "pass_results.hpp"
#endif

namespace pleat::detail {

// Each build has its own namespace for some of these types, all with one layout, so the symbol must not spell them.
extern "C" void pleat_write_report(program& p, report_texts& out);

// Each file has its own, since files may differ in whether they use the library.
template <bool IsGpu> static report_texts report_texts_for(program& p) {
#if defined(PLEAT_HAS_REPORTS) && defined(__cpp_exceptions)
  report_texts texts;
  pleat_write_report(p, texts);
  return texts;
#else
  if constexpr (IsGpu)
    return texts_of(gpu_pass_results(p));
  else
    return texts_of(cpu_pass_results(p));
#endif
}

}  // namespace pleat::detail
