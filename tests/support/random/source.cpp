#include "source.hpp"

#include <cmath>
#include <cstdio>
#include <string_view>

namespace model {
namespace {

std::string literal(type t, scalar x) {
  if (t == type::boolean) return x.whole != 0 ? "true" : "false";
  if (t == type::u64) return std::to_string(static_cast<std::uint64_t>(x.whole)) + "ULL";
  if (is_integer(t)) return x.whole == INT64_MIN ? "INT64_MIN" : std::to_string(x.whole);
  if (std::isnan(x.real)) return "NAN";
  if (std::isinf(x.real)) return x.real < 0 ? "-INFINITY" : "INFINITY";
  char digits[32];
  std::snprintf(digits, sizeof(digits), t == type::f32 ? "%.9g" : "%.17g", x.real);
  const bool is_whole = std::string_view(digits).find_first_of(".e") == std::string_view::npos;
  return std::string(digits) + (is_whole ? ".0" : "") + (t == type::f32 ? "f" : "");
}

bool is_infix(const node& n) {
  return n.is == form::call && std::string_view(signature_of(n.calls).spelling).starts_with("a ");
}

// Whether an operator would make this cast by itself, beside an expression of the wider type.
bool is_implicit(const node& n) {
  if (n.is != form::cast) return false;
  const type from = n.in[0]->gives;
  if (is_float(n.gives)) return is_integer(from) || (from == type::f32 && n.gives == type::f64);
  return is_integer(from) && bits_of(n.gives) > bits_of(from) && (is_signed(n.gives) || !is_signed(from));
}

class writer {
 public:
  explicit writer(const pipeline& program) : p_(program) {}

  std::string run() {
    for (int d = 0; d < max_rank; ++d) declare("axis", p_.variables[d].name);
    for (const int input : {edged, raw}) declare(handle("input", p_.stages[input]), argument_names[input]);
    for (const int param : {shift, gain})
      declare(std::string("param<") + name_of(p_.type_of(param)) + ">", argument_names[param]);
    for (const variable& v : p_.variables)
      if (v.begin) declare("range", v.name, ", " + bare(*v.begin) + ", " + bare(*v.end));
    for (const stage& s : p_.stages) define(s);
    for (const int output : p_.outputs) line("g.output(" + p_.stages[output].name + ")");
    return text_;
  }

 private:
  void line(const std::string& statement) { text_ += "  " + statement + ";\n"; }

  void declare(const std::string& kind, const std::string& name, const std::string& more = "") {
    line("const " + kind + " " + name + "{g, \"" + name + "\"" + more + "}");
  }

  static std::string handle(const std::string& kind, const stage& s) {
    return kind + "<" + name_of(s.holds) + ", " + std::to_string(s.rank) + ">";
  }

  static std::string ends_of(interval i) { return std::to_string(i.begin) + ", " + std::to_string(i.end); }

  void define(const stage& s) {
    if (s.extends) line("[[maybe_unused]] const auto " + s.name + " = " + edge_of(*s.extends));
    if (!s.definitions.empty()) declare(handle("stage", s), s.name);
    for (const definition& d : s.definitions) {
      const node& value = *d.value;
      if (is_infix(value) && value.in[0] == d.target) {
        const std::string spelling = signature_of(value.calls).spelling;
        if (signature_of(value.calls).result == gives::same) {
          line(text_of(*d.target) + spelling.substr(1, spelling.size() - 3) + "= " + bare(*value.in[1]));
          continue;
        }
      }
      line(text_of(*d.target) + " = " + bare(value));
    }
    for (int d = 0; d < s.rank; ++d)
      if (s.bounds[d]) line(s.name + ".bound(" + p_.variables[d].name + ", " + ends_of(*s.bounds[d]) + ")");
  }

  std::string edge_of(const edge& e) const {
    constexpr const char* rules[] = {"edge_clamp", "edge_constant", "edge_wrap", "edge_reflect", "edge_symmetric"};
    std::string text = rules[static_cast<int>(e.rule)] + ("(" + p_.stages[e.source].name);
    if (e.outside) text += ", " + text_of(*e.outside);
    std::string region;
    for (const interval each : e.region) region += (region.empty() ? "{" : ", {") + ends_of(each) + "}";
    return text + (region.empty() ? ")" : ", {" + region + "})");
  }

  // Where a C++ constant will take the right type.
  std::string bare(const node& n) const { return n.is == form::constant ? literal(n.gives, n.value) : text_of(n); }

  std::string list_of(const std::vector<term>& in, bool are_indices = false) const {
    std::string text;
    for (const term& each : in) text += (text.empty() ? "" : ", ") + (are_indices ? bare(*each) : text_of(*each));
    return "(" + text + ")";
  }

  // An operator's second operand leaves its type to the language's rules, where they give the same.
  std::string operand_of(const node& n, int i) const {
    const node& operand = *n.in[i];
    if (!is_infix(n) || i == 0) return text_of(operand);
    return is_implicit(operand) ? text_of(*operand.in[0]) : bare(operand);
  }

  std::string call_of(const node& n) const {
    const std::string_view spelling = signature_of(n.calls).spelling;
    const std::size_t name_end = spelling.find('(');
    if (name_end != std::string_view::npos) return std::string(spelling.substr(0, name_end)) + list_of(n.in);
    std::string text;
    for (const char c : spelling) text += c == 'a' || c == 'b' ? operand_of(n, c - 'a') : std::string(1, c);
    return "(" + text + ")";
  }

  std::string reduction_of(const node& n) const {
    const std::string total = std::string("<") + name_of(n.gives) + ">";
    const std::string name = n.calls == function::add        ? "sum" + total
                             : n.calls == function::multiply ? "product" + total
                             : n.calls == function::log      ? "logsumexp"
                             : n.calls == function::max      ? "maximum"
                                                             : "minimum";
    return name + "(" + p_.variables[n.index].name + ", " + text_of(*n.in[0]) + ")";
  }

  std::string text_of(const node& n) const {
    const auto typed = [&](const std::string& name) { return name + "<" + name_of(n.gives) + ">"; };
    switch (n.is) {
      case form::constant: return typed("expr") + "(" + literal(n.gives, n.value) + ")";
      case form::variable: return p_.variables[n.index].name;
      case form::param: return argument_names[n.index];
      case form::begin: return "edged.begin(" + std::to_string(n.index) + ")";
      case form::end: return "edged.end(" + std::to_string(n.index) + ")";
      case form::read: return p_.stages[n.index].name + list_of(n.in, true);
      case form::select: return "select" + list_of(n.in);
      case form::cast: return typed("cast") + list_of(n.in);
      case form::saturate: return typed("saturate") + list_of(n.in);
      case form::reduce: return reduction_of(n);
      default: return call_of(n);
    }
  }

  const pipeline& p_;
  std::string text_;
};

}  // namespace

const char* name_of(type t) {
  constexpr const char* names[type_count] = {"int8_t",  "uint8_t",  "int16_t", "uint16_t", "int", "uint32_t",
                                             "int64_t", "uint64_t", "float",   "double",   "bool"};
  return names[static_cast<int>(t)];
}

std::string source_of(const pipeline& program) { return writer(program).run(); }

}  // namespace model
