// What passes between a module's library of pipelines and the extension in python/src, which calls it.
//
// The library holds nothing of Python's, so it serves any version. The two may be built by different compilers, so all
// of this is plain data, and no exception crosses.
#pragma once

#include <initializer_list>

#include "../api/argument_types.hpp"
#include "../run/cpu.hpp"
#include "../time/steps.hpp"

namespace pleat {

// What a module's author settles for every call of one function.
struct python_settings {
  // The coordinates of the first element of an input or an output, in the definition's order.
  struct origin {
    const char* label;
    std::initializer_list<int> coordinates;
  };

  cpu where = {};
  std::initializer_list<origin> origins = {};  // Any other array starts at 0.
};

}  // namespace pleat

namespace pleat::detail::python {

// An input, a param or an output.
struct argument_summary {
  role is = role::input;
  int label = 0;      // Where it starts in `names`.
  int subject = 0;    // Likewise; what messages call it.
  int type_name = 0;  // Likewise; as name_of_element spells it.
  element number = element::i32;
  float_format format = float_format::plain;
  int numbers = 1;  // In each element.
  int rank = 0;     // With the dimension of the steps, if it has one.
  bool is_of_each_step = false;
};

template <template <class> class Table> struct signature {
  Table<argument_summary> arguments;  // The inputs and params, then the outputs.
  Table<char> names;
  Table<int> differentiated;  // The positions of those that have a gradient, in the order of its destinations.
  Table<bool> takes_steps;    // One item.

  template <class Function> constexpr auto unpack(Function f) const {
    return f(arguments, names, differentiated, takes_steps);
  }
};

inline constexpr int on_host = -1;

struct call_request {
  const array_argument* arguments = nullptr;  // As the plan takes them.
  steps run = {};
  cpu where = {};
  int device = on_host;  // Or a CUDA device, which runs it on `stream`.
  void* stream = nullptr;
};

// Copies a param to the host, once the stream has written it.
struct download_request {
  void* to;
  const void* from;
  std::size_t bytes;
  int device;
  void* stream;
};

enum class status : std::uint8_t { done, failed, out_of_memory };

struct outcome {
  status is = status::done;
  char message[1024];
};

template <class Request> using entry = void (*)(const Request& request, outcome& result);

struct exported_function {
  const char* name;
  const char* doc;
  signature<table> takes;
  python_settings settings;
  entry<call_request> run;
  entry<call_request> run_gradient;  // Null if it has none.
  entry<download_request> download;  // Null if it has no GPU kernels.
};

// Is told of each function, and copies what it needs.
struct registry {
  void* context;
  void (*add)(void* context, const exported_function& function);
};

}  // namespace pleat::detail::python
