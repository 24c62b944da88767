// Random expressions and indices, for a program that is being generated.
#pragma once

#include "choices.hpp"
#include "terms.hpp"

namespace model {

// A program for a gradient is mostly of floats, and keeps most operands where their functions are smooth.
enum class purpose { values, gradient };

class random_expressions {
 public:
  using scope = std::vector<int>;  // The variables that may be used, by the dimension that each usually indexes.

  random_expressions(pipeline& program, support::choices& pick, purpose use) : p_(program), pick_(pick), use_(use) {}

  std::vector<int> sources;  // The stages that may be read. The last is likeliest.

  type any_type();
  int new_range();
  term any_constant(type t);
  term gain_as(type t);
  term read_of(int stage, std::vector<term> at) const;
  term index(const scope& variables, int d);
  term index_from_data(const scope& variables);
  term expression(const scope& variables, type t, int size);
  term combined(const scope& variables, const term& a, const term& b);
  term reduction(int range, const term& each);

 private:
  term usual_index(const scope& variables, int d);
  std::vector<term> indices_into(int stage, const scope& variables);
  term read(const scope& variables, type t);
  term leaf(const scope& variables, type t);
  term condition(const scope& variables, const term& a, const term& b);
  term any_function(const scope& variables, const term& a, const term& b);
  term in_domain_of(function f, const term& a);
  term narrowed_idiom(const term& a, const term& b);
  term row_of_taps(const scope& variables, type t);

  pipeline& p_;
  support::choices& pick_;
  purpose use_;
  bool is_in_index_ = false;
};

}  // namespace model
