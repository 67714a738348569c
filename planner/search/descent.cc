#include "planner/search/descent.h"

namespace htn {

Descent::Descent(const StateLoader& loader) : recorder(loader) { ResetListening(); }

void Descent::ResetListening() {
  machine.listeners = {&optimizer, &tracer, &team, &recorder, &recorder};
  tests_goal = true;
  deepens = false;
  machine.ancestors.tolerance = 0;
}

void Descent::StopRecording(Listener* steering) {
  machine.listeners[static_cast<int>(Audience::kDecisions)] = steering;
  machine.listeners[static_cast<int>(Audience::kSteps)] = nullptr;
}

const Code& Descent::Prepare(const Program& program, Objective objective, Features features) {
  features.valued = Optimizes(objective);
  features.utility = objective == Objective::kBestUtility;
  if (features.valued) optimizer.Begin(objective, program.analysis().has_rewards);
  return program.code(features);
}

void Descent::BeginPass() {
  const Features features = machine.code->features;
  machine.Begin();
  const Inheritance root{pauses ? 0 : frame::kWhole, static_cast<Word>(seed_), Trace::kNone};
  first_ = ListCalls(machine, calls_, root, {machine.code->found, 0});
  first_heap_ = machine.heap;
  machine.next = first_.next;
  machine.frame = first_.frame;
  is_plain_ =
      goal.empty() && !features.valued && !features.traced && !features.recorded && !deepens;
  if (deepens) deepening.BeginPass(machine);
  if (features.recorded) machine.memory[machine.layout->control(Control::kRecord)] = 0;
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
    if (is_answer && features.recorded) recorder.AcceptPlan(machine);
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
  const bool goes_on = machine.halt == Halt::kExhausted &&
                       (deepens ? deepening.NeedsAnotherPass(machine)
                                : features.valued && optimizer.NeedsAnotherPass());
  if (goes_on) BeginAgain();
  return !goes_on;
}

void Descent::BeginAgain() {
  machine.Unwind(machine.trail_base);
  BeginPass();
  machine.fuel -= static_cast<std::int64_t>(calls_.size());
}

void Descent::NextTurn() {
  deepening.NextTurn(machine);
  machine.rows.Clear();
  machine.missing.Clear();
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
