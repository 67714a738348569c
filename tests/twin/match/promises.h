// What cooperating agents' plans have yet to do to the world.
#pragma once

#include <vector>

#include "tests/twin/match/plan.h"

namespace htn::twin {

class Promises {
 public:
  // Counts the plan's unfinished steps, after all that are counted already.
  void Add(int agent, const Domain& domain, const Plan& plan);
  void Withdraw(int agent);
  // Makes the writes that all but this agent have promised.
  void Keep(int agent, Situation& situation) const;

 private:
  struct Promise {
    int agent;
    Write write;
  };

  std::vector<Promise> promises_;
};

}  // namespace htn::twin
