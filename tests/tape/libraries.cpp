// Tests of tapes that are shared with plug-ins. This program exports no symbols to them.
#include <dlfcn.h>

#include <thread>

#include "plugin/plugin.hpp"
#include "support.hpp"

namespace {

class plugin : public plugin_functions {
 public:
  explicit plugin(const char* path) : plugin_functions{}, handle_(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    REQUIRE(handle_ != nullptr);
    reinterpret_cast<void (*)(plugin_functions&)>(dlsym(handle_, "get_functions"))(*this);
  }
  plugin(const plugin&) = delete;
  ~plugin() { dlclose(handle_); }

 private:
  void* handle_;
};

TEST_CASE("a plug-in records on its caller's tape") {
  const plugin library(PLUGIN_PATH);
  ad::tape<double> tape;
  const real x = tape.input(3);
  const ad::var<int> n = tape.input<int>(5);
  CHECK(gradient_of(tape, library.square(x) + x, x) == numbers{7});
  CHECK(gradient_of(tape, library.tripled_by_rule(x) * library.square_of_integer(n), x, n) == numbers{75, 90});
  CHECK(ad::gradient<float>([&](const auto& v) { return library.square_of_float(v[0]) + v[0]; }, {3})[0] == 7);
  CHECK(ad::hessian([&](const auto& v) { return library.square_of_dual(v[0]) * v[0]; }, {3})[0][0] == 18);
  const auto both = [&](const auto& v) { return std::vector{library.square(v[0]), library.tripled_by_rule(v[0])}; };
  CHECK(ad::jacobian(both, {3}) == std::vector<numbers>{{6}, {3}});
}

TEST_CASE("a plug-in's tape records its caller and other plug-ins") {
  const plugin first(PLUGIN_PATH);
  const plugin second(OTHER_PLUGIN_PATH);
  CHECK(first.slope_of([](const real& x) -> real { return x * x; }, 2) == 12);
  CHECK(first.slope_of(second.square, 2) == 12);

  ad::tape<double> own;
  const real w = own.input(4);
  for (int round = 0; round < 2; ++round) {
    const auto tape = first.make_tape();
    const real x = tape->input(3);
    CHECK(gradient_of(*tape, second.square(x) + first.square(w) * x, x) == numbers{22});
  }
  CHECK(gradient_of(own, second.square(w) + first.square(w), w) == numbers{16});
}

TEST_CASE("a plug-in may be closed before the sweep") {
  ad::tape<double> tape;
  const real x = tape.input(3);
  const real y = [&] {
    const plugin library(PLUGIN_PATH);
    return library.tripled_by_rule(library.square(x));
  }();
  CHECK(gradient_of(tape, y + x, x) == numbers{19});
}

TEST_CASE("a plug-in on another thread drops no derivative") {
  const plugin library(PLUGIN_PATH);
  ad::tape<double> tape;
  const real x = tape.input(3);
  real y;
  std::thread([&] { y = library.square(x); }).join();
  check_throws([&] { tape.backward(y + x); }, "on another thread");
}

}  // namespace
