#include "planner/search/resumption.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/search/plan_parts.h"

namespace htn {
namespace {

using Span = RunningPlan::Span;

void MergeWrites(const Domain& domain, const RunningPlan& paused, RunningPlan& next) {
  std::vector<PlannedWrite> merged;
  absl::flat_hash_map<PlannedWrite::Key, std::size_t> positions;
  for (Words rest = paused.writes; !rest.empty();) {
    const PlannedWrite write = PlannedWrite::Take(domain, rest);
    if (write.step >= 0 && write.step < paused.abort_steps) continue;
    const auto [position, is_new] = positions.try_emplace(write.key(), merged.size());
    if (is_new) {
      merged.push_back(write);
    } else {
      PlannedWrite& earlier = merged[position->second];
      earlier.adds &= write.adds;
      earlier.after = earlier.adds ? write.Redo(domain, earlier.after) : write.after;
    }
  }
  for (PlannedWrite& write : merged) {
    write.step = PlannedWrite::kBeforePause;
    write.AppendTo(next.writes);
  }
}

bool NeedsWatching(const Domain& domain, const RunningPlan::Decision& decision) {
  const Task& task = domain.task(decision.callee);
  return decision.span.end == Span::kAfterPause && !task.tree &&
         (decision.end > decision.aborts || !task.methods[decision.option].holds_while.empty());
}

void Place(Span& span, std::span<const Span> calls) {
  const std::int64_t last = static_cast<std::int64_t>(calls.size()) - 1 - span.outer_calls;
  if (span.end != Span::kAfterPause || last < 0 || span.outer_calls < 0) {
    span = {-1, 0};
  } else {
    span.begin = span.begin == Span::kAfterPause ? calls[last].begin : -1;
    span.end = calls[last].end;
  }
}

}  // namespace

void BeginResumption(const Domain& domain, const RunningPlan& paused, RunningPlan& next) {
  next.requested = paused.requested;
  next.script_hash = paused.script_hash;
  next.requested_before = paused.requested_before;
  next.requests = paused.requests;
  next.resumed = paused.tasks_left;
  next.first_decisions = paused.first_decisions;
  for (int i = 0; i < static_cast<int>(paused.decisions.size()); ++i) {
    RunningPlan::Decision decision = paused.decisions[i];
    if (i >= paused.first_decisions && !NeedsWatching(domain, decision)) continue;
    const int shift = static_cast<int>(next.words.size()) - decision.words;
    next.words.insert(next.words.end(), paused.words.begin() + decision.words,
                      paused.words.begin() + decision.end);
    for (int* offset : {&decision.words, &decision.aborts, &decision.end}) *offset += shift;
    next.decisions.push_back(decision);
  }
  next.resumed_decisions = static_cast<int>(next.decisions.size());
  MergeWrites(domain, paused, next);
}

void EndResumption(std::span<const Span> calls, RunningPlan& next) {
  for (Span& request : next.requests) Place(request, calls);
  for (int i = 0; i < next.resumed_decisions; ++i) Place(next.decisions[i].span, calls);
}

}  // namespace htn
