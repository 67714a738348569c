#include "client/cli/story_game.h"

#include <algorithm>

#include "client/cli/story_values.h"
#include "htn/answer.h"
#include "planner/load/test_file.h"

namespace htn::cli {
namespace {

using client::ActiveStep;
using client::Runner;
using client::StepStatus;
using client::StopCause;

const char* NameOf(StopCause cause) {
  switch (cause) {
    case StopCause::kReplaced:
      return "replaced";
    case StopCause::kBroken:
      return "broken";
    case StopCause::kTimedOut:
      return "timed_out";
    case StopCause::kReached:
      return "until";
    case StopCause::kMethodEnded:
      return "method_ended";
    case StopCause::kRemoved:
      break;
  }
  return "removed";
}

const char* NameOf(Reason reason) {
  switch (reason) {
    case Reason::kOutdated:
      return "outdated";
    case Reason::kOtherTasks:
      return "other_tasks";
    case Reason::kStepFailed:
      return "step_failed";
    case Reason::kNoLongerApplies:
      return "no_longer_applies";
    case Reason::kBetterChoice:
      return "better_choice";
    case Reason::kResumed:
      return "resumed";
    case Reason::kRepeated:
      return "repeated";
    case Reason::kStalled:
      return "stalled";
    case Reason::kNone:
    case Reason::kStillRight:
    case Reason::kDone:
      break;
  }
  return "";
}

// False, zero, null, or an enum's first member.
Story::Value DefaultOf(const Domain& domain, Type type) {
  if (type.kind != Kind::kEnum) return {.kind = type.kind};
  const EnumType& declaration = domain.enums[type.index];
  return {.kind = type.kind, .name = declaration.members.front(), .enum_name = declaration.name};
}

}  // namespace

void StoryGame::Bind(Runner& runner, const Domain& domain) {
  runner.OnPlanChange([&](const client::PlanChange& change) { NotePlan(runner, change); });
  for (const Action& action : domain.actions) {
    runner.BindAction(
        action.name, [&](const ActiveStep& step) { return RunStep(runner, step); },
        [this](const ActiveStep& step, StopCause cause) {
          EndStep(step, cause == StopCause::kReached ? "succeed" : "stop", NameOf(cause));
        });
  }
  for (const Variable& variable : domain.variables) {
    if (variable.scope != Scope::kSensed) continue;
    const Story::Value otherwise = DefaultOf(domain, variable.type);
    BindSensor(runner, variable, [&, otherwise](std::span<const client::Symbol> keys) {
      Entry entry{variable.name, {}};
      for (const client::Symbol key : keys) entry.second.push_back(runner.text(key));
      const auto found = answers_.find(entry);
      // An answer from before a new version changed the variable's type no longer counts.
      const bool is_set = found != answers_.end() && found->second.value.kind == otherwise.kind &&
                          found->second.value.enum_name == otherwise.enum_name;
      return Resolve(runner, is_set ? found->second.value : otherwise);
    });
  }
}

void StoryGame::Join(const std::string& name, client::AgentId id) {
  agents_[name] = {id};
  names_[id] = name;
}

void StoryGame::Leave(const std::string& name) {
  Agent& agent = agents_.at(name);
  for (const Run& run : std::exchange(agent.runs, {})) {
    events_.push_back({tick_, name, "stop", run.step, NameOf(StopCause::kRemoved)});
  }
  names_.erase(agent.id);
}

void StoryGame::Sense(const Story::Fact& fact) {
  Entry entry{fact.variable, {}};
  for (const Story::Value& key : fact.keys) entry.second.push_back(key.name);
  answers_[entry] = fact;
}

void StoryGame::ForgetObject(const std::string& id) {
  const auto is_it = [&](const Story::Value& value) {
    return value.kind == Kind::kObject && value.name == id;
  };
  std::erase_if(answers_, [&](const auto& answer) {
    return is_it(answer.second.value) || std::ranges::any_of(answer.second.keys, is_it);
  });
}

void StoryGame::ExpectRestarts() {
  restarting_ = true;
  for (auto& [name, agent] : agents_) {
    for (Run& run : agent.runs) run.before_reload = true;
  }
}

void StoryGame::EndTick() {
  if (!std::exchange(restarting_, false)) return;
  std::vector<StoryEvent> stops;
  for (auto& [name, agent] : agents_) {
    for (const Run& run : agent.runs) {
      if (run.before_reload) stops.push_back({tick_, name, "stop", run.step, "reloaded"});
    }
    std::erase_if(agent.runs, [](const Run& run) { return run.before_reload; });
  }
  events_.insert(events_.begin(), stops.begin(), stops.end());
}

std::vector<std::string> StoryGame::Doing(const std::string& name) const {
  std::vector<std::string> steps;
  for (const Run& run : agents_.at(name).runs) steps.push_back(NormalizeStep(run.step));
  return steps;
}

std::vector<std::string> StoryGame::TakeBegun(const std::string& name) {
  std::vector<std::string> steps = std::exchange(agents_.at(name).begun, {});
  for (std::string& step : steps) step = NormalizeStep(step);
  return steps;
}

StepStatus StoryGame::RunStep(const Runner& runner, const ActiveStep& step) {
  const std::string& action = step.declaration->name;
  if (const auto name = names_.find(step.agent); step.starting && name != names_.end()) {
    Agent& agent = agents_.at(name->second);
    const std::string text = runner.text(step);
    const auto before = std::ranges::find_if(
        agent.runs, [&](const Run& run) { return run.before_reload && run.step == text; });
    if (before != agent.runs.end()) agent.runs.erase(before);
    const auto takes = story_.takes.find(action);
    agent.runs.push_back({step.run, text, takes == story_.takes.end() ? 1 : takes->second});
    agent.begun.push_back(text);
    events_.push_back({tick_, name->second, "start", text});
  }
  Run* run = FindRun(step);
  if (run == nullptr || (--run->ticks_left > 0 && !step.declaration->instant))
    return StepStatus::kRunning;
  const bool fails = Fails(action, run->step);
  EndStep(step, fails ? "fail" : "succeed", "");
  return fails ? StepStatus::kFailed : StepStatus::kSucceeded;
}

void StoryGame::EndStep(const ActiveStep& step, std::string event, std::string reason) {
  const Run* run = FindRun(step);
  if (run == nullptr) return;
  const std::string& name = names_.at(step.agent);
  events_.push_back({tick_, name, std::move(event), run->step, std::move(reason)});
  std::vector<Run>& runs = agents_.at(name).runs;
  runs.erase(runs.begin() + (run - runs.data()));
}

// Null if its agent has left.
StoryGame::Run* StoryGame::FindRun(const ActiveStep& step) {
  const auto name = names_.find(step.agent);
  if (name == names_.end()) return nullptr;
  for (Run& run : agents_.at(name->second).runs) {
    if (!run.before_reload && run.number == step.run) return &run;
  }
  return nullptr;
}

bool StoryGame::Fails(const std::string& action, const std::string& step) const {
  if (failing_.empty()) return false;
  const std::string call = NormalizeStep(step);
  return std::ranges::any_of(
      failing_, [&](const std::string& failing) { return failing == action || failing == call; });
}

void StoryGame::NotePlan(const Runner& runner, const client::PlanChange& change) {
  const auto name = names_.find(change.agent);
  if (name == names_.end()) return;
  StoryEvent event{.tick = tick_,
                   .agent = name->second,
                   .event = std::string(OutcomeName(change.outcome)),
                   .reason = NameOf(change.reason),
                   .message = std::string(change.message)};
  if (change.outcome == Outcome::kKept) event.event = "done";
  if (change.outcome == Outcome::kFound) {
    event.event = "plan";
    for (client::PlannedStep& step : runner.plan(change.agent)) {
      if (step.state == client::PlannedStep::State::kSucceeded || step.alongside) continue;
      event.plan.push_back(std::move(step.text));
    }
  }
  events_.push_back(std::move(event));
}

}  // namespace htn::cli
