// Writes the instructions that keep long float totals in registers from drifting. Each total has a double beside it:
//
//   wide = 0
//   for r:  total += term(r)
//           every 128th step:  wide += total;  total = 0
//   if that ever happened:  total += wide
//
// So a sum that turns out to be short pays for a counter, and has the bits of a plain loop.
#pragma once

#include "../plan/instruction.hpp"

namespace pleat::detail {

class spill_writer {
 public:
  constexpr spill_writer() = default;

  // Goes before the loops. `used` counts the slots of each kind so far, and `period` is a power of two.
  constexpr spill_writer(list<instruction>& code, int* used, const list<slot>& totals, int period)
      : code_(&code), used_(used), totals_(totals) {
    one_ = constant(element::i32, 1);
    mask_ = constant(element::i32, period - 1);
    steps_ = variable(element::i32, false, constant(element::i32, 0));
    is_unspilled_ = variable(element::i32, false, one_);
    const slot nothing = constant(element::f64, neutral_of(opcode::add, element::f64));
    for (const slot total : totals) wide_.push(variable(element::f64, varies(total), nothing));
  }

  // Goes last in the innermost loop.
  constexpr void write_step() {
    update(opcode::add, steps_, one_);
    update(opcode::bit_and, steps_, mask_);
    const int branch = open_if_zero(steps_);
    const slot nothing = constant(element::f32, neutral_of(opcode::add, element::f32));
    for (int i = 0; i < totals_.size(); ++i) {
      update(opcode::add, wide_[i], converted(totals_[i], element::f64));
      assign(totals_[i], nothing);
    }
    assign(is_unspilled_, steps_);
    close(branch);
  }

  // Goes after the loops.
  constexpr void write_finish() {
    const int branch = open_if_zero(is_unspilled_);
    for (int i = 0; i < totals_.size(); ++i) update(opcode::add, totals_[i], converted(wide_[i], element::f32));
    close(branch);
  }

 private:
  constexpr slot new_slot(element type, bool varying) {
    return make_slot(type, varying, used_[make_slot(type, varying, 0)]++);
  }
  constexpr slot write(const instruction& i) {
    code_->push(i);
    return i.out;
  }

  constexpr slot constant(element type, int64 value) {
    return write({opcode::constant, new_slot(type, false), 0, {}, value, 0, 0});
  }
  constexpr slot variable(element type, bool varying, slot first) {
    return write({opcode::accumulator, new_slot(type, varying), 1, {first}, 0, 0, 0});
  }
  constexpr void assign(slot to, slot value) { write({opcode::accumulate, to, 1, {value}, 0, 0, 0}); }
  constexpr void update(opcode op, slot to, slot operand) {
    write({op, to, 2, {to, operand}, 0, static_cast<int>(type_in(to)), 0});
  }

  constexpr slot converted(slot value, element type) {
    return write({opcode::cast, new_slot(type, varies(value)), 1, {value}, 0, 0, 0});
  }

  // A loop from a value that is not negative up to 1.
  constexpr int open_if_zero(slot value) {
    return code_->push({opcode::loop, new_slot(element::boolean, false), 2, {value, one_}, 0, none, 1});
  }
  constexpr void close(int loop) { (*code_)[loop].payload = code_->size() - loop - 1; }

  list<instruction>* code_ = nullptr;
  int* used_ = nullptr;
  list<slot> totals_;
  list<slot> wide_;
  slot one_ = none;
  slot mask_ = none;
  slot steps_ = none;  // Since the last spill.
  slot is_unspilled_ = none;
};

}  // namespace pleat::detail
