// Plays a story on a runner, as a game whose actions do nothing but take time. It prints nothing.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "htn/client.h"
#include "planner/load/story.h"

namespace htn::cli {

// Something that happened to an agent.
struct StoryEvent {
  std::int64_t tick = 0;  // From 1.
  std::string agent;
  // Of a step: "start", "succeed", "fail" or "stop". Of a plan: "plan", "done", "no_plan",
  // "budget_exhausted" or "error".
  std::string event;
  std::string step;
  std::string reason;             // Why the step was stopped, or why the agent planned.
  std::vector<std::string> plan;  // The unfinished steps of a new plan.
  std::string message;            // The cause of an error, or the budget that ran out.
};

// Hears of a story as it is played. `tick` is the number of ticks so far.
class StoryObserver {
 public:
  virtual ~StoryObserver() = default;

  virtual void OnLine(std::int64_t tick, const Story::Line& line) = 0;  // Before it is played.
  virtual void OnEvent(const StoryEvent& event) = 0;
  // A check has failed, or the runner has returned an error; `why` may have several lines. Returns
  // whether to play on, which is possible only after a check.
  virtual bool OnFailure(std::int64_t tick, const Story::Line& line, const std::string& why) = 0;
};

// `[reload, fire(orc)]`, cut short after `most` steps.
std::string SpellSteps(const std::vector<std::string>& steps, std::size_t most);

// An empty address plans in-process. An error means that the story could not be played: it is
// INVALID_ARGUMENT, with the place, if its domains cannot be used, and otherwise trouble with the
// server.
absl::Status PlayStory(const Story& story, const client::Endpoint& server,
                       const client::SearchOptions& search, StoryObserver& observer);

}  // namespace htn::cli
