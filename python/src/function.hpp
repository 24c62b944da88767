// One function of a module, as Python sees it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string>
#include <vector>

#include <pleat/python/interface.hpp>

namespace pleat::detail::python {

using number_type = nanobind::dlpack::dtype;

// As NumPy spells it.
std::string name_of(number_type type);

// An input, a param or an output.
struct argument {
  argument_summary summary;
  std::string subject;  // What pleat's messages call it.
  std::string name;     // Its label, until Python has made an identifier of that.
  std::string type_name;
  number_type type;
  bool is_complex;
  bool has_last_axis;  // For the numbers of an element.
  std::vector<int> origin;

  int axes() const { return summary.rank + (has_last_axis ? 1 : 0); }
};

// One place among the arguments of a call. A cotangent is like its output, and a destination like its input or param.
struct slot {
  const argument* about;
  bool is_written;
};

struct function {
  explicit function(const exported_function& from);
  function(const function&) = delete;
  function& operator=(const function&) = delete;

  // One of pleat's messages, after the function's name, with Python's names and its order of axes.
  std::string reworded(std::string message) const;

  exported_function exported;  // What its settings point to is gone.
  std::string name;
  std::string doc;
  std::vector<argument> arguments;  // The inputs and params.
  std::vector<argument> outputs;
  std::vector<slot> slots;           // The arguments, then the outputs.
  std::vector<slot> gradient_slots;  // The arguments, the cotangents, then the destinations.
  std::string mistake;               // In its settings, if there is one.

 private:
  void place(const python_settings::origin& given);
};

}  // namespace pleat::detail::python
