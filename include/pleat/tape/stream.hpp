// The bytes and ids of one tape, whatever its type of number.
#pragma once

#include <cinttypes>

#include "dependences.hpp"
#include "write_head.hpp"

#include "../core/begin.hpp"

namespace pleat::detail::taping {

// Why a value that depends on a tape cannot pass its adjoint back to it.
enum class gap : std::uint8_t { none, unrecorded, other_tape, captured_by_step };

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_gap(gap cause) {
  if (cause == gap::captured_by_step)
    fail(
        "a step of a checkpointed loop uses an active value from outside; pass that among the params, keep in the "
        "state whatever goes on to later steps or to the loss, or detach() it");
  if (cause == gap::other_tape)
    fail(
        "the sweep needs a var that was computed on another tape from this tape's vars, so a part of the gradient "
        "would be lost; compute it from one tape's vars, or detach() it if it is meant as a constant");
  fail(
      "the sweep needs a var that was computed where the tape could not record it: on another thread, in a rule's "
      "reverse function, or in a checkpointed step outside its state; give each thread a tape of its own, call "
      "record_here() on a thread that takes the tape over, or detach() the var if it is meant as a constant");
}

class record_stream {
 public:
  // Keeps everything off the tape while it lives, as is needed while the records are being read.
  class pause {
   public:
    explicit pause(record_stream& paused) : paused_(paused) {
      paused_.check_not_paused();
      paused_.is_paused_ = true;
      paused_.ids_.own_window().pauser.store(shared_registry().this_thread().serial, std::memory_order_relaxed);
      paused_.head_->close();
      paused_.head_->fence = paused_.head_->cursor;
    }
    pause(const pause&) = delete;
    ~pause() {
      paused_.is_paused_ = false;
      paused_.ids_.own_window().pauser.store(0, std::memory_order_relaxed);
      paused_.open_head();
    }

   private:
    record_stream& paused_;
  };

  record_stream(std::uint64_t limit, int number_type)
      : limit_(std::min(limit, most_records)), number_type_(number_type) {
    bytes_.reserve(sizeof(kind));
    write(bytes_.data(), start_of_tape);
    head_ = new write_head{.stream = this};
    ids_.own_window().stream = this;
    join_this_thread();
    restart();
  }

  ~record_stream() {
    thread_state& thread = shared_registry().this_thread();
    if (is_on(thread) && thread.newest == rank_) --thread.newest;
    forget();
    ids_.own_window().recorder.store(0, std::memory_order_relaxed);
    head_->close();
    head_->let_go();
  }

  write_head& head() const { return *head_; }
  identity base() const { return ids_.base(); }
  std::uint64_t slots() const { return head_->next_id - base(); }
  std::size_t bytes() const { return bytes_before(head_->cursor); }
  int number_type() const { return number_type_; }

  // Among the tapes of a thread, a newer one has a higher rank.
  std::uint64_t rank() const { return rank_; }
  bool is_newest() const { return rank_ == shared_registry().this_thread().newest; }

  // From now on it records the calling thread, and no other.
  void move_to_this_thread() {
    check_not_paused();
    if (is_on(shared_registry().this_thread())) return;
    auto* const moved = new write_head{.next_id = head_->next_id, .cursor = head_->cursor, .stream = this};
    head_->close();
    std::exchange(head_, moved)->let_go();
    join_this_thread();
    open_head();
  }

  // 0 unless the value is recorded here.
  PLEAT_INLINE slot slot_of(identity id) const { return slot_at(id - base()); }

  // The slot that a new record gives for an operand. Room for that record must be made after this call.
  PLEAT_INLINE slot slot_for_operand(identity id) {
    const slot own = slot_of(id);
    return own != 0 || id == passive ? own : slot_for_foreign_operand(id);
  }

  // The slot that takes the seed of a sweep.
  PLEAT_INLINE slot slot_for_seed(identity id) const {
    const slot own = slot_of(id);
    if (own == 0 && id != passive) [[unlikely]]
      check_no_gap_to(id);
    return own;
  }

  // Only a constant, and a value in one of the first `swept` slots, has a gradient.
  PLEAT_INLINE void check_has_gradient(identity id, std::uint64_t swept) const {
    if (id - base() >= swept && id != passive) refuse_gradient(id, swept);
  }

  // Notes that the values from `first` on may depend on whatever other recordings the value `id` does.
  void inherit_sources(identity id, identity first) {
    for_each_source(id, [&](identity source) { add_source(source, first); });
  }
  void inherit_sources(const record_stream& other, identity first) {
    for (const dependence& each : other.sources_) inherit_sources(each.source, first);
  }

  // It records steps that have run before, of a loop whose own tape is paused.
  void mark_as_replay() { replay_base_ = base(); }
  bool is_replay() const { return replay_base_ != passive; }

  // An operand that cannot pass its adjoint back is given a slot of its own, which no sweep may reach.
  struct trap {
    slot at;
    gap cause;
  };
  const std::vector<trap>& traps() const { return traps_; }

  void check_has_no_traps() const {
    if (!traps_.empty()) refuse_gap(traps_.front().cause);
  }

  [[gnu::noinline]] bool make_room(std::size_t bytes, std::size_t results) noexcept {
    const auto used = static_cast<std::size_t>(head_->cursor - bytes_.data());
    if (is_paused_ || results > records_left() || !bytes_.try_reserve(used + bytes)) return false;
    head_->cursor = bytes_.data() + used;
    place_fence();
    return true;
  }

  // Says why make_room() failed.
  [[noreturn, gnu::cold, gnu::noinline]] void refuse(std::size_t results) const {
    check_not_paused();
    if (results <= records_left()) fail_to_allocate();
    fail("the tape is full: its limit is %" PRIu64 " records; clear() it, raise the limit or checkpoint the loop",
         limit_);
  }

 protected:
  std::size_t bytes_before(const std::byte* end) const {
    return static_cast<std::size_t>(end - bytes_.data()) - sizeof(kind);
  }

  void check_not_paused() const {
    if (is_paused_)
      fail("a tape is used from one of its own reverse functions or checkpointed steps; use another tape there");
  }

  void forget() {
    if (!sources_.empty()) [[unlikely]]
      end_dependences();
    ids_.retire(slots());
  }

  void restart() {
    head_->next_id = base() + 1;
    head_->cursor = bytes_.data() + sizeof(kind);
    open_head();
    traps_.clear();
  }

  // No record is shorter than its kind, so one comparison guards both the memory and the limit.
  void place_fence() {
    const auto room = static_cast<std::uint64_t>(bytes_.data() + bytes_.size() - head_->cursor);
    head_->fence = head_->cursor + std::min(room, records_left() * sizeof(kind));
  }

 private:
  std::uint64_t records_left() const { return limit_ - (slots() - 1); }

  void open_head() {
    place_fence();
    head_->base.store(base(), std::memory_order_relaxed);
  }

  bool is_on(const thread_state& thread) const {
    return ids_.own_window().recorder.load(std::memory_order_relaxed) == thread.serial;
  }

  void join_this_thread() {
    thread_state& thread = shared_registry().this_thread();
    ids_.own_window().recorder.store(thread.serial, std::memory_order_relaxed);
    rank_ = ++thread.newest;
  }

  gap gap_to(identity id) const {
    if (is_replay() && is_from_outside_the_step(id)) return gap::captured_by_step;
    if (!depends_on(id, base())) return gap::none;
    return is_live(id) && in_one_window(id, base()) ? gap::unrecorded : gap::other_tape;
  }

  // Whether it depends on the loop's own tape, or is left over from a step that was replayed earlier.
  bool is_from_outside_the_step(identity id) const {
    const identity plain_id = id & ~unrecorded_bit;
    if (in_one_window(id, replay_base_) && plain_id > replay_base_ && !is_live(id)) return true;
    bool found = false;
    for_each_source(id, [&](identity source) {
      const std::uint64_t pauser = window_of(source).pauser.load(std::memory_order_relaxed);
      found = found || (pauser != 0 && pauser == shared_registry().this_thread().serial);
    });
    return found;
  }

  [[gnu::cold, gnu::noinline]] void check_no_gap_to(identity id) const {
    if (const gap cause = gap_to(id); cause != gap::none) refuse_gap(cause);
  }

  // If there is no room for a trap, there is none for the record that wants it, which is longer.
  [[gnu::noinline]] slot slot_for_foreign_operand(identity id) {
    if (!is_replay() && !has_source(id)) return 0;
    const gap cause = gap_to(id);
    inherit_sources(id, head_->next_id);
    if (cause == gap::none || !make_room(sizeof(kind), 1)) return 0;
    identity added = passive;
    head_->append(input_kind, sizeof(kind), added);
    place_fence();
    traps_.push_back({slot_of(added), cause});
    return slot_of(added);
  }

  void add_source(identity source, identity first) {
    if (in_one_window(source, base())) return;
    for (const dependence& each : sources_)
      if (in_one_window(each.source, source) && each.begin <= first && is_live(each.source)) return;
    std::erase_if(sources_, [](const dependence& each) { return !is_live(each.source); });
    sources_.push_back({first, base() + never_issued, source});
    locked_dependences(ids_.own_window()).add(sources_.back());
  }

  // The ids past the last record will belong to later recordings.
  [[gnu::noinline]] void end_dependences() {
    const locked_dependences noted(ids_.own_window());
    for (dependence& each : noted.all())
      if (each.end == base() + never_issued) each.end = head_->next_id;
    sources_.clear();
  }

  [[noreturn, gnu::cold, gnu::noinline]] void refuse_gradient(identity id, std::uint64_t swept) const {
    if (!is_live(id) && !has_source(id))
      fail(
          "a gradient is asked for a var from before clear() or from a tape that is gone, or computed only from such; "
          "clear() forgets inputs too, so make them again after it, as in w = tape.input(w.value())");
    if (!is_live(id) || !in_one_window(id, base()))
      fail("a gradient is asked for a var of another tape; ask the tape that made it");
    if (slot_of(id) == 0) refuse_gap(gap::unrecorded);
    if (swept == 0) fail("a gradient is asked for, but the tape holds none; call backward() first");
    fail(
        "a gradient is asked for a var that was made after the last sweep; call backward() again, or keep a copy of "
        "an input before you overwrite it");
  }

  write_head* head_ = nullptr;
  id_range ids_;
  std::uint64_t limit_;
  growing_block bytes_;
  int number_type_;
  bool is_paused_ = false;
  std::uint64_t rank_ = 0;
  identity replay_base_ = passive;
  std::vector<trap> traps_;
  std::vector<dependence> sources_;  // A copy of what this recording has noted in its window, to be read with no lock.
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
