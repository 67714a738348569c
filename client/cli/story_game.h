// The game that a story stands in for: actions that take a set time, sensors with set answers, and
// a record of what each agent does.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/story_player.h"
#include "htn/runner.h"

namespace htn::cli {

class StoryGame {
 public:
  explicit StoryGame(const Story& story) : story_(story) {}

  // Binds every action and sensed value of `domain`. Both it and this object must outlive the
  // runner's use of them.
  void Bind(client::Runner& runner, const Domain& domain);

  void Join(const std::string& name, client::AgentId id);
  void Leave(const std::string& name);  // Its steps stop at once.
  client::AgentId id(const std::string& name) const { return agents_.at(name).id; }

  void Sense(const Story::Fact& fact);
  void ForgetObject(const std::string& id);  // In what the sensors answer.
  void FailOnly(const std::vector<std::string>& calls) { failing_ = calls; }

  // After a reload, the steps under way are expected to begin again in the next tick. Those that do
  // not are then recorded as stopped.
  void ExpectRestarts();
  void BeginTick() { ++tick_; }
  void EndTick();
  std::int64_t tick() const { return tick_; }

  // Steps are spelled as `NormalizeStep` does.
  std::vector<std::string> Doing(const std::string& name) const;
  std::vector<std::string> TakeBegun(const std::string& name);
  std::vector<StoryEvent> TakeEvents() { return std::exchange(events_, {}); }

 private:
  struct Run {
    std::uint64_t number = 0;
    std::string step;
    std::int64_t ticks_left = 0;
    bool before_reload = false;
  };

  struct Agent {
    client::AgentId id;
    std::vector<Run> runs;  // Started and not ended.
    std::vector<std::string> begun;
  };

  using Entry = std::pair<std::string, std::vector<std::string>>;  // A variable and its keys.

  client::StepStatus RunStep(const client::Runner& runner, const client::ActiveStep& step);
  void EndStep(const client::ActiveStep& step, std::string event, std::string reason);
  Run* FindRun(const client::ActiveStep& step);
  bool Fails(const std::string& action, const std::string& step) const;
  void NotePlan(const client::Runner& runner, const client::PlanChange& change);

  const Story& story_;
  std::map<std::string, Agent> agents_;           // All that have ever joined.
  std::map<client::AgentId, std::string> names_;  // Of those that have not left.
  std::map<Entry, Story::Fact> answers_;
  std::vector<std::string> failing_;
  std::vector<StoryEvent> events_;
  std::int64_t tick_ = 0;
  bool restarting_ = false;
};

}  // namespace htn::cli
