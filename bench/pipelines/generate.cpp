// Compiles a Halide twin, or the runtime that they share, to an object file for this processor.
#include <cstdio>
#include <map>
#include <string>

#include "bilateral_grid/twin.hpp"
#include "blur/twin.hpp"
#include "camera_pipe/twin.hpp"
#include "harris/twin.hpp"
#include "heat/twin.hpp"
#include "hist/twin.hpp"
#include "iir_blur/twin.hpp"
#include "local_laplacian/twin.hpp"
#include "matmul/twin.hpp"
#include "stencil_chain/twin.hpp"
#include "unsharp/twin.hpp"

int main(int argc, char** argv) try {
  const std::map<std::string, twins::twin (*)()> definitions = {
      {"bilateral_grid", twins::bilateral_grid},
      {"blur", twins::blur},
      {"camera_pipe", twins::camera_pipe},
      {"harris", twins::harris},
      {"heat", twins::heat},
      {"hist", twins::hist},
      {"iir_blur", twins::iir_blur},
      {"local_laplacian", twins::local_laplacian},
      {"matmul", twins::matmul},
      {"stencil_chain", twins::stencil_chain},
      {"unsharp", twins::unsharp},
  };
  const std::string name = argc == 2 ? argv[1] : "", function = "halide_" + name;
  const Halide::Target host = Halide::get_host_target();
  if (name == "runtime") {
    Halide::compile_standalone_runtime(function + ".o", host);
  } else if (definitions.contains(name)) {
    auto [arguments, output] = definitions.at(name)();
    output.compile_to_object(function + ".o", arguments, function, host.with_feature(Halide::Target::NoRuntime));
  } else {
    std::fputs("Usage: generate_twin <workload>|runtime\nWrites halide_<workload>.o in the current folder.\n", stderr);
    return 2;
  }
} catch (const Halide::Error& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
