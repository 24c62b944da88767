// Distributed arrays in .npy files.
#include <sys/resource.h>

#include <complex>
#include <csignal>
#include <fstream>

#include <pleat/mpi/npy_files.hpp>

#include "ranks.hpp"

using namespace pleat;
using namespace std::string_literals;
using ranks::ContainsSubstring, ranks::is_part_of;

namespace {

struct folder {
  const std::filesystem::path path = "files of " + std::to_string(ranks::count()) + " ranks";
  const std::filesystem::path file = path / "état.npy";

  folder() {
    if (ranks::own() == 0) std::filesystem::remove_all(path);
    if (ranks::own() == 0) std::filesystem::create_directory(path);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  ~folder() { MPI_Barrier(MPI_COMM_WORLD); }

  std::string contents() const {
    std::ifstream in(file, std::ios::binary);
    std::string bytes(std::istreambuf_iterator<char>(in), {});
    MPI_Barrier(MPI_COMM_WORLD);
    return bytes;
  }

  void write(const std::string& bytes) const {
    MPI_Barrier(MPI_COMM_WORLD);
    if (ranks::own() == 0) std::ofstream(file, std::ios::binary) << bytes;
    MPI_Barrier(MPI_COMM_WORLD);
  }

  auto files() const { return std::distance(std::filesystem::directory_iterator(path), {}); }
};

std::string version_1(std::string dictionary) {
  dictionary.resize(117, ' ');
  return "\x93NUMPY\1\0v\0"s + dictionary + "\n";
}

// numpy.save of numpy.arange(6, dtype='<i2').reshape(2, 3).
std::string as_numpy_saves() {
  return version_1("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }") + "\0\0\1\0\2\0\3\0\4\0\5\0"s;
}

bool counts_up(const distributed<short, 2>& array) {
  buffer<short, 2> expected{3, 2};
  std::iota(expected.data(), expected.data() + 6, short{0});
  return array.region() == expected.region() && is_part_of(array.local(), expected);
}

}  // namespace

TEST_CASE("a file has the bytes that NumPy gives it") {
  const folder in;
  in.write(as_numpy_saves());
  const distributed<short, 2> array = load_npy<short, 2>(MPI_COMM_WORLD, in.file);
  CHECK(counts_up(array));
  in.write("");
  save_npy(in.file, array);
  CHECK(in.contents() == as_numpy_saves());

  save_npy(in.file, distributed<vec<float16, 3>, 1>{MPI_COMM_WORLD, {0}});
  CHECK(in.contents() == version_1("{'descr': '<f2', 'fortran_order': False, 'shape': (0, 3), }"));
  save_npy(in.file, distributed<std::complex<float>, 1>{MPI_COMM_WORLD, {1}});
  CHECK(in.contents() == version_1("{'descr': '<c8', 'fortran_order': False, 'shape': (1,), }") + std::string(8, '\0'));
}

TEST_CASE("a file in Fortran's order, or with its big end first, or of a later version, gives the same array") {
  const folder in;
  const std::string later = "{\"shape\": (2L,3L), \"descr\": \"<i2\", \"fortran_order\": False}\n";
  for (const std::string& bytes :
       {version_1("{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3), }") + "\0\0\3\0\1\0\4\0\2\0\5\0"s,
        version_1("{'descr': '>i2', 'fortran_order': False, 'shape': (2, 3), }") + "\0\0\0\1\0\2\0\3\0\4\0\5"s,
        "\x93NUMPY\3\0"s + static_cast<char>(later.size()) + "\0\0\0"s + later + "\0\0\1\0\2\0\3\0\4\0\5\0"s}) {
    in.write(bytes);
    CHECK(counts_up(load_npy<short, 2>(MPI_COMM_WORLD, in.file)));
  }
}

TEST_CASE("what some ranks saved, other ranks load into other blocks") {
  const folder in;
  // It takes several slabs on one rank.
  const box<3> whole{{-2, 129}, {0, 131}, {7, 80}};
  using pair = vec<float, 2>;
  const auto paint = [](pair& element, int place) { element = {static_cast<float>(place), -1}; };
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, ranks::own() % 2, 0, &half);
  if (ranks::own() % 2 == 0) {
    distributed<pair, 3> saved{half, whole};
    ranks::for_each_element(saved.local(), paint);
    save_npy(in.file, saved);
  }
  MPI_Comm_free(&half);

  MPI_Barrier(MPI_COMM_WORLD);
  distributed<pair, 3> loaded{MPI_COMM_WORLD, whole, rank_grid{1, ranks::count(), 1}};
  load_npy(in.file, loaded);
  buffer<pair, 3> expected{loaded.local().region()};
  ranks::for_each_element<pair, 3>(expected, paint);
  CHECK(is_part_of(loaded.local(), expected));
}

TEST_CASE("a write that is cut short leaves the last good file") {
  const folder in;
  in.write(as_numpy_saves());
  const distributed<float, 2> large{MPI_COMM_WORLD, {1024, 2048}};
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit low{7 << 20, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &low);
  CHECK_THROWS_WITH(save_npy(in.file, large), ContainsSubstring("état.npy' cannot be written"));
  setrlimit(RLIMIT_FSIZE, &usual);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  CHECK(in.contents().substr(0, 200) == as_numpy_saves());
  CHECK(in.files() == 1);
}

TEST_CASE("a file that does not fit is refused with the reason, and nothing is written") {
  const folder in;
  distributed<short, 2> array{MPI_COMM_WORLD, {3, 2}};
  CHECK_THROWS_WITH(load_npy(in.file, array), ContainsSubstring("cannot be opened: No such file"));
  CHECK_THROWS_WITH(load_npy(in.path, array), ContainsSubstring("it is not a file"));
  CHECK_THROWS_WITH(save_npy(in.path / "none" / "a.npy", array), ContainsSubstring("a.npy' cannot be created"));

  const std::string numbers(48, '\1');
  const std::pair<std::string, const char*> faults[] = {
      {"", "is not a .npy file"},
      {"1, 2, 3\n4, 5, 6\n", "is not a .npy file"},
      {"PK\3\4" + numbers, "zip archive"},
      {as_numpy_saves().substr(0, 50), "is cut short"},
      {as_numpy_saves().substr(0, 139), "it has 139 bytes, of 140"},
      {version_1("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }") + numbers,
       "type f8, but the array holds i2"},
      {version_1("{'descr': '|O', 'fortran_order': False, 'shape': (2, 3), }") + numbers, "type O"},
      {version_1("{'descr': [('a', '<i2')], 'fortran_order': False, 'shape': (2, 3), }") + numbers, "named fields"},
      {version_1("{'descr': '<i2', 'fortran_order': False, 'shape': (3, 2), }") + numbers,
       "(3, 2), but the array has (2, 3)"},
      {version_1("{'descr': '<i2', 'fortran_order': False, 'shape': (6,), }") + numbers, "has rank 2"},
      {version_1("{'descr': '<i2', 'fortran_order': False, 'shape': (2, -3), }") + numbers, "whole numbers"},
      {version_1("{'descr': '<i2', 'fortran_order': False, 'shape': (2, 99999999999), }") + numbers, "32 bits"},
      {version_1("{'descr': '<i2', 'fortran_order': False}") + numbers, "has no shape"}};
  for (const auto& [bytes, reason] : faults) {
    in.write(bytes);
    CHECK_THROWS_WITH(load_npy(in.file, array), ContainsSubstring(reason));
  }
  CHECK(is_part_of(array.local(), buffer<short, 2>{3, 2}));
}
