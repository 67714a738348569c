// Runs agents' steps through the game's callbacks.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "client/runner/cast.h"
#include "client/runner/evaluator.h"

namespace htn::client {

class Stepper {
 public:
  Stepper(Cast& cast, Evaluator& evaluator) : cast_(cast), evaluator_(evaluator) {}

  void Bind(int action, ActionCallback run, StopCallback stop);

  // Gives every running or ready step one call, agent by agent in the order of their indices.
  void Advance(Seconds elapsed);
  // Stops the steps that are still running in a plan that the actor has dropped.
  void StopAll(Actor& actor, AgentPlan& plan, StopCause cause);
  // Stops the steps of the agents that were removed, and lets them go.
  void Dismiss();

 private:
  struct Binding {
    ActionCallback run;
    StopCallback stop;
  };

  void AdvanceActor(Actor& actor, Seconds elapsed);
  void Start(Actor& actor, int position);
  void Continue(Actor& actor, int position, Seconds elapsed);
  void Run(Actor& actor, int position, bool starting);
  void Stop(Actor& actor, AgentPlan& plan, int position, StopCause cause);
  void Abort(Actor& actor, int position, StopCause cause);
  void Fail(Actor& actor, int position);
  bool IsJudged(const Actor& actor, int position) const;
  ActiveStep Describe(const Actor& actor, const AgentPlan& plan, int position) const;
  Backoff::Key KeyOf(const Word* call) const;

  Cast& cast_;
  Evaluator& evaluator_;
  std::vector<std::shared_ptr<Binding>> bindings_;  // By handle. A callback may replace its own.
  std::vector<int> due_;
  Seconds now_{0};
  std::uint64_t runs_ = 0;
};

}  // namespace htn::client
