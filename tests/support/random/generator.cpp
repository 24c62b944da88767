#include "generator.hpp"

namespace model {
namespace {

using enum function;

std::vector<variable> all_axes() { return {{"x"}, {"y"}, {"z"}, {"s"}, {"t"}, {"u"}}; }

class generator {
 public:
  generator(support::choices& pick, purpose use) : pick_(pick), use_(use), terms_(p_, pick, use) {}

  pipeline run() {
    p_.variables = all_axes();
    if (pick_.one_in(10)) usual_rank_ = 4 + pick_.below(3);
    p_.gain_type = terms_.any_type();
    for (const int input : {edged, raw}) p_.stages.push_back({argument_names[input], terms_.any_type(), any_rank()});
    terms_.sources = {raw, add_edge(edged)};
    for (int count = 1 + pick_.below(usual_rank_ > 3 ? 3 : 5); count > 1; --count) {
      terms_.sources.push_back(pick_.one_in(8) ? add_siblings() : add_stage());
      if (pick_.one_in(10)) terms_.sources.push_back(add_edge(terms_.sources.back()));
    }
    add_outputs();
    return std::move(p_);
  }

 private:
  using scope = random_expressions::scope;

  int any_rank() { return usual_rank_ > 3 && !pick_.one_in(4) ? usual_rank_ : pick_.among({2, 2, 2, 1, 1, 3, 2, 0}); }

  int declare(type t, int rank) {
    const int id = static_cast<int>(p_.stages.size());
    p_.stages.push_back({"f" + std::to_string(id), t, rank});
    return id;
  }

  int add_edge(int source) {
    const int id = declare(p_.stages[source].holds, p_.stages[source].rank);
    stage& s = p_.stages[id];
    edge e{static_cast<edge_rule>(pick_.below(5)), source, {}};
    for (int d = 0; d < s.rank && source != edged; ++d)
      e.region.push_back({pick_.signed_up_to(d < 3 ? 2 : 0), 3 + pick_.below(d == 0 ? 30 : d < 3 ? 4 : 1)});
    if (e.rule == edge_rule::constant)
      e.outside = pick_.one_in(4) ? terms_.gain_as(s.holds) : terms_.any_constant(s.holds);
    s.extends = e;
    return id;
  }

  scope axes_of(int id) const {
    scope axes;
    for (int d = 0; d < p_.stages[id].rank; ++d) axes.push_back(d);
    return axes;
  }

  std::vector<term> everywhere_in(int id) const {
    std::vector<term> at;
    for (const int axis : axes_of(id)) at.push_back(variable_at(axis));
    return at;
  }

  term value(const scope& variables, int id) {
    return terms_.expression(variables, p_.stages[id].holds, 1 + pick_.below(4));
  }

  int add_pure_stage(type t, int rank, const term& first = {}) {
    const int id = declare(t, rank);
    p_.stages[id].definitions.push_back(
        {terms_.read_of(id, everywhere_in(id)), first ? first : value(axes_of(id), id)});
    return id;
  }

  int add_stage() {
    const type t = use_ == purpose::gradient && pick_.one_in(20) ? type::i32 : terms_.any_type();
    const int id = add_pure_stage(t, any_rank());
    while (p_.stages[id].definitions.size() < 4 && pick_.one_in(3)) {
      const bool is_recurrence = t != type::boolean && pick_.one_in(use_ == purpose::gradient ? 2 : 5);
      p_.stages[id].definitions.push_back(is_recurrence ? recurrence_of(id) : update_of(id));
    }
    return id;
  }

  // Stages that differ only in a constant, and one that reads them all alike, so that they may share a loop.
  int add_siblings() {
    const type t = terms_.any_type();
    const int rank = any_rank();
    const int first = add_pure_stage(t, rank);
    if (t == type::boolean) return first;
    const term shared = p_.stages[first].definitions[0].value;
    std::vector<int> siblings{first};
    for (int count = 1 + pick_.below(2); count > 0; --count)
      siblings.push_back(add_pure_stage(t, rank, call(multiply, {shared, integer(2 + count, t)})));
    term total = integer(1, t);
    for (int taps = 2 + pick_.below(3); taps > 0; --taps) {
      std::vector<term> at = everywhere_in(first);
      for (int d = 0; d < rank && d < 2; ++d) at[d] = offset(at[d], pick_.signed_up_to(2));
      for (const int each : siblings) total = call(subtract, {terms_.read_of(each, at), total});
    }
    return add_pure_stage(t, rank, total);
  }

  // Twins read what the last stage does, so they may share its loop; those with weights may share their code too.
  void add_outputs() {
    const int last = add_stage();
    const int rank = p_.stages[last].rank;
    p_.outputs.push_back(last);
    if (pick_.one_in(6)) p_.outputs.push_back(terms_.sources.back());
    if (pick_.one_in(6)) p_.outputs.push_back(add_pure_stage(terms_.any_type(), rank));
    const term first = p_.stages[last].definitions[0].value;
    if (pick_.one_in(12)) p_.outputs.push_back(add_pure_stage(first->gives, rank, first));
    for (int weight = use_ == purpose::values && pick_.one_in(20) ? 5 : 1; weight > 1; --weight) {
      const term weighted = call(multiply, {converted(type::f64, first), real(weight, type::f64)});
      p_.outputs.push_back(add_pure_stage(type::f64, rank, weighted));
    }
    for (int d = 0; d < rank; ++d) {
      if (!pick_.one_in(12)) continue;
      const int begin = pick_.one_in(3) ? pick_.signed_up_to(2) : 0;
      p_.stages[last].bounds[d] = {begin, begin + pick_.among({3, 2, 1, d == 0 ? 16 : 2, d == 0 ? 19 : 4})};
    }
  }

  definition update_of(int id) {
    enum { pointwise, reduction, scan, scatter, one_place };
    scope variables = axes_of(id);
    std::vector<term> at = everywhere_in(id);
    const int kind = pick_.below(at.empty() ? 2 : 5);
    const int d = at.empty() ? 0 : pick_.below(static_cast<int>(at.size()));
    if (kind == reduction) variables.push_back(terms_.new_range());
    if (kind == scan || kind == scatter) variables[d] = terms_.new_range();
    if (kind == one_place) variables.erase(variables.begin() + d);
    if (kind != pointwise && pick_.one_in(4)) variables.push_back(terms_.new_range());

    if (kind == scan) {
      const term r = variable_at(variables[d]);
      at[d] = pick_.one_in(2) ? call(subtract, {integer(4), r}) : pick_.one_in(6) ? call(multiply, {r, integer(2)}) : r;
    }
    if (kind == scatter) at[d] = terms_.index_from_data(pick_.one_in(3) ? scope{variables.back()} : variables);
    if (kind == one_place) at[d] = integer(pick_.signed_up_to(2));
    const term target = terms_.read_of(id, at);
    term step = value(variables, id);
    // An update loops only over the ranges that it mentions, and few indices reach past a stage's dimensions.
    for (std::size_t extra = at.size(); extra < variables.size() && !pick_.one_in(3); ++extra) {
      scope along = variables;
      std::swap(along[0], along[extra]);
      step = call(step->gives == type::boolean ? bit_xor : add, {step, terms_.expression(along, step->gives, 1)});
    }
    if (pick_.one_in(8)) return {target, step};
    if (kind != scan || pick_.one_in(4)) return accumulation(target, target, step);
    at[d] = offset(at[d], pick_.among({-1, 1, -2}));
    // Only a slope that depends on what a step read shows whether its reverse finds that again.
    if (use_ == purpose::gradient && pick_.one_in(2))
      return {target, call(pick_.among({multiply, max}), {terms_.read_of(id, at), step})};
    return {target, accumulation(target, terms_.read_of(id, at), step).value};
  }

  definition accumulation(const term& target, const term& old, const term& step) {
    const type t = target->gives;
    if (t == type::boolean) return {target, call(pick_.among({bit_xor, bit_or, bit_and}), {old, step})};
    if (is_integer(t) && pick_.one_in(3)) {
      if (pick_.one_in(2)) return {target, call(add, {call(multiply, {old, integer(3, t)}), step})};
      return {target, call(pick_.among({bit_xor, bit_or, bit_and, divide, shift_left}), {old, step})};
    }
    if (pick_.one_in(8)) return {target, call(subtract, {step, old})};
    const function f = pick_.among({add, add, add, max, subtract, min, multiply});
    if (f == subtract) return {target, call(f, {old, step}), call(negate, {step}), add};
    if (f == add && pick_.one_in(6)) {
      const term counts = call(greater, {step, integer(1, t)});
      return {target, select({counts, call(f, {old, step}), old}), select({counts, step, real(-0.0, t)}), f};
    }
    if ((f == max || f == min) && pick_.one_in(3))
      return {target, select({call(f == max ? greater : less, {step, old}), step, old}), step, f};
    if (f == add && pick_.one_in(4)) return {target, call(f, {step, old}), step, f};
    return {target, call(f, {old, step}), step, f};
  }

  // Of every kind: with several ranges, reads of any element, and reductions over the stage itself.
  definition recurrence_of(int id) {
    const type t = p_.stages[id].holds;
    scope variables, ranges;
    std::vector<int> moved;
    for (const int axis : axes_of(id)) (axis < 3 && pick_.one_in(2) ? moved : variables).push_back(axis);
    for (int count = pick_.among({1, 1, 2, 0, static_cast<int>(moved.size())}); count > 0; --count)
      variables.push_back(ranges.emplace_back(terms_.new_range()));
    std::vector<term> at = everywhere_in(id);
    for (std::size_t i = 0; i < moved.size(); ++i)
      at[moved[i]] = i < ranges.size() && !pick_.one_in(3) ? variable_at(ranges[i]) : terms_.index(ranges, 0);
    if (!moved.empty() && pick_.one_in(2)) at[moved[0]] = call(subtract, {integer(4), at[moved[0]]});
    const term target = terms_.read_of(id, at);

    const auto itself = [&](const scope& inside) {
      std::vector<term> other = at;
      for (const int d : moved)
        if (inside.size() > variables.size())
          other[d] = offset(variable_at(inside.back()), pick_.below(2));
        else if (pick_.one_in(8))
          other[d] = call(bit_and, {converted(type::i32, target), integer(3)});
        else
          other[d] = pick_.one_in(5) ? terms_.index(ranges, 0) : offset(at[d], pick_.signed_up_to(1));
      return terms_.read_of(id, other);
    };
    scope inside = variables;
    if (pick_.one_in(4)) inside.push_back(terms_.new_range());
    const term own = itself(inside);
    term result = terms_.combined(inside, own, terms_.expression(inside, t, 1));
    if (inside.size() > variables.size()) result = terms_.reduction(inside.back(), result);
    if (pick_.one_in(2)) result = terms_.combined(variables, itself(variables), result);
    // The clamp keeps floats small, and keeps their steps in order.
    return {target, is_float(t) ? call(clamp, {result, integer(-6, t), integer(7, t)}) : result};
  }

  support::choices& pick_;
  purpose use_;
  pipeline p_;
  random_expressions terms_;
  int usual_rank_ = 2;
};

pipeline alone(function f, type t) {
  pipeline p{t, all_axes(), {{"edged", t, 1}, {"raw", t, 1}, {"f2", t, 1}, {"f3", result_of(f, t), 2}}, {3}};
  p.stages[2].extends = {edge_rule::wrap, edged, {}};
  const term x = variable_at(0), y = variable_at(1);
  std::vector<term> in{make({form::read, t, {x}, 2}),
                       converted(second_operand_of(f, t), make({form::read, t, {y}, raw})),
                       make({form::param, t, {}, gain})};
  in.resize(signature_of(f).arity);
  p.stages[3].definitions.push_back({make({form::read, result_of(f, t), {x, y}, 3}), call(f, in)});
  return p;
}

}  // namespace

std::vector<pipeline> each_function_alone() {
  std::vector<pipeline> all;
  for (int f = 0; f < function_count; ++f)
    for (int t = 0; t < type_count; ++t)
      if (admits(function(f), type(t))) all.push_back(alone(function(f), type(t)));
  return all;
}

pipeline random_pipeline(support::choices& pick, purpose use) { return generator(pick, use).run(); }

std::vector<wanted> random_wanted(support::choices& pick) {
  std::vector<wanted> all;
  for (const int argument : {edged, raw, gain})
    if (!pick.one_in(3) || (argument == gain && all.empty())) all.push_back({argument, pick.one_in(4)});
  return all;
}

}  // namespace model
