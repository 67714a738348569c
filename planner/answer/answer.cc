#include "htn/answer.h"

#include <cstddef>
#include <utility>

#include "planner/explain/ipc_format.h"
#include "planner/model/lists.h"
#include "planner/model/spelling.h"
#include "planner/search/running_plan.h"

namespace htn {
namespace {

// The name of an enum member or an object, without the quotes that it may need in a call.
std::string NameOf(const Domain& domain, const Objects& objects, Type type, Word value) {
  if (type.kind == Kind::kEnum) return domain.enums[type.index].members[value];
  if (value != kNull && std::cmp_less_equal(value, objects.ids.size())) {
    return objects.ids[value - 1];
  }
  return SpellValue(domain, objects, type, &value);
}

Argument MakeArgument(const Domain& domain, const Objects& objects, Type type, const Word* value) {
  if (type.kind == Kind::kBool) return *value != 0;
  if (type.kind == Kind::kInt) return *value;
  if (type.is_float()) return ToFloat(*value);
  if (type.kind == Kind::kVec3) {
    return std::array{ToFloat(value[0]), ToFloat(value[1]), ToFloat(value[2])};
  }
  return NameOf(domain, objects, type, *value);
}

Step MakeStep(const Domain& domain, const Objects& objects, const Word* call) {
  const Action& action = domain.actions[*call];
  Step step{.action = action.name, .text = SpellCall(domain, objects, call), .meta = action.meta};
  step.arguments.reserve(action.parameter_count);
  const Word* value = call + 1;
  for (int parameter = 0; parameter < action.parameter_count; ++parameter) {
    const Type type = action.locals[parameter].type;
    step.arguments.push_back(MakeArgument(domain, objects, type, value));
    if (action.by == parameter) step.agent = NameOf(domain, objects, type, *value);
    value += type.width();
  }
  return step;
}

std::vector<Step> MakeSteps(const Domain& domain, const Objects& objects, const Result& result) {
  std::vector<Step> steps;
  steps.reserve(CountCalls(domain, result.steps));
  Words waits = result.waits;
  for (const CallView call : CallList(domain, result.steps)) {
    Step& step = steps.emplace_back(MakeStep(domain, objects, call.words.data()));
    if (waits.empty()) continue;
    const Words earlier = waits.subspan(1, waits.front());
    step.waits_for.assign(earlier.begin(), earlier.end());
    waits = waits.subspan(1 + earlier.size());
  }
  return steps;
}

std::vector<std::string> KeysOf(const Domain& domain, const Objects& objects, const Word* entry) {
  std::vector<std::string> keys;
  ForEachKey(domain, entry, [&](Type type, const Word* key) {
    keys.push_back(NameOf(domain, objects, type, *key));
  });
  return keys;
}

std::optional<int> LastStep(Word end) {
  return end < 0 ? std::nullopt : std::optional(static_cast<int>(end) - 1);
}

void AddExtras(const Domain& domain, const Objects& objects, const Result& result, Answer& answer) {
  for (Words rest = result.alongside; !rest.empty();
       rest = rest.subspan(2 + CallSize(domain, rest[2]))) {
    answer.alongside.push_back(
        {MakeStep(domain, objects, &rest[2]), static_cast<int>(rest[0]), LastStep(rest[1])});
  }
  for (Words rest = result.holds; !rest.empty();
       rest = rest.subspan(1 + EntryView::Size(domain, rest[1]))) {
    answer.holds.push_back({domain.variables[rest[1]].name, KeysOf(domain, objects, &rest[1]),
                            SpellEntry(domain, objects, &rest[1]), LastStep(rest[0])});
  }
}

std::vector<MissingFact> MakeMissing(const Domain& domain, const Objects& objects, Words entries) {
  std::vector<MissingFact> missing;
  for (const EntryView entry : EntryList(domain, entries)) {
    missing.push_back({entry.variable().name, KeysOf(domain, objects, entry.words.data()),
                       SpellEntry(domain, objects, entry.words.data())});
  }
  return missing;
}

}  // namespace

Answer MakeAnswer(const Domain& domain, const Objects& objects, Objective objective,
                  const Result& result) {
  Answer answer{.outcome = result.outcome,
                .steps = MakeSteps(domain, objects, result),
                .missing = MakeMissing(domain, objects, result.missing),
                .proven_best = result.proven_best,
                .cached = result.cached,
                .search_steps = result.search_steps,
                .message = std::string(result.message),
                .reason = result.reason,
                .continues = result.continues};
  for (const CallView call : CallList(domain, result.tasks_left)) {
    answer.tasks_left.push_back(SpellCall(domain, objects, call.words.data()));
  }
  AddExtras(domain, objects, result, answer);
  if (result.more_plans != nullptr) {
    for (const Result& other : *result.more_plans)
      answer.more_plans.push_back(MakeAnswer(domain, objects, objective, other));
  }
  if (result.outcome == Outcome::kFound && Optimizes(objective)) {
    answer.value = result.value;
  }
  if (!result.decomposition.empty()) {
    answer.decomposition = FormatIpcPlan(domain, objects, result.decomposition);
  }
  if (result.running != nullptr) answer.abort_steps = result.running->abort_steps;
  if (result.explanation != nullptr) answer.explanation = *result.explanation;
  return answer;
}

}  // namespace htn
