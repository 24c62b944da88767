// Stages that stand for ones which only differentiation will make.
#pragma once

#include "../analysis/order.hpp"

namespace pleat::detail {

constexpr void refuse_stand_in(program& p, stage_id stage) {
  refuse_stage(p, stage, "is read, but nothing above has made it; call differentiate(loss, ...) first, ",
               "with a loss that depends on it, and it on what is wanted");
}

// A stand-in's directives go to the stage that was made for it, and are dropped if none was.
constexpr void resolve_stand_ins(program& p, const dependence_table& deps) {
  if (p.relatives.empty() && p.rules.empty()) return;
  for (const stage_id stage : realization_order(p, deps))
    if (p.stages[stage].kind == stage_kind::stand_in) refuse_stand_in(p, stage);
  const auto resolve = [&](stage_id& stage) {
    for (const relative& each : p.relatives)
      if (stage != none && stage == each.stand_in) return (stage = each.stage) != none;
    return true;
  };
  list<directive> kept;
  for (directive& d : p.directives)
    if (resolve(d.stage) && resolve(d.consumer)) kept.push(static_cast<directive&&>(d));
  p.directives = static_cast<list<directive>&&>(kept);
}

}  // namespace pleat::detail
