// Brings each rank the boxes that it reads of arrays that others hold.
#pragma once

#include "exchange.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

// An input or a stage of which each rank holds a block.
struct spread_array {
  region whole;
  std::vector<region> blocks;  // None if it is no such array.
  point_format format = {};
  point margins = {};
  unsigned periodic = 0;  // A bit for each dimension in which it is read past its ends.

  bool exists() const { return !blocks.empty(); }

  bool is_cut_along(int d) const { return detail::is_cut_along(whole, blocks, d); }

  // Whether a rank's need can arrive round its block.
  bool fits_in_margins(int rank, const region& need) const {
    return contains(with_margins(blocks[rank], margins), need);
  }

  // What a rank has of its need before any message but those for the ends of its rows.
  region rows_at_hand(int rank, const region& need) const {
    return fits_in_margins(rank, need) ? with_margins(blocks[rank], {margins[0]}) : blocks[rank];
  }

  // Calls f(box, shift) for boxes of the array that, when shifted, cover `need`.
  template <class Function> void for_each_image(const region& need, const Function& f) const {
    if (need.empty) return;
    region turns{whole.rank, false};
    for (int d = 0; d < whole.rank; ++d) turns.of[d] = (periodic >> d & 1) != 0 ? interval{-1, 2} : interval{0, 1};
    for_each_point(turns, [&](const point& turn) {
      point shift{};
      point back{};
      for (int d = 0; d < whole.rank; ++d) {
        shift[d] = static_cast<int>(turn[d] * whole.of[d].extent());
        back[d] = -shift[d];
      }
      if (const region box = intersection(shifted(whole, shift), need); !box.empty) f(shifted(box, back), shift);
    });
  }
};

class fetcher {
 public:
  explicit fetcher(const rank_context& context) : context_(context), parcels_(context) {}

  // Every rank must be told of every need, in one order.
  void add_need(int rank, int task, int stage, const spread_array& array, const region& need) {
    const int own = context_.together.rank();
    array.for_each_image(need, [&](const region& box, const point& shift) {
      if (rank != own)
        return parcels_.add_outgoing({rank, stage, task, intersection(box, array.blocks[own]), shift}, array.format);
      for (int peer = 0; peer < context_.together.size(); ++peer)
        if (peer != own)
          parcels_.add_incoming({peer, stage, task, intersection(box, array.blocks[peer]), shift}, array.format);
    });
  }

  exchange& parcels() { return parcels_; }

  // Fills a part of what a task needs, from the rank's own block and from what has arrived.
  void assemble(const array_argument& to, int task, int stage, const spread_array& array,
                const array_argument& own) const {
    const auto copy_from = [&](array_argument from, const point& shift, copy_route route) {
      from.extent = shifted(from.extent, shift);
      if (const region box = intersection(from.extent, to.extent); !box.empty)
        context_.machine.copy(copy_of(to, from, box, array.format.values, array.format.size), route);
    };
    array.for_each_image(to.extent,
                         [&](const region&, const point& shift) { copy_from(own, shift, copy_route::within); });
    for (const parcel& each : parcels_.incoming())
      if (each.task == task && each.array == stage) copy_from(each.contents, each.shift, copy_route::from_host);
  }

 private:
  const rank_context& context_;
  exchange parcels_;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
