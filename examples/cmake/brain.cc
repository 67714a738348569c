#include "brain.h"

#include "htn/answer.h"
#include "htn/load.h"
#include "htn/planner.h"
#include "htn/problem.h"

namespace {

constexpr const char* kDomain = R"(
domain: guard
state: {ammo: int}
actions:
  fire: {when: ammo > 0, effect: ammo -= 1}
  reload: {effect: ammo = 6}
tasks:
  attack:
    - {method: loaded, do: fire}
    - {method: empty, do: [reload, fire]}
)";

}  // namespace

std::string Think(const std::string& problem_text) {
  // A game would load and compile once, and keep a planner for each thread.
  const htn::SourceFile files[] = {{"guard.htn.yaml", kDomain}};
  const htn::LoadedDomain loaded = htn::LoadDomain(files);
  if (!loaded.domain) return htn::FormatDiagnostics(loaded.diagnostics);
  const auto program = htn::Compile(loaded.domain);
  htn::Planner planner;

  const auto document = htn::ParseDocument("problem", problem_text);
  if (!document.ok()) return document.status().ToString();
  const auto problem = htn::ReadProblem(*loaded.domain, *document);
  if (!problem.ok()) return problem.status().ToString();
  if (const auto status = planner.Load(program, problem->world); !status.ok()) {
    return status.ToString();
  }
  const htn::Result& result = planner.Plan(
      htn::AgentOf(*problem), {.objective = problem->objective, .goal = problem->goal});
  const htn::Answer answer =
      htn::MakeAnswer(*loaded.domain, problem->world.objects, problem->objective, result);
  return htn::FormatSteps(answer) + htn::FormatRemarks(answer);
}
