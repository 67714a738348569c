#include "planner/search/plan_parts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "absl/numeric/int128.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

// `current + (to - from)`, held within what the type allows.
Word Shift(Type type, Word current, Word from, Word to) {
  if (current == from) return to;
  if (type.kind == Kind::kInt) {
    using Limits = std::numeric_limits<Word>;
    const absl::int128 sum = absl::int128{current} + to - from;
    return static_cast<Word>(std::clamp<absl::int128>(sum, Limits::min(), Limits::max()));
  }
  const double sum = ToFloat(current) + (ToFloat(to) - ToFloat(from));
  if (!std::isfinite(sum)) return current;
  return FromFloat(type.kind == Kind::kProbability ? std::clamp(sum, 0.0, 1.0) : sum);
}

}  // namespace

bool IsFinished(const RunningPlan::Span& span, Progress progress) {
  if (span.begin >= span.end)
    return span.begin < progress.finished && span.end <= progress.finished;
  int step = std::max(span.begin, progress.finished);
  while (step < span.end && progress.Has(step)) ++step;
  return step >= span.end;
}

bool IsUnderWay(const RunningPlan::Span& span, Progress progress) {
  if (span.begin >= span.end || IsFinished(span, progress)) return false;
  if (span.begin < progress.finished) return true;
  if (span.begin == progress.finished && progress.next != Progress::Next::kWaiting) return true;
  const int last = progress.finished + static_cast<int>(std::bit_width(progress.early));
  for (int step = span.begin; step < span.end && step <= last; ++step) {
    if (progress.Has(step)) return true;
  }
  return false;
}

bool IsWithin(Progress progress, const RunningPlan& plan) {
  if (progress.finished < 0 || progress.finished > plan.step_count) return false;
  const bool is_between_steps = progress.next == Progress::Next::kWaiting && progress.early == 0;
  return is_between_steps ||
         static_cast<int>(std::bit_width(progress.early)) < plan.step_count - progress.finished;
}

Words AfterAborts(const Domain& domain, const RunningPlan& plan) {
  Words steps = plan.steps;
  for (int i = 0; i < plan.abort_steps; ++i) TakeCall(domain, steps);
  return steps;
}

PlannedWrite PlannedWrite::Take(const Domain& domain, Words& writes) {
  const std::size_t size = domain.variables[writes[2]].keys.size() + 2;
  const PlannedWrite write{writes[0], writes[1] != 0, writes.subspan(2, size), writes[2 + size],
                           writes[3 + size]};
  writes = writes.subspan(4 + size);
  return write;
}

void PlannedWrite::AppendTo(std::vector<Word>& writes) const {
  writes.push_back(step);
  writes.push_back(adds);
  for (const Word part : word) writes.push_back(part);
  writes.push_back(before);
  writes.push_back(after);
}

Word PlannedWrite::Redo(const Domain& domain, Word current) const {
  return adds ? Shift(domain.variables[variable()].type, current, before, after) : after;
}

Word PlannedWrite::Undo(const Domain& domain, Word current) const {
  if (adds) return Shift(domain.variables[variable()].type, current, after, before);
  return current == after ? before : current;
}

}  // namespace htn
