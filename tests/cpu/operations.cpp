// Every operation and cast on lanes, of every type, against the table.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include <catch2/catch_test_macros.hpp>

#include <pleat/cpu/copy.hpp>
#include <pleat/cpu/gather.hpp>
#include <pleat/cpu/operations.hpp>
#include <pleat/gradient/slopes.hpp>
#include <pleat/run/raw_elements.hpp>

#include "core/true_slopes.hpp"
#include "support/evaluate.hpp"
#include "support/lane_runners.hpp"
#include "support/samples.hpp"

using namespace support;

namespace {

// One operation at one width, with its types erased so that the checking is compiled once.
struct subject {
  opcode op;
  element type;
  element result;
  int width;
  void (*run)(const void* a, const void* b, const void* c, void* out);
  raw_function reference;
};

template <class To, class From> int64 cast_reference(const int64* in) {
  return to_raw(operation<opcode::cast>::value<To>(from_raw<From>(in[0])));
}

template <int Number> void add_operation(std::vector<subject>& all) {
  constexpr auto op = static_cast<opcode>(Number / 10);
  constexpr auto type = static_cast<element>(Number % 10);
  using T = type_of<type>;
  constexpr int n = native_lanes<T>;
  // A select has a step of its own.
  if constexpr (admits(operation<op>::about.takes, type) && op != opcode::select && !is_expanded(op)) {
    all.push_back({op, type, element_of<result_element<op, T, n>>, n, run_operation<op, T, n>, value_on_raw<op, T>});
    if constexpr (is_float(type))
      all.push_back({op, type, element_of<result_element<op, T, 1>>, 1, run_operation<op, T, 1>, value_on_raw<op, T>});
  }
}

template <int Number> void add_cast(std::vector<subject>& all) {
  using To = type_of<static_cast<element>(Number / 10)>;
  using From = type_of<static_cast<element>(Number % 10)>;
  constexpr int wide = greater(native_lanes<To>, native_lanes<From>),
                narrow = lesser(wide, Number % 3 == 0 ? 1 : 2 * (Number % 3));
  all.push_back(
      {opcode::cast, element_of<From>, element_of<To>, wide, run_cast<To, From, wide>, cast_reference<To, From>});
  all.push_back(
      {opcode::cast, element_of<From>, element_of<To>, narrow, run_cast<To, From, narrow>, cast_reference<To, From>});
}

template <int... Operation, int... Cast>
std::vector<subject> subjects(std::integer_sequence<int, Operation...>, std::integer_sequence<int, Cast...>) {
  std::vector<subject> all;
  for (const auto add : {add_operation<Operation>..., add_cast<Cast>...}) add(all);
  return all;
}

const std::vector<subject>& all_subjects() {
  static const auto all =
      subjects(std::make_integer_sequence<int, operation_count * 10>{}, std::make_integer_sequence<int, 100>{});
  return all;
}

int arity_of(const subject& s) { return s.op == opcode::cast ? 1 : entry_of(s.op).about.arity; }
const char* title_of(const subject& s) { return s.op == opcode::cast ? "cast" : entry_of(s.op).about.name; }

using operand_list = std::vector<std::array<int64, 3>>;

std::vector<int64> results_of(const subject& s, const operand_list& operands) {
  std::vector<int64> results;
  for (std::size_t first = 0; first < operands.size(); first += s.width) {
    char in[3][512], out[512];
    for (int lane = 0; lane < s.width; ++lane)
      for (int i = 0; i < 3; ++i)
        write_element(s.type, in[i] + lane * size_of(s.type), operands[(first + lane) % operands.size()][i]);
    s.run(in[0], in[1], in[2], out);
    for (int lane = 0; lane < s.width; ++lane)
      results.push_back(read_element(s.result, out + lane * size_of(s.result)));
  }
  results.resize(operands.size());
  return results;
}

// The samples, and for floats many more of all sizes, in an order that mixes them across the lanes.
operand_list operands_for(const subject& s) {
  operand_list all;
  for_each_choice(s.type, arity_of(s), [&](const int64* in) { all.push_back({in[0], in[1], in[2]}); });
  std::mt19937 random(7);
  const auto any_size = [&] {
    const int reach = random() % 4 != 0 ? 8 : random() % 2 != 0 ? 24 : s.type == element::f32 ? 140 : 1040;
    const double x =
        std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random), static_cast<int>(random() % (2 * reach)) - reach);
    return s.type == element::f32 ? to_raw(static_cast<float>(x)) : to_raw(x);
  };
  for (int i = 0; i < 50000 && has_vector_form(s.op); ++i) all.push_back({any_size(), any_size(), 0});
  std::shuffle(all.begin(), all.end(), random);
  return all;
}

constexpr double allowed_ulps = 4;  // As docs/language.md says.

}  // namespace

TEST_CASE("strided loads and woven stores touch only their own elements") {
  const auto check = []<class T, int N, int Stride>(T, std::integer_sequence<int, N, Stride>) {
    std::vector<T> source((N - 1) * Stride + 1), loaded(N), woven(N * Stride);
    std::iota(source.begin(), source.end(), T{1});
    const lanes<T, N> v = load<T, N, Stride>(source.data()), zero{};
    store_woven<T, N>(loaded.data(), v);
    if constexpr (Stride == 2) store_woven<T, N>(woven.data(), zero, v);
    if constexpr (Stride == 3) store_woven<T, N>(woven.data(), zero, v, zero);
    if constexpr (Stride == 4) store_woven<T, N>(woven.data(), zero, v, zero, zero);
    for (int i = 0; i < N * Stride; ++i) {
      REQUIRE(loaded[i / Stride] == source[i / Stride * Stride]);
      REQUIRE(woven[i] == (i % Stride == 1 ? source[i - 1] : 0));
    }
  };
  const auto each_stride = [&]<int N>(auto type, std::integer_sequence<int, N>) {
    check(type, std::integer_sequence<int, N, 2>{}), check(type, std::integer_sequence<int, N, 3>{}),
        check(type, std::integer_sequence<int, N, 4>{});
  };
  each_stride(std::uint8_t{}, std::integer_sequence<int, 2>{});
  each_stride(std::uint8_t{}, std::integer_sequence<int, 32>{});
  each_stride(std::uint16_t{}, std::integer_sequence<int, 16>{});
  each_stride(float{}, std::integer_sequence<int, 32>{});
}

namespace {

template <class T, int N, int Run> void check_gather() {
  std::vector<T> memory(120);
  std::iota(memory.begin(), memory.end(), T{});
  int offsets[N];
  for (int i = 0; i < N; ++i) offsets[i] = i * 37 % (121 - Run) - 60;
  lanes<T, N> parts[Run];
  gather<T, N, Run, false>(&memory[60], load<int, N>(offsets), parts);
  std::vector<T> found(N), expected(N);
  for (int part = 0; part < Run; ++part) {
    store_woven<T, N>(found.data(), parts[part]);
    for (int i = 0; i < N; ++i) expected[i] = static_cast<T>(60 + offsets[i] + part);
    CAPTURE(sizeof(T), N, Run, part);
    CHECK(found == expected);
  }
}

template <class T, int... N> void check_gathers() {
  ((check_gather<T, N, 1>(), check_gather<T, N, 2>(), check_gather<T, N, 4>()), ...);
}

}  // namespace

TEST_CASE("gathers of runs, on either side of their base") {
  check_gathers<std::uint8_t, 2, 16, 64>();
  check_gathers<std::int16_t, 8, 32>();
  check_gathers<float, 4, 8, 32>();
  check_gathers<double, 2, 8>();
}

TEST_CASE("copies between any two layouts") {
  const auto check = []<class T>(T) {
    constexpr int64 w = 37, h = 19;
    const int64 layouts[][2] = {{1, w},     {h, 1},     {-1, w}, {2, 2 * w}, {3, 3 * w},
                                {4, 4 * w}, {5, 5 * w}, {1, 2},  {1, 3},     {1, 4}};
    for (const auto& to : layouts)
      for (const auto& from : layouts) {
        const int64 width = lesser(to[0] == 1 ? to[1] : w, from[0] == 1 ? from[1] : w);
        std::vector<T> source(6 * w * h), got(source.size()), expected(source.size());
        std::iota(source.begin(), source.end(), T{1});
        plane_copier<T>::copy({got.data() + w, source.data() + w, {width, h}, {to[0], to[1]}, {from[0], from[1]}});
        copy_one_by_one<T>({expected.data() + w, source.data() + w, {width, h}, {to[0], to[1]}, {from[0], from[1]}});
        REQUIRE(got == expected);
      }
  };
  check(std::uint8_t{}), check(std::uint16_t{}), check(std::uint32_t{}), check(std::uint64_t{});
}

TEST_CASE("lanes give what the table gives") {
  for (const subject& s : all_subjects()) {
    const operand_list operands = operands_for(s);
    const std::vector<int64> results = results_of(s, operands);
    const bool is_close = has_vector_form(s.op),
               is_mask = s.width > 1 && s.op != opcode::cast && result_of(s.op, s.type) == element::boolean;
    double worst = 0;
    std::size_t where = 0;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const int64 expected = is_mask ? -s.reference(operands[i].data()) : s.reference(operands[i].data());
      const bool same = results[i] == expected || (is_nan(s.result, results[i]) && is_nan(s.result, expected));
      const double error = same ? 0 : is_close ? ulps_between(s.type, results[i], expected) : infinity;
      if (error > worst) {
        worst = error;
        where = i;
      }
    }
    INFO(title_of(s) << " of " << s.width << " " << name_of(s.type) << " (" << number_in(s.type, operands[where][0])
                     << ", " << number_in(s.type, operands[where][1]) << ") gives " << name_of(s.result) << " "
                     << number_in(s.result, results[where]));
    CHECK(worst <= (is_close ? allowed_ulps : 0));
  }
}

TEST_CASE("a lane's bits depend neither on its neighbours nor on the width") {
  const std::vector<subject>& all = all_subjects();
  for (std::size_t i = 0; i + 1 < all.size(); ++i) {
    if (!has_vector_form(all[i].op) || all[i].width == 1) continue;
    const operand_list operands = operands_for(all[i]);
    const std::vector<int64> together = results_of(all[i], operands), alone = results_of(all[i + 1], operands);
    int differing = 0;
    for (std::size_t k = 0; k < operands.size(); ++k)
      differing +=
          together[k] != alone[k] && !(is_nan(all[i].type, together[k]) && is_nan(all[i].type, alone[k])) ? 1 : 0;
    INFO(title_of(all[i]) << " of " << name_of(all[i].type));
    CHECK(differing == 0);
  }
}

namespace {

// A node's value for each sample, given those of the nodes before it.
std::vector<int64> column_of(const node_table& nodes, const node& n, const std::vector<std::vector<int64>>& columns) {
  operand_list operands(columns[0].size());
  for (std::size_t k = 0; k < operands.size(); ++k)
    for (int i = 0; i < n.count; ++i) operands[k][i] = columns[n.in[i]][k];
  const element type = n.count == 0 ? n.type : nodes[n.in[0]].type;
  for (const subject& s : all_subjects())
    if (s.op == n.op && s.type == type && s.result == n.type && is_float(n.type)) return results_of(s, operands);

  std::vector<int64> column;
  for (const auto& [a, b, c] : operands) {
    if (n.op == opcode::constant)
      column.push_back(n.payload);
    else if (n.op == opcode::select)
      column.push_back(a != 0 ? b : c);
    else if (n.op == opcode::detach)
      column.push_back(a);
    else
      column.push_back(evaluate(n.op, type, std::array{a, b, c}.data()));
  }
  return column;
}

template <class T> void check_slopes_on_lanes(opcode op) {
  const std::vector samples = true_slopes::samples_for<T>(op);
  node_table nodes;
  const node_id a = make_leaf(nodes, opcode::param, element_of<T>, 0),
                b = make_leaf(nodes, opcode::param, element_of<T>, 1),
                weight = make_leaf(nodes, opcode::param, element_of<T>, 2);
  std::vector<std::vector<int64>> columns(nodes.size());
  for (const true_slopes::sample<T>& s : samples) {
    columns[a].push_back(to_raw(s.at[0]));
    columns[b].push_back(to_raw(s.at[1]));
    columns[weight].push_back(to_raw(s.weight));
  }

  const node_id y = make(nodes, op, a, entry_of(op).about.arity == 2 ? b : no_node);
  const node n = nodes[y];
  true_slopes::worst_error<T> worst(op);
  for (int i = 0; i < n.count; ++i) {
    const node_id share = needs_weighted_slope(nodes, n, i)
                              ? weighted_slope_of(nodes, n, y, i, weight)
                              : make(nodes, opcode::multiply, weight, slope_of(nodes, n, y, i));
    while (std::ssize(columns) < nodes.size())
      columns.push_back(column_of(nodes, nodes[static_cast<node_id>(columns.size())], columns));
    for (std::size_t k = 0; k < samples.size(); ++k) worst.add(samples[k], i, from_raw<T>(columns[share][k]));
  }
  INFO(worst.where);
  CHECK(worst.ulps <= true_slopes::allowed_ulps);
  CHECK(worst.compared > 200);
}

}  // namespace

TEST_CASE("slopes magnify the errors of the functions on lanes") {
  for (int number = 0; number < operation_count; ++number) {
    if (!true_slopes::is_checked(static_cast<opcode>(number))) continue;
    check_slopes_on_lanes<float>(static_cast<opcode>(number));
    check_slopes_on_lanes<double>(static_cast<opcode>(number));
  }
}
