#include "build.hpp"

#include <pleat/lang/edges.hpp>

namespace model {
namespace {

using pleat::expr;
using indices = std::vector<expr<int>>;

// A stage whose type and rank are values.
class any_stage {
 public:
  virtual ~any_stage() = default;

  virtual std::any read(const indices& at) const = 0;
  virtual void define(const indices& at, const std::any& value) const = 0;
  virtual any_stage* new_edge(const edge& e, const std::any& outside) const = 0;
  virtual expr<int> end_of(int d, form which) const = 0;
  virtual void bound(const pleat::axis& along, interval promised) const = 0;
  virtual void output() const = 0;
};

template <class T, class Dimensions> class typed_stage;

template <class T, int... D> class typed_stage<T, std::integer_sequence<int, D...>> final : public any_stage {
  static constexpr int rank = sizeof...(D);

 public:
  explicit typed_stage(pleat::stage<T, rank> f) : f_(f) {}
  typed_stage(pleat::graph& g, const std::string& name, bool is_input) {
    if (is_input) input_ = {g, name};
    f_ = is_input ? input_ : pleat::stage<T, rank>{g, name};
  }

  std::any read([[maybe_unused]] const indices& at) const override { return expr<T>(f_(at[D]...)); }
  void define([[maybe_unused]] const indices& at, const std::any& value) const override {
    f_(at[D]...) = held<T>(value);
  }
  any_stage* new_edge(const edge& e, const std::any& outside) const override {
    pleat::detail::symbolic_box<rank> region;
    for (int d = 0; d < rank; ++d)
      if (e.region.empty())
        region.intervals[d] = {input_.begin(d), input_.end(d)};
      else
        region.intervals[d] = {e.region[d].begin, e.region[d].end};
    switch (e.rule) {
      case edge_rule::clamp: return new typed_stage(edge_clamp(f_, region));
      case edge_rule::wrap: return new typed_stage(edge_wrap(f_, region));
      case edge_rule::reflect: return new typed_stage(edge_reflect(f_, region));
      case edge_rule::symmetric: return new typed_stage(edge_symmetric(f_, region));
      default: return new typed_stage(edge_constant(f_, held<T>(outside), region));
    }
  }
  expr<int> end_of(int d, form which) const override { return which == form::begin ? input_.begin(d) : input_.end(d); }
  void bound(const pleat::axis& along, interval promised) const override {
    f_.bound(along, promised.begin, promised.end);
  }
  void output() const override { f_.graph().output(f_); }

 private:
  pleat::input<T, rank> input_;
  pleat::stage<T, rank> f_;
};

class builder {
 public:
  builder(const pipeline& written, pleat::graph& g) : p_(written), g_(g), ranges_(written.variables.size()) {}

  void run() {
    for (int d = 0; d < max_rank; ++d) axes_.emplace_back(g_, p_.variables[d].name);
    for (const int input : {edged, raw}) declare(p_.stages[input], true);
    for (const int param : {shift, gain})
      params_[param] = with_index<type_count>(static_cast<int>(p_.type_of(param)), [&]<int I>() -> std::any {
        return expr<plain<type(I)>>(pleat::param<plain<type(I)>>{g_, argument_names[param]});
      });
    for (std::size_t r = max_rank; r < p_.variables.size(); ++r) {
      const variable& v = p_.variables[r];
      ranges_[r] = {g_, v.name, held<int>(build(*v.begin)), held<int>(build(*v.end))};
    }
    for (std::size_t s = raw + 1; s < p_.stages.size(); ++s) define(p_.stages[s]);
    for (const int output : p_.outputs) stages_[output]->output();
  }

 private:
  void declare(const stage& s, bool is_input) {
    constexpr int ranks = max_rank + 1;
    const int kind = static_cast<int>(s.holds) * ranks + s.rank;
    stages_.emplace_back(with_index<type_count * ranks>(kind, [&]<int I>() -> any_stage* {
      return new typed_stage<plain<type(I / ranks)>, std::make_integer_sequence<int, I % ranks>>(g_, s.name, is_input);
    }));
  }

  void define(const stage& s) {
    if (const std::optional<edge>& e = s.extends) {
      stages_.emplace_back(stages_[e->source]->new_edge(*e, e->outside ? build(*e->outside) : std::any{}));
      return;
    }
    declare(s, false);
    for (const definition& d : s.definitions) {
      const indices at = indices_of(*d.target);
      stages_.back()->define(at, build(*d.value));
    }
    for (int d = 0; d < s.rank; ++d)
      if (s.bounds[d]) stages_.back()->bound(axes_[d], *s.bounds[d]);
  }

  indices indices_of(const node& read) {
    indices at;
    for (const term& index : read.in) at.push_back(held<int>(build(*index)));
    return at;
  }

  std::any build(const node& n) {
    if (n.is == form::variable && n.index < max_rank) return expr<int>(axes_[n.index]);
    if (n.is == form::variable) return expr<int>(ranges_[n.index]);
    if (n.is == form::param) return params_[n.index];
    if (n.is == form::begin || n.is == form::end) return stages_[edged]->end_of(n.index, n.is);
    if (n.is == form::read) return stages_[n.index]->read(indices_of(n));
    std::vector<std::any> in;
    in.reserve(n.in.size());
    for (const term& operand : n.in) in.push_back(build(*operand));
    return build_operation(n, in, ranges_[n.index]);
  }

  const pipeline& p_;
  pleat::graph& g_;
  std::vector<pleat::axis> axes_;
  std::vector<pleat::range> ranges_;
  std::any params_[argument_count];
  std::vector<std::unique_ptr<any_stage>> stages_;
};

// The language names an edge for its source, and its axes for their dimensions. A printed schedule needs distinct
// names.
void label_edges(const pipeline& written, pleat::detail::program& p) {
  for (pleat::detail::stage_id s{}; s < p.stages.size(); ++s) {
    if (!written.stages[s].extends) continue;
    p.stages[s].label = pleat::detail::joined(written.stages[s].name.c_str());
    for (int d = 0; d < p.stages[s].rank; ++d) {
      const pleat::detail::variable_id axis = p.nodes[p.target_of(p.stages[s].definitions[0]).in[d]].variable();
      p.variables[axis].label = pleat::detail::joined("a", s, "_", d);
    }
  }
}

}  // namespace

pleat::detail::program program_for(const pipeline& written, pleat::detail::machine target) {
  pleat::graph g{target};
  builder(written, g).run();
  pleat::detail::program p = std::move(pleat::detail::access::program_of(g));
  label_edges(written, p);
  return p;
}

}  // namespace model
