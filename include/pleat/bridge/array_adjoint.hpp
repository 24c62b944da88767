// The adjoint of an array on a tape.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "block.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// An array has one slot, like a var. A sweep zeroes it, so it serves as a flag that something is owed to the array in
// this sweep; and where there are several seeds, its address tells them apart.
template <class T, int N, class Memory> class array_adjoint {
 public:
  using values = std::shared_ptr<block<T, N, Memory>>;

  explicit array_adjoint(const box<N>& region) : region_(region) {}

  std::weak_ptr<void> holder;  // While it lives, the user may ask for the gradient.

  values zeros() const {
    auto made = std::make_shared<block<T, N, Memory>>(region_);
    made->zero();
    return made;
  }

  // To be added to.
  values owed(double& flag) {
    values& own = of_seed(flag);
    if (flag == 0 && own.use_count() == 1) own->zero();
    if (flag == 0 && own.use_count() != 1) own = zeros();
    flag = 1;
    return own;
  }

  void add(double& flag, values more) {
    if (more == nullptr) return;
    if (flag != 0 || more.use_count() > 1) return owed(flag)->add(*more);
    of_seed(flag) = std::move(more);
    flag = 1;
  }

  // Null if nothing is owed. Unless it is `kept`, its memory goes with the result.
  values collect(double& flag, bool kept) {
    if (flag == 0) return nullptr;
    values& own = of_seed(flag);
    return kept ? own : std::move(own);
  }

  const values& latest() const { return seeds_.back().second; }

 private:
  values& of_seed(const double& flag) {
    std::erase_if(seeds_, [&](const auto& each) { return each.first != &flag && each.second == nullptr; });
    auto found = seeds_.begin();
    while (found != seeds_.end() && found->first != &flag) ++found;
    if (found == seeds_.end()) return seeds_.emplace_back(&flag, nullptr).second;
    std::swap(*found, seeds_.back());
    return seeds_.back().second;
  }

  box<N> region_;
  std::vector<std::pair<const double*, values>> seeds_;
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
