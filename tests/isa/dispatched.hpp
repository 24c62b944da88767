// What the builds of dispatched.cpp tell of themselves.
#pragma once

#include <string_view>

#include <pleat/ir/target.hpp>

// Like any inline function of another library, it has one name and different code in each build.
inline int vector_bytes() { return pleat::detail::host.vector_bytes; }

struct sighting {
  int vector_bytes;
  const void* pool;
};

extern int calls;

double slope_in_best_build(double at);
sighting look_at_best_build();
sighting look_at_ordinary_build();
std::string_view level();
