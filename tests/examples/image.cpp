// Files as people save them give the right picture, and bad ones a message with the cause.
#include "image/image.hpp"

#include <array>
#include <cmath>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>

#include "files.hpp"

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;

namespace {

using quadrants = std::array<float, 4>;  // As data/README.md lists them.
constexpr quadrants red{200, 40, 40, 220}, green{40, 200, 40, 220}, blue{40, 40, 200, 220};
constexpr quadrants grey{0, 85, 170, 255}, alpha{255, 170, 85, 0};

void check_card(const std::filesystem::path& path, const std::vector<quadrants>& planes, float white = 255) {
  CAPTURE(path);
  const image::picture photo = image::read(path);
  REQUIRE(photo.width == 47);
  REQUIRE(photo.height == 31);
  REQUIRE(photo.planes == std::ssize(planes));
  const float loss = path.extension() == ".jpg" ? 3 : 0.01f;
  for (int plane = 0; plane < photo.planes; ++plane)
    for (int corner = 0; corner < 4; ++corner)
      CHECK_THAT(white * photo(corner % 2 * 46, corner / 2 * 30, plane), WithinAbs(planes[plane][corner], loss));
}

void check_refused(const std::filesystem::path& path, const std::string& cause) {
  CHECK_THROWS_WITH(image::read(path), ContainsSubstring(path.string()) && ContainsSubstring(cause));
}

}  // namespace

TEST_CASE("colour files are read, however they are stored") {
  for (const char* name : {"rgb.png", "palette.png", "interlaced.png", "rgb_16_bit.png", "baseline.jpg",
                           "progressive.jpg", "cmyk.jpg", "ycck.jpg"})
    check_card(card(name), {red, green, blue});
}

TEST_CASE("grey files become RGB") {
  for (const char* name : {"grey.png", "grey_2_bit.png", "grey.jpg"}) check_card(card(name), {grey, grey, grey});
}

TEST_CASE("transparency becomes a fourth plane") {
  check_card(card("alpha.png"), {red, green, blue, alpha});
  check_card(card("palette_alpha.png"), {red, green, blue, alpha});
  check_card(card("grey_alpha.png"), {grey, grey, grey, alpha});
}

TEST_CASE("all 16 bits are read") {
  constexpr quadrants levels{1, 258, 40000, 65534};
  check_card(card("grey_16_bit.png"), {levels, levels, levels}, 65535);
}

TEST_CASE("every Exif orientation is put upright") {
  for (int n = 2; n <= 8; ++n) check_card(card("orientation_" + std::to_string(n) + ".jpg"), {red, green, blue});
  check_card(card("orientation_6.png"), {red, green, blue});
}

TEST_CASE("Exif that points outside itself is ignored") {
  const scratch_folder folder;
  std::string bytes = contents_of(card("orientation_6.jpg"));
  bytes.replace(bytes.find("Exif") + 10, 4, "\xff\xff\xff\xff");
  CHECK(image::read(folder.add("photo.jpg", bytes)).width == 31);
}

TEST_CASE("the content decides the format, not the name") {
  const scratch_folder folder;
  check_card(folder.add("misnamed.jpg", contents_of(card("rgb.png"))), {red, green, blue});
}

TEST_CASE("bytes after the picture, as in a phone's motion photo, are ignored") {
  const scratch_folder folder;
  check_card(folder.add("motion.jpg", contents_of(card("baseline.jpg")) + "ftypmp42"), {red, green, blue});
}

TEST_CASE("a file that is no picture is refused with the cause") {
  const scratch_folder folder;
  check_refused(folder.path / "absent.png", "No such file");
  check_refused(folder.path, "Is a directory");
  check_refused(folder.add("empty.png", ""), "empty");
  check_refused(folder.add("page.jpg", "<html>"), "not a PNG or JPEG");
  check_refused(card("other.gif"), "not a PNG or JPEG");
}

TEST_CASE("an absurd size is refused with the numbers") {
  check_refused(card("huge.png"), "too large: 2000000 x 1000000");
  check_refused(card("huge.jpg"), "too large: 65000 x 65000");
}

TEST_CASE("a file cut short anywhere is refused as truncated") {
  const scratch_folder folder;
  const std::string whole = contents_of(card(GENERATE("rgb.png", "interlaced.png", "baseline.jpg", "progressive.jpg")));
  for (std::size_t size = 4; size < whole.size(); ++size) {
    CAPTURE(size, whole.size());
    check_refused(folder.add("cut", whole.substr(0, size)), "truncated");
  }
}

TEST_CASE("a file with a piece missing is refused as damaged") {
  const scratch_folder folder;
  std::string png = contents_of(card("rgb.png")), jpeg = contents_of(card("baseline.jpg"));
  check_refused(folder.add("photo.png", png.erase(png.find("IDAT") + 20, 4)), "damaged");
  check_refused(folder.add("photo.jpg", jpeg.erase(jpeg.size() - 60, 58)), "damaged");
}

TEST_CASE("writing keeps samples, depth and colour space") {
  const scratch_folder folder;
  const image::picture photo = image::read(card(GENERATE("alpha.png", "grey_16_bit.png", "profile.jpg", "linear.png")));
  image::write_png(photo, folder.path / "copy.png");
  const image::picture copy = image::read(folder.path / "copy.png");
  CHECK(copy.samples == photo.samples);
  CHECK(copy.bit_depth == photo.bit_depth);
  CHECK(copy.profile == photo.profile);
  CHECK(copy.gamma == photo.gamma);
  CHECK(folder.file_count() == 1);
}

TEST_CASE("the colour space is read") {
  CHECK(image::read(card("profile.jpg")).profile.size() == 588);
  CHECK(image::read(card("linear.png")).gamma == 1);
}

TEST_CASE("a malformed profile does not stop a picture being written") {
  const scratch_folder folder;
  image::picture photo = image::read(card("rgb.png"));
  photo.profile.assign(200, 7);
  image::write_png(photo, folder.path / "copy.png");
  check_card(folder.path / "copy.png", {red, green, blue});
}

TEST_CASE("samples out of range are clamped on writing") {
  const scratch_folder folder;
  image::picture photo(1, 1, 3);
  photo.samples = {-0.5f, 1.5f, NAN};
  image::write_png(photo, folder.path / "dot.png");
  CHECK(image::read(folder.path / "dot.png").samples == std::vector<float>{0, 1, 0});
}

TEST_CASE("a failed write names the cause and leaves the folder as it was") {
  const scratch_folder folder;
  CHECK_THROWS_WITH(image::write_png({1, 1, 3}, folder.path / "absent" / "dot.png"),
                    ContainsSubstring("absent/dot.png: No such file"));
  const auto earlier = folder.add("earlier.png", "earlier");
  CHECK_THROWS_WITH(image::write_png({0, 0, 3}, earlier), ContainsSubstring("cannot write"));
  CHECK(contents_of(earlier) == "earlier");
  CHECK(folder.file_count() == 1);
}
