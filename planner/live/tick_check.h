// Checks a whole tick against a match, and prepares whatever could fail, before anything changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "planner/live/live_agent.h"
#include "planner/live/match.h"
#include "planner/live/stage.h"

namespace htn {

// All that a match holds.
struct Cast {
  std::map<std::string, std::shared_ptr<Stage>> stages;  // By domain.
  absl::flat_hash_map<AgentId, std::unique_ptr<LiveAgent>> agents;
};

struct CheckedTick {
  // For each of `Tick::changes`: the stage that its domain gets, or null if it keeps its own.
  std::vector<std::shared_ptr<Stage>> stages;
  absl::flat_hash_map<AgentId, LiveAgent::Plan> restored;
};

// Fails as `Match::Start` does. `bytes` is the match's present size.
absl::StatusOr<CheckedTick> CheckTick(const Tick& tick, const Cast& cast, std::int64_t bytes,
                                      const MatchOptions& options, const AdmitSize& admit);

// The form of the records in one of the lists of `Changes`. Each starts with its agent.
struct RecordForm {
  std::size_t head;      // Words.
  bool counted = false;  // The last of them says how many more follow.
};
inline constexpr RecordForm kAddedForm = {2};
inline constexpr RecordForm kTasksForm = {3, true};
inline constexpr RecordForm kFactsForm = {2, true};
inline constexpr RecordForm kProgressForm = {5};
inline RecordForm ValuesForm(const Domain& domain) { return {1 + domain.default_values.size()}; }

// Calls `use` with each record's agent and its other words. Returns false if one is cut short.
template <typename Use>
bool ForEachRecord(Words list, RecordForm form, Use use) {
  while (list.size() >= form.head) {
    const std::size_t more = form.counted ? list[form.head - 1] : 0;
    if (more > list.size() - form.head) break;
    use(list.front(), list.subspan(1, form.head + more - 1));
    list = list.subspan(form.head + more);
  }
  return list.empty();
}

}  // namespace htn
