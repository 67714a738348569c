// Takes one piece of code through a list of calls on a machine, a chunk at a time: applies the
// budget, tests the goal, and drives the optimiser's passes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "planner/program/agenda.h"
#include "planner/program/machine.h"
#include "planner/program/state_loader.h"
#include "planner/search/optimizer.h"
#include "planner/search/request.h"
#include "planner/search/team.h"
#include "planner/search/tracer.h"

namespace htn {

class Descent {
 public:
  enum class End : std::uint8_t {
    kNone,
    kHalted,  // See `Machine::halt`.
    kOutOfSteps,
    kOutOfMemory,
    kStopped,
  };

  Descent();
  Descent(const Descent&) = delete;

  // The machine is in the agent's first state. `calls` must last until the end.
  void Begin(const Code& code, Words calls, std::uint64_t seed, const Budget& budget) {
    if (machine.code != &code) machine.SetCode(code);
    calls_ = calls;
    seed_ = seed;
    max_steps_ = budget.steps;
    max_bytes_ = std::min(budget.bytes, kMaxBytes);
    machine.max_depth = std::min(budget.depth, frame::kDepthMask - 1);
    BeginPass();
  }

  // Runs until the end, or until `machine.steps()` reaches `until`.
  End Advance(std::int64_t until) {
    while (true) {
      if (machine.halt == Halt::kNone) {
        if (machine.steps() >= max_steps_) return End::kOutOfSteps;
        machine.Run(std::min(Machine::kChunk, max_steps_ - machine.steps()));
      }
      if (machine.halt != Halt::kNone && (is_plain_ || IsFinal())) return End::kHalted;
      if (UsedBytes() > max_bytes_) return End::kOutOfMemory;
      if (machine.steps() >= until) return End::kNone;
    }
  }

  // Goes back to the agent's first state.
  void Rewind() { machine.Unwind(machine.trail_base); }

  Words plan() const { return {machine.plan.begin(), machine.plan.top}; }

  Machine machine;
  std::vector<StateLoader::Cell> goal;
  bool pauses = true;  // Whether `pause` ends the plan.
  Optimizer optimizer;
  std::vector<Word> best_plan;  // The optimiser's answer.
  Tracer tracer;
  Team team;

 private:
  static constexpr std::int64_t kMaxBytes = std::int64_t{8} << 30;  // Slots are 32 bits.

  void BeginPass() {
    const Features features = machine.code->features;
    machine.Begin();
    machine.halt = Halt::kNone;
    const Inheritance root{pauses ? 0 : frame::kWhole, static_cast<Word>(seed_), Trace::kNone};
    const Continuation first = ListCalls(machine, calls_, root, {machine.code->found, 0});
    machine.next = first.next;
    machine.frame = first.frame;
    is_plain_ = goal.empty() && !features.valued && !features.traced;
    if (!is_plain_) BeginListening();
  }
  void BeginListening();
  bool IsFinal();
  bool MeetsGoal();
  std::int64_t UsedBytes() const;

  Words calls_;
  std::uint64_t seed_ = 0;
  std::int64_t max_steps_ = 0;
  std::int64_t max_bytes_ = 0;
  bool is_plain_ = true;  // The machine's first halt is the end.
};

}  // namespace htn
