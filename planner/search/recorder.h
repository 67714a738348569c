// Logs the decisions, steps and writes along the search's path, and turns a plan's log into the
// parts of a `RunningPlan`. The log's length is a control word, so backtracking shortens it.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/machine/event.h"
#include "planner/machine/state_loader.h"
#include "planner/search/running_plan.h"

namespace htn {

class Recorder final : public Listener {
 public:
  explicit Recorder(const StateLoader& loader) : loader_(loader) {}

  bool Hear(const Event& event, Machine& machine) override;
  void AcceptPlan(const Machine& machine);

  // Appends the accepted plan's decisions and writes, and counts its steps. `call_count` calls,
  // `pause` apart, were searched for; their spans go to `calls`.
  void AddTo(RunningPlan& plan, int call_count, std::vector<RunningPlan::Span>& calls);

  // The accepted plan's writes, as facts.
  void AddFactsTo(std::vector<Word>& facts) const;

  // The accepted plan, which has these steps, as a `Result::decomposition`. Tasks from
  // `callee_count` on are left out, but not their children.
  void Decompose(const Domain& domain, int callee_count, Words steps,
                 std::vector<Word>& words) const;

  std::int64_t bytes() const { return 2 * log_.size() * sizeof(Word); }

 private:
  struct Open {
    int decision;
    int calls_to_come;
  };

  void LogWrite(const Event& event, Machine& machine);

  const StateLoader& loader_;
  std::vector<Word> log_;  // For each event: what it is, the number of words, and the words.
  std::vector<Word> accepted_;
  std::vector<Open> open_;
};

}  // namespace htn
