// What the tests' plug-in offers.
#pragma once

#include <pleat/ad.hpp>

struct plugin_functions {
  using real = pleat::ad::var<double>;
  using dual_var = pleat::ad::var<pleat::ad::dual<double>>;

  real (*square)(const real& x);
  pleat::ad::var<float> (*square_of_float)(const pleat::ad::var<float>& x);
  dual_var (*square_of_dual)(const dual_var& x);
  pleat::ad::var<int> (*square_of_integer)(const pleat::ad::var<int>& n);
  real (*tripled_by_rule)(const real& x);
  std::unique_ptr<pleat::ad::tape<double>> (*make_tape)();
  double (*slope_of)(real (*f)(const real&), double x);
};
