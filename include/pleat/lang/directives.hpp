// The directives that shape one definition's loops. They only take note; schedule/ gives them meaning.
#pragma once

#include "scalars.hpp"

namespace pleat::detail {

// `Self` is what calls chain on. Like every handle's, its constness is not the graph's.
template <class Self> class loop_directives {
 public:
  constexpr Self split(variable whole, variable outer, variable inner, cell factor) const {
    return note(directive_kind::split, {whole, outer, inner}, factor);
  }
  constexpr Self tile(variable x, variable y, variable x_outer, variable y_outer, variable x_inner, variable y_inner,
                      cell width, cell height) const {
    return split(x, x_outer, x_inner, width)
        .split(y, y_outer, y_inner, height)
        .reorder(x_inner, y_inner, x_outer, y_outer);
  }
  constexpr Self fuse(variable inner, variable outer, variable fused) const {
    return note(directive_kind::fuse, {inner, outer, fused});
  }
  template <std::derived_from<variable>... V> constexpr Self reorder(const V&... innermost_first) const {
    return note(directive_kind::reorder, {innermost_first...});
  }

  constexpr Self vectorize(variable v) const { return note(directive_kind::vectorize, {v}); }
  constexpr Self vectorize(variable v, cell factor) const { return note(directive_kind::vectorize, {v}, factor); }
  constexpr Self unroll(variable v) const { return note(directive_kind::unroll, {v}); }
  constexpr Self unroll(variable v, cell factor) const { return note(directive_kind::unroll, {v}, factor); }
  constexpr Self parallel(variable v) const { return note(directive_kind::parallel, {v}); }
  constexpr Self parallel(variable v, cell factor) const { return note(directive_kind::parallel, {v}, factor); }

 protected:
  constexpr Self note(directive_kind kind, std::initializer_list<variable> names = {}) const {
    directive d{kind, id_, step_};
    for (const variable& name : names) d.names.push(access::id(name));
    program_of(owner_).directives.push(d);
    return static_cast<const Self&>(*this);
  }

  constexpr Self note(directive_kind kind, std::initializer_list<variable> names, cell factor) const {
    note(kind, names);
    last_note().has_factor = true;
    last_note().factor = factor;
    return static_cast<const Self&>(*this);
  }

  constexpr directive& last_note() const { return program_of(owner_).directives.back(); }
  constexpr graph* owner() const { return owner_; }

  friend access;
  graph* owner_ = nullptr;
  int id_ = none;
  int step_ = 0;

 private:
  friend Self;
  constexpr loop_directives() = default;
  constexpr loop_directives(graph* g, int stage, int step) : owner_(g), id_(stage), step_(step) {}
};

class update_schedule : public loop_directives<update_schedule> {
 public:
  constexpr update_schedule(graph* g, int stage, int update) : loop_directives(g, stage, update + 1) {
    note(directive_kind::update);
  }
};

}  // namespace pleat::detail
