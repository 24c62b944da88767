// Distributed arrays in .npy files, which all ranks read and write at once.
#pragma once

#include <filesystem>
#include <random>

#include "description.hpp"
#include "distributed.hpp"
#include "npy_format.hpp"
#include "shared_file.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {
inline namespace PLEAT_ISA {

// NumPy's axes are in reverse.
inline std::vector<int64> npy_shape_of(const region& whole, const npy_element& held) {
  std::vector<int64> shape;
  for (int d = whole.rank - 1; d >= 0; --d) shape.push_back(whole.of[d].extent());
  if (held.has_axis()) shape.push_back(held.numbers);
  return shape;
}

// The strides of `block` count in numbers.
inline filed_array filed_as(const npy_header& header, const npy_element& held, const region& whole,
                            const array_argument& block) {
  std::vector<int> order(whole.rank);
  for (int d = 0; d < whole.rank; ++d) order[d] = header.has_fortran_order ? whole.rank - 1 - d : d;
  order.insert(header.has_fortran_order && held.has_axis() ? order.end() : order.begin(), whole.rank);

  filed_array array{header.data_offset,
                    {whole.rank + 1, whole.empty},
                    {block.data, {whole.rank + 1, block.extent.empty}},
                    held.number_bytes};
  for (int i = 0; i <= whole.rank; ++i) {
    const int d = order[i];
    array.whole.of[i] = d == whole.rank ? interval{0, held.numbers} : whole.of[d];
    array.block.extent.of[i] = d == whole.rank ? interval{0, held.numbers} : block.extent.of[d];
    array.block.strides[i] = block.strides[d];
  }
  return array;
}

// The file takes its name only once it is whole.
inline void save_block(collective& together, const std::filesystem::path& path, const npy_element& held,
                       const block_layout& layout, const array_argument& block) {
  together.agree("'" + path.string() + "' to save, with " + held.type() + " " +
                 shape_in_words({nullptr, layout.whole, {}, &layout}));
  std::filesystem::path target;
  std::string partial;
  std::error_code fault;
  if (together.rank() == 0) {
    target = std::filesystem::weakly_canonical(path, fault);
    partial = target.string() + ".partial-" + std::to_string(std::random_device()());
    if (fault) fail("'%s' cannot be created: %s", path.c_str(), fault.message().c_str());
  }
  together.agree();
  partial = together.ranks().from_rank(0, partial);

  try {
    const std::string header = npy_header_for(held, npy_shape_of(layout.whole, held));
    shared_file file(together, partial, path.string(), MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL);
    file.write_start(header);
    const filed_array array =
        filed_as({.type = {}, .data_offset = static_cast<int64>(header.size())}, held, layout.whole, block);
    file.write(array);
    file.finish_writing(array);
    if (together.rank() == 0) std::filesystem::rename(partial, target, fault);
    if (fault) fail("'%s' cannot be replaced: %s", path.c_str(), fault.message().c_str());
  } catch (...) {
    if (together.rank() == 0) std::filesystem::remove(partial, fault);
    throw;
  }
  together.agree();
}

// An open .npy file that is known to hold all of an array of these elements.
class npy_reader {
 public:
  npy_reader(collective& together, const std::filesystem::path& path, const npy_element& held, int rank)
      : path_(checked(together, path)), held_(held), file_(together, path_, path_, MPI_MODE_RDONLY) {
    const int64 bytes = file_.size();
    header_ = npy_header_reader(file_.read_start(lesser(bytes, most_npy_header_bytes)), path_.c_str()).run();
    if (header_.type != held.type())
      fail("'%s' holds NumPy's type %s, but the array holds %s", path_.c_str(), header_.type.c_str(),
           held.type().c_str());
    const bool has_rank = static_cast<int>(header_.shape.size()) == rank + (held.has_axis() ? 1 : 0);
    if (!has_rank || (held.has_axis() && header_.shape.back() != held.numbers))
      fail("'%s' has the shape %s, but the array has rank %d, and each element has %d numbers", path_.c_str(),
           tuple_of(header_.shape).c_str(), rank, held.numbers);

    whole_ = {rank, false};
    for (int d = 0; d < rank; ++d) whole_.set(d, 0, checked_interval(d, 0, header_.shape[rank - 1 - d]).end);
    const double needed =
        static_cast<double>(header_.data_offset) + volume_of(whole_) * held.numbers * held.number_bytes;
    if (static_cast<double>(bytes) < needed)
      fail("'%s' is cut short: it has %lld bytes, of %.0f", path_.c_str(), static_cast<long long>(bytes), needed);
  }

  const region& whole() const { return whole_; }

  void read(const region& whole, const array_argument& block) {
    if (const std::vector<int64> shape = npy_shape_of(whole, held_); shape != header_.shape)
      fail("'%s' has the shape %s, but the array has %s, in NumPy's order", path_.c_str(),
           tuple_of(header_.shape).c_str(), tuple_of(shape).c_str());
    file_.read(filed_as(header_, held_, whole, block), header_.is_big_endian);
  }

 private:
  // Libraries differ in what they say of these, if anything.
  static std::string checked(collective& together, const std::filesystem::path& path) {
    std::error_code fault;
    if (!std::filesystem::is_regular_file(path, fault))
      fail("'%s' cannot be opened: %s", path.c_str(), fault ? fault.message().c_str() : "it is not a file");
    together.agree();
    return path.string();
  }

  std::string path_;
  npy_element held_;
  shared_file file_;
  npy_header header_;
  region whole_;
};

template <class Array> array_argument in_numbers(const Array& array) {
  return erased(array, sizeof(first_number_of<typename Array::value_type>));
}

}  // namespace PLEAT_ISA
}  // namespace detail

// These three are collective. A file has the array's extents in reverse, and not its origin.

// If it fails or is cut short, any earlier file of that name stays as it was.
template <class T, int N> void save_npy(const std::filesystem::path& path, const distributed<T, N>& array) {
  detail::collective::run(array.ranks(), [&](detail::collective& together) {
    detail::save_block(together, path, detail::npy_element_of<std::remove_const_t<T>>(), array.layout(),
                       detail::in_numbers(array.local()));
  });
}

// Into an array that has the file's extents, and any blocks.
template <class T, int N> void load_npy(const std::filesystem::path& path, distributed<T, N>& array) {
  static_assert(!std::is_const_v<T>, "pleat: load_npy writes its array, so its elements cannot be const");
  detail::collective::run(array.ranks(), [&](detail::collective& together) {
    const detail::block_layout& layout = array.layout();
    together.agree("'" + path.string() + "' to load " + detail::shape_in_words({nullptr, layout.whole, {}, &layout}));
    detail::npy_reader(together, path, detail::npy_element_of<T>(), N)
        .read(layout.whole, detail::in_numbers(array.local()));
  });
}

template <class T, int N> distributed<T, N> load_npy(MPI_Comm ranks, const std::filesystem::path& path) {
  box<N> whole;
  detail::collective::run(*detail::communicator::of(ranks), [&](detail::collective& together) {
    together.agree("'" + path.string() + "' to load");
    whole = detail::box_from<N>(detail::npy_reader(together, path, detail::npy_element_of<T>(), N).whole());
  });
  distributed<T, N> array(ranks, whole);
  load_npy(path, array);
  return array;
}

}  // namespace pleat

#include "../core/end.hpp"
