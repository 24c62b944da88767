// The gradients whose passes nvcc would not otherwise evaluate: of a sum over pairs, and of a long stencil.
#include "on_gpu.hpp"

using namespace pleat;

namespace {

constexpr void pulls(graph& g) {
  const axis i{g, "i"};
  const input<float, 1> place{g, "place"};
  const range j{g, "j", 0, place.extent(0)};
  const stage<float, 1> pull{g, "pull"};
  const auto span = place(j) - place(i);
  pull(i) = sum(j, span / sqrt(span * span + 1));
  g.output(pull);
}

constexpr void near_pulls(graph& g) {
  const axis i{g, "i"};
  const input<float, 1> place{g, "place"};
  const auto places = edge_clamp(place);
  const stage<float, 1> pull{g, "pull"};
  expr<float> total = 0;
  for (int k = -16; k <= 16; ++k) {
    const auto span = places(i + k) - place(i);
    total += span * span * span * (k + 17.5f);
  }
  pull(i) = total;
  g.output(pull);
}

constexpr int count = 70;

// Of the sum of the pulls, each times its place's number.
template <detail::definition_function Def> buffer<float, 1> slopes_at(buffer<float, 1>& place) {
  buffer<float, 1> weights{count}, slopes{count};
  for (int i = 0; i < count; ++i) weights(i) = static_cast<float>(i);
  tested::gradient<Def, "place">(view<float, 1>(place), view<float, 1>(weights), view<float, 1>(slopes));
  return slopes;
}

}  // namespace

TEST_CASE("the gradients of a sum over pairs and of a long stencil are those of plain loops") {
  tested::skip_if_absent();
  buffer<float, 1> place{count};
  for (int i = 0; i < count; ++i) place(i) = std::sin(static_cast<float>(i));

  std::vector<double> of_pairs(count), of_stencil(count);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < count; ++j) {
      const double share = i * std::pow(std::pow(place(j) - place(i), 2) + 1, -1.5);
      of_pairs[j] += share;
      of_pairs[i] -= share;
    }
    for (int k = -16; k <= 16; ++k) {
      const int j = std::clamp(i + k, 0, count - 1);
      const double share = i * 3 * std::pow(place(j) - place(i), 2) * (k + 17.5);
      of_stencil[j] += share;
      of_stencil[i] -= share;
    }
  }
  const buffer<float, 1> pairs = slopes_at<pulls>(place), stencil = slopes_at<near_pulls>(place);
  for (int i = 0; i < count; ++i) {
    CHECK(std::abs(pairs(i) - of_pairs[i]) < 1e-2);
    CHECK(std::abs(stencil(i) - of_stencil[i]) < 1);
  }
}
