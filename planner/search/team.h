// Works out which earlier steps each step of a team plan must wait for, by listening to a replay.
//
// The uses of one entry fall into runs: readers, adders, or one writer. Those in a run commute, so
// a step waits for the run before its own, which in turn waits for all earlier ones. Of one agent's
// steps in that run it needs only the latest.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "htn/domain.h"
#include "planner/machine/event.h"

namespace htn {

class Team final : public Listener {
 public:
  static bool IsNeeded(const Domain& domain, Words steps);

  void Begin(const Domain& domain);
  bool Hear(const Event& event, Machine& machine) override;
  // As `Result::waits`.
  Words Finish();

  std::int64_t bytes() const;

 private:
  using Entry = absl::InlinedVector<Word, 3>;  // A variable and its keys, or an agent.

  struct Runs {
    Event::What use = Event::What::kWrite;
    std::vector<Word> previous;
    std::vector<Word> current;
  };

  void Use(Entry entry, Event::What use);
  void EndStep();
  void KeepLatestOfEachAgent(std::vector<Word>& steps) const;

  const Domain* domain_ = nullptr;
  Word step_ = -1;
  absl::flat_hash_map<Entry, Event::What> uses_;  // Of the current step.
  absl::flat_hash_map<Entry, Runs> runs_;
  absl::flat_hash_map<Entry, int> agent_numbers_;
  std::vector<int> agents_;  // By step.
  std::int64_t use_count_ = 0;
  std::vector<Word> waits_;
};

}  // namespace htn
