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
#include "planner/live/progress.h"
#include "planner/live/stream_match.h"

namespace htn {

// All that a match holds.
struct Cast {
  std::map<std::string, std::unique_ptr<DomainWorld>> worlds;  // By domain.
  absl::flat_hash_map<AgentId, std::unique_ptr<LiveAgent>> agents;
};

struct CheckedTick {
  // For each of `Tick::changes`: the world that its domain gets, or null if it keeps its own.
  std::vector<std::unique_ptr<DomainWorld>> worlds;
  struct Restored {
    LiveAgent::Plan plan;
    const Changes::Restored* source = nullptr;  // The last entry for its agent.
  };
  absl::flat_hash_map<AgentId, Restored> restored;
};

// Fails as `StreamMatch::Start` does. `bytes` is the match's present size.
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
inline constexpr RecordForm kUnderWayForm = {3};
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

// Reads the records of `Changes::progress`, with what `Changes::under_way` adds to them.
class ProgressReader {
 public:
  explicit ProgressReader(const Changes& changes) {
    ForEachRecord(changes.under_way, kUnderWayForm,
                  [&](AgentId id, Words rest) { more_[id] = rest; });
  }

  Progress Read(AgentId id, Words rest) const {
    Progress progress = ProgressOf(rest[1], rest[2], rest[3]);
    if (const auto more = more_.find(id); more != more_.end()) {
      progress.under_way = static_cast<std::uint64_t>(more->second[0]) & ~progress.early;
      progress.next_is_untouched = more->second[1] != 0 && progress.has_ended();
    }
    return progress;
  }

 private:
  absl::flat_hash_map<AgentId, Words> more_;
};

}  // namespace htn
