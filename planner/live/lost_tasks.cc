#include "planner/live/lost_tasks.h"

#include "planner/search/plan_parts.h"

namespace htn {
namespace {

bool IsLost(const Domain& domain, Words call) {
  if (call.front() == kPause) return false;
  const Definition& callee = domain.callee(call.front());
  const Word* argument = &call.front() + 1;
  for (int i = 0; i < callee.parameter_count; ++i) {
    const Type type = callee.locals[i].type;
    if (type.kind == Kind::kObject && *argument == kNull) return true;
    argument += type.width();
  }
  return false;
}

}  // namespace

std::vector<Word> WithoutLostTasks(const Domain& domain, Words calls) {
  std::vector<Word> left;
  while (!calls.empty()) {
    const Words call = TakeCall(domain, calls);
    if (!IsLost(domain, call)) left.insert(left.end(), call.begin(), call.end());
  }
  return left;
}

void DropLostTasks(const Domain& domain, Words calls, RunningPlan& plan) {
  std::vector<Word> as_read;  // `PlanTokens` makes a `pause` of a lost call.
  std::vector<RunningPlan::Span> requests;
  int requested_before = 0;
  int position = -plan.requested_before;  // In `plan.requests`.
  for (Words rest = calls; !rest.empty();) {
    const Words call = TakeCall(domain, rest);
    if (IsLost(domain, call)) {
      as_read.push_back(kPause);
      ++position;
      continue;
    }
    as_read.insert(as_read.end(), call.begin(), call.end());
    if (call.front() == kPause) continue;
    if (position < 0) {
      ++requested_before;
    } else if (position < std::ssize(plan.requests)) {
      requests.push_back(plan.requests[position]);
    }
    ++position;
  }
  if (as_read != plan.requested) return;
  plan.requested = WithoutLostTasks(domain, calls);
  plan.requested_before = requested_before;
  plan.requests = std::move(requests);
}

}  // namespace htn
