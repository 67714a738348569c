// What all the searches of one request share.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "planner/any/atoms.h"
#include "planner/any/costs.h"
#include "planner/any/landmarks.h"
#include "planner/any/model.h"
#include "planner/any/states.h"

namespace htn::any {

struct Space {
  Space(const Domain& domain, Model lowered)
      : model(std::move(lowered)), atoms(domain, model.sorts) {}
  Space(const Space&) = delete;

  std::int64_t work = 0;  // About one for each atom looked at. The only clock that a search has.
  const Model model;
  Atoms atoms;
  States states{atoms, work};
  Landmarks landmarks{model, atoms, states, work};

  std::optional<Costs> costs;
  // Once this is set, only plans that cost less are sought. It never rises.
  std::optional<double> cost_limit;
};

}  // namespace htn::any
