// The records of one tape: how they are appended, and swept in reverse.
#pragma once

#include <cinttypes>

#include "identity.hpp"
#include "kinds.hpp"
#include "memory.hpp"

namespace pleat::detail::taping {

// The adjoints for one seed. Those of several seeds are interleaved.
template <class T> struct adjoint_view {
  T* data;
  std::size_t stride;

  T& operator[](std::size_t at) const { return data[at * stride]; }
};

// A record with many results and a reverse function of its own.
template <class T> struct bulk_record {
  virtual ~bulk_record() = default;
  virtual void reverse(adjoint_view<T> adjoints, arena& scratch) = 0;

  std::size_t first_result = 0, results = 0;
  bulk_record* previous = nullptr;
};

// No one else is given the 2^32 ids from a recording's base, so a var is active if its offset from there fits a slot.
PLEAT_INLINE slot slot_at(std::uint64_t offset) { return offset <= most_records ? static_cast<slot>(offset) : 0; }

// What a statement needs of its tape.
struct write_head {
  identity base = never_issued;
  std::uint64_t slots = 0;
  std::byte* cursor = nullptr;
  std::byte* fence = nullptr;  // Up to here there is room, in memory and under the limit.

  PLEAT_INLINE slot slot_of(identity id) const { return slot_at(id - base); }
};

template <class T> class [[gnu::visibility("default")]] recording : public write_head {
  // With no tape alive everything is passive, at no extra test.
  static inline constinit write_head idle_;
  static inline constinit thread_local write_head* innermost_ = &idle_;

 public:
  static constexpr int most_hops = 128;  // Between reverse functions. Unoptimised, each takes a stack frame.
  static constexpr std::size_t bulk_bytes = sizeof(void*) + sizeof(kind);

  explicit recording(std::uint64_t limit) : limit_(std::min(limit, most_records)) {
    stream_.reserve(sizeof(kind));
    write(stream_.data(), start_of_tape);
    restart();
    outer_ = std::exchange(innermost_, this);
  }

  ~recording() {
    forget();
    write_head** link = &innermost_;  // Tapes on the heap may die in any order.
    while (*link != this && *link != &idle_) link = &static_cast<recording*>(*link)->outer_;
    if (*link == this) *link = outer_;
  }

  PLEAT_INLINE static write_head& innermost() { return *innermost_; }

  // Only once an operand has been found active, which shows that a tape is alive.
  PLEAT_INLINE static recording& current() { return static_cast<recording&>(*innermost_); }

  // Gives the place for the partials and slots of a new record, whose result has the id `result`.
  template <shape Shape> PLEAT_INLINE std::byte* append(identity& result) {
    using record = statement<T, Shape>;
    kind own = record::cached_kind;
    if (own == 0 || fence - cursor < static_cast<std::ptrdiff_t>(record::bytes)) [[unlikely]] {
      own = make_room_for<record>();
      if (own == 0) refuse(1);
    }
    std::byte* const start = cursor;
    result = base + slots++;
    cursor = start + record::bytes;
    write(start + record::bytes - sizeof(kind), own);
    return start;
  }

  // Appends a record that calls `reverse(adjoints, first_result, scratch)`, and gives the id of its first result.
  template <class Reverse> identity append_bulk(std::size_t results, Reverse reverse) {
    struct record final : bulk_record<T> {
      explicit record(Reverse&& f) : function(std::move(f)) {}
      void reverse(adjoint_view<T> adjoints, arena& temporaries) override {
        function(adjoints, this->first_result, temporaries);
      }
      Reverse function;
    };
    reserve_bulk(results);
    bulk_record<T>* const added = new (storage.take<record>(1).data()) record(std::move(reverse));
    added->first_result = slots;
    added->results = results;
    added->previous = std::exchange(last_bulk_, added);
    write(cursor, static_cast<void*>(added));
    write(cursor + sizeof(void*), bulk_kind);
    cursor += bulk_bytes;
    slots += results;
    place_fence();
    return base + added->first_result;
  }

  // Throws now if that record would not fit.
  void reserve_bulk(std::size_t results) {
    if (!make_room(bulk_bytes, results)) refuse(results);
  }

  // Gives the id of the first.
  identity append_inputs(std::size_t count) {
    return append_bulk(count, [](adjoint_view<T>, std::size_t, arena&) {});
  }

  // Zeroed adjoints for `seeds` interleaved seeds, on a boundary fit for any vector. They replace those of the last
  // sweep.
  T* fresh_adjoints(std::size_t seeds = 1) {
    constexpr std::size_t alignment = 64;
    const std::size_t bytes = slots * seeds * sizeof(T);
    swept_slots_ = 0;
    adjoint_memory_.reserve(bytes + alignment);
    void* start = adjoint_memory_.data();
    std::size_t room = adjoint_memory_.size();
    return adjoints_ = static_cast<T*>(std::memset(std::align(alignment, bytes, start, room), 0, bytes));
  }

  void sweep() {
    T* const adjoints = adjoints_;
    position<T> at{cursor, adjoints + slots - 1};
    for (;;) {
      const kind next = kind_before(at.end);
      if (next > bulk_kind) [[likely]] {
        kind_table<T>::entries[next].reverse(at.end, at.result, adjoints, next, most_hops, at);
      } else if (next == bulk_kind) {
        at.end -= bulk_bytes;
        at.result -= reverse_bulk(at.end, {adjoints, 1});
      } else {
        break;
      }
    }
    adjoints[0] = T(0);
    swept_slots_ = slots;
  }

  // Gives the number of the record's results.
  [[gnu::noinline]] std::size_t reverse_bulk(const std::byte* start, adjoint_view<T> adjoints) {
    bulk_record<T>& record = *static_cast<bulk_record<T>*>(read<void*>(start));
    for (std::size_t i = 0; i < record.results; ++i) {
      if (is_zero(adjoints[record.first_result + i])) continue;
      const pause no_recording;
      const arena::scope temporaries(scratch);
      record.reverse(adjoints, scratch);
      break;
    }
    return record.results;
  }

  T adjoint_of(identity id) const { return id - base < swept_slots_ ? adjoints_[id - base] : T(0); }

  std::size_t bytes() const { return cursor - stream_.data() - sizeof(kind) + storage.bytes(); }

  void clear() {
    forget();
    restart();
  }

  bool is_replay = false;  // Of a step that has run before, and whose results only the sweep wants.
  arena storage;           // For what bulk records keep.
  arena scratch;           // For what they need only briefly.

 private:
  // A user's reverse function must not append to the records that are being read.
  struct pause {
    write_head* resumed = std::exchange(innermost_, &idle_);
    ~pause() { innermost_ = resumed; }
  };

  void forget() {
    while (last_bulk_) std::exchange(last_bulk_, last_bulk_->previous)->~bulk_record();
    ids_.retire(slots);
  }

  void restart() {
    base = ids_.base();
    slots = 1;
    swept_slots_ = 0;
    cursor = stream_.data() + sizeof(kind);
    storage.rewind({});
    place_fence();
  }

  // Gives 0 if there is no room. Were it to throw, g++ would keep the floats of every function that records on the
  // stack.
  template <class Record> [[gnu::cold, gnu::noinline]] kind make_room_for() noexcept {
    return make_room(Record::bytes, 1) ? Record::own_kind() : 0;
  }

  [[gnu::noinline]] bool make_room(std::size_t bytes, std::size_t results) noexcept {
    const std::size_t used = cursor - stream_.data();
    if (results > records_left() || !stream_.try_reserve(used + bytes)) return false;
    cursor = stream_.data() + used;
    place_fence();
    return true;
  }

  [[noreturn, gnu::cold, gnu::noinline]] void refuse(std::size_t results) const {
    if (results <= records_left()) fail_to_allocate();
    fail("the tape is full: its limit is %" PRIu64 " records; clear() it, raise the limit or checkpoint the loop",
         limit_);
  }

  std::uint64_t records_left() const { return limit_ - (slots - 1); }

  // No record is shorter than its kind, so one comparison guards both the memory and the limit.
  void place_fence() {
    const std::uint64_t room = stream_.data() + stream_.size() - cursor;
    fence = cursor + std::min(room, records_left() * sizeof(kind));
  }

  std::uint64_t limit_;
  id_range ids_;
  growing_block stream_, adjoint_memory_;
  T* adjoints_ = nullptr;
  std::uint64_t swept_slots_ = 0;
  bulk_record<T>* last_bulk_ = nullptr;
  write_head* outer_ = nullptr;
};

}  // namespace pleat::detail::taping
