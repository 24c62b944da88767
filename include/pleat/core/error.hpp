// The one exception that pleat throws.
#pragma once

#include <stdexcept>

namespace pleat {

class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace pleat
