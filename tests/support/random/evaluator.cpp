#include "evaluator.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "arithmetic.hpp"

namespace model {
namespace {

number integer(int x) { return {{x}}; }

// A stage holds a rounded value, which nothing may fuse with.
number stored(number x) {
  x.rounding = 0;
  return x;
}

// The ranges that a term mentions outside any reduction over them.
std::set<int> ranges_in(const node& n) {
  std::set<int> found;
  if (n.is == form::variable && n.index >= max_rank) found.insert(n.index);
  for (const term& operand : n.in) found.merge(ranges_in(*operand));
  if (n.is == form::reduce) found.erase(n.index);
  return found;
}

// One step at a time, as the manual draws them.
int brought_inside(edge_rule rule, int i, interval region) {
  const int first = region.begin, last = region.end - 1;
  if (rule == edge_rule::clamp || first == last) return std::clamp(i, first, last);
  const int repeated = rule == edge_rule::symmetric ? 1 : 0;
  while (i < first || i > last) {
    if (rule == edge_rule::wrap)
      i += i < first ? region.end - first : first - region.end;
    else
      i = i < first ? 2 * first - i - repeated : 2 * last - i + repeated;
  }
  return i;
}

}  // namespace

scalar values::operator[](const point& at) const {
  std::size_t offset = 0;
  for (std::size_t d = box.size(); d-- > 0;) {
    if (at[d] < box[d].begin || at[d] >= box[d].end)
      throw std::out_of_range("the oracle read outside an input that the call accepted");
    offset = offset * (box[d].end - box[d].begin) + (at[d] - box[d].begin);
  }
  return elements.at(offset);
}

evaluator::evaluator(const pipeline& program, const std::vector<values>& arguments, bool may_fuse, direction outer,
                     direction inner)
    : program_(program),
      arguments_(arguments),
      may_fuse_(may_fuse),
      outer_(std::move(outer)),
      inner_(std::move(inner)) {
  for (const stage& s : program.stages) results_.emplace_back(s.definitions.size());
}

number evaluator::value(int stage, const point& at) {
  if (stage == edged || stage == raw) return argument(stage, at);
  const model::stage& s = program_.stages[stage];
  if (s.extends) return through_edge(s, at);
  return after(stage, static_cast<int>(s.definitions.size()), at);
}

number evaluator::argument(int which, const point& at) const {
  const auto along = [&](const direction& d) -> derivative {
    if (!d.contains(which)) return {};
    const double change = d.at(which)[at].real;
    return {change, std::max(std::fabs(change), 1.0)};
  };
  return {arguments_[which][at], 0, 0, {along(outer_), along(inner_), {}}};
}

number evaluator::through_edge(const stage& s, const point& at) {
  const edge& e = *s.extends;
  const std::vector<interval>& region = e.source == edged ? arguments_[edged].box : e.region;
  point inside = at;
  for (int d = 0; d < s.rank; ++d) {
    if (at[d] >= region[d].begin && at[d] < region[d].end) continue;
    if (e.rule == edge_rule::constant) {
      context nowhere{-1, 0, {}};
      return evaluate(*e.outside, nowhere);
    }
    inside[d] = brought_inside(e.rule, at[d], region[d]);
  }
  return value(e.source, inside);
}

// After the stage's first `steps` definitions. With its axes fixed, a definition is run once, over all of its ranges.
number evaluator::after(int stage, int steps, const point& at) {
  const node& target = *program_.stages[stage].definitions[steps - 1].target;
  point axes{};
  for (std::size_t d = 0; d < target.in.size(); ++d)
    if (const node& index = *target.in[d]; index.is == form::variable && index.index < max_rank)
      axes[index.index] = at[d];
  std::map<point, elements>& results = results_[stage][steps - 1];
  auto found = results.find(axes);
  if (found == results.end()) found = results.emplace(axes, run(stage, steps - 1, axes)).first;
  const auto element = found->second.find(at);
  return element != found->second.end() ? element->second : after(stage, steps - 1, at);
}

evaluator::elements evaluator::run(int stage, int step, const point& axes) {
  const definition& d = program_.stages[stage].definitions[step];
  context c{stage, step, {axes.begin(), axes.end()}};
  c.variables.resize(program_.variables.size());
  std::set<int> ranges;
  if (step > 0) {
    ranges = ranges_in(*d.target);
    ranges.merge(ranges_in(*d.value));
  }
  loop(d, std::vector<int>(ranges.begin(), ranges.end()), c);
  for (const auto& [at, terms] : c.totals) c.written[at] = regrouped(d.combine, d.target->gives, terms, may_fuse_);
  return std::move(c.written);
}

// The range that was declared first is innermost.
void evaluator::loop(const definition& d, std::span<const int> ranges, context& c) {
  if (ranges.empty()) return assign(d, c);
  const interval all = ends_of(ranges.back(), c);
  for (int r = all.begin; r < all.end; ++r) {
    c.variables[ranges.back()] = r;
    loop(d, ranges.first(ranges.size() - 1), c);
  }
}

void evaluator::assign(const definition& d, context& c) {
  const std::optional<point> at = indices_of(*d.target, c);
  if (!at) throw gave_up{"rounding decides where a scatter writes"};
  if (!d.step) {
    const number result = stored(evaluate(*d.value, c));
    c.written[*at] = result;
    return;
  }
  std::vector<number>& terms = c.totals[*at];
  if (terms.empty()) terms.push_back(after(c.stage, c.step, *at));
  terms.push_back(evaluate(*d.step, c));
}

interval evaluator::ends_of(int range, context& c) {
  const variable& v = program_.variables[range];
  return {static_cast<int>(evaluate(*v.begin, c).value.whole), static_cast<int>(evaluate(*v.end, c).value.whole)};
}

std::optional<point> evaluator::indices_of(const node& read, context& c) {
  point at{};
  for (std::size_t d = 0; d < read.in.size(); ++d) {
    const number index = evaluate(*read.in[d], c);
    if (!index.is_known()) return {};
    at[d] = static_cast<int>(index.value.whole);
  }
  return at;
}

number evaluator::read(int stage, const point& at, context& c) {
  if (stage != c.stage) return value(stage, at);
  const auto found = c.written.find(at);
  return found != c.written.end() ? found->second : after(stage, c.step, at);
}

number evaluator::reduce(const node& n, context& c) {
  const bool picks = n.calls == function::min || n.calls == function::max;
  const scalar start = n.calls == function::min   ? highest_of(n.gives)
                       : n.calls == function::max ? lowest_of(n.gives)
                                                  : cast(n.gives, type::i32, {n.calls == function::multiply ? 1 : 0});
  std::vector<number> terms{{start}};
  const interval all = ends_of(n.index, c);
  for (int r = all.begin; r < all.end; ++r) {
    c.variables[n.index] = r;
    number each = evaluate(*n.in[0], c);
    if (picks && each.value.real == 0) each.value.real = 0;  // They give 0 for -0.
    terms.push_back(each);
  }
  if (n.calls == function::log) return logsumexp(n.gives, {terms.begin() + 1, terms.end()});
  return regrouped(n.calls, n.gives, terms, may_fuse_);
}

number evaluator::evaluate(const node& n, context& c) {
  if (--steps_left_ < 0) throw gave_up{"too much work for the oracle"};
  switch (n.is) {
    case form::constant: return {n.value};
    case form::variable: return integer(c.variables[n.index]);
    case form::param: return argument(n.index, {});
    case form::begin: return integer(arguments_[edged].box[n.index].begin);
    case form::end: return integer(arguments_[edged].box[n.index].end);
    case form::read: {
      const std::optional<point> at = indices_of(n, c);
      return at ? read(n.index, *at, c) : unknown;
    }
    case form::select: {
      const number condition = evaluate(*n.in[0], c);
      return condition.is_known() ? evaluate(*n.in[condition.value.whole != 0 ? 1 : 2], c) : unknown;
    }
    case form::cast:
    case form::saturate: return convert(n.is, n.gives, n.in[0]->gives, evaluate(*n.in[0], c));
    case form::reduce: return reduce(n, c);
    case form::call: break;
  }
  std::array<number, 3> in;
  for (std::size_t i = 0; i < n.in.size(); ++i) in[i] = evaluate(*n.in[i], c);
  return apply(n.calls, n.in[0]->gives, std::span(in).first(n.in.size()), may_fuse_);
}

}  // namespace model
