// The parts of `LiveAgent` that copy it into an `AgentView`.
#include <vector>

#include "planner/live/live_agent.h"
#include "planner/live/views.h"
#include "planner/model/spelling.h"
#include "planner/search/plan_parts.h"

namespace htn {
namespace {

// Appends whole records, whose sizes follow from their first words, until `most` words are reached.
// Returns whether that left any out.
template <typename SizeOf>
bool CopyRecords(Words records, std::size_t most, SizeOf size_of, std::vector<Word>& out) {
  std::size_t size = records.size() <= most ? records.size() : 0;
  while (size < records.size() && size < most) size += size_of(records[size]);
  out.insert(out.end(), records.begin(), records.begin() + static_cast<std::ptrdiff_t>(size));
  return size < records.size();
}

bool CopyCalls(const Domain& domain, Words calls, std::size_t most, std::vector<Word>& out) {
  const auto size_of = [&](Word callee) { return CallSize(domain, callee); };
  return CopyRecords(calls, most, size_of, out);
}

bool CopyFacts(const Domain& domain, Words facts, std::vector<Word>& out) {
  const auto size_of = [&](Word variable) { return FactSize(domain.variables[variable]); };
  return CopyRecords(facts, AgentView::kMaxWords, size_of, out);
}

}  // namespace

AgentView LiveAgent::Summarize() const {
  const Domain& domain = world_->domain();
  const RunningPlan& running = plan_->running;
  AgentView view{.id = id_,
                 .program = world_->program(),
                 .objects = world_->CopyObjects(),
                 .outcome = outcome_,
                 .plan = plan_->number,
                 .reason = plan_->reason,
                 .planned_at = plan_->tick,
                 .step_count = running.step_count,
                 .progress = plan_->progress};
  view.more_calls = CopyCalls(domain, calls_, AgentView::kMaxSummaryWords, view.calls);
  Words left = running.steps;
  for (int step = 0; step < plan_->progress.finished; ++step) TakeCall(domain, left);
  CopyCalls(domain, left, 1, view.next_step);
  return view;
}

AgentView LiveAgent::View() const {
  const Domain& domain = world_->domain();
  const RunningPlan& running = plan_->running;
  AgentView view = Summarize();
  view.version = world_->version();
  if (message_) view.message = *message_;
  view.seed = seed_;
  view.repeat = repeat_;
  view.values.assign(values_.begin(), values_.begin() + std::ssize(domain.default_values));
  view.abort_steps = running.abort_steps;
  view.calls.clear();
  view.more_calls = CopyCalls(domain, calls_, AgentView::kMaxWords, view.calls);
  view.truncated |= CopyCalls(domain, running.steps, AgentView::kMaxWords, view.steps);
  view.truncated |= CopyCalls(domain, running.tasks_left, AgentView::kMaxWords, view.tasks_left);
  for (const Words facts : {FactsOf(tables_), FactsOf(sensed_)}) {
    view.truncated |= CopyFacts(domain, facts, view.facts);
  }
  view.truncated |= !world_->AppendFacts(view.facts, AgentView::kMaxWords);
  return view;
}

}  // namespace htn
