// Records a traced search. Past a fixed number of attempts it keeps only those that may matter: the
// current path, the plan's, and each failure that got further than any before it.
#pragma once

#include <cstdint>
#include <vector>

#include "htn/domain.h"
#include "planner/explain/trace.h"
#include "planner/machine/event.h"

namespace htn {

class Tracer final : public Listener {
 public:
  void Begin(const Domain& domain);
  // The machine is in the agent's first state.
  void BeginPass(Machine& machine);
  bool Hear(const Event& event, Machine& machine) override;

  void AcceptPlan(const Machine& machine) override;
  void RejectGoal(const Word* fact, Word actual, Machine& machine);
  const Trace& Finish(const Machine& machine);

  std::int64_t bytes() const;

 private:
  int Add(const Event* event, int parent, Machine& machine);
  int AddChoice(const Event& event, Machine& machine);
  void AddUntried(const Event& event, const Machine& machine);
  void Stand(int record, const Event& event, Machine& machine);
  void Reject(int record, const Event* rejection);
  void Note(const Event& event, const Machine& machine);
  void Charge(const Definition* definition, const Machine& machine);

  const Domain* domain_ = nullptr;
  Trace trace_;
  std::size_t kept_ = 0;  // Records below this stay.
  std::vector<Trace::Note> notes_;
  const Event* last_narrowing_ = nullptr;
  Trace::Effort* working_ = nullptr;
  std::int64_t charged_steps_ = 0;
};

}  // namespace htn
