// JPEG files, through libjpeg-turbo.
#include <cstdio>  // Before libjpeg's headers, which use FILE without declaring it.
#include <cstdlib>
#include <cstring>
#include <utility>

#include <jpeglib.h>

#include <jerror.h>

#include "image/codecs.hpp"

namespace image {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1, profile_marker = JPEG_APP0 + 2;

[[noreturn]] void throw_error(j_common_ptr jpeg) {
  char message[JMSG_LENGTH_MAX];
  jpeg->err->format_message(jpeg, message);
  throw std::runtime_error(std::string("the JPEG file is damaged or of an unsupported kind: ") + message);
}

// libjpeg only warns of lost data, and paints the gap grey. Its other warnings are quirks that cameras commonly have.
void throw_if_data_is_lost(j_common_ptr jpeg, int /*level*/) {
  const int code = jpeg->err->msg_code;
  if (code == JWRN_JPEG_EOF) throw std::runtime_error("the JPEG file is truncated");
  if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC) throw_error(jpeg);
}

struct decompressor : jpeg_decompress_struct {
  jpeg_error_mgr errors;

  decompressor() : jpeg_decompress_struct{}, errors{} {
    err = jpeg_std_error(&errors);
    errors.error_exit = throw_error;
    errors.emit_message = throw_if_data_is_lost;
    jpeg_create_decompress(this);
  }
  ~decompressor() { jpeg_destroy_decompress(this); }
};

// CMYK is converted as ideal inks would print. Adobe's files, which are nearly all of them, store it inverted.
picture read_samples(decompressor& jpeg) {
  const bool inks = jpeg.out_color_space == JCS_CMYK;
  if (!inks) jpeg.out_color_space = JCS_RGB;
  const auto light = [inverted = inks && !jpeg.saw_Adobe_marker](JSAMPLE sample) {
    return static_cast<float>(inverted ? 255 - sample : sample) / 255;
  };

  jpeg_start_decompress(&jpeg);
  picture photo(static_cast<int>(jpeg.output_width), static_cast<int>(jpeg.output_height), 3);
  std::vector<JSAMPLE> row(photo.width * jpeg.output_components);
  for (int y = 0; y < photo.height; ++y) {
    JSAMPLE* pixel = row.data();
    jpeg_read_scanlines(&jpeg, &pixel, 1);
    for (int x = 0; x < photo.width; ++x, pixel += jpeg.output_components)
      for (int plane = 0; plane < 3; ++plane) photo(x, y, plane) = light(pixel[plane]) * (inks ? light(pixel[3]) : 1);
  }
  return photo;
}

std::vector<std::uint8_t> profile_of(decompressor& jpeg) {
  JOCTET* bytes = nullptr;
  unsigned size = 0;
  if (jpeg.num_components != 3 || !jpeg_read_icc_profile(&jpeg, &bytes, &size)) return {};
  std::vector<std::uint8_t> profile(bytes, bytes + size);
  std::free(bytes);
  return profile;
}

std::span<const std::uint8_t> exif_of(const decompressor& jpeg) {
  for (jpeg_saved_marker_ptr saved = jpeg.marker_list; saved != nullptr; saved = saved->next)
    if (saved->marker == exif_marker && saved->data_length > 6 && std::memcmp(saved->data, "Exif", 4) == 0)
      return {saved->data + 6, saved->data_length - 6};
  return {};
}

}  // namespace

picture decode_jpeg(std::FILE* file) {
  decompressor jpeg;
  jpeg_stdio_src(&jpeg, file);
  jpeg_save_markers(&jpeg, exif_marker, 0xffff);
  jpeg_save_markers(&jpeg, profile_marker, 0xffff);
  jpeg_read_header(&jpeg, TRUE);
  require_sane_size(jpeg.image_width, jpeg.image_height);

  picture photo = read_samples(jpeg);
  photo.profile = profile_of(jpeg);
  return upright(std::move(photo), exif_of(jpeg));
}

}  // namespace image
