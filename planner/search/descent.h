// Takes one piece of code through a list of calls on a machine, a chunk at a time: applies the
// budget, tests the goal, and drives the passes of the optimiser and of the objective `any`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "htn/planner.h"
#include "planner/compiler/program.h"
#include "planner/explain/tracer.h"
#include "planner/machine/agenda.h"
#include "planner/machine/headway.h"
#include "planner/machine/machine.h"
#include "planner/machine/state_loader.h"
#include "planner/search/deepening.h"
#include "planner/search/hold_filter.h"
#include "planner/search/optimizer.h"
#include "planner/search/recorder.h"
#include "planner/search/team.h"

namespace htn {

class SubtaskCache;

class Descent {
 public:
  enum class End : std::uint8_t {
    kNone,
    kHalted,  // See `Machine::halt`.
    kOutOfSteps,
    kOutOfMemory,
    kStopped,
  };

  explicit Descent(const StateLoader& loader);
  Descent(const Descent&) = delete;

  // Returns the code with these features and those that the objective needs, and readies the
  // optimiser for it. Under `first`, `features.valued` asks for a memory of failures.
  const Code& Prepare(const Program& program, Objective objective, Features features);
  bool remembers() const { return remembers_; }
  // Runs recorded code without recording.
  void StopRecording();
  // Undoes that, and any change to the listeners, `tests_goal`, `whole_calls`, `places` or
  // `deepens`.
  void ResetListening();

  // Starts from the machine's present state. `calls` must last until the end.
  void Begin(const Code& code, Words calls, std::uint64_t seed, const Budget& budget) {
    if (machine.code != &code) machine.SetCode(code);
    calls_ = calls;
    seed_ = seed;
    SetBudget(budget);
    machine.memo = nullptr;
    began_again_ = false;
    BeginPass();
  }

  // After `Begin`, for `first`: lets the descent change to remembering failures; see headway.h.
  void WatchHeadway() { stop_at_ = std::min(max_steps_, next_check_ = headway.period); }
  // Likewise, for plain code. The cache has begun on the same request.
  void UseCache(SubtaskCache& cache);

  // Whether the last descent, a plain one, left its first frames fit for another agent with the
  // same calls.
  bool CanRepeat() const { return !machine.code->has_draws && !began_again_; }
  void Repeat(const Budget& budget) {
    SetBudget(budget);
    WatchHeadway();
    machine.Begin();
    machine.heap = first_heap_;
    machine.next = first_.next;
    machine.frame = first_.frame;
  }

  // After a plan is found: goes back to the last of the first `choice_count` choice points.
  void TryAnother(std::int64_t choice_count) {
    machine.choices.top = machine.choices.begin() + choice_count;
    ++machine.plans_passed;
    machine.halt = Halt::kNone;
    machine.next = machine.code->backtrack;
  }

  // Runs until the end, or until `machine.steps()` reaches `until`.
  End Advance(std::int64_t until) {
    while (true) {
      if (machine.halt == Halt::kNone) {
        if (machine.steps() >= stop_at_ && !CheckHeadway()) return End::kOutOfSteps;
        // Memory is measured between chunks. So they end at fixed steps, and near the limit no
        // shared value may leap over an end.
        const std::int64_t end = std::min((machine.steps() | (Machine::kChunk - 1)) + 1, stop_at_);
        machine.stop_at = is_roomy_ ? stop_at_ : end;
        machine.Run(end - machine.steps());
      }
      if (machine.halt != Halt::kNone && (is_plain_ || IsFinal())) return End::kHalted;
      if (!EndChunk()) return End::kOutOfMemory;
      if (machine.steps() >= until) return End::kNone;
    }
  }

  // After an end: whether there is a plan, and if so its steps.
  bool HasPlan(End end) const {
    if (machine.code->features.valued) return optimizer.has_answer();
    return end == End::kHalted && machine.halt == Halt::kFound;
  }
  Words plan() const {
    if (machine.code->features.valued) return best_plan_;
    return {machine.plan.begin(), machine.plan.top};
  }

  Machine machine;
  std::vector<StateLoader::Cell> goal;
  bool tests_goal = true;
  bool pauses = true;    // Whether `pause` ends the plan.
  int whole_calls = 0;   // Even so, it is passed over in this many of the calls, the first.
  Words places;          // Of the first calls, which are steps that have made their draws.
  bool deepens = false;  // Whether `deepening` sets the passes.
  Deepening deepening;
  Headway headway;
  Optimizer optimizer;
  Tracer tracer;
  Team team;
  Recorder recorder;
  HoldFilter holds;

 private:
  static constexpr std::int64_t kMaxBytes = std::int64_t{8} << 30;  // Slots are 32 bits.
  static constexpr std::int64_t kRoomyBytes = 16 << 20;  // Far more than any one chunk takes.
  static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

  void SetBudget(const Budget& budget) {
    stop_at_ = max_steps_ = budget.steps;
    next_check_ = kNever;
    max_bytes_ = budget.bytes;
    is_roomy_ = max_bytes_ >= kRoomyBytes;
    machine.max_depth = std::clamp<Word>(budget.depth, 1, frame::kDepthMask - 1);
  }
  void BeginPass();
  void BeginAgain();
  bool EndChunk();
  bool CheckHeadway();
  void Remember(bool remembers);
  bool WatchCache();
  bool IsFinal();
  bool MeetsGoal();
  std::int64_t UsedBytes() const;

  std::vector<Word> best_plan_;  // The optimiser's answer.
  Words calls_;
  std::uint64_t seed_ = 0;
  Continuation first_{};
  std::int64_t first_heap_ = 0;
  std::int64_t max_steps_ = 0;
  std::int64_t max_bytes_ = 0;
  std::int64_t next_check_ = 0;  // Of headway, in steps.
  std::int64_t stop_at_ = 0;     // The earlier of that and the budget.
  const Program* program_ = nullptr;
  SubtaskCache* cache_ = nullptr;  // While it is the machine's memo.
  bool remembers_ = false;
  bool began_again_ = false;
  bool is_roomy_ = false;  // The search is far from its memory budget.
  bool is_plain_ = true;   // The machine's first halt is the end.
};

}  // namespace htn
