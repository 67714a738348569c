#include "tests/fuzz/exercise.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <utility>

#include "htn/answer.h"
#include "htn/load.h"
#include "htn/planner.h"
#include "planner/document/keys.h"
#include "planner/live/plan_token.h"
#include "planner/search/running_plan.h"

namespace htn::fuzz {
namespace {

constexpr Word kObjectsOfEachType = 2;

// Every plan's token must be read back, and the plan then judged.
void AskAgain(Planner& planner, const Program& program, const Problem& problem,
              const Options& options, const RunningPlan& plan) {
  PlanTokens tokens(program, "1", problem.world.objects);
  std::string token;
  tokens.Write(plan, token);
  const absl::StatusOr<RunningPlan> read = tokens.Read(token);
  Require(read.ok(), "a plan's token can be read");
  Agent agent = AgentOf(problem);
  agent.running = &*read;
  planner.Plan(agent, options);
}

}  // namespace

void Require(bool kept, const char* promise) {
  if (kept) return;
  std::cout << "broken promise: " << promise << std::endl;
  std::abort();
}

std::uint8_t TakeByte(std::string_view& input) {
  if (input.empty()) return 0;
  const char first = input.front();
  input.remove_prefix(1);
  return static_cast<std::uint8_t>(first);
}

std::shared_ptr<const Program> Load(std::span<const SourceFile> files) {
  const LoadedDomain loaded = LoadDomain(files);
  FormatDiagnostics(loaded.diagnostics);
  const bool has_error = std::ranges::any_of(loaded.diagnostics, [](const Diagnostic& diagnostic) {
    return diagnostic.severity == Diagnostic::Severity::kError;
  });
  Require(has_error == (loaded.domain == nullptr),
          "a domain is refused if and only if it has an error");
  return has_error ? nullptr : Compile(loaded.domain);
}

void Solve(const std::shared_ptr<const Program>& program, const Problem& problem, unsigned choice) {
  Options options{.objective = problem.objective, .goal = problem.goal, .budget = kSmallBudget};
  options.explain = (choice & 1) != 0;
  options.decompose = (choice & 2) != 0;
  options.running = (choice & 4) != 0;
  Planner whole;
  Planner sliced;
  if (!whole.Load(program, problem.world).ok() || !sliced.Load(program, problem.world).ok()) return;
  const Result& result = whole.Plan(AgentOf(problem), options);
  sliced.Start(AgentOf(problem), options);
  while (!sliced.Advance(1)) {
  }
  Require(sliced.result().outcome == result.outcome &&
              std::ranges::equal(sliced.result().steps, result.steps),
          "slices change no answer");

  const Domain& domain = DomainOf(*program);
  const Answer answer = MakeAnswer(domain, problem.world.objects, problem.objective, result);
  FormatRemarks(answer);
  if (answer.explanation) FormatExplanation(*answer.explanation);
  if (result.running != nullptr) AskAgain(sliced, *program, problem, options, *result.running);
}

void SolveAny(const std::shared_ptr<const Program>& program, std::size_t choice) {
  const Domain& domain = DomainOf(*program);
  if (domain.callee_count() == 0) return;
  const auto draw = [&](std::size_t count) {
    return std::exchange(choice, choice / count) % count;
  };
  Problem problem{.values = domain.default_values};
  Objects& objects = problem.world.objects;
  objects.counts.assign(domain.object_types.size(), kObjectsOfEachType);
  for (Word i = 0; i < std::ssize(objects.counts) * kObjectsOfEachType; ++i) {
    objects.ids.push_back("o" + std::to_string(i));
  }
  const std::size_t first = domain.tasks.empty() ? 0 : domain.actions.size();
  problem.calls = {static_cast<Word>(first + draw(domain.callee_count() - first))};
  const Definition& callee = domain.callee(problem.calls.front());
  for (int i = 0; i < callee.parameter_count; ++i) {
    const Type type = callee.locals[i].type;
    const Word value = type.kind == Kind::kObject ? type.index * kObjectsOfEachType + 1 : 0;
    problem.calls.insert(problem.calls.end(), type.width(), value);
  }
  problem.objective = static_cast<Objective>(draw(std::size(kObjectiveNames)));
  Solve(program, problem, draw(8));
}

}  // namespace htn::fuzz
