// The extension _native, which is the same for every module. _runtime/_native.pyi describes it.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <pleat/cpu/levels.hpp>

#include "numpy_arrays.hpp"
#include "python_calls.hpp"
#include "xla_calls.hpp"

namespace pleat::detail::python {
namespace {

namespace nb = nanobind;

nb::dict description_of(const argument& each) {
  nb::dict about;
  about["label"] = each.name;
  about["is_param"] = each.summary.is == role::param;
  about["dtype"] = name_of(each.type);
  about["type_name"] = each.type_name;
  about["rank"] = each.summary.rank;
  about["last_axis"] = each.has_last_axis ? nb::make_tuple(each.summary.numbers) : nb::make_tuple();
  about["is_of_each_step"] = each.summary.is_of_each_step;
  return about;
}

nb::list descriptions_of(const std::vector<argument>& all) {
  nb::list about;
  for (const argument& each : all) about.append(description_of(each));
  return about;
}

nb::dict description_of(function& each) {
  const signature<table>& takes = each.exported.takes;
  nb::dict about;
  about["handle"] = nb::capsule(&each);
  about["name"] = each.name;
  about["doc"] = each.doc;
  about["arguments"] = descriptions_of(each.arguments);
  about["outputs"] = descriptions_of(each.outputs);
  about["differentiated"] = std::vector<int>(takes.differentiated.begin(), takes.differentiated.end());
  about["takes_steps"] = takes.takes_steps[0];
  return about;
}

function& function_in(const nb::capsule& handle) { return *static_cast<function*>(handle.data()); }

// Like their library, the functions last as long as the process. XLA's threads may call them until it ends.
nb::tuple read_module(std::uintptr_t address) {
  std::vector<function*> functions;
  const registry to{&functions, [](void* context, const exported_function& each) {
                      static_cast<std::vector<function*>*>(context)->push_back(new function(each));
                    }};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): ctypes gives an address as an integer.
  const char* const name = reinterpret_cast<const char* (*)(const registry*)>(address)(&to);
  nb::list about;
  for (function* const each : functions) {
    if (!each->mistake.empty()) throw nb::import_error(each->mistake.c_str());
    about.append(description_of(*each));
  }
  return nb::make_tuple(name, about);
}

void set_names(const nb::capsule& handle, const std::string& key, const std::vector<std::string>& names) {
  function& named = function_in(handle);
  std::size_t taken = 0;
  for (argument& each : named.arguments) each.name = names.at(taken++);
  for (argument& each : named.outputs) each.name = names.at(taken++);
  offer_to_xla(key, named);
}

template <bool IsGradient>
void run(const nb::capsule& handle, const nb::tuple& given, int threads, int count, int first, std::size_t memory,
         std::uintptr_t stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): PyTorch gives a stream as an integer.
  const call_options options{{count, memory, first}, threads, reinterpret_cast<void*>(stream)};
  call_with_objects(function_in(handle), IsGradient, given, options);
}

}  // namespace
}  // namespace pleat::detail::python

NB_MODULE(_native, m) {
  using namespace pleat::detail::python;
  nanobind::set_leak_warnings(false);  // PyTorch's operators refer to these functions until the process ends.
  import_numpy();
  m.def("best_level", pleat::dispatched_level);
  m.def("read_module", read_module);
  m.def("set_names", set_names);
  m.def("run", run<false>);
  m.def("run_gradient", run<true>);
  m.attr("xla_handler_for_cpu") = nanobind::capsule(xla_handler_for_cpu());
  m.attr("xla_handler_for_cuda") = nanobind::capsule(xla_handler_for_cuda());
}
