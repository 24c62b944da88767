// Takes boxes that ranks have computed to the ranks that hold those parts of an array.
#pragma once

#include "../run/partial_totals.hpp"
#include "exchange.hpp"

#include "../core/begin.hpp"

namespace pleat::detail {
inline namespace PLEAT_ISA {

template <class T> void combine_floats(opcode op, const plane& p) {
  switch (op) {
    case opcode::add: return totals_of<opcode::add, T>::combine(p);
    case opcode::multiply: return totals_of<opcode::multiply, T>::combine(p);
    case opcode::min: return totals_of<opcode::min, T>::combine(p);
    default: return totals_of<opcode::max, T>::combine(p);
  }
}

inline void combine_numbers(opcode op, element type, void* totals, const void* terms, int64 count) {
  const plane p{totals, terms, {count, 1}, {1, 0}, {1, 0}};
  if (type == element::f32) return combine_floats<float>(op, p);
  if (type == element::f64) return combine_floats<double>(op, p);
  // The table's operations are on signed numbers, whose order is that of unsigned ones with the top bit flipped.
  const int64 flip = type == element::u64 && (op == opcode::min || op == opcode::max) ? INT64_MIN : 0;
  for (int64 at = 0; at < count * size_of(type); at += size_of(type)) {
    char* const total = static_cast<char*>(totals) + at;
    const int64 term = read_element(type, static_cast<const char*>(terms) + at);
    const int64 operands[] = {read_element(type, total) ^ flip, term ^ flip};
    write_element(type, total, entry_of(op).on_integers(operands) ^ flip);
  }
}

class delivery {
 public:
  // Unless `combine` is assign, what arrives is combined with what is there, in the order of the tasks.
  // If it `narrows`, the stage was summed in doubles, and goes to an array of floats.
  delivery(const rank_context& context, const stage_summary& stage, opcode combine, bool narrows)
      : context_(context),
        stage_(stage),
        format_(point_format_of(stage)),
        combine_(combine),
        narrows_(narrows),
        parcels_(context) {}
  ~delivery() {
    if (totals_ != nullptr) context_.on_host.give_back(totals_);
  }

  // Every rank must be told of every task, in one order. `blocks` may overlap.
  void add_result(int rank, int task, const region& box, const std::vector<region>& blocks) {
    const int own = context_.together.rank();
    const parcel mine{rank, 0, task, intersection(box, blocks[own])};
    const bool is_kept = rank == own && combine_ == opcode::assign;
    if (!is_kept) parcels_.add_incoming(mine, format_);
    if (is_kept && !mine.box.empty) kept_.push_back(mine);
    for (int peer = 0; rank == own && peer < context_.together.size(); ++peer)
      if (peer != own || !is_kept) parcels_.add_outgoing({peer, 0, task, intersection(box, blocks[peer])}, format_);
  }

  void allocate() {
    parcels_.allocate();
    int64 largest = 0;
    for (const parcel& each : parcels_.incoming()) largest = greater(largest, numbers_in(each) * format_.size);
    if (combine_ != opcode::assign) totals_ = context_.on_host.take(static_cast<std::size_t>(largest));
  }

  // `result_of(task)` gives the array that one of this rank's tasks wrote.
  template <class Function> void run(const array_argument& to, const Function& result_of) {
    parcels_.start([&](const parcel& each) { return result_of(each.task); });
    const int size = narrows_ ? size_of(stage_.type) : format_.size;
    context_.together.attempt([&] {
      for (const parcel& each : kept_)
        context_.machine.copy(copy_of(to, result_of(each.task), each.box, format_.values, size, narrows_),
                              copy_route::within);
    });
    parcels_.wait();
    context_.together.attempt([&] {
      for (const parcel& each : parcels_.incoming())
        context_.machine.copy(copy_of(to, prepared(each, to), each.box, format_.values, size), copy_route::from_host);
    });
  }

 private:
  int64 numbers_in(const parcel& each) const { return dense_shape(each.box, format_.values, 1).bytes; }

  // What is to replace the parcel's box of the array.
  array_argument prepared(const parcel& each, const array_argument& to) const {
    array_argument result = each.contents;
    if (combine_ != opcode::assign) {
      result.data = totals_;
      context_.machine.copy(copy_of(result, to, each.box, format_.values, format_.size), copy_route::to_host);
      combine_numbers(combine_, stage_.stored_type, totals_, each.contents.data, numbers_in(each));
    }
    char* const first = static_cast<char*>(const_cast<void*>(result.data));
    for (int64 i = 0, count = narrows_ ? numbers_in(each) : 0; i < count; ++i) {
      const auto wide = from_raw<double>(read_element(element::f64, first + i * sizeof(double)));
      write_element(element::f32, first + i * sizeof(float), to_raw(static_cast<float>(wide)));
    }
    return result;
  }

  const rank_context& context_;
  const stage_summary& stage_;
  point_format format_;
  opcode combine_;
  bool narrows_;
  exchange parcels_;
  std::vector<parcel> kept_;  // Those that stay on this rank.
  void* totals_ = nullptr;
};

}  // namespace PLEAT_ISA
}  // namespace pleat::detail

#include "../core/end.hpp"
