#include "python_calls.hpp"

#include <chrono>
#include <cmath>
#include <optional>

#include "numpy_arrays.hpp"

namespace pleat::detail::python {
namespace {

namespace nb = nanobind;

using any_array = nb::ndarray<nb::ro>;

given_number integer_of(nb::handle given, const argument& wanted) {
  const auto value = nb::cast<double>(nb::float_(given));
  int64 as_signed = 0;
  if (nb::try_cast(given, as_signed)) return {value, true, as_signed};
  std::uint64_t as_unsigned = 0;
  if (nb::try_cast(given, as_unsigned)) return {value, true, static_cast<int64>(as_unsigned)};
  if (!is_float(wanted.summary.number))
    fail("%s is %s, which cannot hold %g", wanted.name.c_str(), name_of(wanted.type).c_str(), value);
  return {value};
}

[[noreturn]] void fail_to_borrow(nb::handle given, const argument& wanted) {
  if (any_array readable; nb::try_cast(given, readable, false))
    fail("%s is written, but is given a read-only array", wanted.name.c_str());
  const nb::object type = nb::getattr(given, "dtype", nb::none());
  if (type.is_none()) throw wrong_type(wanted.name + " takes an array, but is given " + nb::inst_name(given).c_str());
  throw wrong_type(wanted.name + " holds " + name_of(wanted.type) + ", but is given an array of " +
                   nb::str(type).c_str() + " that DLPack cannot describe; copy it to that type");
}

int device_of(const auto& array, const argument& wanted) {
  switch (array.device_type()) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
    case nb::device::rocm_host::value: return on_host;
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value: return array.device_id();
    default:
      fail("%s is on a device of DLPack's type %d; copy it to the host", wanted.name.c_str(), array.device_type());
  }
}

// Keeps arrays alive for a call.
template <class Array> class borrowed_arrays {
 public:
  tensor add(nb::handle given, const argument& wanted) {
    Array& array = all_.emplace_back();
    if (!nb::try_cast(given, array, false) || !array.is_valid()) fail_to_borrow(given, wanted);
    return {
        array.data(), array.dtype(), {array.shape_ptr(), array.ndim()}, array.stride_ptr(), device_of(array, wanted)};
  }

 private:
  std::vector<Array> all_;
};

// Lets Python's signal handlers stop a long run of steps, as that of Ctrl-C does.
class signal_watch {
 public:
  bool operator()(int /*done*/, int /*total*/) {
    const clock::time_point now = clock::now();
    if (raised_ || now - last_look_ < period) return !raised_;
    last_look_ = now;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) raised_.emplace();
    return !raised_;
  }

  void pass_on() {
    if (raised_) throw std::move(*raised_);
  }

 private:
  using clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds period{100};  // A busy Python thread gives up the GIL only after 5 ms.

  clock::time_point last_look_;
  std::optional<nb::python_error> raised_;
};

void make_call(const function& called, bool is_gradient, const nb::tuple& given, call_options options) {
  signal_watch signals;
  options.run.progress = &signals;
  call pending(called, is_gradient, options);
  borrowed_arrays<any_array> read;
  borrowed_arrays<nb::ndarray<>> written;

  for (const nb::handle each : given) {
    const argument& wanted = pending.next();
    if (pending.is_next_a_param() && nb::isinstance<nb::float_>(each)) {
      pending.add(given_number{nb::cast<double>(each)});
    } else if (pending.is_next_a_param() && nb::isinstance<nb::int_>(each)) {
      pending.add(integer_of(nb::int_(each), wanted));
    } else if (is_gradient && pending.is_next_written() && each.is_none()) {
      pending.skip();
    } else if (const auto array = numpy_tensor(each, pending.is_next_written(), pending.memory())) {
      pending.add(*array);
    } else {
      pending.add(pending.is_next_written() ? written.add(each, wanted) : read.add(each, wanted));
    }
  }

  {
    const nb::gil_scoped_release released;
    pending.run();
  }
  signals.pass_on();
}

}  // namespace

void call_with_objects(const function& called, bool is_gradient, const nb::tuple& given, call_options options) {
  try {
    make_call(called, is_gradient, given, options);
  } catch (const wrong_type& problem) {
    throw nb::type_error(called.reworded(problem.what()).c_str());
  } catch (const error& problem) {
    throw nb::value_error(called.reworded(problem.what()).c_str());
  }
}

}  // namespace pleat::detail::python
