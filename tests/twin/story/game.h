// The game's side of a story: its objects, sensors and actions, and the timeline of what it sees.
// The twin and the runner each play against one of these.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "htn/agents.h"
#include "tests/twin/story/story.h"

namespace htn::twin {

using client::StepStatus;
using client::StopCause;
using Timeline = std::vector<std::string>;

// The entries that have been set, of one agent or of the world.
using Values = std::map<Entry, Value>;

// Drops the entries that the object is a key of, and makes null the values that hold it.
void Forget(const Domain& domain, Word object, Values& values);

class Game {
 public:
  explicit Game(const Story& story);

  // Call this with each line before the match gets it.
  void Apply(const Line& line);

  const Story& story() const { return story_; }
  const std::shared_ptr<const reference::Roster>& roster() const { return roster_; }
  const std::vector<int>& agents() const { return agents_; }  // Those that are present.
  const Values& sensed(int agent) { return sensed_[agent]; }
  int ticks() const { return ticks_; }
  const Timeline& timeline() const { return timeline_; }

  // An action's callbacks.
  StepStatus Run(int agent, const Call& step, bool starting, Time elapsed);
  void Stop(int agent, const Call& step, StopCause cause);

  // These add to the timeline. An outlook is the agent's unfinished steps, or whether it is done.
  void Note(int agent, const std::string& event);
  void NoteOutlook(int agent, const std::vector<std::string>& steps, bool done);
  void NoteValues(absl::FunctionRef<Value(int agent, const Entry&)> read);
  // The bools of `world` that are true, if they are others than last time.
  void NoteHoldable(absl::FunctionRef<Value(const Entry&)> read);
  void EndTick() { ++ticks_; }

 private:
  void ListObjects();
  void ForEachEntry(Entry entry, absl::FunctionRef<void(const Entry&)> visit) const;

  const Story& story_;
  std::vector<Word> objects_;  // Oldest first.
  std::shared_ptr<const reference::Roster> roster_;
  std::vector<int> agents_;
  std::map<int, Values> sensed_;
  std::vector<std::string> failing_;
  std::map<int, std::string> outlooks_;
  std::string holdable_;
  int ticks_ = 0;
  Timeline timeline_;
};

}  // namespace htn::twin
