// xsimd comes first, as it may in a user's file.
#include <pleat/core/xsimd.hpp>

#include "operations.hpp"
#include "support/lane_runners.hpp"

using namespace support;

namespace {

template <opcode Op, class T, int N> void add_operation(std::vector<built_fast::on_lanes>& all) {
  if constexpr (admits(operation<Op>::about.takes, element_of<T>) && Op != opcode::select && !is_expanded(Op))
    all.push_back({Op, element_of<T>, element_of<result_element<Op, T, N>>, N, run_operation<Op, T, N>});
}

template <class T, int N, int... Op, class... To>
void add_all(std::vector<built_fast::on_lanes>& all, std::integer_sequence<int, Op...>, To...) {
  (add_operation<static_cast<opcode>(Op), T, N>(all), ...);
  (all.push_back({opcode::cast, element_of<T>, element_of<To>, N, run_cast<To, T, N>}), ...);
}

template <class T, int N> void add_all(std::vector<built_fast::on_lanes>& all) {
  add_all<T, N>(all, std::make_integer_sequence<int, operation_count>{}, std::int8_t{}, std::uint16_t{}, int{},
                unsigned{}, std::int64_t{}, std::uint64_t{}, float{}, double{});
}

}  // namespace

std::vector<built_fast::on_lanes> built_fast::operations() {
  std::vector<on_lanes> all;
  add_all<float, native_lanes<float>>(all);
  add_all<double, native_lanes<double>>(all);
  add_all<float, 2>(all);
  add_all<float, 1>(all);
  add_all<double, 1>(all);
  return all;
}

built_fast::range built_fast::bounds(opcode op, element type, element result, const range* operands) {
  extremes in[3];
  std::memcpy(static_cast<void*>(in), operands, sizeof in);
  return __builtin_bit_cast(
      range, op == opcode::cast ? operation<opcode::cast>::bounds(result, type, in[0]) : entry_of(op).bounds(type, in));
}
