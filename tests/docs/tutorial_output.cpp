// The tutorial's program prints and draws what its page shows.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>

#include "image/image.hpp"

namespace fs = std::filesystem;

static std::string contents_of(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

TEST_CASE("the tutorial prints and draws what its page shows") {
  const fs::path folder = "tutorial_output";
  fs::remove_all(folder);
  fs::create_directory(folder);
  REQUIRE(std::system("cd tutorial_output && '" TUTORIAL_PROGRAM "' >printed") == 0);
  CHECK_THAT(contents_of(MANUAL "/tutorial.md"),
             Catch::Matchers::ContainsSubstring("```text\n" + contents_of(folder / "printed") + "```"));

  for (const fs::path& path : fs::directory_iterator(MANUAL "/pictures")) {
    CAPTURE(path);
    const image::picture shown = image::read(path), drawn = image::read(folder / path.filename());
    // Instruction sets may round a sample to either side.
    const bool are_alike =
        std::ranges::equal(shown.samples, drawn.samples, [](float a, float b) { return std::abs(a - b) < 1.5f / 255; });
    CHECK(are_alike);
  }
}
