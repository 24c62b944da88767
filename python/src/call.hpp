// One call of a function or its gradient: checks each argument, and erases it for the plan.
#pragma once

#include <memory_resource>
#include <span>

#include "numbers.hpp"

namespace pleat::detail::python {

// An array of any framework, with its axes in Python's order.
struct tensor {
  const void* data;
  number_type type;
  std::span<const int64> shape;
  const int64* strides;  // In elements; null if it is dense.
  int device;            // on_host, or a CUDA device.
};

struct call_options {
  steps run;
  int threads;
  void* stream;
};

// Is given an array or a number for each slot, in order.
class call {
 public:
  call(const function& called, bool is_gradient, const call_options& options);

  // How many arguments it takes, and what the next must be.
  std::size_t size() const { return takes_.size(); }
  const argument& next() const;
  bool is_next_written() const { return next_->is_written; }
  bool is_next_a_param() const { return next().summary.is == role::param && !is_next_written(); }

  void add(const tensor& given);
  void add(const given_number& given);

  // For a destination that is not wanted. It has an empty region, so nothing is computed for it.
  void skip();

  void run() const;

  // It lasts as long as the call.
  std::pmr::memory_resource& memory() { return memory_; }

 private:
  void check_shape(const tensor& given) const;
  void check_device(int device);
  void add_array(const tensor& given);
  void add_param(const tensor& given);
  void add_number(const given_number& given);
  void split_last_piece();

  const function& called_;
  entry<call_request> entry_;
  std::span<const slot> takes_;
  std::span<const slot>::iterator next_;
  call_request request_;
  const argument* first_array_ = nullptr;

  // A usual call takes nothing from the heap.
  std::byte room_[4096];
  std::pmr::monotonic_buffer_resource memory_{room_, sizeof room_};
  std::pmr::vector<array_argument> pieces_{&memory_};
};

}  // namespace pleat::detail::python
