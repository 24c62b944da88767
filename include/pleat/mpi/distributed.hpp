// An array of which each rank holds one block.
#pragma once

#include "../core/buffer.hpp"
#include "block_layout.hpp"

#include "../core/begin.hpp"

namespace pleat {

// How many blocks lie along each dimension.
template <int N> struct rank_grid {
  int counts[N];
};
template <std::integral... I> rank_grid(I...) -> rank_grid<sizeof...(I)>;

namespace detail {
inline namespace PLEAT_ISA {

inline block_layout layout_on_grid(const region& whole, const int* counts, const communicator& ranks) {
  block_counts grid = grid_chooser(whole, any_dimension).run(counts == nullptr ? ranks.size() : 1);
  int64 places = 1;
  for (int d = 0; d < whole.rank && counts != nullptr; ++d) {
    if (counts[d] < 1) fail("a rank_grid has %d blocks along dimension %d; give 1 or more", counts[d], d);
    places = lesser<int64>(places * counts[d], INT_MAX);
    grid[d] = counts[d];
  }
  if (places > ranks.size())
    fail("a rank_grid has %lld blocks, but there are only %d ranks", static_cast<long long>(places), ranks.size());
  return {whole, blocks_on_grid(whole, grid, ranks.size()), ranks.rank()};
}

template <int N> box<N> box_from(const region& from) {
  box<N> result;
  for (int d = 0; d < N; ++d) result[d] = from.of[d];
  if (from.empty && !result.empty()) result[N - 1].end = result[N - 1].begin;
  return result;
}

}  // namespace PLEAT_ISA

// Where a distributed array's blocks are.
struct host_blocks {
  template <class T, int N> using view_type = view<T, N>;
  template <class T, int N> using buffer_type = buffer<T, N>;
};

}  // namespace detail

// Making one is collective. It may outlive MPI, but can then only be read locally or destroyed.
template <class T, int N, class Blocks = detail::host_blocks> class distributed {
  static_assert(N >= 1, "pleat: a distributed array has a rank of 1 or more; every rank gets a plain number");

 public:
  using value_type = std::remove_const_t<T>;
  using local_view = Blocks::template view_type<T, N>;
  using const_local_view = Blocks::template view_type<const T, N>;
  static constexpr int rank = N;

  // These four own their blocks, which are zeroed. With no grid, the blocks have the least surface.
  distributed(MPI_Comm ranks, detail::integers<N> extents) { allocate(ranks, extents, nullptr); }
  distributed(MPI_Comm ranks, const box<N>& whole) { allocate(ranks, whole, nullptr); }
  distributed(MPI_Comm ranks, detail::integers<N> extents, rank_grid<N> grid) { allocate(ranks, extents, grid.counts); }
  distributed(MPI_Comm ranks, const box<N>& whole, rank_grid<N> grid) { allocate(ranks, whole, grid.counts); }

  // Borrows each rank's own block, whose origin says where it lies. Together they must fill a box.
  template <std::convertible_to<local_view> Block>
  distributed(MPI_Comm ranks, Block&& own) : ranks_(detail::communicator::of(ranks)), local_(std::forward<Block>(own)) {
    detail::collective::run(*ranks_, [&](detail::collective& together) {
      if (local_.data() == nullptr && !local_.region().empty()) detail::fail("a rank's block has a null pointer");
      together.agree("its own block of an array of rank " + std::to_string(N) + elements_in_words());
      keep(detail::layout_of_own_blocks(detail::region_of(local_.region()), together));
      together.agree();
    });
  }

  distributed(distributed&& other) noexcept { *this = std::move(other); }
  // The one that is moved from has an empty block, and cannot be given to a call.
  distributed& operator=(distributed&& other) noexcept {
    ranks_ = std::move(other.ranks_);
    layout_ = std::move(other.layout_);
    whole_ = std::exchange(other.whole_, {});
    owned_ = std::move(other.owned_);
    local_ = std::exchange(other.local_, {});
    return *this;
  }
  ~distributed() = default;

  // This rank's block, in the coordinates of the whole. It may be empty.
  local_view local() { return local_; }
  const_local_view local() const { return local_; }
  box<N> block_of(int holder) const {
    if (holder < 0 || holder >= ranks().size()) detail::fail("there is no rank %d among %d", holder, ranks().size());
    return detail::box_from<N>(layout_->blocks[holder]);
  }

  // These are of the whole.
  const box<N>& region() const { return whole_; }
  int begin(int d) const { return whole_[d].begin; }
  int end(int d) const { return whole_[d].end; }
  int extent(int d) const { return end(d) - begin(d); }
  MPI_Comm communicator() const { return ranks().users(); }

  // These are for pleat.
  const detail::communicator& ranks() const {
    if (ranks_ == nullptr) detail::fail("a distributed array has been moved from");
    return *ranks_;
  }
  const detail::block_layout& layout() const { return *layout_; }

 private:
  static std::string elements_in_words() { return ", whose elements have " + std::to_string(sizeof(T)) + " bytes"; }

  static box<N> box_for(const box<N>& whole) { return detail::dense_array<T, N>(nullptr, whole).all.region(); }
  static box<N> box_for(detail::integers<N> extents) { return view<T, N>(nullptr, extents).region(); }

  void allocate(MPI_Comm ranks, const auto& shape, const int* counts) {
    static_assert(!std::is_const_v<T>,
                  "pleat: a distributed array of const elements borrows its block; give it a view");
    ranks_ = detail::communicator::of(ranks);
    detail::collective::run(*ranks_, [&](detail::collective& together) {
      const detail::region whole = detail::region_of(box_for(shape));
      std::string words = "a new array over " + detail::text_of(whole) + elements_in_words();
      for (int d = 0; d < N && counts != nullptr; ++d)
        words += (d == 0 ? ", in blocks " : " by ") + std::to_string(counts[d]);
      together.agree(words);
      keep(detail::layout_on_grid(whole, counts, *ranks_));
      owned_ = buffer_type(detail::box_from<N>(layout_->here));
      local_ = owned_;
      together.agree();
    });
  }

  void keep(detail::block_layout made) {
    whole_ = detail::box_from<N>(made.whole);
    layout_ = std::make_unique<const detail::block_layout>(std::move(made));
  }

  using buffer_type = Blocks::template buffer_type<value_type, N>;

  std::shared_ptr<detail::communicator> ranks_;
  std::unique_ptr<const detail::block_layout> layout_;
  box<N> whole_;
  buffer_type owned_;
  local_view local_;
};

namespace detail {
inline namespace PLEAT_ISA {

template <class T, int N, class Blocks> inline constexpr bool is_distributed<distributed<T, N, Blocks>> = true;

// A distributed array as a call sees it. `Local` is the view of one block.
template <class Local> class whole_view {
 public:
  using value_type = Local::value_type;
  static constexpr int rank = Local::rank;

  whole_view(const Local& local, const box<rank>& whole, const block_layout& layout)
      : local_(local), whole_(whole), layout_(layout) {}

  // It is never null, though the block may be empty.
  auto data() const {
    std::uint64_t address = local_.region().empty() ? cache_line : reinterpret_cast<std::uintptr_t>(local_.data());
    for (int d = 0; d < rank && !local_.region().empty(); ++d)
      address -= static_cast<std::uint64_t>((int64{local_.begin(d)} - whole_[d].begin) * local_.byte_stride(d));
    return at_address<std::remove_pointer_t<decltype(local_.data())>>(address);
  }
  const box<rank>& region() const { return whole_; }
  int64 byte_stride(int d) const { return local_.byte_stride(d); }
  const held_part* held() const { return &layout_; }

 private:
  Local local_;
  const box<rank>& whole_;
  const block_layout& layout_;
};

template <class Local> inline constexpr bool is_array<whole_view<Local>> = true;
template <class Local> inline constexpr bool is_on_device<whole_view<Local>> = is_on_device<Local>;

// What to give a call over `ranks` in place of one of the user's arguments.
template <class Given> decltype(auto) seen_by(const communicator& ranks, Given&& given) {
  if constexpr (is_distributed<std::remove_cvref_t<Given>>) {
    if (!given.ranks().is_like(ranks)) fail("a distributed array was made for other ranks than those of the call");
    return whole_view(given.local(), given.region(), given.layout());
  } else {
    return std::forward<Given>(given);
  }
}

}  // namespace PLEAT_ISA
}  // namespace detail
}  // namespace pleat

#include "../core/end.hpp"
