// The verifier, on graphs that are broken by hand.
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <pleat/analysis/verify.hpp>
#include <pleat/lang/reductions.hpp>
#include <pleat/lang/stage.hpp>

using namespace pleat::detail;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("the verifier names what is wrong with a graph") {
  pleat::graph g{machine{}};
  const pleat::axis x{g};
  const pleat::range r{g, 0, 4};
  const pleat::input<float, 1> in{g, "in"};
  const pleat::stage<float, 1> out{g, "out"};
  out(x) = sum(r, in(x + r));
  out.vectorize(x);

  program& p = pleat::detail::access::program_of(g);
  const auto fault = [&] { return std::string(view_of(fault_in(p))); };
  CHECK(fault().empty());

  definition& only = p.definitions.back();
  const node_id target = p.nodes[only.root].in[0];
  const node_id real = make_number(p.nodes, element::f32, 1);
  const node_id whole = make_number(p.nodes, element::i32, 1);
  const auto fault_with = [&](node_id value) {
    only.root = make_assign(p.nodes, {target, value});
    return fault();
  };
  const auto raw = [&](opcode op, int count, node_id a, node_id b = no_node) {
    return p.nodes.intern({op, element::f32, count, {a, b}, 0, 0, 0});
  };
  const node_id bad_index[] = {real};

  CHECK_THAT(fault_with(whole), ContainsSubstring("stage 'out'") && ContainsSubstring("a value of another type"));
  CHECK_THAT(fault_with(raw(opcode::add, 2, real, whole)), ContainsSubstring("operands of different types"));
  CHECK_THAT(fault_with(raw(opcode::add, 1, real)), ContainsSubstring("wrong number of operands"));
  CHECK_THAT(fault_with(raw(opcode::bit_and, 2, real, real)), ContainsSubstring("a type that it does not take"));
  CHECK_THAT(fault_with(raw(opcode::less, 2, real, real)), ContainsSubstring("wrong type for its operands"));
  CHECK_THAT(fault_with(raw(opcode::load, 1, whole)), ContainsSubstring("a kind that no checked graph has"));
  CHECK_THAT(fault_with(raw(opcode::read, 2, whole, whole)), ContainsSubstring("in rank or type"));
  CHECK_THAT(fault_with(make_read(p, stage_id{0}, bad_index)), ContainsSubstring("an index that is no int32"));
  CHECK_THAT(fault_with(make_reduce(p.nodes, opcode::add, whole, real)), ContainsSubstring("a variable of its own"));
  CHECK(fault_with(real).empty());

  p.directives.back().names[0] = p.variables.next_id();
  CHECK(fault() == "a directive names no variable");
}
