#include "planner/search/descent.h"

#include "planner/cache/subtask_cache.h"

namespace htn {
namespace {

// Calls of `on_abort` that nobody took would become part of the next list of subtasks.
class AbortDropper final : public Listener {
 public:
  bool Hear(const Event& event, Machine& machine) override {
    if (event.what == Event::What::kAborts) machine.rows.Clear();
    return true;
  }
};

}  // namespace

Descent::Descent(const StateLoader& loader) : recorder(loader) { ResetListening(); }

void Descent::ResetListening() {
  machine.listeners = {&optimizer, &tracer, &team, &recorder, &recorder};
  machine.listeners[static_cast<int>(Audience::kHolds)] = &holds;
  machine.first_step_needs_while = machine.plan_will_run = false;
  tests_goal = true;
  whole_calls = 0;
  places = {};
  deepens = false;
  machine.ancestors.tolerance = 0;
}

void Descent::StopRecording() {
  static AbortDropper dropper;
  machine.listeners[static_cast<int>(Audience::kDecisions)] = &dropper;
  machine.listeners[static_cast<int>(Audience::kSteps)] = nullptr;
}

const Code& Descent::Prepare(const Program& program, Objective objective, Features features) {
  program_ = &program;
  remembers_ = features.valued && objective == Objective::kFirst;
  features.valued = remembers_ || Optimizes(objective);
  features.utility = objective == Objective::kBestUtility;
  if (features.valued) optimizer.Begin(objective, program.analysis());
  return program.code(features);
}

void Descent::BeginPass() {
  const Features features = machine.code->features;
  machine.Begin();
  const Inheritance root{pauses ? 0 : frame::kWhole, static_cast<Word>(seed_), Trace::kNone};
  first_ = ListCalls(machine, calls_, root, {machine.code->found, 0});
  for (std::int64_t call = 0, slot = first_.frame; call < whole_calls; ++call) {
    machine.memory[slot + frame::kContext] |= frame::kWhole;
    slot = machine.memory[slot + frame::kSibling];
  }
  for (std::int64_t slot = first_.frame; const Word place : places) {
    machine.memory[slot + frame::kPlace] = place;
    slot = machine.memory[slot + frame::kSibling];
  }
  first_heap_ = machine.heap;
  machine.next = first_.next;
  machine.frame = first_.frame;
  is_plain_ =
      goal.empty() && !features.valued && !features.traced && !features.recorded && !deepens;
  machine.ancestors.allows_loops = false;
  if (deepens) deepening.BeginPass(machine);
  if (features.recorded) {
    machine.memory[machine.layout->control(Control::kRecord)] = 0;
    recorder.BeginPass();
  }
  machine.memory[machine.layout->control(Control::kResumed)] = 0;
  if (features.traced) tracer.BeginPass(machine);
  if (features.valued) {
    optimizer.BeginPass(machine);
    HashFutures(machine, machine.frame, {});
  }
}

// Returns whether the machine's halt ends the descent, and otherwise readies it to go on.
bool Descent::IsFinal() {
  const Features features = machine.code->features;
  if (machine.halt == Halt::kFound) {
    const bool is_plan = !tests_goal || MeetsGoal();
    const bool is_answer = is_plan && (!features.valued || optimizer.Offer(machine));
    if (is_answer && features.traced) tracer.AcceptPlan(machine);
    if (is_answer && features.recorded) {
      machine.listeners[static_cast<int>(Audience::kDecisions)]->AcceptPlan(machine);
    }
    if (is_plan && !features.valued) return true;
    if (is_answer) {
      best_plan_.assign(machine.plan.begin(), machine.plan.top);
      machine.fuel -= machine.plan.size() / Machine::kHeapPerStep;
    }
    if (!is_answer || !optimizer.needs_one_plan()) {
      machine.halt = Halt::kNone;
      machine.next = machine.code->backtrack;
      return false;
    }
    machine.halt = Halt::kExhausted;
  }
  if (machine.halt == Halt::kTooDeep && deepens && deepening.CutBranch()) {
    machine.halt = Halt::kNone;
    machine.next = machine.code->backtrack;
    return false;
  }
  if (features.valued && machine.halt != Halt::kExhausted && optimizer.Overlooks()) {
    machine.halt = Halt::kExhausted;
  }
  const bool goes_on = machine.halt == Halt::kExhausted &&
                       (deepens ? deepening.NeedsAnotherPass(machine)
                                : features.valued && optimizer.NeedsAnotherPass(machine));
  if (goes_on) BeginAgain();
  return !goes_on;
}

void Descent::BeginAgain() {
  began_again_ = true;
  machine.Rewind(machine.trail_base);
  BeginPass();
  machine.fuel -= static_cast<std::int64_t>(calls_.size());
}

// Returns false if the memory budget is used up.
bool Descent::EndChunk() {
  if (machine.memo != nullptr && !WatchCache()) {
    machine.memo = nullptr;
    Remember(false);
    machine.ResetSteps();
    WatchHeadway();
  }
  const std::int64_t max_bytes = std::min(max_bytes_, kMaxBytes);
  if (remembers_ && machine.code->features.valued && optimizer.bytes() > max_bytes / 2)
    optimizer.Forget();
  const std::int64_t bytes = UsedBytes();
  if (bytes > max_bytes) return false;
  is_roomy_ = max_bytes >= kRoomyBytes && bytes < max_bytes / 2;
  if (deepens && deepening.IsTurnOver(machine)) {
    deepening.NextTurn(machine);
    BeginAgain();
  }
  return true;
}

void Descent::UseCache(SubtaskCache& cache) {
  if (max_bytes_ < kRoomyBytes) return;
  machine.memo = cache_ = &cache;
  WatchCache();
}

bool Descent::WatchCache() {
  return cache_->Watch({max_steps_, std::min(max_bytes_, kMaxBytes), next_check_,
                        next_check_ == kNever ? kNever : headway.max_waste});
}

// Returns false if the step budget is used up.
bool Descent::CheckHeadway() {
  const std::int64_t steps = machine.steps();
  if (steps >= max_steps_) return false;
  if (remembers_) {
    next_check_ = kNever;
    if (!optimizer.RefusesOneIn(headway.visits_per_repeat)) Remember(false);
  } else if (WasteOf(machine) > headway.max_waste) {
    next_check_ = steps + steps / 2;
    Remember(true);
  } else {
    next_check_ = (steps / headway.period + 1) * headway.period;
  }
  if (machine.memo != nullptr) WatchCache();
  stop_at_ = std::max(std::min(max_steps_, next_check_), machine.steps() + 1);
  return true;
}

void Descent::Remember(bool remembers) {
  Features features = machine.code->features;
  features.valued = remembers;
  machine.SetCode(Prepare(*program_, Objective::kFirst, features));
  BeginAgain();
}

bool Descent::MeetsGoal() {
  for (const StateLoader::Cell& cell : goal) {
    --machine.fuel;
    machine.reads.AddVariable(*cell.fact);
    const Word actual = cell.ReadFrom(machine);
    if (actual == cell.value) continue;
    if (machine.code->features.traced) tracer.RejectGoal(cell.fact, actual, machine);
    return false;
  }
  return true;
}

std::int64_t Descent::UsedBytes() const {
  const Features features = machine.code->features;
  return machine.used_bytes() + (features.valued ? optimizer.bytes() : 0) +
         (features.traced ? tracer.bytes() : 0) + (features.observed ? team.bytes() : 0) +
         (features.recorded ? recorder.bytes() : 0);
}

}  // namespace htn
