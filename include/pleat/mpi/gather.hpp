// Brings all of a distributed array to one rank.
#pragma once

#include "cpu_rank.hpp"
#include "delivery.hpp"
#include "description.hpp"
#include "distributed.hpp"

#include "../core/begin.hpp"

namespace pleat {
namespace detail {
inline namespace PLEAT_ISA {

// As a stage of that many words at each point would be.
template <class T> constexpr stage_summary elements_as_words() {
  stage_summary stage{};
  stage.type = stage.stored_type = element_of<word_of<T>>;
  stage.value_count = sizeof(T) / sizeof(word_of<T>);
  return stage;
}

template <class Array> array_argument in_words(const Array& array) {
  return erased(array, sizeof(word_of<typename Array::value_type>));
}

}  // namespace PLEAT_ISA
}  // namespace detail

// It is collective, and the result is empty on the other ranks.
template <class T, int N> buffer<std::remove_const_t<T>, N> gather(const distributed<T, N>& array, int root = 0) {
  using namespace detail;
  buffer<std::remove_const_t<T>, N> whole;
  collective::run(array.ranks(), [&](collective& together) {
    const block_layout& layout = array.layout();
    together.agree("a gather to rank " + std::to_string(root) + " of elements of " + std::to_string(sizeof(T)) +
                   " bytes " + shape_in_words({nullptr, layout.whole, {}, &layout}));
    if (root < 0 || root >= together.size()) fail("cannot gather to rank %d, of %d", root, together.size());
    if (together.rank() == root) whole = buffer<std::remove_const_t<T>, N>(array.region());

    with_cpu_rank({}, array.ranks(), [&](rank_machine& machine, scratch& on_host) {
      const rank_context context{together, machine, on_host};
      constexpr stage_summary words = elements_as_words<std::remove_const_t<T>>();
      std::vector<region> holders(together.size(), region{N});
      holders[root] = layout.whole;
      delivery blocks(context, words, opcode::assign, false);
      for (int rank = 0; rank < together.size(); ++rank) blocks.add_result(rank, 0, layout.blocks[rank], holders);
      blocks.allocate();
      together.agree();
      blocks.run(in_words(whole), [&](int) { return in_words(array.local()); });
    });
  });
  return whole;
}

}  // namespace pleat

#include "../core/end.hpp"
