#include "planner/match/step_progress.h"

#include <algorithm>

#include "planner/model/lists.h"

namespace htn::match {
namespace {

using Next = Progress::Next;

// For a step after the first unfinished one.
std::uint64_t BitOf(Progress progress, int position) {
  return std::uint64_t{1} << (position - progress.finished - 1);
}

}  // namespace

Words StepAt(const Domain& domain, const RunningPlan& plan, int position) {
  Words steps = plan.steps;
  for (int step = 0; step < position; ++step) TakeCall(domain, steps);
  return TakeCall(domain, steps);
}

Positions ReadySteps(const RunningPlan& plan, Progress progress) {
  Positions ready;
  if (progress.has_ended() || progress.finished == plan.step_count) return ready;
  if (progress.next == Next::kWaiting) ready.push_back(progress.finished);
  Words waits = plan.waits;
  for (int step = 0; !waits.empty() && step <= progress.finished + Progress::kReach; ++step) {
    const Words own = waits.subspan(1, waits.front());
    waits = waits.subspan(1 + own.size());
    if (step > progress.finished && !progress.HasStarted(step) &&
        std::ranges::all_of(own, [&](Word earlier) { return progress.Has(earlier); })) {
      ready.push_back(step);
    }
  }
  return ready;
}

Progress AfterStart(Progress progress, int position) {
  if (position > progress.finished) {
    progress.under_way |= BitOf(progress, position);
  } else if (progress.next == Next::kWaiting) {
    progress.next = Next::kUnderWay;
  }
  return progress;
}

Progress AfterSuccess(Progress progress, int position) {
  if (position > progress.finished) {
    progress.early |= BitOf(progress, position);
    progress.under_way &= ~progress.early;
    return progress;
  }
  bool has_started = false;  // The step that is now the first unfinished one.
  for (bool is_finished = true; is_finished; ++progress.finished) {
    is_finished = (progress.early & 1) != 0;
    has_started = (progress.under_way & 1) != 0;
    progress.early >>= 1;
    progress.under_way >>= 1;
  }
  progress.next_is_untouched = progress.has_ended() && !has_started;
  if (!progress.has_ended()) progress.next = has_started ? Next::kUnderWay : Next::kWaiting;
  return progress;
}

Progress AfterEnd(Progress progress, int position, Next how) {
  progress = AfterStart(progress, position);
  progress.next_is_untouched = !progress.HasStarted(progress.finished);
  if (progress.next != Next::kFailed) progress.next = how;
  return progress;
}

}  // namespace htn::match
