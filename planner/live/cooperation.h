// One round of planning for a batch of agents who share a world and respect each other's plans. See
// round.h for its rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "htn/planner.h"
#include "planner/live/round.h"

namespace htn {

class Cooperation {
 public:
  // Gets each agent's position and result once, in no fixed order. The result, and its running
  // plan, last only for the call.
  using Report = absl::FunctionRef<void(std::size_t, const Result&)>;

  // The planner has its world loaded, and has it back when the round ends or is stopped. All the
  // arguments, and what they point to, must last until then. `Options::running` is implied. With
  // `has_only_holds` the agents are independent, except that no two hold one entry.
  void Start(Planner& planner, std::span<const Agent> agents, const Options& options,
             bool has_only_holds = false);
  // Runs for about `steps` search steps, and returns true once every agent has been reported.
  bool Advance(std::int64_t steps, Report report);
  // Ends the round now. Running plans that are yet to be judged are kept, and the other agents who
  // are left are reported as out of budget.
  void Stop(Report report);

 private:
  bool StartNext();

  Search* search_ = nullptr;
  std::unique_ptr<Promises> promises_;  // While a round is under way.
  Round round_;
  std::span<const Agent> agents_;
  Options options_;
  std::size_t agent_ = 0;
  bool searching_ = false;
};

}  // namespace htn
