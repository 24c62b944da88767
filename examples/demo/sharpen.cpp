// The demo: sharpens a photograph with an unsharp mask.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string_view>
#include <vector>

#include <pleat/pleat.hpp>

#include "demo/sharpening.hpp"
#include "image/image.hpp"

namespace {

namespace fs = std::filesystem;

constexpr const char* usage =
    "Usage: sharpen [photo.png|photo.jpg] [output.png]\n"
    "Sharpens a photograph, by default the bundled one, into <its name>-sharpened.png in the current folder.\n";

// Returns the time that the pipeline took. Alpha is left as it is.
std::chrono::duration<double, std::milli> sharpen(image::picture& photo) {
  const int width = photo.width;
  const int height = photo.height;
  const pleat::view<const float, 3> colour{photo.samples.data(), {width, height, 3}};
  const std::vector<float> opaque_row(width, 1);
  pleat::view<const float, 2> alpha{opaque_row.data(), {width, height}, {1, 0}};
  if (photo.planes == 4) alpha = {&photo(0, 0, 3), {width, height}};
  pleat::buffer<float, 3> sharp{colour.region()};

  const auto start = std::chrono::steady_clock::now();
  pleat::pipeline<demo::sharpening>(colour, alpha, sharp);
  const auto end = std::chrono::steady_clock::now();

  std::copy_n(sharp.data(), photo.index(0, 0, 3), photo.samples.data());
  return end - start;
}

}  // namespace

int main(int argc, char** argv) try {
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    if (i <= 2 && !argument.starts_with('-')) continue;
    const bool asked = argument == "-h" || argument == "--help";
    std::fputs(usage, asked ? stdout : stderr);
    return asked ? 0 : 2;
  }
  const fs::path input = argc > 1 ? argv[1] : BUNDLED_PHOTO;
  const fs::path output = argc > 2 ? argv[2] : input.stem().string() + "-sharpened.png";
  if (output.extension() != ".png" && output.extension() != ".PNG")
    throw std::runtime_error("cannot write " + output.string() + ": the output is a PNG, so end its name in .png");

  image::picture photo = image::read(input);
  const double milliseconds = sharpen(photo).count();
  image::write_png(photo, output);
  std::printf("Sharpened %d x %d pixels in %.2f ms\nWrote %s\n", photo.width, photo.height, milliseconds,
              fs::absolute(output).string().c_str());
  return 0;
} catch (const std::bad_alloc&) {
  std::fputs("sharpen: there is not enough memory for a picture of this size\n", stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sharpen: %s\n", error.what());
  return 1;
}
