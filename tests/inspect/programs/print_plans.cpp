// Prints the reports of the gallery and of random programs, with and without schedules, on several targets.
// tools/compare_plans compares those of two commits.
#include <iostream>

#include <pleat/inspect.hpp>

#include "gallery/bilateral_grid.hpp"
#include "gallery/blur.hpp"
#include "gallery/camera_pipe.hpp"
#include "gallery/conv_layer.hpp"
#include "gallery/deblur.hpp"
#include "gallery/harris.hpp"
#include "gallery/heat.hpp"
#include "gallery/hist.hpp"
#include "gallery/iir_blur.hpp"
#include "gallery/lattice_boltzmann.hpp"
#include "gallery/local_laplacian.hpp"
#include "gallery/matmul.hpp"
#include "gallery/multigrid.hpp"
#include "gallery/nl_means.hpp"
#include "gallery/optical_flow.hpp"
#include "gallery/resize.hpp"
#include "gallery/stencil_chain.hpp"
#include "gallery/unsharp.hpp"
#include "gallery/wave.hpp"
#include "support/random/reversed.hpp"

using namespace support;

namespace {

constexpr machine sse{.vector_bytes = 16};
constexpr machine avx2{.vector_bytes = 32, .has_fma = true, .permuted_bytes = 4};
constexpr machine avx512{.vector_bytes = 64, .has_fma = true, .permuted_bytes = 1};

void print_report(const std::string& title, program& p) {
  std::cout << "#### " << title << '\n';
  try {
    const pleat::report all(texts_of(p.target.is_gpu ? gpu_pass_results(p) : cpu_pass_results(p)));
    std::cout << all.graph() << all.loop_nest() << all.explain() << all.instructions();
  } catch (const pleat::error& refusal) {
    std::cout << refusal.what() << '\n';
  }
}

void print_gallery(const std::string& name, definition_function define) {
  enum class variant { by_hand, automatic, gradient };
  for (const machine& target : {sse, avx2, avx512, any_gpu})
    for (const variant how : {variant::by_hand, variant::automatic, variant::gradient}) {
      pleat::graph g{target};
      define(g);
      program& p = pleat::detail::access::program_of(g);
      if (how == variant::automatic) p.directives.clear();
      if (how == variant::gradient) turn_into_gradient(p, {{pleat::detail::argument_id{0}, false}}, false);
      print_report(name, p);
    }
}

void print_random(int seed) {
  choices pick(seed);
  const machine target = pick.one_in(3) ? any_gpu : random_cpu(pick);
  const bool is_gradient = pick.one_in(3);
  const model::pipeline written =
      is_gradient ? model::random_pipeline(pick, model::purpose::gradient) : model::random_pipeline(pick);
  program p = model::program_for(written, target);
  if (is_gradient) reverse(p, model::random_wanted(pick), pick.one_in(8));
  if (!p.refused() && pick.one_in(2)) add_random_schedule(p, pick);
  print_report("seed " + std::to_string(seed), p);
}

}  // namespace

int main() {
#define PRINT(name) print_gallery(#name, gallery::name);
  // clang-format off
  PRINT(bilateral_grid) PRINT(blur) PRINT(camera_pipe) PRINT(conv_layer) PRINT(deblur) PRINT(harris) PRINT(heat)
  PRINT(hist) PRINT(iir_blur) PRINT(lattice_boltzmann) PRINT(local_laplacian) PRINT(matmul) PRINT(multigrid)
  PRINT(nl_means) PRINT(optical_flow) PRINT(resize) PRINT(stencil_chain) PRINT(unsharp) PRINT(wave_step)
      // clang-format on
      for (int seed = 0; seed < 1500; ++seed) print_random(seed);
}
