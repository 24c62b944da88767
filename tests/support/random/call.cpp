#include "call.hpp"

#include <cstdio>
#include <cstring>

#include <pleat/core/error.hpp>

#include "../samples.hpp"
#include "build.hpp"

namespace support {
namespace {

constexpr int most_raw_points = 20000;

region random_box(choices& pick, int rank, bool may_be_empty) {
  region box{rank, false};
  for (int d = 0; d < rank; ++d) {
    const int begin = pick.signed_up_to(5);
    int extent = 0;
    if (rank > 3)
      extent = d == 0 ? pick.among({1, 3, 9, 17}) : pick.among({1, 2, 1, 2, 3});
    else if (d == 0)
      extent = pick.among({1, 3, 7, 8, 9, 15, 16, 17, 23, 31, 33, 37, 65, rank == 1 ? 293 : 70});
    else
      extent = pick.among({1, 2, 3, 5, 4, d == 1 ? 9 : 2, d == 1 ? 13 : 3});
    box.set(d, begin, may_be_empty && pick.one_in(40) ? begin : begin + extent);
  }
  return box;
}

region box_for_output(const model::stage& output, choices& pick) {
  const region box = random_box(pick, output.rank, true);
  region bounded{box.rank, false};
  for (int d = 0; d < box.rank; ++d) {
    const model::interval each = output.bounds[d].value_or(model::interval{box.of[d].begin, box.of[d].end});
    bounded.set(d, each.begin, each.end);
  }
  return bounded;
}

// Small numbers tie often, and their sums are exact. Awkward ones are NaN, infinities, -0 and each type's limits.
enum class flavour { small, any, some_awkward, many_awkward };

array with_random_values(array a, flavour kind, unsigned seed) {
  std::mt19937_64 random(seed);
  const element type = a.type();
  const std::vector<int64> awkward = samples_of(type);
  const auto next = [&]() -> int64 {
    if (kind >= flavour::some_awkward && random() % (kind == flavour::some_awkward ? 16 : 2) == 0)
      return awkward[random() % awkward.size()];
    if (!is_float(type)) return wrapped(type, static_cast<int64>(kind == flavour::small ? random() % 16 : random()));
    if (kind != flavour::any) return to_raw(static_cast<double>(random() % 33) / 2 - 8);
    const double fraction = static_cast<double>(random() >> 11) * 0x1p-50 - 4;
    return type == element::f32 ? to_raw(static_cast<float>(fraction)) : to_raw(fraction);
  };
  for_each_point(a.extent(), [&](const point& at) { a.set(at, next()); });
  return a;
}

std::string text_of(const point& at, int rank) {
  std::string text;
  for (int d = 0; d < rank; ++d) text += (d == 0 ? "" : ", ") + std::to_string(at[d]);
  return "(" + text + ")";
}

std::string text_of(double x) {
  char digits[32];
  std::snprintf(digits, sizeof(digits), "%.17g", x);
  return digits;
}

bool has_only_its_elements_written(const array& output) {
  array copy = output;
  copy.erase();
  for_each_point(output.extent(), [&](const point& at) { copy.set(at, output.get(at)); });
  return copy.bytes() == output.bytes();
}

}  // namespace

outcome compared_with_oracle(const model::pipeline& written, const arrays& given, bool may_fuse) {
  const std::vector<model::values> arguments = arguments_for_oracle(written, given);
  model::evaluator oracle(written, arguments, may_fuse);
  outcome result;
  for (std::size_t i = 0; i < written.outputs.size(); ++i) {
    const model::stage& output = written.stages[written.outputs[i]];
    const array& got = given[model::argument_count + i];
    if (!has_only_its_elements_written(got)) return failed(output.name + " was written between its elements");
    for_each_point(got.extent(), [&](const point& at) {
      if (!result.failure.empty()) return;
      const model::number expected = oracle.value(written.outputs[i], for_oracle(at));
      ++(expected.is_known() ? result.compared : result.undecided);
      const std::string wrong = difference(got.get(at), expected, output.holds);
      if (!wrong.empty()) result.failure = output.name + text_of(at, output.rank) + wrong;
    });
  }
  if (result.compared == 0 && result.undecided > 0) result.skipped_for = "rounding decides every element";
  return result;
}

layout random_layout(choices& pick) {
  return pick.one_in(2) ? pick.among({layout::padded, layout::interleaved, layout::transposed, layout::reversed})
                        : layout::dense;
}

model::values values_for_oracle(const array& a, model::type t) {
  model::values result;
  for (int d = 0; d < a.extent().rank; ++d) result.box.push_back({a.extent().of[d].begin, a.extent().of[d].end});
  for_each_point(a.extent(), [&](const point& at) {
    result.elements.push_back(is_float(t) ? model::scalar{0, from_raw<double>(a.get(at))} : model::scalar{a.get(at)});
  });
  return result;
}

std::vector<model::values> arguments_for_oracle(const model::pipeline& written, const arrays& given) {
  std::vector<model::values> all;
  all.reserve(model::argument_count);
  for (int a = 0; a < model::argument_count; ++a) all.push_back(values_for_oracle(given[a], written.type_of(a)));
  return all;
}

std::string difference(int64 got, const model::number& expected, model::type t) {
  if (!expected.is_known()) return {};
  if (!is_float(t) && got == expected.value.whole) return {};
  if (!is_float(t)) return " is " + std::to_string(got) + ", not " + std::to_string(expected.value.whole);
  const double real = from_raw<double>(got), truth = expected.value.real;
  if (got == to_raw(truth) || (std::isnan(real) && std::isnan(truth))) return {};
  if (expected.slack != 0 && std::fabs(real - truth) <= expected.slack) return {};
  return " is " + text_of(real) + ", not " + text_of(truth) + " to within " + text_of(expected.slack);
}

outcome make_random_call(const model::pipeline& written, const runner& call, choices& pick, arrays& given) {
  const auto type_of = [&](int argument) { return model::element_for(written.type_of(argument)); };
  const flavour kind = pick.among({flavour::small, flavour::any, flavour::some_awkward, flavour::many_awkward});
  const auto seed = static_cast<unsigned>(4 * pick.below(1000));
  const bool may_be_empty = written.stages[model::raw + 1].extends->rule == model::edge_rule::constant;
  const region edged_box = random_box(pick, written.stages[model::edged].rank, may_be_empty);
  given.push_back(with_random_values({type_of(model::edged), edged_box, random_layout(pick)}, kind, seed));

  const layout raw_layout = random_layout(pick);
  region raw_box{written.stages[model::raw].rank, written.stages[model::raw].rank > 0};
  const auto raw = [&] { return with_random_values({type_of(model::raw), raw_box, raw_layout}, kind, seed + 1); };
  given.push_back(raw());
  given.push_back(array::param(pick.signed_up_to(2)));
  given.push_back(array::param(with_random_values({type_of(model::gain), {0, false}}, kind, seed + 2).get({})));
  for (const int output : written.outputs) {
    const region box = box_for_output(written.stages[output], pick);
    given.emplace_back(model::element_for(written.stages[output].holds), box, random_layout(pick));
  }

  while (true) {
    const arrays before = given;
    const auto is_unchanged = [&](std::size_t count) {
      return std::equal(before.begin(), before.begin() + count, given.begin(),
                        [](const array& a, const array& b) { return a.bytes() == b.bytes(); });
    };
    try {
      call(given);
      return is_unchanged(model::argument_count) ? outcome{} : failed("an input was written");
    } catch (too_much_work) {
      return skipped("too much work");
    } catch (const pleat::error& e) {
      if (std::strstr(e.what(), "input 'raw' has") == nullptr) return failed(e.what());
      if (!is_unchanged(given.size())) return failed("a call that threw had written");
      int d = 0, begin = 0, end = 0;
      std::sscanf(std::strstr(e.what(), "in dimension"), "in dimension %d, but [%d, %d)", &d, &begin, &end);
      if (raw_box.of[d] == pleat::interval{begin, end}) return failed(e.what());
      raw_box.of[d] = {begin, end};
      raw_box.empty = d + 1 < raw_box.rank;
      if (raw_box.points() > most_raw_points) return skipped("too large an input");
      given[model::raw] = raw();
    }
  }
}

outcome check_random_call(const model::pipeline& written, const runner& call, bool may_fuse, choices& pick) try {
  arrays given;
  const outcome made = make_random_call(written, call, pick, given);
  return made.passed() ? compared_with_oracle(written, given, may_fuse) : made;
} catch (const model::evaluator::gave_up& e) {
  return skipped(e.reason);
} catch (const std::out_of_range& e) {
  return failed(e.what());
}

}  // namespace support
