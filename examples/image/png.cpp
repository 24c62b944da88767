// PNG files, through libpng.
#include <png.h>

#include <cerrno>
#include <cmath>
#include <cstring>
#include <utility>

#include "image/codecs.hpp"

namespace image {
namespace {

[[noreturn]] void throw_read_error(png_structp png, png_const_charp message) {
  if (std::feof(static_cast<std::FILE*>(png_get_io_ptr(png)))) throw std::runtime_error("the PNG file is truncated");
  throw std::runtime_error(std::string("the PNG file is damaged: ") + message);
}

[[noreturn]] void throw_write_error(png_structp png, png_const_charp message) {
  throw std::runtime_error(std::ferror(static_cast<std::FILE*>(png_get_io_ptr(png))) ? std::strerror(errno) : message);
}

// Warnings concern metadata that libpng goes on without.
void ignore_warning(png_structp, png_const_charp) {}

struct reader {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_read_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
  ~reader() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct writer {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_write_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
  ~writer() { png_destroy_write_struct(&png, &info); }
};

// Whatever the file holds, it arrives as 16-bit RGB or RGBA.
picture read_samples(png_structp png, png_infop info) {
  png_set_expand_16(png);
  png_set_gray_to_rgb(png);
  png_set_interlace_handling(png);
  png_read_update_info(png, info);

  picture photo(static_cast<int>(png_get_image_width(png, info)), static_cast<int>(png_get_image_height(png, info)),
                png_get_channels(png, info));
  std::vector<png_byte> bytes(2 * photo.samples.size());
  std::vector<png_bytep> rows(photo.height);
  for (int y = 0; y < photo.height; ++y) rows[y] = &bytes[y * png_get_rowbytes(png, info)];
  png_read_image(png, rows.data());

  const png_byte* sample = bytes.data();
  for (int y = 0; y < photo.height; ++y)
    for (int x = 0; x < photo.width; ++x)
      for (int plane = 0; plane < photo.planes; ++plane, sample += 2)
        photo(x, y, plane) = static_cast<float>(png_get_uint_16(sample)) / 65535;
  return photo;
}

// libpng drops a profile with most faults, but gives up on the whole file for one of the wrong length.
bool has_right_length(const std::vector<std::uint8_t>& profile) {
  constexpr std::size_t header_size = 132, version_at = 8;
  return profile.size() >= header_size && png_get_uint_32(profile.data()) == profile.size() &&
         (profile[version_at] < 4 || profile.size() % 4 == 0);
}

void write_samples(png_structp png, const picture& photo) {
  const float white = photo.bit_depth == 16 ? 65535 : 255;
  std::vector<png_byte> row;
  for (int y = 0; y < photo.height; ++y) {
    row.clear();
    for (int x = 0; x < photo.width; ++x)
      for (int plane = 0; plane < photo.planes; ++plane) {
        const long level = std::lround(white * std::fmin(std::fmax(photo(x, y, plane), 0.0f), 1.0f));
        if (photo.bit_depth == 16) row.push_back(static_cast<png_byte>(level >> 8));
        row.push_back(static_cast<png_byte>(level));
      }
    png_write_row(png, row.data());
  }
}

}  // namespace

picture decode_png(std::FILE* file) {
  const reader state;
  const auto [png, info] = std::pair(state.png, state.info);
  png_init_io(png, file);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // libpng's own limit would be reported as damage.
  png_read_info(png, info);
  require_sane_size(png_get_image_width(png, info), png_get_image_height(png, info));
  const bool deep = png_get_bit_depth(png, info) == 16;
  const bool colour = (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0;

  picture photo = read_samples(png, info);
  png_read_end(png, info);
  photo.bit_depth = deep ? 16 : 8;
  png_get_gAMA(png, info, &photo.gamma);

  png_charp name = nullptr;
  png_bytep profile = nullptr, exif = nullptr;
  png_uint_32 profile_size = 0, exif_size = 0;
  int compression = 0;
  if (colour) png_get_iCCP(png, info, &name, &compression, &profile, &profile_size);
  photo.profile.assign(profile, profile + profile_size);
  png_get_eXIf_1(png, info, &exif_size, &exif);
  return upright(std::move(photo), {exif, exif_size});
}

void encode_png(const picture& photo, std::FILE* file) {
  const writer state;
  const auto [png, info] = std::pair(state.png, state.info);
  png_init_io(png, file);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_benign_errors(png, 1);  // A profile that libpng dislikes is dropped, not fatal.
  png_set_IHDR(png, info, photo.width, photo.height, photo.bit_depth,
               photo.planes == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (has_right_length(photo.profile))
    png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, photo.profile.data(), photo.profile.size());
  else if (photo.gamma != 0)
    png_set_gAMA(png, info, photo.gamma);
  png_write_info(png, info);
  write_samples(png, photo);
  png_write_end(png, info);
}

}  // namespace image
