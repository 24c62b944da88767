#include "ptx.hpp"

#include <cstring>

#include "decode.hpp"
#include "tokens.hpp"

namespace simulated {
namespace {

bits aligned(bits offset, bits alignment) { return (offset + alignment - 1) / alignment * alignment; }

// A float is given by its bits, as in 0f3F800000.
bits take_number(tokens& in) {
  if (in.accept("-")) return -take_number(in);
  const std::string word(in.take());
  const bool is_float = word.starts_with("0f") || word.starts_with("0d");
  return is_float ? std::stoull(word.substr(2), nullptr, 16) : std::stoull(word, nullptr, 0);
}

struct variable {
  std::string_view name = {};
  bits element_bytes = 0;
  bits bytes = 0;
  bits alignment = 1;

  // Returns its offset in a space, of which `used` bytes are taken.
  bits place_after(bits& used) const {
    const bits offset = aligned(used, alignment);
    used = offset + bytes;
    return offset;
  }
};

// What follows its space, as in `.align 8 .b8 name[24]`.
variable take_variable(tokens& in) {
  variable v;
  while (in.next().starts_with('.')) {
    if (in.accept(".align"))
      v.alignment = take_number(in);
    else if (const mnemonic m(in.take().substr(1)); !m.types.empty())
      v.element_bytes = m.types[0].bytes();
  }
  v.name = in.take();
  v.bytes = v.element_bytes;
  v.alignment = std::max(v.alignment, v.element_bytes);
  if (in.accept("[")) {
    v.bytes *= in.next() == "]" ? 0 : take_number(in);
    in.expect("]");
  }
  return v;
}

using scope = std::map<std::string_view, operand>;

const scope special_names{{"%tid.x", {thread_index}},  {"%tid.y", {thread_index + 1}},  {"%tid.z", {thread_index + 2}},
                          {"%ntid.x", {block_size}},   {"%ntid.y", {block_size + 1}},   {"%ntid.z", {block_size + 2}},
                          {"%ctaid.x", {block_index}}, {"%ctaid.y", {block_index + 1}}, {"%ctaid.z", {block_index + 2}},
                          {"%nctaid.x", {grid_size}},  {"%nctaid.y", {grid_size + 1}},  {"%nctaid.z", {grid_size + 2}},
                          {"%clock64", {clock_value}}};

class parser {
 public:
  parser(std::string_view text, const variable_loader& load, ptx_module& out) : in_(text), load_(load), out_(out) {}

  void run() {
    while (!in_.next().empty()) {
      const std::string_view word = in_.take();
      if (word == ".entry" || word == ".func")
        take_function(word == ".entry");
      else if (word == ".global" || word == ".const")
        take_global();
      else if (word == ".shared")
        take_shared();
    }
  }

 private:
  void take_global() {
    const variable v = take_variable(in_);
    std::vector<std::byte> contents(v.bytes);
    if (in_.accept("=")) {
      in_.accept("{");
      for (bits at = 0; at == 0 || in_.accept(","); at += v.element_bytes) {
        const bits value = take_number(in_);
        std::memcpy(&contents.at(at), &value, v.element_bytes);
      }
    }
    in_.skip_past(";");
    scopes_[0][v.name] = {zero, load_(contents)};
  }

  void take_shared() {
    const variable v = take_variable(in_);
    if (v.bytes != 0) fail("the interpreter knows only dynamic shared memory, which '", v.name, "' is not");
    in_.expect(";");
    scopes_.back()[v.name] = {zero, 0};
  }

  parameter declare_local(function& f) {
    const variable v = take_variable(in_);
    const bits offset = v.place_after(f.local_bytes);
    scopes_.back()[v.name] = {local_base, offset};
    return {offset, v.bytes};
  }

  parameter declare_kernel_parameter(function& f) {
    const variable v = take_variable(in_);
    const bits offset = v.place_after(f.parameter_bytes);
    scopes_.back()[v.name] = {zero, parameter_window + offset};
    return {offset, v.bytes};
  }

  std::vector<parameter> take_parameters(function& f, bool is_kernel) {
    std::vector<parameter> all;
    if (!in_.accept("(")) return all;
    while (!in_.accept(")")) {
      in_.accept(",");
      in_.expect(".param");
      all.push_back(is_kernel ? declare_kernel_parameter(f) : declare_local(f));
    }
    return all;
  }

  void take_function(bool is_kernel) {
    scopes_.resize(1);
    scopes_.emplace_back();
    function f;
    f.returns = take_parameters(f, false);
    f.name = in_.take();
    f.parameters = take_parameters(f, is_kernel);
    while (in_.next() != "{" && in_.next() != ";") {
      if (in_.take() != ".maxntid") continue;
      f.most_threads = take_number(in_);
      while (in_.accept(",")) f.most_threads *= take_number(in_);
    }
    if (in_.take() == "{") take_body(f);
    scopes_.resize(1);
    out_[f.name] = std::move(f);
  }

  void take_body(function& f) {
    labels_.clear();
    branches_.clear();
    while (scopes_.size() > 1) {
      if (in_.accept("{"))
        scopes_.emplace_back();
      else if (in_.accept("}"))
        scopes_.pop_back();
      else if (in_.next().starts_with('.'))
        take_declaration(f);
      else
        take_statement(f);
    }
    for (const auto& [place, label] : branches_) f.code[place].target = labels_.at(label);
    f.code.push_back({action::leave});
  }

  // Numbered registers, as in %r<9>, get their slots when they are first used.
  void take_declaration(function& f) {
    const std::string_view space = in_.take();
    if (space == ".shared") return take_shared();
    if (space == ".local" || space == ".param") declare_local(f);
    if (space == ".reg") {
      in_.take();
      for (bool goes_on = true; goes_on; goes_on = in_.accept(",")) {
        const std::string_view name = in_.take();
        if (in_.next() != "<") scopes_.back()[name] = {f.registers++};
      }
    }
    in_.skip_past(";");
  }

  operand take_operand(function& f) {
    if (in_.accept("[")) {
      operand address = take_operand(f);
      if (in_.accept("+")) address.offset += take_number(in_);
      in_.expect("]");
      return address;
    }
    if (in_.next() == "-" || std::isdigit(static_cast<unsigned char>(in_.next()[0])) != 0)
      return {zero, take_number(in_)};
    const std::string_view name = in_.take();
    for (auto each = scopes_.rbegin(); each != scopes_.rend(); ++each)
      if (each->contains(name)) return each->at(name);
    const bool is_numbered = name.starts_with('%') && std::isdigit(static_cast<unsigned char>(name.back())) != 0;
    if (!is_numbered && name != "_") fail("the interpreter does not know '", name, "'");
    return scopes_[1][name] = {f.registers++};
  }

  operand_group take_group(function& f) {
    const bool is_bracketed = in_.accept("{") || in_.accept("(");
    operand_group group{take_operand(f)};
    while (in_.accept(is_bracketed ? "," : "|")) group.push_back(take_operand(f));
    if (is_bracketed) in_.take();
    return group;
  }

  void take_call(function& f, instruction& made) {
    made.does = action::call;
    if (in_.next() == "(") {
      made.results = take_group(f);
      in_.expect(",");
    }
    made.callee = &out_.at(in_.take());
    if (in_.accept(",")) made.sources = take_group(f);
  }

  void take_statement(function& f) {
    instruction made;
    if (in_.accept("@")) {
      made.is_predicate_negated = in_.accept("!");
      made.predicate = take_operand(f);
    }
    const std::string_view name = in_.take();
    if (in_.accept(":")) {
      labels_[name] = f.code.size();
      return;
    }

    const mnemonic m(name);
    std::vector<operand_group> operands;
    if (m.name == "bra") {
      made.does = action::branch;
      branches_[f.code.size()] = in_.take();
    } else if (m.name == "call") {
      take_call(f, made);
    } else {
      for (bool goes_on = in_.next() != ";"; goes_on; goes_on = in_.accept(",")) operands.push_back(take_group(f));
    }
    made.text = in_.since(name);
    if (made.does == action::compute) decode(m, operands, made);
    in_.expect(";");
    f.code.push_back(std::move(made));
  }

  tokens in_;
  const variable_loader& load_;
  ptx_module& out_;
  std::vector<scope> scopes_{special_names};  // The module's, the function's, and those of its open braces.
  std::map<std::string_view, std::size_t> labels_;
  std::map<std::size_t, std::string_view> branches_;
};

}  // namespace

ptx_module parse(std::string_view text, const variable_loader& load) {
  ptx_module made;
  parser(text, load, made).run();
  return made;
}

}  // namespace simulated
