#include "decode.hpp"

#include "fault.hpp"

namespace simulated {
namespace {

formula formula_for(const mnemonic& m) {
  if (m.name == "mov") return [](const inputs& in) { return in.a; };
  if (m.name == "selp") return [](const inputs& in) { return (in.c & 1) != 0 ? in.a : in.b; };
  if (m.name == "cvt") return conversion(m);
  if (m.name == "cvta") {
    const bits window = m.is_in_shared ? shared_window : 0;
    return [offset = m.is_to_space ? -window : window](const inputs& in) { return in.a + offset; };
  }
  if (m.types.empty()) return {};
  return m.types[0].kind == 'f' ? float_formula(m) : integer_formula(m);
}

// An atomic sum of floats flushes subnormals, but only in global memory.
formula atomic_formula(mnemonic m) {
  m.name.erase(0, m.name.find('.') + 1);
  m.flushes = m.types[0].kind == 'f' && m.types[0].width == 32 && !m.is_in_shared;
  return formula_for(m);
}

action action_of(const mnemonic& m, const std::vector<operand_group>& operands) {
  static const std::map<std::string_view, action> by_name{{"ld", action::load},   {"st", action::store},
                                                          {"ret", action::leave}, {"bar", action::barrier},
                                                          {"trap", action::trap}, {"shfl.idx", action::shuffle}};
  if (by_name.contains(m.name)) return by_name.at(m.name);
  if (m.name.starts_with("atom.") || m.name.starts_with("red.")) return action::atomic;
  if (m.name == "mov" && operands[0].size() > 1) return action::unpack;
  if (m.name == "mov" && operands[1].size() > 1) return action::pack;
  return action::compute;
}

}  // namespace

void decode(const mnemonic& m, const std::vector<operand_group>& operands, instruction& made) {
  made.does = action_of(m, operands);
  made.is_in_shared = m.is_in_shared;
  made.is_read_only = m.is_read_only;
  if (!m.types.empty()) made.type = m.types[0];

  const bool has_results = made.does != action::store && made.does != action::barrier && !m.name.starts_with("red.");
  for (const operand_group& group : operands) {
    std::vector<operand>& to = has_results && &group == operands.data() ? made.results : made.sources;
    to.insert(to.end(), group.begin(), group.end());
  }

  if (made.does != action::compute && made.does != action::atomic) return;
  made.compute = made.does == action::compute ? formula_for(m) : atomic_formula(m);
  if (!made.compute || made.results.size() > 1) fail("the interpreter does not know '", made.text, "'");
  made.sources.resize(4);
}

}  // namespace simulated
