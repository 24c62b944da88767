// The argument of a call that takes many time steps.
#pragma once

#include <concepts>
#include <cstddef>

#include "../core/begin.hpp"

namespace pleat {
namespace detail {
inline namespace PLEAT_ISA {

template <class Function> bool report_to(const void* function, int done, int total) {
  Function& report = *static_cast<Function*>(const_cast<void*>(function));
  if constexpr (std::same_as<decltype(report(done, total)), void>) {
    report(done, total);
    return true;
  } else {
    return static_cast<bool>(report(done, total));
  }
}

}  // namespace PLEAT_ISA
}  // namespace detail

// Points to an object that is called with the steps done so far and their total. It may return false, to stop the run.
class progress_ref {
 public:
  [[gnu::always_inline]] constexpr progress_ref() = default;

  template <std::invocable<int, int> Function>
    requires std::is_object_v<Function>
  [[gnu::always_inline]] progress_ref(Function* function) : object_(function), report_(detail::report_to<Function>) {}

  [[gnu::always_inline]] explicit operator bool() const { return object_ != nullptr; }

  // Whether the run is to go on.
  [[gnu::always_inline]] bool report(int done, int total) const {
    return object_ == nullptr || report_(object_, done, total);
  }

 private:
  const void* object_ = nullptr;
  bool (*report_)(const void*, int, int) = nullptr;
};

struct steps {
  int count = 1;
  std::size_t memory = 0;  // The most bytes for a gradient's checkpoints; 0 for pleat's choice.
  int first = 0;           // What g.step() counts from.
  progress_ref progress{};
};

}  // namespace pleat

#include "../core/end.hpp"
