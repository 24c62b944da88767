#include "function.hpp"

#include <string_view>

namespace pleat::detail::python {
namespace {

using code = nanobind::dlpack::dtype_code;

number_type type_of_bytes(code kind, int bytes) {
  return {static_cast<std::uint8_t>(kind), static_cast<std::uint8_t>(8 * bytes), 1};
}

number_type type_in_array(const argument_summary& summary, bool is_complex) {
  const int bytes = size_of(summary.number);
  if (summary.format == float_format::half) return type_of_bytes(code::Float, 2);
  if (summary.format == float_format::brain) return type_of_bytes(code::Bfloat, 2);
  if (is_complex) return type_of_bytes(code::Complex, 2 * bytes);
  if (is_float(summary.number)) return type_of_bytes(code::Float, bytes);
  if (summary.number == element::boolean) return type_of_bytes(code::Bool, bytes);
  return type_of_bytes(is_signed_integer(summary.number) ? code::Int : code::UInt, bytes);
}

argument argument_of(const argument_summary& summary, const signature<table>& takes) {
  const std::string type_name = &takes.names[summary.type_name];
  const bool is_complex = type_name.starts_with("complex<");
  const bool is_compound = type_name.ends_with('>') || type_name.ends_with('}');
  return {.summary = summary,
          .subject = &takes.names[summary.subject],
          .name = &takes.names[summary.label],
          .type_name = type_name,
          .type = type_in_array(summary, is_complex),
          .is_complex = is_complex,
          .has_last_axis = is_compound && !is_complex,
          .origin = std::vector<int>(summary.rank - (summary.is_of_each_step ? 1 : 0))};
}

void replace(std::string& message, std::string_view old_words, std::string_view new_words) {
  if (const std::size_t at = message.find(old_words); at != std::string::npos)
    message.replace(at, old_words.size(), new_words);
}

// A message that gives a dimension begins with its array. Any other stage has no axes in Python, and keeps its own.
void reword(std::string& message, const argument& about) {
  if (message.starts_with(about.subject + " ")) {
    const int rank = about.summary.rank;
    replace(message, "in its last dimension", "along axis 0");
    for (int d = 0; d < rank; ++d)
      replace(message, "in dimension " + std::to_string(d), "along axis " + std::to_string(rank - 1 - d));
  }
  replace(message, about.subject, about.name);
}

}  // namespace

std::string name_of(number_type type) {
  const std::string bits = std::to_string(type.bits);
  switch (static_cast<code>(type.code)) {
    case code::Int: return "int" + bits;
    case code::UInt: return "uint" + bits;
    case code::Float: return "float" + bits;
    case code::Bfloat: return "bfloat" + bits;
    case code::Complex: return "complex" + bits;
    case code::Bool: return "bool";
    default: return "a type that pleat lacks";
  }
}

function::function(const exported_function& from) : exported(from), name(from.name), doc(from.doc) {
  for (const argument_summary& each : from.takes.arguments)
    (each.is == role::output ? outputs : arguments).push_back(argument_of(each, from.takes));
  for (const python_settings::origin& each : from.settings.origins) place(each);

  for (const argument& each : arguments) slots.push_back({&each, false});
  gradient_slots = slots;
  for (const argument& each : outputs) {
    slots.push_back({&each, true});
    gradient_slots.push_back({&each, false});
  }
  for (const int position : from.takes.differentiated) gradient_slots.push_back({&arguments[position], true});
}

void function::place(const python_settings::origin& given) {
  const auto is_meant = [&](const argument& each) {
    return each.name == given.label && each.origin.size() == given.coordinates.size();
  };
  bool is_found = false;
  for (std::vector<argument>* const group : {&arguments, &outputs})
    for (argument& each : *group) {
      if (!is_meant(each)) continue;
      each.origin = given.coordinates;
      is_found = true;
    }
  if (!is_found)
    mistake = name + " is given an origin for '" + given.label + "', but no input or output of rank " +
              std::to_string(given.coordinates.size()) + " has that name";
}

std::string function::reworded(std::string message) const {
  replace(message, "pleat: ", "");
  for (const argument& each : arguments) reword(message, each);
  for (const argument& each : outputs) reword(message, each);
  return name + ": " + message;
}

}  // namespace pleat::detail::python
