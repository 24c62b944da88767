#include "linked.hpp"

void linked::run_in_cpp_file(pleat::view<const float, 1> in, pleat::view<float, 1> out) {
  pleat::pipeline<two_steps>(in, out);
}
