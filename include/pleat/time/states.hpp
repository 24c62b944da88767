// The values of the carried inputs, at one step or at many. An input that is passed on shares its array with the last
// step.
#pragma once

#include "arrays.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

struct carried_value {
  int source;  // The carry that computed it; or, if `buffer` is none, the argument that the run began with.
  int buffer;
};

// A state is a carried_value for each carry.
class state_pool {
 public:
  // `arguments` are those that the first step is given.
  state_pool(const step_tables<table>& about, const plan<table>& step, const array_argument* arguments,
             const step_device& device, scratch& notes)
      : carries_(about.carries),
        step_(step),
        arguments_(arguments),
        notes_(notes),
        buffers_(make_items<buffers>(notes, carries_.size())),
        next_(make_states(1)) {
    for (int c = 0; c < carries_.size(); ++c) {
      buffers_[c].stock = device.stock_like(summary_at(step, carries_[c].argument), arguments[carries_[c].argument]);
      if (const int source = computed_source_of(c); source != none) ++buffers_[source].in_a_state;
    }
  }

  int64 bytes_of_a_state() const {
    auto bytes = static_cast<int64>(sizeof(carried_value)) * (carries_.size() + 1);
    for (int c = 0; c < carries_.size(); ++c) bytes += buffers_[c].stock.pitch * buffers_[c].in_a_state;
    return bytes;
  }

  // How many consecutive steps fit in the room of one state.
  int steps_in_a_state() const {
    int least = 0;
    for (int c = 0; c < carries_.size(); ++c)
      if (is_computed(c) && (least == 0 || buffers_[c].in_a_state < least)) least = buffers_[c].in_a_state;
    return greater(least, 1);
  }

  // Makes room for so many states, and for one more step.
  void reserve(array_store& store, int states) {
    store_ = &store;
    for (int c = 0; c < carries_.size(); ++c) {
      if (!is_computed(c)) continue;
      buffers& own = buffers_[c];
      own.idle_count = states == 0 ? 0 : states * own.in_a_state + 1;
      own.stock = store.add(own.stock, own.idle_count);
      own.users = make_items<int>(notes_, own.idle_count);
      own.idle = make_items<int>(notes_, own.idle_count);
      for (int i = 0; i < own.idle_count; ++i) own.idle[i] = own.idle_count - 1 - i;
    }
  }

  carried_value* make_states(int64 count) const { return make_items<carried_value>(notes_, count * carries_.size()); }
  carried_value* state_at(carried_value* states, int64 number) const { return states + number * carries_.size(); }

  void start(carried_value* state) const {
    for (int c = 0; c < carries_.size(); ++c) state[c] = {carries_[c].argument, none};
  }

  void copy(carried_value* to, const carried_value* from) {
    for (int c = 0; c < carries_.size(); ++c) {
      to[c] = from[c];
      if (to[c].buffer != none) ++buffers_[to[c].source].users[to[c].buffer];
    }
  }

  // The last to be released is the next to be written, since it is the likeliest to be in the cache.
  void release(const carried_value* state) {
    for (int c = 0; c < carries_.size(); ++c) {
      if (state[c].buffer == none) continue;
      buffers& own = buffers_[state[c].source];
      if (--own.users[state[c].buffer] == 0) own.idle[own.idle_count++] = state[c].buffer;
    }
  }

  bool holds_argument(const carried_value* state, int argument) const {
    for (int c = 0; c < carries_.size(); ++c)
      if (state[c].buffer == none && state[c].source == argument) return true;
    return false;
  }

  void give_to_inputs(const carried_value* state, array_argument* frame) const {
    for (int c = 0; c < carries_.size(); ++c) {
      const int argument = carries_[c].argument;
      const int size = size_of(summary_at(step_, argument).type);
      frame[argument] = part_of(array_of(state[c]), arguments_[argument].extent, size);
    }
  }

  // Makes `state` the next step's, and gives `outputs` the arrays that this step must compute for that.
  void advance(carried_value* state, array_argument* outputs) {
    for (int c = 0; c < carries_.size(); ++c) {
      if (is_computed(c)) {
        next_[c] = {c, buffers_[c].idle[--buffers_[c].idle_count]};
        outputs[c] = array_of(next_[c]);
      } else {
        const int passed = carry_into(carries_[c].source);
        next_[c] = passed != none ? state[passed] : carried_value{carries_[c].source, none};
      }
    }
    copy(next_, next_);
    release(state);
    for (int c = 0; c < carries_.size(); ++c) state[c] = next_[c];
  }

 private:
  // Those of one computed carry.
  struct buffers {
    array_stock stock;
    int in_a_state;
    int* users;
    int* idle;
    int idle_count;
  };

  bool is_computed(int carry) const { return carries_[carry].source == none; }

  int carry_into(int argument) const {
    for (int c = 0; c < carries_.size(); ++c)
      if (carries_[c].argument == argument) return c;
    return none;
  }

  // None if its value only ever comes from the run's arguments.
  int computed_source_of(int carry) const {
    for (int passes = 0; passes < carries_.size() && carry != none; ++passes) {
      if (is_computed(carry)) return carry;
      carry = carry_into(carries_[carry].source);
    }
    return none;
  }

  array_argument array_of(carried_value value) const {
    return value.buffer == none ? arguments_[value.source] : store_->at(buffers_[value.source].stock, value.buffer);
  }

  table<carry_summary> carries_;
  const plan<table>& step_;
  const array_argument* arguments_;
  scratch& notes_;
  buffers* buffers_;
  carried_value* next_;
  const array_store* store_ = nullptr;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
