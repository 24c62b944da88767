// All that a report says. It holds no standard container, so a library that was built with other flags can fill it.
#pragma once

#include "../ir/text.hpp"

namespace pleat::detail {

// One part of a report, as it is printed and as it is shown in a page.
struct report_part {
  text plain;
  text markup;
};

struct report_texts {
  list<text> names;  // Of the stages.
  text drawing;
  report_part formulas;
  report_part loops;
  report_part instructions;
  report_part explanations;
};

}  // namespace pleat::detail
