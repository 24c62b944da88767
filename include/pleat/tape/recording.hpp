// The records of one tape: how they are appended, and swept in reverse.
#pragma once

#include "stream.hpp"

#include "../core/begin.hpp"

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

// Tells the types of tape apart in every library alike, as no address would.
template <class T>
inline constexpr int number_type_of = 256 * depth_of<T> + std::numeric_limits<primal_type<T>>::digits;

// Gives 0 if there is no room. Were it to throw, g++ would keep the floats of every function that records on the stack.
template <class Record> [[gnu::cold, gnu::noinline]] kind make_room_for(write_head& head) noexcept {
  return head.stream->make_room(Record::bytes, 1) ? Record::own_kind() : 0;
}

// Gives the place for the partials and slots of a new record, whose result has the id `result`. The cached head must be
// that of its operands' tape.
template <class T, shape Shape> PLEAT_INLINE std::byte* append_statement(identity& result) {
  using record = statement<T, Shape>;
  write_head& head = cached_head<T>::get();
  kind own = record::cached_kind.load(std::memory_order_acquire);
  if (own == 0 || !head.has_room_for(record::bytes)) [[unlikely]] {
    own = make_room_for<record>(head);
    if (own == 0) head.stream->refuse(1);
  }
  return head.append(own, record::bytes, result);
}

template <class T> class recording : public record_stream {
 public:
  static constexpr int most_hops = 128;  // Between reverse functions. Unoptimised, each takes a stack frame.
  static constexpr std::size_t bulk_bytes = sizeof(void*) + sizeof(kind);

  explicit recording(std::uint64_t limit) : record_stream(limit, number_type_of<T>) {}

  ~recording() {
    destroy_bulk_records();
    if (&cached_head<T>::get() == &head()) cached_head<T>::reset();
  }

  void record_here() {
    move_to_this_thread();
    cached_head<T>::set(head());
  }

  // An input moves the tape to the calling thread.
  PLEAT_INLINE identity append_input() {
    write_head* at = &cached_head<T>::get();
    if (at != &head() || !at->has_room_for(sizeof(kind))) [[unlikely]]
      at = &make_room_for_input();
    identity id = passive;
    at->append(input_kind, sizeof(kind), id);
    return id;
  }

  // Gives the id of the first.
  identity append_inputs(std::size_t count) {
    record_here();
    return append_bulk(count, [](adjoint_view<T>, std::size_t, arena&) {});
  }

  // The same with a record for each, which a sweep need not visit if they come first.
  identity append_separate_inputs(std::size_t count) {
    record_here();
    if (!make_room(count * sizeof(kind), count)) refuse(count);
    std::byte* const start = head().cursor;
    for (std::size_t i = 0; i < count; ++i) std::memcpy(start + i * sizeof(kind), &input_kind, sizeof(kind));
    head().cursor += count * sizeof(kind);
    return std::exchange(head().next_id, head().next_id + count);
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
    keep_this_library_loaded();
    reserve_bulk(results);
    bulk_record<T>* const added = new (storage.take<record>(1).data()) record(std::move(reverse));
    added->first_result = slots();
    added->results = results;
    added->previous = std::exchange(last_bulk_, added);
    identity first = passive;
    write(head().append(bulk_kind, bulk_bytes, first), static_cast<void*>(added));
    head().next_id = first + results;
    place_fence();
    return first;
  }

  // Throws now if that record would not fit.
  void reserve_bulk(std::size_t results) {
    if (!make_room(bulk_bytes, results)) refuse(results);
  }

  // Zeroed adjoints for `seeds` interleaved seeds, on a boundary fit for any vector. They replace those of the last
  // sweep.
  T* fresh_adjoints(std::size_t seeds = 1) {
    constexpr std::size_t alignment = 64;
    check_not_paused();
    const std::size_t size = slots() * seeds * sizeof(T);
    swept_slots_ = 0;
    adjoint_memory_.reserve(size + alignment);
    void* start = adjoint_memory_.data();
    std::size_t room = adjoint_memory_.size();
    return adjoints_ = static_cast<T*>(std::memset(std::align(alignment, size, start, room), 0, size));
  }

  void sweep() {
    T* const adjoints = adjoints_;
    position<T> at{head().cursor, adjoints + slots() - 1, kinds_};
    for (;;) {
      const kind next = kind_before(at.end);
      if (next >= first_statement_kind) [[likely]] {
        reverse_of(at, next)(at.end, at.result, adjoints, next, most_hops, at);
      } else if (next == bulk_kind) {
        at.end -= bulk_bytes;
        at.result -= reverse_bulk(at.end, {adjoints, 1});
      } else if (next == start_of_tape || has_only_inputs_before(at)) {
        break;
      } else {
        pass_inputs(at);
      }
    }
    if (!traps().empty()) [[unlikely]]
      check_traps({adjoints, 1});
    adjoints[0] = T(0);
    swept_slots_ = slots();
  }

  // Gives the number of the record's results.
  [[gnu::noinline]] std::size_t reverse_bulk(const std::byte* start, adjoint_view<T> adjoints) {
    bulk_record<T>& record = *static_cast<bulk_record<T>*>(read<void*>(start));
    for (std::size_t i = 0; i < record.results; ++i) {
      if (is_zero(adjoints[record.first_result + i])) continue;
      const pause no_recording(*this);
      const arena::scope temporaries(scratch);
      record.reverse(adjoints, scratch);
      break;
    }
    return record.results;
  }

  [[gnu::noinline]] void check_traps(adjoint_view<T> adjoints) const {
    for (const trap& each : traps())
      if (!is_zero(adjoints[each.at])) refuse_gap(each.cause);
  }

  PLEAT_INLINE T adjoint_of(identity id) const {
    const T* const adjoints = adjoints_;  // Read before the test, so that a loop need read it only once.
    if (id - base() < swept_slots_) [[likely]]
      return adjoints[id - base()];
    check_has_gradient(id, swept_slots_);
    return T(0);
  }

  const shape& layout_of(kind own) const { return *kinds_[own].layout; }

  void clear() {
    check_not_paused();
    destroy_bulk_records();
    forget();
    restart();
    swept_slots_ = 0;
    storage.rewind({});
  }

  arena storage;  // For what bulk records keep.
  arena scratch;  // For what they need only briefly.

 private:
  [[gnu::cold, gnu::noinline]] write_head& make_room_for_input() {
    record_here();
    if (!make_room(sizeof(kind), 1)) refuse(1);
    return head();
  }

  static void pass_inputs(position<T>& at) {
    const std::byte* end = at.end;
    std::size_t count = 0;
    for (; kind_before(end) == input_kind; end -= sizeof(kind)) ++count;
    at.result -= count;
    at.end = end;
  }

  // A statement's record is longer than an input's.
  bool has_only_inputs_before(const position<T>& at) const {
    return last_bulk_ == nullptr &&
           bytes_before(at.end) == static_cast<std::size_t>(at.result - adjoints_) * sizeof(kind);
  }

  void destroy_bulk_records() {
    while (last_bulk_) std::exchange(last_bulk_, last_bulk_->previous)->~bulk_record();
  }

  const kind_entry* kinds_ = shared_registry().kinds();
  growing_block adjoint_memory_;
  T* adjoints_ = nullptr;
  std::uint64_t swept_slots_ = 0;
  bulk_record<T>* last_bulk_ = nullptr;
};

}  // namespace pleat::detail::taping

#include "../core/end.hpp"
