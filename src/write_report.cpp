// The passes and the writers of reports, compiled once for all the files of a project.
#include <pleat/api/report_texts_for.hpp>

namespace pleat::detail {

extern "C" void pleat_write_report(program& p, report_texts& out) {
  out = p.target.is_gpu ? report_texts_for<true>(p) : report_texts_for<false>(p);
}

}  // namespace pleat::detail
