// python_module: the list of a module's functions.
#pragma once

#include "entries.hpp"
#include "signature.hpp"

namespace pleat {
namespace detail::python {
namespace {

template <definition_function Def, int... Named>
auto add_function(const registry& to, const char* name, const char* doc, const python_settings& settings) {
  if constexpr (!is_accepted<kept_signature<Def, Named...>>) {
    return refusal<kept_signature<Def, Named...>>();
  } else {
    constexpr bool takes_steps = interface_of<Def>.takes_steps;
    const exported_function function{name,
                                     doc,
                                     constant_tables<signature<table>, kept_signature<Def, Named...>>(),
                                     settings,
                                     call_entry<Def, takes_steps>,
                                     sizeof...(Named) > 0 ? call_entry<Def, takes_steps, Named...> : nullptr,
                                     download_entry};
    to.add(to.context, function);
  }
}

struct this_file {
  template <definition_function Def, label... Names, std::size_t... Name>
  static auto add(std::index_sequence<Name...>, const auto&... given) {
    if constexpr (!is_evaluated<interface_of<Def, Names...>>)
      return;
    else if constexpr (!is_accepted<interface_of<Def, Names...>>)
      return refusal<interface_of<Def, Names...>>();
    else
      add_function<Def, interface_of<Def, Names...>.named[Name]...>(given...);
  }
};

}  // namespace
}  // namespace detail::python

// PLEAT_MODULE makes one. Pass it to functions of other files, to compile their pipelines apart.
class python_module {
 public:
  explicit python_module(const detail::python::registry& to) : to_(to) {}

  // Adds a function that runs the pipeline, and has gradients in the inputs and params that are named.
  // `File` keeps apart two files' definitions of one name.
  template <detail::definition_function Def, detail::label... Names, class File = detail::python::this_file>
  void def(const char* name, const char* doc = "", const python_settings& settings = {}) {
    static_assert(sizeof...(Names) <= 64, "pleat: name at most 64 inputs or params");
    File::template add<Def, Names...>(std::make_index_sequence<sizeof...(Names)>{}, to_, name, doc, settings);
  }

 private:
  detail::python::registry to_;
};

}  // namespace pleat
