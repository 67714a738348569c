// One agent of a match: its state, its running plan, and what it has been told.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "htn/stream.h"
#include "planner/live/fact_store.h"
#include "planner/live/stage.h"
#include "planner/machine/read_set.h"
#include "planner/search/running_plan.h"

namespace htn {

struct AgentView;

class LiveAgent {
 public:
  struct Plan {
    const RunningPlan* get() const { return number == 0 ? nullptr : &running; }
    std::int64_t bytes() const { return std::int64_t{sizeof(Plan)} + running.bytes(); }

    PlanNumber number = 0;
    Progress progress;
    RunningPlan running;
    Reason reason = Reason::kNone;  // Why it replaced the one before it.
    std::uint64_t tick = 0;         // That gave it.
  };

  enum class News : std::uint8_t { kNone, kPlan, kOther };

  LiveAgent(AgentId id, Stage& stage) : id_(id), stage_(&stage) {}

  AgentId id() const { return id_; }
  Stage& stage() const { return *stage_; }
  const Plan& plan() const { return *plan_; }
  // The running plan, or the one that the agent may still go back to; otherwise null.
  const Plan* Find(PlanNumber number) const;
  bool done() const { return told_ == Told::kDone; }
  bool needs_facts() const { return told_ == Told::kNeedsFacts; }
  bool Read(const ReadSet& changes) const { return reads_.Overlaps(changes); }
  AgentView Summarize() const;
  AgentView View() const;

  // What an agent takes before it has tasks, facts or a plan.
  static std::int64_t FirstBytes(const Domain& domain);
  // Measures its memory, and returns by how much that has grown since it was last measured.
  std::int64_t Remeasure();
  std::int64_t measured_bytes() const { return measured_bytes_; }

  // Takes it to `stage`, if it is not there, with the default values and no tasks.
  void Enter(Stage& stage, std::uint64_t seed);
  // Takes it to the stage that replaces its own.
  void Renumber(Stage& stage);
  void Restore(Plan plan);
  // These take checked words, and return whether the agent must be looked at.
  bool SetTasks(Words calls, bool repeat);
  bool SetValues(Words values);
  bool SetFacts(Words facts);
  bool SetProgress(PlanNumber number, Progress progress);

  std::unique_ptr<Plan> TakeEarlierPlan() {
    had_none_ = false;
    return std::move(earlier_);
  }
  void ForgetSensed() { sensed_.reset(); }
  bool has_sensed() const { return sensed_ != nullptr; }
  bool has_facts() const { return tables_ || sensed_; }

  // The request for the planner. It points into this agent and `scratch`, and `Hear` leaves that
  // intact.
  Agent Ask(std::vector<Word>& scratch) const;
  // Takes in the planner's answer to that, and says what in it is news. A new plan takes the
  // memory of one of the `spare` ones, if there are any.
  News Hear(const Result& result, std::uint64_t tick, std::vector<std::unique_ptr<Plan>>& spare);

  // A tick's agents lie far apart, and waiting for their memory would take longer than planning.
  // Each of these starts to fetch a part, and needs the one before it.
  void PrefetchSelf() const { Prefetch(this, 1); }
  void PrefetchValues() const { Prefetch(values_.data(), values_.size()); }
  void PrefetchPlan() const;
  void PrefetchPlanParts() const;

  bool due = false;  // It is on its match's list of agents to look at.

 private:
  enum class Told : std::uint8_t { kAllWell, kDone, kNeedsFacts, kTrouble, kStalled };

  template <typename T>
  static void Prefetch(const T* items, std::size_t count) {
    constexpr std::size_t kLine = 64;
    const std::size_t bytes = std::min(count * sizeof(T), 8 * kLine);
    for (std::size_t at = 0; at < bytes + kLine - 1; at += kLine) {
      __builtin_prefetch(reinterpret_cast<const char*>(items) + std::min(at, bytes));
      asm volatile("");  // GCC would drop a loop that only prefetches.
    }
  }

  void Carry(Stage& stage);
  bool TakeTasks(Words calls);
  bool SetValue(std::size_t at, Word value);
  bool Repeats(const Result& result) const;

  Told told_ = Told::kAllWell;
  bool repeat_ = false;
  bool had_none_ = false;           // Stands for an `earlier_` without a plan.
  std::optional<Outcome> outcome_;  // Of the last answer.
  const AgentId id_;
  Stage* stage_;
  std::uint64_t seed_ = 0;
  std::unique_ptr<std::string> message_;  // Of the last answer, if it had one.
  std::int64_t measured_bytes_ = 0;
  PlanNumber last_number_ = 0;
  ReadSet reads_;  // Of the last answer.
  std::vector<Word> values_;
  std::vector<Word> calls_;
  std::unique_ptr<FactStore> tables_;                      // Null while empty.
  std::unique_ptr<FactStore> sensed_;                      // Likewise.
  std::unique_ptr<Plan> earlier_;                          // Until the next tick accepts `plan_`.
  std::unique_ptr<Plan> plan_ = std::make_unique<Plan>();  // Never null.
};

}  // namespace htn
