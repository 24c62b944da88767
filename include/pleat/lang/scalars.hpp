// The handles that stand for one element: axes, ranges and params.
#pragma once

#include <string_view>

#include "../ir/varying_ranges.hpp"
#include "compound_expr.hpp"
#include "misuse.hpp"
#include "wrap_check.hpp"

namespace pleat {
namespace detail {

// An axis or a range: what a directive names.
class variable : public expression<int> {
 public:
  constexpr variable() = default;

 protected:
  constexpr variable(graph* g, variable_id id) : owner_(g), id_(id) {}

 private:
  friend access;
  constexpr graph* owner() const { return owner_; }
  constexpr node_id emit(program& p) const {
    return owner_ != nullptr ? value_of_range(p, id_) : make_mistake(p.nodes, element::i32, mistake::empty_handle);
  }

  graph* owner_ = nullptr;
  variable_id id_ = no_variable;
};

}  // namespace detail

// A coordinate, which takes whatever values the call needs.
class axis : public detail::variable {
 public:
  constexpr axis() = default;
  constexpr explicit axis(graph& g) : axis(g, std::string_view{}) {}
  constexpr axis(graph& g, std::string_view name)
      : variable(&g, add_variable(detail::program_of(&g), {detail::joined(name)})) {}
  template <class Later = void> constexpr explicit axis(const char*) { detail::refuse_missing_graph<Later>(); }

 private:
  friend detail::access;
  constexpr axis(graph* g, detail::variable_id id) : variable(g, id) {}
};

// Runs over [begin, end) in each reduction or update that mentions it. Its ends may use axes, earlier ranges and data.
class range : public detail::variable {
 public:
  constexpr range() = default;
  constexpr range(graph& g, std::string_view name, const expr<int>& begin, const expr<int>& end)
      : variable(&g, declare(detail::program_of(&g), name, begin, end)) {}
  constexpr range(graph& g, const expr<int>& begin, const expr<int>& end) : range(g, {}, begin, end) {}
  template <class Later = void> constexpr explicit range(const expr<int>&, const expr<int>&) {
    detail::refuse_missing_graph<Later>();
  }

 private:
  static constexpr detail::variable_id declare(detail::program& p, std::string_view name, const expr<int>& begin,
                                               const expr<int>& end) {
    const detail::node_id first = checked_for_wrapping(p, detail::no_stage, detail::access::emit(begin, p));
    const detail::node_id beyond = checked_for_wrapping(p, detail::no_stage, detail::access::emit(end, p));
    return add_range(p, name, first, beyond);
  }
};

// A number given at the call.
template <class T> class param : public expression<T> {
 public:
  constexpr param() = default;
  constexpr param(graph& g, std::string_view name)
      : owner_(&g), id_(detail::program_of(&g).arguments.push({detail::joined(name), detail::element_of<T>})) {}
  template <class Later = void> constexpr explicit param(const char*) { detail::refuse_missing_graph<Later>(); }

 private:
  friend detail::access;
  constexpr param(graph* g, detail::argument_id id) : owner_(g), id_(id) {}
  constexpr graph* owner() const { return owner_; }
  constexpr detail::node_id emit(detail::program& p) const {
    return owner_ != nullptr ? make_param(p.nodes, detail::element_of<T>, id_)
                             : make_mistake(p.nodes, detail::element_of<T>, detail::mistake::empty_handle);
  }

  graph* owner_ = nullptr;
  detail::argument_id id_ = detail::no_argument_id;
};

// Each of its numbers is a param of the graph.
template <detail::compound X> class param<X> : public expr<X> {
  static_assert(detail::is_storable<X> || !detail::is_value<X>,
                "pleat: a param cannot be a tuple; use a vec or a struct");

 public:
  constexpr param() = default;
  constexpr param(graph& g, std::string_view name) : param(&g, name, detail::program_of(&g).arguments.next_id()) {}

 private:
  friend detail::access;

  constexpr param(graph* g, std::string_view name, detail::argument_id first)
      : expr<X>(detail::expr_of_numbers<X>(g, declare(detail::program_of(g), name).begin())), owner_(g), id_(first) {}

  static constexpr detail::list<detail::node_id> declare(detail::program& p, std::string_view name) {
    constexpr const detail::number_list& numbers = detail::numbers_of<X>;
    const detail::text type = detail::name_of_element<X>();
    detail::list<detail::node_id> all;
    for (int i = 0; i < numbers.count; ++i) {
      detail::argument piece{detail::joined(name), numbers.types[i], detail::no_stage, {type, i, numbers.count}};
      all.push(make_param(p.nodes, numbers.types[i], p.arguments.push(piece)));
    }
    return all;
  }

  constexpr graph* owner() const { return owner_; }

  graph* owner_ = nullptr;
  detail::argument_id id_ = detail::no_argument_id;
};

}  // namespace pleat
