// Every operation and cast in a GPU kernel, of every type and at its extremes, against the oracle. The file that
// includes this first says what `tested` is.
#pragma once

#include <iomanip>

#include <catch2/catch_test_macros.hpp>

#include "cuda_accuracy.hpp"
#include "support/interpreted.hpp"
#include "support/samples.hpp"

namespace every_operation {

using namespace support;

// The next rows after the operations' are of casts to each type and back.
constexpr bool has_row(int row, element type) {
  const auto op = static_cast<opcode>(row);
  return row >= operation_count || (admits(entry_of(op).about.takes, type) && !is_expanded(op));
}
inline constexpr int rows = operation_count + element_count;

// One kernel, which picks an operation by its row.
template <element Type> constexpr void definition(pleat::graph& g) {
  using T = type_of<Type>;
  const pleat::axis x{g, "x"}, y{g, "y"};
  const pleat::input<T, 2> in{g, "in"};
  program& p = pleat::detail::access::program_of(g);
  const auto node_of = [&](const auto& e) { return pleat::detail::access::emit(e, p); };
  const node_id a = node_of(in(x, 0)), b = node_of(in(x, 1)), c = node_of(in(x, 2));

  node_id value = a;
  for (int row = 0; row < rows; ++row) {
    if (!has_row(row, Type)) continue;
    const auto op = static_cast<opcode>(row);
    const int arity = row < operation_count ? entry_of(op).about.arity : 0;
    const node_id first = op == opcode::select ? make_cast(p.nodes, element::boolean, a) : a;
    const node_id result = arity == 0 ? make_cast(p.nodes, static_cast<element>(row - operation_count), a)
                                      : make(p.nodes, op, first, arity > 1 ? b : no_node, arity > 2 ? c : no_node);
    value = make(p.nodes, opcode::select, node_of(y == row), make_cast(p.nodes, Type, result), value);
  }
  const pleat::stage<T, 2> out{g, "out"};
  add_definition(p, node_of(out(x, y)), value);
  out.gpu_tile(x, 64);
  g.output(out);
}

inline void check(element type, definition_function define, void (*run)(arrays&)) {
  const std::vector<int64> samples = samples_of(type);
  const auto count = static_cast<int>(samples.size());
  arrays given{array(type, box_of({{0, count * count}, {0, 3}})), array(type, box_of({{0, count * count}, {0, rows}}))};
  for (int i = 0; i < count * count; ++i)
    for (int k = 0; k < 3; ++k)
      given[0].set({i, k}, samples[k == 0 ? i % count : k == 1 ? i / count : i * 7 / 3 % count]);
  pleat::graph as_written{any_gpu};
  define(as_written);
  const arrays before = given;
  run(given);
  const array expected = expected_from(pleat::detail::access::program_of(as_written), before)[1];

  for (int row = 0; row < rows; ++row) {
    const auto op = static_cast<opcode>(row);
    const bool is_function = row < operation_count && is_float(type);
    int wrong = 0;
    int where = 0;
    for (int i = 0; i < count * count; ++i) {
      const int64 got = given[1].get({i, row}), wanted = expected.get({i, row});
      if (got == wanted || (is_nan(type, got) && is_nan(type, wanted))) continue;
      if (is_function && is_within_documented_error(op, type, given[0].get({i, 0}), given[0].get({i, 1}), got))
        continue;
      if (wrong++ == 0) where = i;
    }
    const auto shown = [&](const array& from, int k) {
      return static_cast<double>(number_in(type, from.get({where, k})));
    };
    INFO(std::setprecision(17) << (row < operation_count ? entry_of(op).about.name
                                                         : name_of(static_cast<element>(row - operation_count)))
                               << " of " << name_of(type) << " (" << shown(given[0], 0) << ", " << shown(given[0], 1)
                               << ", " << shown(given[0], 2) << ") gives " << shown(given[1], row) << ", not "
                               << shown(expected, row));
    CHECK(wrong == 0);
  }
}

template <int... Type> void check_all(std::integer_sequence<int, Type...>) {
  (check(static_cast<element>(Type), definition<static_cast<element>(Type)>,
         tested::run<definition<static_cast<element>(Type)>>),
   ...);
}

}  // namespace every_operation

TEST_CASE("kernels give what the table gives") {
  tested::skip_if_absent();
  every_operation::check_all(std::make_integer_sequence<int, pleat::detail::element_count>{});
}

TEST_CASE("the limits for CUDA's functions are no tighter than its guide's, and still catch a wrong value") {
  using namespace support;
  const auto allows = [](opcode op, float x, float got) {
    return is_within_documented_error(op, element::f32, to_raw(x), 0, to_raw(got));
  };
  CHECK(allows(opcode::lgamma, -2.5f, -0.0562439f));  // 50 ulps out, but only 2e-7.
  CHECK_FALSE(allows(opcode::lgamma, -2.5f, -0.05625f));
  CHECK_FALSE(allows(opcode::lgamma, -3, 1e30f));
  CHECK(allows(opcode::exp, 0, 1 + 2 * 0x1p-23f));
  CHECK_FALSE(allows(opcode::exp, 0, 1 + 3 * 0x1p-23f));
  CHECK_FALSE(allows(opcode::sqrt, 1, 1 + 0x1p-23f));
}
