// Prints a report's first line, and then why another definition is refused.
#include <iostream>
#include <string>

#include <pleat/inspect.hpp>

namespace {

template <bool HasOutput> constexpr void doubled(pleat::graph& g) {
  const pleat::axis x{g, "x"};
  const pleat::input<float, 1> in{g, "in"};
  const pleat::stage<float, 1> out{g, "out"};
  out(x) = 2 * in(x);
  if (HasOutput) g.output(out);
}

}  // namespace

int main() {
  const std::string loops = pleat::cpu_report(pleat::pipeline<doubled<true>>).loop_nest();
  std::cout << loops.substr(0, loops.find('\n')) << "; ";
  try {
    pleat::gpu_report(pleat::pipeline<doubled<false>>);
  } catch (const pleat::error& e) {
    std::cout << e.what() << '\n';
  }
}
