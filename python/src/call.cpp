#include "call.hpp"

#include <vector>

namespace pleat::detail::python {
namespace {

template <class Request> void enter(entry<Request> function, const Request& request) {
  outcome result;
  function(request, result);
  if (result.is == status::out_of_memory) throw std::bad_alloc();
  if (result.is == status::failed) throw error(result.message);
}

std::string place_of(int device) { return device == on_host ? "the host" : "CUDA device " + std::to_string(device); }

std::string text_of(std::span<const int64> shape) {
  std::string extents;
  for (const int64 extent : shape) extents += (extents.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + extents + (shape.size() == 1 ? ",)" : ")");
}

// That of an axis with one element may hold anything.
int64 stride_of(const tensor& array, std::size_t axis) {
  if (array.shape[axis] <= 1) return 1;
  if (array.strides != nullptr) return array.strides[axis];
  int64 dense = 1;
  for (const int64 extent : array.shape.subspan(axis + 1)) dense *= extent;
  return dense;
}

int least_positive(int a, int b) { return a > 0 && b > 0 ? lesser(a, b) : greater(a, b); }

}  // namespace

call::call(const function& called, bool is_gradient, const call_options& options)
    : called_(called),
      entry_(is_gradient ? called.exported.run_gradient : called.exported.run),
      takes_(is_gradient ? called.gradient_slots : called.slots),
      next_(takes_.begin()) {
  if (entry_ == nullptr) fail("it has no gradient");
  request_.run = options.run;
  request_.where = called.exported.settings.where;
  request_.where.threads = least_positive(request_.where.threads, options.threads);
  request_.stream = options.stream;
  pieces_.reserve(size());
}

const argument& call::next() const {
  if (next_ == takes_.end()) fail("it is given more than its %zu arrays", size());
  return *next_->about;
}

void call::add(const tensor& given) {
  check_shape(given);
  if (given.device != on_host && called_.exported.download == nullptr)
    fail("%s is on %s, but the function has no GPU kernels; define it in a .cu file", next().name.c_str(),
         place_of(given.device).c_str());
  if (is_next_a_param())
    add_param(given);
  else
    add_array(given);
  ++next_;
}

void call::add(const given_number& given) {
  check_shape({});
  add_number(given);
  if (next().is_complex) add_number({0});
  ++next_;
}

void call::skip() {
  pieces_.emplace_back().extent.rank = next().summary.rank;
  split_last_piece();
  ++next_;
}

void call::run() const {
  if (next_ != takes_.end()) fail("it is given fewer than its %zu arrays", size());
  call_request request = request_;
  request.arguments = pieces_.data();
  enter(entry_, request);
}

void call::check_shape(const tensor& given) const {
  const argument& wanted = next();
  const int axes = static_cast<int>(given.shape.size());
  if (axes == wanted.axes() && (!wanted.has_last_axis || given.shape.back() == wanted.summary.numbers)) return;
  if (wanted.has_last_axis)
    fail("%s takes a shape of length %d that ends in %d, but is given %s", wanted.name.c_str(), wanted.axes(),
         wanted.summary.numbers, text_of(given.shape).c_str());
  fail("%s takes a shape of length %d, but is given %s", wanted.name.c_str(), wanted.axes(),
       text_of(given.shape).c_str());
}

// The first array says where the call runs.
void call::check_device(int device) {
  if (first_array_ == nullptr) {
    first_array_ = &next();
    request_.device = device;
  }
  if (device != request_.device)
    fail("%s is on %s, but %s is on %s; give every input and output on one device", next().name.c_str(),
         place_of(device).c_str(), first_array_->name.c_str(), place_of(request_.device).c_str());
}

void call::add_array(const tensor& given) {
  const argument& wanted = next();
  if (given.type != wanted.type)
    throw wrong_type(wanted.name + " holds " + name_of(wanted.type) + ", but is given " + name_of(given.type));
  check_device(given.device);

  const int rank = wanted.summary.rank;
  const int units = wanted.is_complex ? 2 : 1;  // Of pleat's strides, in one of the array's elements.
  array_argument& array = pieces_.emplace_back();
  array.data = given.data;
  array.extent.rank = rank;
  array.extent.empty = false;
  for (int d = 0; d < rank; ++d) {
    const int axis = rank - 1 - d;
    const int64 begin = wanted.summary.is_of_each_step && axis == 0 ? request_.run.first : wanted.origin[d];
    const int64 end = begin + given.shape[axis];
    if (end > INT_MAX || given.shape[axis] > INT_MAX)
      fail("%s ends at %lld along axis %d, but coordinates have 32 bits", wanted.name.c_str(),
           static_cast<long long>(end), axis);
    array.extent.set(d, begin, end);
    array.strides[d] = stride_of(given, axis) * units;
  }
  array.strides[rank] = 1;
  if (!array.extent.empty && wanted.has_last_axis && stride_of(given, rank) != 1)
    fail("the numbers of %s do not lie side by side along its last axis; copy it", wanted.name.c_str());

  const int alignment = given.type.bits / (wanted.is_complex ? 16 : 8);
  if (!array.extent.empty && (reinterpret_cast<std::uintptr_t>(given.data) & (alignment - 1)) != 0)
    fail("%s is not aligned to %d bytes; copy it", wanted.name.c_str(), alignment);
  split_last_piece();
}

// The gradient in a param is a piece for each of its numbers.
void call::split_last_piece() {
  const argument_summary& wanted = next().summary;
  for (int piece = 1; wanted.is == role::param && piece < wanted.numbers; ++piece) {
    array_argument& added = pieces_.emplace_back(pieces_.back());
    if (added.data != nullptr) added.data = static_cast<const char*>(added.data) + size_of(wanted.number);
  }
}

void call::add_param(const tensor& given) {
  const argument& wanted = next();
  const int bytes = given.type.bits / 8;
  const bool has_two_parts = given.type.code == static_cast<int>(nanobind::dlpack::dtype_code::Complex);
  const int64 stride = wanted.has_last_axis ? stride_of(given, 0) * bytes : 0;
  for (int i = 0; i < (wanted.has_last_axis ? wanted.summary.numbers : 1); ++i) {
    const char* number = static_cast<const char*>(given.data) + i * stride;
    char copy[32];  // The most that DLPack can describe.
    if (given.device != on_host) {
      enter(called_.exported.download, {copy, number, static_cast<std::size_t>(bytes), given.device, request_.stream});
      number = copy;
    }
    add_number(number_at(number, given.type, wanted));
    if (wanted.is_complex)
      add_number(has_two_parts ? number_at(number + bytes / 2, given.type, wanted) : given_number{0});
  }
}

void call::add_number(const given_number& given) {
  int64* const raw = std::pmr::polymorphic_allocator<>(&memory_).new_object<int64>(raw_param(given, next()));
  pieces_.emplace_back().data = raw;
}

}  // namespace pleat::detail::python
