// What a match asks of the game that it plays in.
#pragma once

#include <optional>

#include "absl/status/status.h"
#include "planner/match/vocabulary.h"

namespace htn::match {

// Actions and variables go by their handles. Any of these may change the match, but must not tick
// it, save it or change its domains.
class Game {
 public:
  virtual ~Game() = default;

  virtual bool CanRun(Word action) const = 0;
  virtual client::StepStatus Run(Word action, const ActiveStep& step) = 0;
  virtual void Stop(Word action, const ActiveStep& step, client::StopCause cause) = 0;

  virtual bool CanSense(Word variable) const = 0;
  // None if the sensor went wrong.
  virtual std::optional<Datum> Sense(Word variable, AgentId agent, Words keys) = 0;

  virtual void Announce(const client::PlanChange& change) = 0;
  // A call with a mistake in it, or an evaluation error. The match goes on.
  virtual void Report(const absl::Status& mistake) = 0;
};

}  // namespace htn::match
