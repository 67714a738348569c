#include "planner/search/team.h"

#include <algorithm>
#include <utility>

#include "planner/machine/frame.h"
#include "planner/machine/machine.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

constexpr Word kAgent = -1;  // In place of a variable: a step "writes" the agent who performs it.
constexpr std::int64_t kBytesPerEntry = 256;

}  // namespace

bool Team::IsNeeded(const Domain& domain, Words steps) {
  for (std::size_t i = 0; i < steps.size(); i += CallSize(domain, steps[i])) {
    if (domain.actions[steps[i]].by) return true;
  }
  return false;
}

void Team::Begin(const Domain& domain) {
  domain_ = &domain;
  step_ = -1;
  uses_.clear();
  runs_.clear();
  agent_numbers_.clear();
  agents_.clear();
  use_count_ = 0;
  waits_.clear();
}

bool Team::Hear(const Event& event, Machine& machine) {
  if (event.what != Event::What::kStep) {
    Entry entry = {event.expression->index};
    for (const Operand key : event.operands) entry.push_back(machine[key]);
    Use(std::move(entry), event.what);
    return true;
  }

  const std::size_t waits_before = waits_.size();
  EndStep();
  machine.fuel -= static_cast<std::int64_t>(waits_.size() - waits_before);
  ++step_;
  const Word* const call = machine.memory + machine.frame;
  const Action& action = domain_->actions[call[frame::kCallee]];
  Entry agent = {kAgent};
  if (action.by) {
    const Word* argument = call + frame::kArguments;
    for (int i = 0; i < *action.by; ++i) argument += action.locals[i].type.width();
    const Type type = action.locals[*action.by].type;
    agent.push_back(type.kind == Kind::kEnum ? type.index : ~static_cast<Word>(type.kind));
    agent.push_back(*argument);
  }
  const int next_number = static_cast<int>(agent_numbers_.size());
  agents_.push_back(agent_numbers_.try_emplace(agent, next_number).first->second);
  Use(std::move(agent), Event::What::kWrite);
  return true;
}

// A step that uses an entry in two ways commutes with nothing else that uses it.
void Team::Use(Entry entry, Event::What use) {
  Event::What& recorded = uses_.try_emplace(std::move(entry), use).first->second;
  if (recorded != use) recorded = Event::What::kWrite;
}

void Team::EndStep() {
  if (step_ < 0) return;
  std::vector<Word> earlier;
  for (const auto& [entry, use] : uses_) {
    Runs& runs = runs_[entry];
    if (use != runs.use || use == Event::What::kWrite) {
      runs.use = use;
      runs.previous = std::exchange(runs.current, {});
      KeepLatestOfEachAgent(runs.previous);
    }
    runs.current.push_back(step_);
    earlier.insert(earlier.end(), runs.previous.begin(), runs.previous.end());
  }
  use_count_ += static_cast<std::int64_t>(uses_.size());
  uses_.clear();
  std::sort(earlier.begin(), earlier.end());
  earlier.erase(std::unique(earlier.begin(), earlier.end()), earlier.end());
  waits_.push_back(static_cast<Word>(earlier.size()));
  waits_.insert(waits_.end(), earlier.begin(), earlier.end());
}

void Team::KeepLatestOfEachAgent(std::vector<Word>& steps) const {
  std::sort(steps.begin(), steps.end(),
            [&](Word a, Word b) { return std::pair(agents_[a], a) > std::pair(agents_[b], b); });
  const auto same_agent = [&](Word a, Word b) { return agents_[a] == agents_[b]; };
  steps.erase(std::unique(steps.begin(), steps.end(), same_agent), steps.end());
}

Words Team::Finish() {
  EndStep();
  return waits_;
}

std::int64_t Team::bytes() const {
  return (runs_.size() + uses_.size()) * kBytesPerEntry +
         (use_count_ + waits_.size()) * sizeof(Word);
}

}  // namespace htn
