#include "tests/property/compare/any_plans.h"

#include <string_view>
#include <utility>
#include <vector>

#include "planner/search/plan_parts.h"
#include "tests/property/compare/properties.h"
#include "tests/property/generate/yaml.h"

namespace htn::property {
namespace {

constexpr Budget kAnyBudget{.steps = 300'000};

// Empty if the tree is malformed.
std::optional<std::vector<Word>> LeavesOf(const Domain& domain, Words decomposition) {
  std::vector<Word> steps;
  Word children_to_come = 0;
  while (!decomposition.empty()) {
    if (children_to_come > 0) --children_to_come;
    const Words call = TakeCall(domain, decomposition);
    if (domain.is_action(call.front())) {
      Append(steps, call);
    } else {
      children_to_come += decomposition[1];
      decomposition = decomposition.subspan(2);
    }
  }
  return children_to_come == 0 ? std::optional(steps) : std::nullopt;
}

std::string_view CheckAnyPlan(const Domain& domain, Problem problem, Rig& rig) {
  const Agent agent = AgentOf(problem);
  Options options{.objective = Objective::kAny, .goal = problem.goal, .budget = kAnyBudget};
  const Reply plain(domain, rig.planner.Plan(agent, options));
  rig.planner.Start(agent, options);
  while (!rig.planner.Advance(7)) {
  }
  if (Reply(domain, rig.planner.result()) != plain) return "a sliced search differs";

  if (plain.outcome == Outcome::kNoPlan) {
    ++rig.tally.counts["no plan"];
    problem.objective = Objective::kCheapest;  // Which passes over `pause` too.
    return reference::Solve(domain, problem).ending == reference::Ending::kFound
               ? "a plan is missed"
               : "";
  }
  if (plain.outcome != Outcome::kFound) return "";
  ++rig.tally.counts["found"];
  options.explain = true;
  if (Reply(domain, rig.planner.Plan(agent, options)).steps != plain.steps)
    return "an explained search differs";
  const std::string_view broken =
      CheckExplanation(domain, problem.world.objects, rig.planner.result());
  if (!broken.empty()) return broken;
  options.explain = false;
  options.decompose = true;
  const Result& decomposed = rig.planner.Plan(agent, options);
  if (decomposed.outcome == Outcome::kFound &&
      LeavesOf(domain, decomposed.decomposition) != Reply(domain, decomposed).steps) {
    return "the decomposition does not hold the steps";
  }

  problem.objective = Objective::kFirst;
  problem.script = nullptr;
  problem.calls = plain.steps;
  const reference::Solution replayed = reference::Solve(domain, problem);
  // Requested by themselves, the steps have other draws.
  if (replayed.coverage.ops[static_cast<int>(Op::kRandom)]) return "";
  return replayed.ending == reference::Ending::kNoPlan ? "the plan cannot be carried out" : "";
}

}  // namespace

std::optional<Difference> CheckAnyPlans(const Trial& trial, Rig& rig) {
  const LoadedDomain loaded = LoadTrial(trial);
  if (loaded.domain == nullptr) return std::nullopt;
  const auto program = Compile(loaded.domain);
  for (const Node& document : trial.problems) {
    const absl::StatusOr<Problem> problem = ReadProblem(*loaded.domain, document);
    if (!problem.ok() || !rig.planner.Load(program, problem->world).ok()) continue;
    const std::string_view broken = CheckAnyPlan(*loaded.domain, *problem, rig);
    if (!broken.empty()) return Difference{Cat({"under `any`, ", broken}), WriteYaml(document)};
  }
  return std::nullopt;
}

}  // namespace htn::property
