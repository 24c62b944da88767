// Checks a random program's gradient against the oracle's forward derivatives.
#include <algorithm>

#include <pleat/core/error.hpp>

#include "build.hpp"
#include "call.hpp"

namespace support {
namespace {

// Past this, a float adjoint may overflow on its way.
constexpr double largest_derivative = 1e12;

double real_at(const array& a, const point& at) { return from_raw<double>(a.get(at)); }

// Whole numbers, which tie often, or else quarters.
array with_small_values(array a, bool has_fractions, unsigned seed) {
  a = has_fractions ? filled(a, seed, -9, 12) : filled(a, seed, -2, 3);
  if (has_fractions) for_each_point(a.extent(), [&](const point& at) { a.set(at, to_raw(real_at(a, at) / 4)); });
  return a;
}

class gradient_check {
 public:
  gradient_check(const model::pipeline& written, const gradient_call& gradient, choices& pick)
      : written_(written), gradient_(gradient), pick_(pick) {}

  outcome run() {
    const runner only_to_size = [&](arrays given) {
      if (gradient_.is_second_order)
        for (const model::wanted each : gradient_.wanted) given.push_back(like(given, each.argument));
      call_with_destinations(given);
    };
    const runner& sizing = gradient_.forward ? gradient_.forward : only_to_size;
    outcome made = make_random_call(written_, sizing, pick_, given_);
    if (!made.passed()) return made;
    const arrays sized = given_;
    choose_values();
    if (!fits_new_gain(sizing, sized)) return skipped("the gain moves an index out of the input");

    std::vector<std::vector<model::derivative>> expected;
    expected.reserve(gradient_.wanted.size());
    for (const model::wanted each : gradient_.wanted) expected.push_back(derivatives_along(each.argument));
    outcome result = weights_for_decided_elements(expected);
    if (result.compared == 0 && result.undecided > 0) return skipped("no element's derivative is decided");

    const arrays got = call_with_destinations(given_);
    for (std::size_t i = 0; i < got.size() && result.failure.empty(); ++i)
      result.failure = mismatch(gradient_.wanted[i], got[i], expected[i]);
    return result;
  }

 private:
  array like(const arrays& given, int argument, layout shape = layout::dense) const {
    return {model::element_for(written_.type_of(argument)), given[argument].extent(), shape};
  }
  array direction_for(int argument) const { return filled(like(given_, argument), 7 + argument, 1, 9); }

  // The input was sized for another gain, and an index may depend on it.
  bool fits_new_gain(const runner& sizing, arrays sized) const try {
    sized[model::gain] = given_[model::gain];
    sizing(sized);
    return true;
  } catch (const pleat::error& e) {
    if (!std::string_view(e.what()).starts_with("pleat: input 'raw' has")) throw;
    return false;
  }

  void choose_values() {
    const bool has_fractions = pick_.one_in(2);
    const auto seed = static_cast<unsigned>(4 * pick_.below(1000));
    for (const int a : {model::edged, model::raw}) given_[a] = with_small_values(given_[a], has_fractions, seed + a);
    given_[model::gain] = array::param(with_small_values(like(given_, model::gain), has_fractions, seed + 2).get({}));
    for (std::size_t a = model::argument_count; a < given_.size(); ++a) given_[a] = filled(given_[a], seed + 3, -2, 2);
    if (!gradient_.is_second_order) return;
    for (const model::wanted each : gradient_.wanted) {
      given_.push_back(filled(like(given_, each.argument, random_layout(pick_)), 5, -1, 2));
      inner_[each.argument] = values_for_oracle(given_.back(), model::type::f64);
    }
  }

  // Each destination starts at 1, which shows whether it is overwritten or added to.
  arrays call_with_destinations(arrays all) {
    const std::size_t first = all.size();
    for (const model::wanted each : gradient_.wanted)
      all.push_back(filled(like(all, each.argument, random_layout(pick_)), 0, 1, 1));
    gradient_.call(all);
    return {all.begin() + first, all.end()};
  }

  // Calls f(stage, cotangent, point) for each element of each float output.
  template <class Function> void for_each_element(Function f) {
    for (std::size_t i = 0; i < written_.outputs.size(); ++i)
      if (array& cotangent = given_[model::argument_count + i]; is_float(cotangent.type()))
        for_each_point(cotangent.extent(), [&](const point& at) { f(written_.outputs[i], cotangent, at); });
  }

  std::vector<model::derivative> derivatives_along(int argument) {
    const std::vector<model::values> arguments = arguments_for_oracle(written_, given_);
    const model::direction outer{{argument, values_for_oracle(direction_for(argument), model::type::f64)}};
    model::evaluator oracle(written_, arguments, gradient_.may_fuse, outer, inner_);
    std::vector<model::derivative> all;
    for_each_element([&](int stage, const array&, const point& at) {
      const model::derivatives slopes = oracle.value(stage, for_oracle(at)).slopes;
      all.push_back(gradient_.is_second_order ? slopes.both : slopes.outer);
      if (!(slopes.outer.size + slopes.inner.size < largest_derivative)) all.back().size = HUGE_VAL;
    });
    return all;
  }

  // An element whose derivative is not decided gets a cotangent of 0, and must then contribute nothing at all.
  outcome weights_for_decided_elements(const std::vector<std::vector<model::derivative>>& expected) {
    outcome counts;
    for_each_element([&](int, array& cotangent, const point& at) {
      const std::size_t element = weights_.size();
      const bool is_decided =
          std::ranges::all_of(expected, [&](const auto& all) { return all[element].size < largest_derivative; });
      ++(is_decided ? counts.compared : counts.undecided);
      if (!is_decided) cotangent.set(at, to_raw(0.0));
      weights_.push_back(real_at(cotangent, at));
    });
    return counts;
  }

  std::string mismatch(model::wanted each, const array& gradient, const std::vector<model::derivative>& slopes) const {
    double expected = 0, size = 0;
    for (std::size_t element = 0; element < weights_.size(); ++element) {
      if (weights_[element] == 0) continue;
      expected += weights_[element] * slopes[element].value;
      size += std::fabs(weights_[element]) * slopes[element].size;
    }
    double got = 0, tolerance = model::derivative_tolerance * size;
    const array direction = direction_for(each.argument);
    for_each_point(gradient.extent(), [&](const point& at) {
      got += real_at(direction, at) * (real_at(gradient, at) - (each.accumulates ? 1 : 0));
      if (each.accumulates) tolerance += real_at(direction, at) * 0x1p-22;  // The rounding of adding to 1.
    });
    if (std::fabs(got - expected) <= tolerance) return {};
    return std::string("along ") + model::argument_names[each.argument] + " the slope is " + std::to_string(got) +
           ", not " + std::to_string(expected) + " to within " + std::to_string(tolerance);
  }

  const model::pipeline& written_;
  const gradient_call& gradient_;
  choices& pick_;
  arrays given_;  // The arguments, then the cotangents.
  model::direction inner_;
  std::vector<double> weights_;  // The cotangents' elements, in the order of for_each_element.
};

}  // namespace

outcome check_random_gradient(const model::pipeline& written, const gradient_call& gradient, choices& pick) try {
  return gradient_check(written, gradient, pick).run();
} catch (too_much_work) {
  return skipped("too much work");
} catch (const model::evaluator::gave_up& e) {
  return skipped(e.reason);
} catch (const pleat::error& e) {
  return failed(e.what());
} catch (const std::out_of_range& e) {
  return failed(e.what());
}

}  // namespace support
