// The numbers by which the parts of a graph refer to each other.
#pragma once

#include "list.hpp"

namespace pleat::detail {

// Each converts to int, but nothing converts to it, so one kind cannot be passed for another. Unlike classes, these
// cost constant evaluation nothing.
enum node_id : int {};
enum stage_id : int {};
enum definition_id : int {};
enum variable_id : int {};
enum argument_id : int {};

inline constexpr int none = -1;
inline constexpr node_id no_node{none};
inline constexpr stage_id no_stage{none};
inline constexpr definition_id no_definition{none};
inline constexpr variable_id no_variable{none};
inline constexpr argument_id no_argument_id{none};

constexpr void operator++(node_id& id) { id = node_id{id + 1}; }
constexpr void operator++(stage_id& id) { id = stage_id{id + 1}; }
constexpr void operator++(definition_id& id) { id = definition_id{id + 1}; }
constexpr void operator++(variable_id& id) { id = variable_id{id + 1}; }
constexpr void operator++(argument_id& id) { id = argument_id{id + 1}; }

// A list with an item for each id of one kind, which no other number can index.
template <class Id, class T> class keyed_list : public list<T> {
 public:
  using list<T>::list;

  constexpr T& operator[](Id id) { return this->items_[id]; }
  constexpr const T& operator[](Id id) const { return this->items_[id]; }

  constexpr Id push(T item) { return Id{list<T>::push(static_cast<T&&>(item))}; }
  constexpr Id next_id() const { return Id{this->size()}; }
  constexpr Id last_id() const { return Id{this->size() - 1}; }
};

template <class T> using per_node = keyed_list<node_id, T>;
template <class T> using per_stage = keyed_list<stage_id, T>;
template <class T> using per_definition = keyed_list<definition_id, T>;
template <class T> using per_variable = keyed_list<variable_id, T>;
template <class T> using per_argument = keyed_list<argument_id, T>;

}  // namespace pleat::detail
