// What the exhaustive searches of HDDL share, on the reference's evaluator.
#pragma once

#include <vector>

#include "htn/problem.h"
#include "tests/reference/evaluator.h"

namespace htn::any {

inline bool MeetsGoal(reference::Evaluator& evaluator, const Domain& domain, const Problem& problem,
                      const reference::State& state) {
  for (const reference::Fact& fact : reference::SplitFacts(domain, problem.goal)) {
    if (state.Get(fact.entry) != fact.value) return false;
  }
  if (problem.script == nullptr) return true;
  reference::Frame frame(*problem.script, {}, state);
  return evaluator.Admit(problem.script->goal, {}, frame);
}

// Gives `use` the calls of a method or a script, for each binding that meets its conditions.
template <class Network, class Use>
void ForEachBinding(reference::Evaluator& evaluator, const Network& network,
                    reference::Frame& frame, Use use) {
  std::vector<Loop> loops;
  loops.reserve(network.choice.with.size());
  for (const int local : network.choice.with) loops.push_back({local});
  evaluator.AnyBinding(loops, frame, [&] {
    if (evaluator.Admit(network.choice.when, network.choice.lets, frame))
      use(evaluator.Unroll(network.subtasks, frame));
    return false;
  });
}

}  // namespace htn::any
