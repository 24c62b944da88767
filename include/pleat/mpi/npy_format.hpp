// The header of a NumPy .npy file.
#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "../core/compound.hpp"
#include "../core/message.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// An element as NumPy sees it. The numbers of any other compound than a complex one lie along one more axis.
struct npy_element {
  char kind;
  int number_bytes;
  int numbers;

  bool has_axis() const { return numbers > 1 && kind != 'c'; }
  std::string type() const { return kind + std::to_string(number_bytes * (kind == 'c' ? 2 : 1)); }
};

template <class T> constexpr npy_element npy_element_of() {
  using Number = first_number_of<T>;
  static_assert(numbers_of<T>.has_one_type() && is_packed<T> && format_of<Number> != float_format::brain,
                "pleat: a .npy file holds numbers of one type, and no bfloat16; cast them in a pipeline first");
  const bool is_real = std::floating_point<Number> || short_float<Number>;
  char kind = is_real ? 'f' : std::same_as<Number, bool> ? 'b' : std::is_signed_v<Number> ? 'i' : 'u';
  if constexpr (compound_of_kind<T, compound_kind::complex>) kind = 'c';
  return {kind, sizeof(Number), numbers_of<T>.count};
}

struct npy_header {
  std::string type;  // Without its byte order.
  bool is_big_endian = false;
  bool has_fortran_order = false;
  std::vector<int64> shape = {};
  int64 data_offset = 0;
};

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr int64 most_npy_header_bytes = 1 << 16;

inline std::string tuple_of(const std::vector<int64>& shape) {
  std::string words = "(";
  for (const int64 extent : shape) words += (words.size() > 1 ? ", " : "") + std::to_string(extent);
  return words + (shape.size() == 1 ? ",)" : ")");
}

// Of version 1, in C's order.
inline std::string npy_header_for(const npy_element& held, const std::vector<int64>& shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t before_dictionary = 10;
  std::string dictionary = std::string("{'descr': '") + (held.number_bytes == 1 ? '|' : '<') + held.type();
  dictionary += "', 'fortran_order': False, 'shape': " + tuple_of(shape) + ", }";
  dictionary.append(alignment - 1 - (before_dictionary + dictionary.size()) % alignment, ' ');
  dictionary += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(dictionary.size() % 256),
                                     static_cast<char>(dictionary.size() / 256)};
  return std::string(npy_magic) + std::string(version_and_length, 4) + dictionary;
}

// Reads the first bytes of a file.
class npy_header_reader {
 public:
  npy_header_reader(std::string_view bytes, const char* path) : bytes_(bytes), path_(path) {}

  npy_header run() {
    if (bytes_.starts_with("PK"))
      fail("'%s' is a zip archive, as .npz files are; save one array with numpy.save", path_);
    if (!bytes_.starts_with(npy_magic) || bytes_.size() < 12) fail("'%s' is not a .npy file", path_);
    const int version = byte_at(6);
    if (version < 1 || version > 3) fail("'%s' is a .npy file of version %d, but pleat reads 1 to 3", path_, version);
    const int start = version == 1 ? 10 : 12;
    int64 length = 0;
    for (int at = start - 1; at >= 8; --at) length = length * 256 + byte_at(at);
    if (start + length > static_cast<int64>(bytes_.size())) fail_for("is cut short, or is longer than 65536 bytes");
    dictionary_ = bytes_.substr(start, static_cast<std::size_t>(length));

    npy_header header{.type = {}, .data_offset = start + length};
    read_type(header);
    header.has_fortran_order = value_of("fortran_order").starts_with("True");
    read_shape(header);
    return header;
  }

 private:
  int byte_at(int at) const { return static_cast<unsigned char>(bytes_[at]); }
  [[noreturn]] void fail_for(const char* fault) const { fail("the header of '%s' %s", path_, fault); }

  // And all that follows it.
  std::string_view value_of(std::string_view key) const {
    const std::size_t value = dictionary_.find_first_not_of(": ", dictionary_.find(':', dictionary_.find(key)));
    if (value == std::string_view::npos) fail_for(("has no " + std::string(key)).c_str());
    return dictionary_.substr(value);
  }

  void read_type(npy_header& header) const {
    std::string_view words = value_of("descr");
    if (words[0] == '[') fail("'%s' holds records with named fields; save an array of plain numbers", path_);
    words = words.substr(1, words.find(words[0], 1) - 1);
    header.is_big_endian = words.starts_with('>');
    header.type = words.substr(lesser(words.find_first_not_of("<>|="), words.size()));
  }

  void read_shape(npy_header& header) const {
    std::string_view words = value_of("shape");
    if (words[0] != '(' || words.find(')') == std::string_view::npos) fail_for("has a shape that is no tuple");
    words = words.substr(1, words.find(')') - 1);
    for (std::size_t at = 0; (at = words.find_first_not_of(", L", at)) != std::string_view::npos;) {
      int64& extent = header.shape.emplace_back();
      const auto [end, fault] = std::from_chars(words.data() + at, words.data() + words.size(), extent);
      if (fault != std::errc{} || extent < 0) fail_for("has a shape that is not of whole numbers");
      at = static_cast<std::size_t>(end - words.data());
    }
  }

  std::string_view bytes_;
  const char* path_;
  std::string_view dictionary_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
