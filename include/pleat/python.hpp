// Pipelines as the functions of a Python module. See docs/python.md.
#pragma once

#include "pleat.hpp"
#include "python/module.hpp"

// Begins the function that fills in a module, as in PLEAT_MODULE(filters, m) { m.def<blur, "in">("blur"); }
// NOLINTBEGIN(bugprone-macro-parentheses): `variable` is a declarator.
#define PLEAT_MODULE(name, variable)                                         \
  static void pleat_define_##name(::pleat::python_module&);                  \
  extern "C" [[gnu::visibility("default")]] const char* pleat_python_module( \
      const ::pleat::detail::python::registry* registry) {                   \
    ::pleat::python_module functions(*registry);                             \
    pleat_define_##name(functions);                                          \
    return #name;                                                            \
  }                                                                          \
  static void pleat_define_##name(::pleat::python_module& variable)
// NOLINTEND(bugprone-macro-parentheses)
