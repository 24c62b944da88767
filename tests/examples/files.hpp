// Files for the tests of the examples: the saved test cards, and a folder to write in.
#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>

inline std::filesystem::path card(const std::string& name) { return std::filesystem::path(TEST_CARDS) / name; }

inline std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

struct scratch_folder {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("pleat-test-" + std::to_string(std::random_device{}()));

  scratch_folder() { std::filesystem::create_directory(path); }
  ~scratch_folder() { std::filesystem::remove_all(path); }

  std::filesystem::path add(const std::string& name, const std::string& contents) const {
    std::ofstream(path / name, std::ios::binary) << contents;
    return path / name;
  }
  auto file_count() const { return std::distance(std::filesystem::directory_iterator(path), {}); }
};
