// Which recordings a value may depend on, besides the one that holds it.
//
// If x is of tape A and y of a newer tape B, then x * y is recorded on B, with x as a constant. That is right for B's
// sweep. But if the product finds its way back into a statement of A, then A's sweep would miss a part of the gradient.
// So B's window notes that its ids from there on may depend on A, and the note lasts until A is cleared.
#pragma once

#include <span>
#include <vector>

#include "identity.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// A window's dependences, locked while this lives. Those on forgotten recordings are dropped.
class locked_dependences {
 public:
  explicit locked_dependences(window& owner) : owner_(owner), guard_(owner.dependences_lock) {
    std::size_t kept = 0;
    for (const dependence& each : all())
      if (is_live(each.source)) all()[kept++] = each;
    owner_.dependence_count = kept;
  }

  std::span<dependence> all() const {
    return {reinterpret_cast<dependence*>(owner_.dependences.data()), owner_.dependence_count.load()};
  }

  void add(const dependence& added) {
    dependence* latest = nullptr;
    int alike = 0;
    for (dependence& each : all()) {
      if (!in_one_window(each.source, added.source) || ((each.begin ^ added.begin) & unrecorded_bit) != 0) continue;
      latest = &each;
      ++alike;
    }
    if (alike >= most_for_one_source) {
      latest->begin = std::min(latest->begin, added.begin);
      latest->end = std::max(latest->end, added.end);
      return;
    }
    owner_.dependences.reserve((all().size() + 1) * sizeof(dependence));
    ++owner_.dependence_count;
    all().back() = added;
  }

 private:
  // Further ones are joined, or each call of ad::gradient that captures a var would take memory until that is cleared.
  static constexpr int most_for_one_source = 64;

  window& owner_;
  std::lock_guard<std::mutex> guard_;
};

[[gnu::noinline]] inline std::vector<identity> noted_sources(identity id) {
  const identity plain_id = id & ~unrecorded_bit;
  std::vector<identity> sources;
  const locked_dependences noted(window_of(id));
  for (const dependence& each : noted.all())
    if ((each.begin <= id && id < each.end) || (each.begin <= plain_id && plain_id < each.end))
      sources.push_back(each.source);
  return sources;
}

// Calls `visit` with an id from each live recording that the value may depend on.
template <class Visit> void for_each_source(identity id, const Visit& visit) {
  if (is_live(id)) visit(id & ~unrecorded_bit);
  if (window_of(id).dependence_count.load(std::memory_order_relaxed) == 0) return;
  for (const identity source : noted_sources(id)) visit(source);
}

// Whether some sweep that is still to come may need the value's derivative.
inline bool has_source(identity id) {
  if (id == passive) return false;
  if (is_live(id)) return true;
  return window_of(id).dependence_count.load(std::memory_order_relaxed) != 0 && !noted_sources(id).empty();
}

inline bool depends_on(identity id, identity source) {
  bool found = false;
  for_each_source(id, [&](identity each) { found = found || in_one_window(each, source); });
  return found;
}

// The id of a result that is not recorded, given that for its operands so far and one more operand. A forgotten id is
// passed on too, so that grad() can tell such a result from a constant.
inline identity unrecorded_result(identity so_far, identity operand) {
  if (!has_source(operand)) return so_far == passive ? operand : so_far;
  if (!has_source(so_far)) return operand | unrecorded_bit;
  for_each_source(operand, [&](identity source) {
    if (!depends_on(so_far, source)) locked_dependences(window_of(so_far)).add({so_far, so_far + 1, source});
  });
  return so_far;
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
