#include "tests/reference/team.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace htn::reference {
namespace {

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

bool Overlap(const std::set<Entry>& a, const std::set<Entry>& b) {
  return std::any_of(a.begin(), a.end(), [&](const Entry& entry) { return b.contains(entry); });
}

bool Disturbs(const Footprint& a, const Footprint& b) {
  return Overlap(a.writes, b.reads) || Overlap(a.writes, b.writes) ||
         Overlap(a.writes, b.additions) || Overlap(a.additions, b.reads);
}

// Steps without `by` share one agent. An object is the same agent under any of its types.
std::optional<std::pair<Type, Value>> Performer(const Domain& domain, const Call& step) {
  const Action& action = domain.actions[step.callee];
  if (!action.by) return std::nullopt;
  Type type = action.locals[*action.by].type;
  if (type.kind == Kind::kObject) type.index = 0;
  return std::pair(type, step.arguments[*action.by]);
}

}  // namespace

std::vector<std::vector<int>> Conflicts(const Domain& domain, const Problem& problem,
                                        std::span<const Call> steps) {
  Evaluator evaluator(domain, problem.world.objects, kUnlimited);
  return Conflicts(domain, evaluator, State(domain, problem), steps);
}

std::vector<std::vector<int>> Conflicts(const Domain& domain, Evaluator& evaluator, State state,
                                        std::span<const Call> steps) {
  std::vector<Footprint> footprints(steps.size());
  std::vector<std::vector<int>> conflicts(steps.size());
  for (int step = 0; step < std::ssize(steps); ++step) {
    if (auto performed = evaluator.Perform(steps[step], state, &footprints[step], Part::kReplay)) {
      state = std::move(performed->after);
    }
    for (int earlier = 0; earlier < step; ++earlier) {
      if (Performer(domain, steps[earlier]) == Performer(domain, steps[step]) ||
          Disturbs(footprints[earlier], footprints[step]) ||
          Disturbs(footprints[step], footprints[earlier])) {
        conflicts[step].push_back(earlier);
      }
    }
  }
  return conflicts;
}

Execution Execute(const Domain& domain, const Problem& problem, std::span<const Call> steps) {
  Evaluator evaluator(domain, problem.world.objects, kUnlimited);
  State state(domain, problem);
  for (const Call& step : steps) {
    Footprint footprint;
    std::optional<Performance> performed = evaluator.Perform(step, state, &footprint);
    if (!performed || evaluator.trouble() != Trouble::kNone) {
      return {.overflowed = footprint.overflowed};
    }
    state = std::move(performed->after);
  }
  return {std::move(state)};
}

}  // namespace htn::reference
