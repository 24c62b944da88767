// Opens image files, picking the codec by content.
#include "image/image.hpp"

#include <cerrno>
#include <cstring>
#include <memory>
#include <string_view>

#include "image/codecs.hpp"

namespace image {
namespace {

namespace fs = std::filesystem;

struct file_closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using file_handle = std::unique_ptr<std::FILE, file_closer>;

[[noreturn]] void throw_errno() { throw std::runtime_error(std::strerror(errno)); }

file_handle open(const fs::path& path, const char* mode) {
  file_handle file(std::fopen(path.string().c_str(), mode));
  if (!file) throw_errno();
  return file;
}

// By content, since downloads are often misnamed.
picture decode(std::FILE* file) {
  char bytes[4];
  const std::string_view magic(bytes, std::fread(bytes, 1, sizeof bytes, file));
  if (std::ferror(file) || std::fseek(file, 0, SEEK_SET) != 0) throw_errno();
  if (magic.empty()) throw std::runtime_error("the file is empty");
  if (magic == "\x89PNG") return decode_png(file);
  if (magic.starts_with("\xff\xd8\xff")) return decode_jpeg(file);
  throw std::runtime_error("not a PNG or JPEG file; save it as one of those");
}

}  // namespace

picture read(const fs::path& path) try {
  return decode(open(path, "rb").get());
} catch (const std::runtime_error& error) {
  throw std::runtime_error("cannot read " + path.string() + ": " + error.what());
}

void write_png(const picture& photo, const fs::path& path) {
  const fs::path draft = path.string() + ".partial";
  try {
    file_handle file = open(draft, "wb");
    encode_png(photo, file.get());
    if (std::fclose(file.release()) != 0) throw_errno();
    std::error_code failure;
    fs::rename(draft, path, failure);
    if (failure) throw std::runtime_error(failure.message());
  } catch (const std::exception& error) {
    std::remove(draft.string().c_str());
    throw std::runtime_error("cannot write " + path.string() + ": " + error.what());
  }
}

}  // namespace image
