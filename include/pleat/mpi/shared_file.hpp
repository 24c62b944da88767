// A file that all ranks have open, and in which each reads or writes its own block of an array.
#pragma once

#include "block_layout.hpp"
#include "rank_machine.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// A dense array of numbers in a file, and one rank's block of it. Dimensions are in the file's order, fastest first.
struct filed_array {
  int64 offset;
  region whole;
  array_argument block;
  int size;
};

// All that it does is collective. `name` is what messages call it.
class shared_file {
 public:
  shared_file(collective& together, const std::string& path, std::string name, int mode)
      : together_(together), name_(std::move(name)) {
    const int status = MPI_File_open(together.ranks().handle(), path.c_str(), mode, MPI_INFO_NULL, &file_);
    check(status, (mode & MPI_MODE_CREATE) != 0 ? "created" : "opened");
  }
  shared_file(const shared_file&) = delete;
  shared_file& operator=(const shared_file&) = delete;
  ~shared_file() {
    if (file_ != MPI_FILE_NULL) MPI_File_close(&file_);
  }

  int64 size() {
    MPI_Offset bytes = 0;
    check(MPI_File_get_size(file_, &bytes), "measured");
    return bytes;
  }

  // Only the first rank moves these bytes.
  std::string read_start(int64 count) {
    std::string bytes(together_.rank() == 0 ? static_cast<std::size_t>(count) : 0, '\0');
    MPI_Status moved{};
    const int length = static_cast<int>(bytes.size());
    check(MPI_File_read_at(file_, 0, bytes.data(), length, MPI_BYTE, &moved), "read", &moved, length);
    return together_.ranks().from_rank(0, bytes);
  }

  void write_start(const std::string& bytes) {
    MPI_Status moved{};
    const int length = together_.rank() == 0 ? static_cast<int>(bytes.size()) : 0;
    check(MPI_File_write_at(file_, 0, bytes.data(), length, MPI_BYTE, &moved), "written", &moved, length);
  }

  void read(const filed_array& array, bool swaps_bytes) {
    for_each_slab(array, [&](const array_argument& dense, char* bytes, int length) {
      MPI_Status moved{};
      check(MPI_File_read_all(file_, bytes, length, MPI_BYTE, &moved), "read", &moved, length);
      for (int at = 0; at < length && swaps_bytes; at += array.size) std::reverse(bytes + at, bytes + at + array.size);
      if (length > 0) copy_of(array.block, dense, dense.extent, 1, array.size).on_host();
    });
  }

  void write(const filed_array& array) {
    for_each_slab(array, [&](const array_argument& dense, char* bytes, int length) {
      if (length > 0) copy_of(dense, array.block, dense.extent, 1, array.size).on_host();
      MPI_Status moved{};
      check(MPI_File_write_all(file_, bytes, length, MPI_BYTE, &moved), "written", &moved, length);
    });
  }

  // Open MPI reports success for a collective write to a full disk. So the array is read back, once it is on the disk.
  void finish_writing(const filed_array& array) {
    check(MPI_File_sync(file_), "written");
    check(MPI_File_sync(file_), "written");  // The second lets a rank see what the others wrote.
    bool is_whole =
        static_cast<double>(size()) == static_cast<double>(array.offset) + volume_of(array.whole) * array.size;
    for_each_slab(array, [&](const array_argument& dense, char* bytes, int length) {
      if (length > 0) copy_of(dense, array.block, dense.extent, 1, array.size).on_host();
      const std::uint64_t expected = checksum_of_bytes(bytes, length);
      std::fill_n(bytes, length, static_cast<char>(poison));
      MPI_Status moved{};
      check(MPI_File_read_all(file_, bytes, length, MPI_BYTE, &moved), "read back");
      is_whole = is_whole && checksum_of_bytes(bytes, length) == expected;
    });
    if (together_.ranks().least(is_whole ? 1 : 0) == 0)
      fail("'%s' cannot be written: not all of it reached the disk, which may be full", name_.c_str());
    check(MPI_File_close(&file_), "written");
  }

 private:
  static constexpr double most_slab_bytes = 8 << 20;

  void check(int status, const char* deed, const MPI_Status* moved = nullptr, int length = 0) {
    together_.attempt([&] {
      char reason[MPI_MAX_ERROR_STRING] = {};
      int count = length;
      if (status != MPI_SUCCESS) {
        MPI_Error_class(status, &status);
        MPI_Error_string(status, reason, &count);
        fail("'%s' cannot be %s: %s", name_.c_str(), deed, reason);
      }
      if (length > 0) MPI_Get_count(moved, MPI_BYTE, &count);
      if (count != length) fail("'%s' cannot be %s: only %d bytes of %d were", name_.c_str(), deed, count, length);
    });
    together_.agree();
  }

  static void add_slabs(const region& box, int size, std::vector<region>& slabs) {
    if (volume_of(box) * size <= most_slab_bytes) return slabs.push_back(box);
    int d = box.rank - 1;
    while (box.of[d].extent() == 1) --d;
    const int64 middle = box.of[d].begin + box.of[d].extent() / 2;
    add_slabs(with_interval(box, d, box.of[d].begin, middle), size, slabs);
    add_slabs(with_interval(box, d, middle, box.of[d].end), size, slabs);
  }

  // Calls f(the slab as a dense array, its memory, its length) while the file shows only that. A rank that has run out
  // of slabs goes on with empty ones.
  template <class Function> void for_each_slab(const filed_array& array, const Function& f) {
    std::vector<region> slabs;
    std::vector<char> bytes;
    together_.attempt([&] {
      add_slabs(array.block.extent, array.size, slabs);
      bytes.resize(static_cast<std::size_t>(lesser(volume_of(array.block.extent) * array.size, most_slab_bytes)) + 1);
    });
    together_.agree();
    slabs.resize(together_.ranks().greatest(static_cast<int64>(slabs.size())), region{array.whole.rank});
    for (const region& slab : slabs) {
      show_only(array, slab);
      const array_shape dense = dense_shape(slab, 1, array.size);
      f(moved_by(dense.array, reinterpret_cast<std::intptr_t>(bytes.data())), bytes.data(),
        static_cast<int>(dense.bytes));
    }
  }

  void show_only(const filed_array& array, const region& slab) {
    int sizes[max_rank] = {};
    int extents[max_rank] = {};
    int starts[max_rank] = {};
    for (int d = 0; d < slab.rank; ++d) {
      sizes[d] = static_cast<int>(array.whole.of[d].extent());
      extents[d] = static_cast<int>(slab.of[d].extent());
      starts[d] = slab.empty ? 0 : slab.of[d].begin - array.whole.of[d].begin;
    }
    MPI_Datatype number = MPI_DATATYPE_NULL;
    MPI_Datatype part = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(array.size, MPI_BYTE, &number);
    if (slab.empty)
      MPI_Type_dup(number, &part);
    else
      MPI_Type_create_subarray(slab.rank, sizes, extents, starts, MPI_ORDER_FORTRAN, number, &part);
    MPI_Type_commit(&part);
    const int status = MPI_File_set_view(file_, array.offset, MPI_BYTE, part, "native", MPI_INFO_NULL);
    MPI_Type_free(&part);
    MPI_Type_free(&number);
    check(status, "used");
  }

  collective& together_;
  std::string name_;
  MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
