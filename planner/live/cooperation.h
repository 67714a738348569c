// One round of planning for agents who share a world and respect each other's plans.
//
// Running plans that still apply count first, in order. The other agents then plan in order, each
// seeing `world` as the plans before it will leave it. A bool that a plan sets and later clears
// stays set for the others until the clearing step is finished.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/functional/function_ref.h"
#include "htn/planner.h"

namespace htn {

class Cooperation {
 public:
  // Gets each agent's position and result once, in no fixed order. The result, and its running
  // plan, last only for the call.
  using Report = absl::FunctionRef<void(std::size_t, const Result&)>;

  Cooperation();
  ~Cooperation();

  // The planner has its world loaded, and has it back when the round ends or is stopped. All the
  // arguments, and what they point to, must last until then. `Options::running` is implied.
  // `hold_dropped` is for agents who may yet decline a new plan: what a dropped plan has reserved,
  // or is going to, then stays reserved against the others in this round.
  void Start(Planner& planner, std::span<const Agent> agents, const Options& options,
             bool hold_dropped = false);
  // Runs for about `steps` search steps, and returns true once every agent has been reported.
  bool Advance(std::int64_t steps, Report report);
  // Ends the round now. Running plans that are yet to be judged are kept, and the other agents who
  // are left are reported as out of budget.
  void Stop(Report report);

  // The memory that holds the plans' promises.
  std::int64_t bytes() const;

 private:
  class Round;
  std::unique_ptr<Round> round_;
};

}  // namespace htn
