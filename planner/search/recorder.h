// Logs the decisions, steps and writes along the search's path, and turns a plan's log into the
// parts of a `RunningPlan`. The log's length is a control word, so backtracking shortens it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/machine/event.h"
#include "planner/machine/state_loader.h"
#include "planner/search/running_plan.h"

namespace htn {

class Recorder final : public Listener {
 public:
  explicit Recorder(const StateLoader& loader) : loader_(loader) {}

  bool Hear(const Event& event, Machine& machine) override;
  void AcceptPlan(const Machine& machine) override;

  // Appends the accepted plan's writes, and adds its steps to the count.
  void AddWritesTo(RunningPlan& plan) const;
  // Appends its tree, tasks left included. `parents` has one for each call that was searched for.
  void AddNodesTo(RunningPlan& plan, std::span<const int> parents);

  // The accepted plan's writes, as facts.
  void AddFactsTo(std::vector<Word>& facts) const;

  // The accepted plan, which has these steps, as a `Result::decomposition`. Tasks from
  // `callee_count` on are left out, but not their children.
  void Decompose(const Domain& domain, int callee_count, Words steps,
                 std::vector<Word>& words) const;

  void BeginPass() { log_.clear(); }
  std::int64_t bytes() const { return 2 * log_.size() * sizeof(Word); }

 private:
  struct Open {
    int node;
    int calls_to_come;
  };

  void LogWrite(const Event& event, Machine& machine);

  const StateLoader& loader_;
  std::vector<Word> log_;  // For each event: what it is, the number of words, and the words.
  std::vector<Word> accepted_;
  std::vector<Open> open_;
};

}  // namespace htn
