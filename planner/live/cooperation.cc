#include "planner/live/cooperation.h"

#include "planner/search/search.h"

namespace htn {
namespace {

constexpr std::int64_t kStepsPerAgent = 100;

}  // namespace

void Cooperation::Start(Planner& planner, std::span<const Agent> agents, const Options& options,
                        bool has_only_holds) {
  round_.has_only_holds = has_only_holds;
  search_ = planner.search_.get();
  agents_ = agents;
  options_ = options;
  options_.running = true;
  promises_ = std::make_unique<Promises>(*search_);
  round_.stages = {{promises_.get()}};
  round_.members.clear();
  for (const Agent& agent : agents) round_.members.push_back({0, agent.running, agent.progress});
  round_.Begin(/*hold_dropped=*/false);
  searching_ = false;
}

bool Cooperation::StartNext() {
  const std::optional<Round::Turn> turn = round_.Next([](std::size_t) { return true; });
  if (!turn) return false;
  agent_ = turn->member;
  options_.review = turn->review;
  search_->Start(agents_[agent_], options_);
  return searching_ = true;
}

bool Cooperation::Advance(std::int64_t steps, Report report) {
  if (!promises_) return true;
  while (searching_ || StartNext()) {
    if (steps <= 0 || !search_->Advance(steps)) return false;
    searching_ = false;
    const Result& result = search_->result();
    steps -= kStepsPerAgent + result.search_steps;
    if (round_.Settle(result, result.running)) report(agent_, result);
  }
  Stop(report);
  return true;
}

void Cooperation::Stop(Report report) {
  if (!promises_) return;
  const Result kept{.outcome = Outcome::kKept, .reason = Reason::kStillRight};
  const Result unplanned{.outcome = Outcome::kBudgetExhausted,
                         .message = "the round ran out of time"};
  for (std::size_t i = 0; i < agents_.size(); ++i) {
    if (round_.members[i].standing == Round::Member::Standing::kSettled) continue;
    report(i, round_.MayApply(i) ? kept : unplanned);
  }
  round_.End();
  promises_.reset();
}

}  // namespace htn
