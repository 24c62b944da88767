// A program as C++, to be compiled or to be shown in the report of a failed case.
#pragma once

#include "model.hpp"

namespace model {

const char* name_of(type t);

// The body of a definition whose graph is `g`. It needs spellings.hpp.
std::string source_of(const pipeline& program);

}  // namespace model
