// Keeps the entries that a match's plans hold in step with those plans, in every domain that has
// them.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/live/live_agent.h"

namespace htn {

class Holds {
 public:
  // Whether no other agent holds an entry that this new plan of the agent's does.
  bool AreFree(const LiveAgent& agent, const RunningPlan& plan, Progress progress) const;
  // The agent's plan or progress has changed.
  void Note(LiveAgent& agent);
  // Takes what a new plan holds at once. What its old one held lasts until `Update`.
  void Take(LiveAgent& agent);
  // Ends the holds that are over, and then takes the new ones. Returns the agents that could not,
  // whose plans are now outdated.
  std::vector<LiveAgent*> Update();
  // Ends all of the agent's holds, until it is next noted.
  void Release(LiveAgent& agent);
  void ReleaseAll();  // Just after `Update`.

  std::int64_t bytes() const;

  std::vector<DomainWorld*> worlds;

 private:
  struct Entry {
    friend bool operator==(const Entry&, const Entry&) = default;
    friend bool operator<(const Entry& a, const Entry& b) {
      return a.world != b.world ? a.world < b.world : a.words < b.words;
    }

    std::size_t world;
    ShortWords words;
  };

  std::vector<Entry> EntriesOf(const LiveAgent& agent, const RunningPlan& plan,
                               Progress progress) const;
  void ReleaseUnwanted(const LiveAgent& agent, const std::vector<Entry>& wanted);

  absl::flat_hash_map<AgentId, std::vector<Entry>> taken_;
  std::int64_t taken_count_ = 0;
  std::vector<LiveAgent*> noted_;
};

}  // namespace htn
