// Picks the tape for a new record by its operands: the newest of their tapes that records this thread.
#pragma once

#include "recording.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// Finds the newest of some operands' tapes that record this thread.
class newest_tape {
 public:
  explicit newest_tape(int number_type) : number_type_(number_type) {}

  PLEAT_INLINE void add_operand(identity id) {
    if (id != passive && (stream_ == nullptr || stream_->slot_of(id) == 0)) add_new_operand(id);
  }

  // Whether no further operand can change the answer.
  bool is_settled() const { return is_settled_; }

  // Null if there is none, or if its only operands are themselves unrecorded. An older tape must not take such a
  // record, for all that it recorded afterwards would then count as depending on the newer one.
  record_stream* stream() const { return stream_; }

 private:
  [[gnu::noinline]] void add_new_operand(identity id) {
    record_stream* const own = stream_on_this_thread(id);
    if (own == nullptr || own->rank() < rank_) return;
    if ((id & unrecorded_bit) == 0)
      stream_ = own;
    else if (own != stream_)
      stream_ = nullptr;
    rank_ = own->rank();
    is_settled_ = stream_ != nullptr && stream_->is_newest();
  }

  record_stream* stream_on_this_thread(identity id) const {
    if (!is_live(id)) return nullptr;
    const window& own = window_of(id);
    if (own.recorder.load(std::memory_order_relaxed) != shared_registry().this_thread().serial) return nullptr;
    if (own.pauser.load(std::memory_order_relaxed) != 0) return nullptr;
    return own.stream->number_type() == number_type_ ? own.stream : nullptr;
  }

  int number_type_;
  record_stream* stream_ = nullptr;
  std::uint64_t rank_ = 0;
  bool is_settled_ = false;
};

// Finds the id for results that no tape records.
struct unrecorded_results {
  identity id = passive;

  PLEAT_INLINE void add_operand(identity operand) {
    if (operand != passive && operand != id) id = unrecorded_result(id, operand);
  }
  static bool is_settled() { return false; }
};

template <class T> class tape_choice {
 public:
  // `add_operands(to)` calls `to.add_operand(id)` for each operand, and may stop once `to.is_settled()`.
  template <class AddOperands> explicit tape_choice(const AddOperands& add_operands) {
    newest_tape newest(number_type_of<T>);
    add_operands(newest);
    tape_ = static_cast<recording<T>*>(newest.stream());
    if (tape_ == nullptr) add_operands(unrecorded_);
  }

  // Null if there is none.
  recording<T>* tape() const { return tape_; }

  // The id for the results, if there is none.
  identity unrecorded_id() const { return unrecorded_.id; }

 private:
  recording<T>* tape_;
  unrecorded_results unrecorded_;
};

template <class T, class Ids> tape_choice<T> choose_tape_for(const Ids& ids) {
  return tape_choice<T>([&](auto& to) {
    for (const identity id : ids) to.add_operand(id);
  });
}

// Turns the ids into slots if some are of the cached head's tape and the rest are constants, as old values are. This is
// the commonest reason to look for a tape, so it is kept out of the cold function, which is optimised for size.
[[gnu::noinline]] inline bool try_cached_head(const write_head& head, std::span<volatile identity> ids) {
  const identity base = head.base.load(std::memory_order_relaxed);
  bool has_own = false;
  for (const identity id : ids) {
    if (slot_at(id - base) != 0)
      has_own = true;
    else if (has_source(id))
      return false;
  }
  if (!has_own || head.stream->is_replay()) return false;
  for (volatile identity& id : ids) id = slot_at(id - base);
  return true;
}

// For a statement with an operand that is neither a constant nor of the cached head's tape. Caches the right head,
// turns the ids into slots and gives `passive`; or else gives the id of the result. It is noexcept as make_room_for is.
template <class T> [[gnu::cold, gnu::noinline]] identity find_tape(volatile identity* ids, std::size_t count) noexcept {
  const std::span operands(ids, count);
  if (try_cached_head(cached_head<T>::get(), operands)) return passive;
  const auto chosen = choose_tape_for<T>(operands);
  if (chosen.tape() == nullptr) return chosen.unrecorded_id();
  cached_head<T>::set(chosen.tape()->head());
  for (volatile identity& id : operands) id = chosen.tape()->slot_for_operand(id);
  return passive;
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
