// The factors are fitted to domains that are made of one key each.
#include "server/scheduling/code_size.h"

#include <algorithm>
#include <vector>

#include "planner/check/expanded_size.h"
#include "planner/compiler/program.h"
#include "planner/model/walk.h"

namespace htn::server {
namespace {

constexpr std::int64_t kTermsPerAction = 2;  // For the parts that a runner asks for.
constexpr std::int64_t kCopiesOfKeyedAction = 3;
constexpr std::int64_t kCopiesOfKeyedMethod = 2;

bool HasRunnersKeys(const Action& action) {
  return action.optional || action.retry_after || !action.until.empty() ||
         !action.holds_while.empty();
}

bool ReadsSensed(const Analysis& analysis, const Action& action) {
  bool reads = false;
  const auto note = [&](const Expression& part) { reads |= analysis.traits.Of(part).reads_sensed; };
  ForEachExpression(action, note);
  std::ranges::for_each(action.holds_while, note);
  std::ranges::for_each(action.until, note);
  return reads;
}

}  // namespace

std::int64_t TermsOfLargestVariant(const Program& program) {
  const Domain& domain = program.domain();
  std::int64_t terms = ExpandedSize(domain);
  // Each call of an action that senses has a copy of it, to list the facts that it will need.
  std::vector<std::int64_t> per_call;
  for (const Action& action : domain.actions) {
    const std::int64_t size = ExpandedSize(domain, action);
    terms += kTermsPerAction + (HasRunnersKeys(action) ? kCopiesOfKeyedAction * size : 0);
    per_call.push_back(ReadsSensed(program.analysis(), action) ? 2 * size : 0);
  }
  const auto add_calls = [&](std::span<const Subtask> calls) {
    for (const Subtask& call : calls)
      terms += 1 + (domain.is_action(call.callee) ? per_call[call.callee] : 0);
  };
  for (const Task& task : domain.tasks) {
    ForEachDo(task, [&](std::span<const Subtask> calls, const Method* method) {
      add_calls(calls);
      if (method == nullptr) return;
      add_calls(method->alongside);
      // A guard has copies of its own, to look for a better method and for a better binding.
      const int guards = (method != &task.methods.back() ? 1 : 0) + (method->choice.score ? 1 : 0);
      terms += guards * ExpandedSize(domain, *method);
      if (method->resume || !method->stay.empty() || !method->alongside.empty() ||
          !method->holds.empty())
        terms += kCopiesOfKeyedMethod * ExpandedSize(domain, *method);
    });
  }
  return terms;
}

}  // namespace htn::server
