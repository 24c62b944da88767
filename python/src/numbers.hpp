// Reads a param from a number of any type.
#pragma once

#include "function.hpp"

namespace pleat::detail::python {

// A number as it was given.
struct given_number {
  double value;
  bool is_integer = false;
  int64 low_bits = 0;  // Of an integer, all of which 64 bits hold, with or without a sign.
};

// What a call throws for an argument of the wrong type. Python raises it as a TypeError.
struct wrong_type : error {
  using error::error;
};

// Of a complex number it reads one part.
given_number number_at(const void* address, number_type type, const argument& wanted);

// As the plan takes it. Throws if the param cannot hold it.
int64 raw_param(const given_number& given, const argument& wanted);

}  // namespace pleat::detail::python
