// Picks the tape for a new record by its operands: the newest of their tapes that records this thread.
#pragma once

#include "recording.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

class any_tape_choice {
 public:
  explicit any_tape_choice(int number_type) : number_type_(number_type) {}

  PLEAT_INLINE void add_operand(identity id) {
    if (id != passive && (stream_ == nullptr || stream_->slot_of(id) == 0)) add_new_operand(id);
  }

  // Whether no further operand can change the choice.
  bool is_settled() const { return is_settled_; }

  // The id for the results, if there is no tape to record them on.
  identity unrecorded_id() const { return unrecorded_id_; }

 protected:
  record_stream* stream_ = nullptr;

 private:
  [[gnu::noinline]] void add_new_operand(identity id) {
    record_stream* const own = stream_that_can_record(id);
    if (own == nullptr && stream_ == nullptr) unrecorded_id_ = unrecorded_result(unrecorded_id_, id);
    if (own == nullptr || (stream_ != nullptr && own->rank() < stream_->rank())) return;
    stream_ = own;
    is_settled_ = own->is_newest();
  }

  record_stream* stream_that_can_record(identity id) const {
    if ((id & unrecorded_bit) != 0 || !is_live(id)) return nullptr;
    const window& own = window_of(id);
    if (own.recorder.load(std::memory_order_relaxed) != shared_registry().this_thread().serial) return nullptr;
    if (own.pauser.load(std::memory_order_relaxed) != 0) return nullptr;
    return own.stream->number_type() == number_type_ ? own.stream : nullptr;
  }

  int number_type_;
  bool is_settled_ = false;
  identity unrecorded_id_ = passive;
};

template <class T> class tape_choice : public any_tape_choice {
 public:
  tape_choice() : any_tape_choice(number_type_of<T>) {}

  // Null if there is none.
  recording<T>* tape() const { return static_cast<recording<T>*>(stream_); }
};

// For a statement with an operand that is neither a constant nor of the cached head's tape. Caches the right head,
// turns the ids into slots and gives `passive`; or else gives the id of the result. It is noexcept as make_room_for is.
template <class T> [[gnu::cold, gnu::noinline]] identity find_tape(volatile identity* ids, std::size_t count) noexcept {
  const std::span operands(ids, count);
  tape_choice<T> chosen;
  for (const identity id : operands) chosen.add_operand(id);
  if (chosen.tape() == nullptr) return chosen.unrecorded_id();
  cached_head<T>::set(chosen.tape()->head());
  for (volatile identity& id : operands) id = chosen.tape()->slot_for_operand(id);
  return passive;
}

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
