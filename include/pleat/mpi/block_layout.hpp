// Which rank holds which block of an array.
#pragma once

#include "boxes.hpp"
#include "collective.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {

struct block_layout : held_part {
  region whole;
  std::vector<region> blocks;  // They cover it, and do not overlap.
  std::uint64_t checksum = 0;
  point margins = {};  // How far each block's memory goes on past its sides.

  block_layout(const region& all, std::vector<region> of_each_rank, int rank)
      : held_part{of_each_rank[rank]}, whole(all), blocks(std::move(of_each_rank)) {
    for (const region& block : blocks) {
      checksum = mixed(checksum, block.empty ? 0 : 1);
      for (int d = 0; d < block.rank && !block.empty; ++d) checksum = mixed(checksum, checksum_of(box<1>{block.of[d]}));
    }
  }
};

inline namespace PLEAT_ISA {

inline const block_layout& layout_of(const array_argument& array) {
  return *static_cast<const block_layout*>(array.held);
}

// The array may be a part of the one that was laid out, or one step of it. Every rank holds all of a plain array.
inline region block_on(const array_argument& array, int rank) {
  if (array.held == nullptr) return array.extent;
  const region& block = layout_of(array).blocks[rank];
  const int step = array.extent.rank;
  region part = intersection(array.extent, block);
  part.empty = part.empty || (block.rank > step && !covers(block.of[step], array.extent.of[step]));
  return part;
}

// A part of an array has none, since other elements lie there.
inline point margins_of(const array_argument& array) {
  return array.held != nullptr && array.extent == layout_of(array).whole ? layout_of(array).margins : point{};
}

inline std::vector<region> blocks_of(const array_argument& array, int ranks) {
  std::vector<region> blocks(ranks);
  for (int rank = 0; rank < ranks; ++rank) blocks[rank] = block_on(array, rank);
  return blocks;
}

// An array over `whole` that has the memory of `part`.
inline array_argument seen_as_whole(array_argument part, const region& whole, const held_part* held, int size) {
  int64 offset = 0;
  for (int d = 0; d < whole.rank && !part.extent.empty; ++d)
    offset += (int64{whole.of[d].begin} - part.extent.of[d].begin) * part.strides[d];
  part.extent = whole;
  part.held = held;
  return moved_by(part, offset * size);
}

// Of blocks that the ranks chose for themselves.
inline block_layout layout_of_own_blocks(const region& own, collective& together) {
  std::vector<region> blocks = together.ranks().from_each_rank(own);
  region whole{own.rank};
  for (const region& block : blocks)
    if (!block.empty) whole.include(block);

  double held = 0;
  for (int rank = 0; rank < together.size(); ++rank) {
    held += volume_of(blocks[rank]);
    if (rank != together.rank() && !intersection(own, blocks[rank]).empty)
      fail("the blocks of ranks %d and %d overlap: they are %s and %s; give each its origin, and crop any halo",
           together.rank(), rank, text_of(own).c_str(), text_of(blocks[rank]).c_str());
  }
  together.agree();
  if (held != volume_of(whole))
    fail("the ranks' blocks hold %.0f of the %.0f elements in %s; together they must fill a box", held,
         volume_of(whole), text_of(whole).c_str());
  return {whole, std::move(blocks), together.rank()};
}

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
