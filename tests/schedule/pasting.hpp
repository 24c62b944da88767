// Does to a graph what a compiler would do with its printed schedule.
#pragma once

#include <algorithm>
#include <sstream>

#include <pleat/schedule/loops.hpp>

#include "support/interpreted.hpp"

namespace support {

template <class Id, class T> Id labelled(const keyed_list<Id, T>& all, std::string_view label) {
  for (Id i{}; i < all.size(); ++i)
    if (view_of(all[i].label) == label) return i;
  return Id{none};
}

inline void paste(const std::string& schedule, program& p) {
  std::istringstream lines(schedule);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("axis ")) add_variable(p, {joined(line.substr(5, line.find('{') - 5))});
    if (line.starts_with("axis ") || line.starts_with("//")) continue;

    std::ranges::replace_if(line, [](char c) { return c == '(' || c == ',' || c == '.' || c == ';'; }, ' ');
    std::istringstream calls(line);
    std::string word;
    calls >> word;
    const stage_id stage = labelled(p.stages, word);
    int ordinal = 0;
    for (std::string call; std::getline(calls, call, ')');) {
      std::istringstream words(call);
      if (!(words >> word)) break;
      directive d{directive_kind::split, stage, ordinal};
      while (word != name_of(d.kind)) d.kind = static_cast<directive_kind>(static_cast<int>(d.kind) + 1);
      while (words >> word)
        if (std::isdigit(word[0]) != 0) {
          d.has_factor = true;
          d.factor = std::stoi(word);
        } else if (const stage_id consumer = labelled(p.stages, word); consumer != none)
          d.consumer = consumer;
        else
          d.names.push(labelled(p.variables, word));
      if (d.kind == directive_kind::update)
        ordinal = static_cast<int>(d.factor) + 1;
      else
        p.directives.push(d);
    }
  }
}

// In their loops, loop levels and code.
inline bool are_alike(const plan<table>& a, const plan<table>& b) {
  const auto same_loop = [](const plan_loop& x, const plan_loop& y) {
    return x.step == y.step && x.min_points == y.min_points && x.parallel == y.parallel && x.level == y.level;
  };
  return std::ranges::equal(a.code, b.code) && std::ranges::equal(a.numbers, b.numbers) &&
         std::ranges::equal(a.loops, b.loops, same_loop) &&
         std::ranges::equal(a.visits, b.visits, {}, &visit::stage, &visit::stage);
}

}  // namespace support
