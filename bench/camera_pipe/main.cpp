// Times a camera pipeline on a mosaic made from the photograph.
#include "pipelines/photo.hpp"
#include "pipelines/variants.hpp"
#include "reference/camera_pipe.hpp"

extern "C" bench::twin halide_camera_pipe_argv;

namespace {

constexpr int black = 25, white = 1023;

// What a sensor would have recorded: one colour a pixel, in linear light, before white balance.
reference::array<std::uint16_t, 2> mosaic(int width, int height) {
  constexpr int colour_at[2][2] = {{1, 0}, {2, 1}};
  constexpr float sensitivity[] = {0.6f, 0.75f, 0.55f};
  reference::array<std::uint16_t, 2> raw({width, height});
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      const int c = colour_at[y % 2][x % 2];
      const float encoded = bench::photo_at(x, y, c);
      raw(x, y) = static_cast<std::uint16_t>(black + (white - black) * sensitivity[c] * encoded * encoded);
    }
  return raw;
}

}  // namespace

int main() {
  constexpr float warm[] = {1.6697f,  -0.2693f, -0.4004f, -42.4346f,  //
                            -0.3576f, 1.0615f,  1.5949f,  -37.1158f,  //
                            -0.2175f, -1.8751f, 6.9640f,  -26.6970f};
  constexpr float cool[] = {2.2997f,  -0.4478f, 0.1706f,  -39.0923f,  //
                            -0.3826f, 1.5906f,  -0.2080f, -25.4311f,  //
                            -0.0888f, -0.7344f, 2.2832f,  -20.0826f};
  constexpr float temperature = 3700, gamma = 2, contrast = 50, sharpness = 1;
  const auto raw = mosaic(2592, 1968);
  const reference::array<std::uint8_t, 3> out({2560, 1920, 3});
  const auto variants =
      bench::variants(bench::with_pleat::camera_pipe<bench::by_hand>, bench::with_pleat::camera_pipe<bench::automatic>,
                      bench::with_pleat::camera_pipe<bench::profiled>, halide_camera_pipe_argv, reference::camera_pipe,
                      raw, {warm, {4, 3}}, {cool, {4, 3}}, temperature, gamma, contrast, sharpness, black, white, out);
  // The last bit of a `pow` can move an entry of the tone curve by 1, which sharpening doubles.
  bench::measure({"images", "camera_pipe", variants, {.absolute = 2}});
}
