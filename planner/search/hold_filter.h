// Keeps a search from choosing a method that holds what another agent does. That entry is true in
// the search's world, but a step of the plan may set it to false, which frees nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/compiler/analysis.h"
#include "planner/machine/event.h"
#include "planner/machine/state_loader.h"
#include "planner/search/running_plan.h"

namespace htn {

class HoldFilter final : public Listener {
 public:
  // A match and its round may both add an entry, and then both remove it.
  void Add(Words entry);
  void Remove(Words entry);

  // These two say which entries are those of the agent that is being planned for. It reads them as
  // false, so that a new plan can hold them too.
  void ClearOwn() { own_.clear(); }
  void AddOwn(Words entry, const Analysis& analysis, StateLoader& loader, Machine& machine);

  bool Hear(const Event& event, Machine& machine) override;
  // A hash of the entries that are held, apart from the agent's own.
  std::uint64_t Fingerprint() const;

 private:
  std::vector<ShortWords> own_;  // Sorted, and each once.
  absl::flat_hash_map<ShortWords, int> counts_;
  std::uint64_t fingerprint_ = 0;  // Of them all.
};

}  // namespace htn
