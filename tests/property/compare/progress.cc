#include "tests/property/compare/progress.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "planner/live/plan_token.h"
#include "planner/search/running_plan.h"
#include "tests/property/compare/reply.h"
#include "tests/property/generate/yaml.h"
#include "tests/reference/evaluator.h"

namespace htn::property {
namespace {

constexpr Budget kBudget{.steps = 20'000};
constexpr int kMaxResumptions = 3;

// The same domain without `while`, and with a last variable, `noise`, in the world.
std::shared_ptr<const Domain> WithNoise(const Domain& original) {
  auto domain = std::make_shared<Domain>(original);
  domain->variables.push_back({"noise", Scope::kWorld, {}, {Kind::kInt}});
  for (Action& action : domain->actions) action.holds_while.clear();
  for (Task& task : domain->tasks) {
    for (Method& method : task.methods) method.holds_while.clear();
  }
  return domain;
}

class Game {
 public:
  Game(const std::shared_ptr<const Program>& program, Problem problem, bool noisy, Rig& rig)
      : program_(program),
        domain_(DomainOf(*program)),
        problem_(std::move(problem)),
        noisy_(noisy),
        rig_(rig) {}

  // Returns what went wrong, if anything.
  std::string Play() {
    const Reply plain(domain_, Ask(nullptr, {}, false));
    const Result* result = &Ask(nullptr, {}, true);
    // Only a running plan evaluates the arguments of `on_abort`.
    if (plain.outcome != Outcome::kFound || !plain.proven_best ||
        result->outcome != Outcome::kFound || !result->proven_best) {
      return "";
    }
    const Reply recorded(domain_, *result);
    if (recorded.steps != plain.steps || recorded.tasks_left != plain.tasks_left ||
        recorded.waits != plain.waits) {
      return "recording changes the plan";
    }

    for (int resumptions = 0; resumptions < kMaxResumptions; ++resumptions) {
      const RunningPlan plan = *result->running;
      Progress progress;
      for (const reference::Call& step : reference::SplitCalls(domain_, plan.steps)) {
        progress.next =
            progress.finished % 2 == 0 ? Progress::Next::kWaiting : Progress::Next::kUnderWay;
        result = &Ask(&plan, progress, true);
        if (result->outcome == Outcome::kNeedsFacts) return "";
        if (result->outcome != Outcome::kKept)
          return Cat({"a plan is replaced after step ", std::to_string(progress.finished)});
        ++rig_.tally.counts[noisy_ ? "kept through noise" : "kept through progress"];
        Perform(step);
        ++progress.finished;
      }
      result = &Ask(&plan, {plan.step_count}, true);
      if (plan.tasks_left.empty())
        return result->reason == Reason::kDone ? "" : "a finished plan is not done";
      if (result->reason == Reason::kBetterChoice) return "a paused plan is replaced";
      if (result->reason != Reason::kResumed || result->running == nullptr) break;
      ++rig_.tally.counts["resumed"];
    }
    return "";
  }

 private:
  const Result& Ask(const RunningPlan* plan, Progress progress, bool running) {
    Agent agent = AgentOf(problem_);
    if (plan != nullptr) {
      PlanTokens tokens(domain_, "v", problem_.world.objects);
      std::string token;
      tokens.Write(*plan, token);
      agent.running = &(returned_ = tokens.Read(token).value());
      agent.progress = progress;
      if (noisy_)
        problem_.world.facts.insert(problem_.world.facts.end(),
                                    {std::ssize(domain_.variables) - 1, ++noise_});
    }
    rig_.planner.Load(program_, problem_.world).IgnoreError();  // The comparison has accepted it.
    return rig_.planner.Plan(agent, {.objective = problem_.objective,
                                     .goal = problem_.goal,
                                     .budget = kBudget,
                                     .running = running});
  }

  void Perform(const reference::Call& step) {
    reference::Evaluator evaluator(domain_, problem_.world.objects, kBudget.steps * 100);
    reference::Footprint touched;
    const auto performance = evaluator.Perform(step, reference::State(domain_, problem_), &touched);
    if (!performance) return;
    touched.writes.merge(touched.additions);
    for (const reference::Entry& entry : touched.writes) {
      const Variable& variable = domain_.variables[entry.front()];
      const reference::Value value = performance->after.Get(entry).value_or(reference::Value{});
      const auto end = value.begin() + variable.type.width();
      if (variable.is_value()) {
        std::copy(value.begin(), end, problem_.values.begin() + OffsetOf(entry.front()));
        continue;
      }
      std::vector<Word>& facts =
          variable.scope == Scope::kWorld ? problem_.world.facts : problem_.facts;
      facts.insert(facts.end(), entry.begin(), entry.end());
      facts.insert(facts.end(), value.begin(), end);
    }
  }

  int OffsetOf(Word variable) const {
    int offset = 0;
    for (const Variable& earlier : std::span(domain_.variables).first(variable)) {
      if (earlier.is_value()) offset += earlier.type.width();
    }
    return offset;
  }

  const std::shared_ptr<const Program>& program_;
  const Domain& domain_;
  Problem problem_;
  bool noisy_;
  Rig& rig_;
  Word noise_ = 0;
  RunningPlan returned_;
};

}  // namespace

std::optional<Difference> CheckOwnProgress(const Trial& trial, Rig& rig) {
  const LoadedDomain loaded = LoadTrial(trial);
  if (loaded.domain == nullptr) return std::nullopt;
  for (const bool noisy : {false, true}) {
    const auto program = Compile(noisy ? WithNoise(*loaded.domain) : loaded.domain);
    for (const Node& document : trial.problems) {
      absl::StatusOr<Problem> problem = ReadProblem(*loaded.domain, document);
      if (!problem.ok()) continue;
      const std::string fault = Game(program, *std::move(problem), noisy, rig).Play();
      if (fault.empty()) continue;
      return Difference{noisy ? "noise upsets a running plan" : "progress upsets a running plan",
                        Cat({WriteYaml(document), fault})};
    }
  }
  return std::nullopt;
}

}  // namespace htn::property
