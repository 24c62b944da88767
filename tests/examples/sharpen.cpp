// The demo program, run from a shell as its users run it.
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>

#include "files.hpp"
#include "image/image.hpp"

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Matches;
using Catch::Matchers::WithinAbs;

namespace {

struct outcome {
  int status;
  std::string out, err;
};

std::string in_quotes(const std::filesystem::path& path) { return "'" + path.string() + "'"; }

outcome sharpen_in(const scratch_folder& folder, const std::string& arguments) {
  const scratch_folder logs;
  const std::string command = "cd " + in_quotes(folder.path) + " && " + in_quotes(SHARPEN_PROGRAM) + " " + arguments +
                              " >" + in_quotes(logs.path / "out") + " 2>" + in_quotes(logs.path / "err");
  const int status = std::system(command.c_str());
  REQUIRE(WIFEXITED(status));
  return {WEXITSTATUS(status), contents_of(logs.path / "out"), contents_of(logs.path / "err")};
}

image::picture sharpened(const image::picture& photo) {
  const scratch_folder folder;
  image::write_png(photo, folder.path / "in.png");
  REQUIRE(sharpen_in(folder, "in.png out.png").status == 0);
  return image::read(folder.path / "out.png");
}

double edge_energy(const image::picture& photo) {
  double sum = 0;
  for (int y = 0; y < photo.height; ++y)
    for (int x = 1; x < photo.width; ++x) {
      const double step = photo(x, y, 1) - photo(x - 1, y, 1);
      sum += step * step;
    }
  return sum;
}

}  // namespace

TEST_CASE("with no arguments, sharpen works on the bundled photograph and prints the time and the path") {
  const scratch_folder folder;
  const outcome run = sharpen_in(folder, "");
  REQUIRE(run.status == 0);
  const auto written = std::filesystem::canonical(folder.path / "astronaut-sharpened.png");
  CHECK_THAT(run.out, Matches("Sharpened 512 x 512 pixels in [0-9.]+ ms\n.*\n") && ContainsSubstring(written.string()));
  CHECK(edge_energy(image::read(written)) > 1.5 * edge_energy(image::read(BUNDLED_PHOTO)));
}

TEST_CASE("sharpen keeps a user's size, depth and transparency, and leaves flat areas as they are") {
  const scratch_folder folder;
  const auto input = card(GENERATE("alpha.png", "palette.png", "grey.png", "grey_16_bit.png", "progressive.jpg"));
  CAPTURE(input);
  REQUIRE(sharpen_in(folder, in_quotes(input) + " 'my copy.png'").status == 0);
  const image::picture before = image::read(input), after = image::read(folder.path / "my copy.png");
  REQUIRE(after.width == before.width);
  REQUIRE(after.height == before.height);
  REQUIRE(after.planes == before.planes);
  CHECK(after.bit_depth == before.bit_depth);
  const double slack = input.extension() == ".jpg" ? 1.5 / 255 : 0;  // Compression leaves no area quite flat.
  for (int plane = 0; plane < after.planes; ++plane)
    for (int x : {0, after.width - 1}) CHECK_THAT(after(x, 0, plane), WithinAbs(before(x, 0, plane), slack));
}

TEST_CASE("sharpen does not brighten a flat grey") {
  image::picture flat(20, 12, 3);
  flat.bit_depth = GENERATE(8, 16);
  const int level = GENERATE(0, 1, 200, 255);
  CAPTURE(flat.bit_depth, level);
  std::ranges::fill(flat.samples, static_cast<float>(level) / 255);
  for (const float sample : sharpened(flat).samples) REQUIRE(std::lround(sample * 65535) == level * 257);
}

TEST_CASE("colours that cannot be seen put no rim round a cut-out") {
  // A grey disc with a soft edge, on a surround that is wholly transparent.
  const float hidden = GENERATE(0.0f, 1.0f);
  image::picture cut_out(32, 32, 4);
  for (int y = 0; y < 32; ++y)
    for (int x = 0; x < 32; ++x) {
      const auto distance = static_cast<float>(std::hypot(x - 16, y - 16));
      cut_out(x, y, 3) = std::clamp((10 - distance) / 2, 0.0f, 1.0f);
      for (int c = 0; c < 3; ++c) cut_out(x, y, c) = distance < 10 ? 120.0f / 255 : hidden;
    }
  const image::picture after = sharpened(cut_out);
  for (std::size_t i = 0; i < after.samples.size(); ++i)
    REQUIRE(std::lround(255 * after.samples[i]) == std::lround(255 * cut_out.samples[i]));
}

TEST_CASE("sharpen names the cause of a failure and writes nothing") {
  const scratch_folder folder;
  folder.add("good.png", contents_of(card("rgb.png")));
  folder.add("cut.png", contents_of(card("rgb.png")).substr(0, 100));
  folder.add("cut.jpg", contents_of(card("baseline.jpg")).substr(0, 680));
  folder.add("other.gif", contents_of(card("other.gif")));
  const auto files_before = folder.file_count();

  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"absent.png", "cannot read absent.png: No such file"},
      {"cut.png", "cannot read cut.png: the PNG file is truncated"},
      {"cut.jpg out.png", "cannot read cut.jpg: the JPEG file is truncated"},
      {"other.gif", "cannot read other.gif: not a PNG or JPEG"},
      {"good.png absent/out.png", "cannot write absent/out.png: No such file"},
      {"good.png out.jpg", "end its name in .png"},
      {"good.png out.png extra.png", "Usage: sharpen"},
      {"--radius", "Usage: sharpen"},
  }));
  CAPTURE(arguments);
  const outcome run = sharpen_in(folder, arguments);
  CHECK(run.status != 0);
  CHECK_THAT(run.err, ContainsSubstring(message));
  CHECK(run.out.empty());
  CHECK(folder.file_count() == files_before);
}

TEST_CASE("sharpen explains itself when asked") {
  const scratch_folder folder;
  const outcome run = sharpen_in(folder, "--help");
  CHECK(run.status == 0);
  CHECK_THAT(run.out, ContainsSubstring("Usage: sharpen"));
  CHECK(folder.file_count() == 0);
}
