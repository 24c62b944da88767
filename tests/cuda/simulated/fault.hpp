// What stops a kernel: a rule of CUDA's that it breaks, or PTX that the interpreter does not know.
#pragma once

#include <sstream>
#include <stdexcept>

namespace simulated {

struct fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void fail(const auto&... pieces) {
  std::ostringstream message;
  (message << ... << pieces);
  throw fault(message.str());
}

}  // namespace simulated
