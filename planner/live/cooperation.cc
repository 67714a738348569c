#include "planner/live/cooperation.h"

#include <vector>

#include "planner/live/promises.h"
#include "planner/search/search.h"

namespace htn {

// Three passes over the agents:
//   1. Which running plans still apply, after the ones before them? Those are promised.
//   2. Has one of those a better choice, in the world that all the others promise?
//   3. The other agents plan.
class Cooperation::Round {
 public:
  void Start(Search& search, std::span<const Agent> agents, const Options& options,
             bool hold_dropped) {
    hold_dropped_ = hold_dropped;
    search_ = &search;
    agents_ = agents;
    options_ = options;
    options_.running = true;
    options_.review = Options::Review::kApplies;
    standings_.assign(agents.size(), Standing::kUnplanned);
    promises_.Begin(search, agents.size());
    agent_ = 0;
    searching_ = over_ = false;
  }

  bool Advance(std::int64_t steps, Report report) {
    while (searching_ || StartNext()) {
      if (steps <= 0 || !search_->Advance(steps)) return false;
      steps -= kStepsPerAgent + search_->result().search_steps;
      Settle(report);
    }
    End();
    return true;
  }

  void Stop(Report report) {
    if (over_) return;
    End();
    const Result kept{.outcome = Outcome::kKept, .reason = Reason::kStillRight};
    const Result unplanned{.outcome = Outcome::kBudgetExhausted,
                           .message = "the round ran out of time"};
    const bool judged = options_.review != Options::Review::kApplies;
    for (std::size_t i = 0; i < agents_.size(); ++i) {
      const bool unjudged = !judged && i >= agent_ && agents_[i].running != nullptr;
      if (standings_[i] != Standing::kReported) {
        report(i, standings_[i] == Standing::kApplies || unjudged ? kept : unplanned);
      }
    }
  }

  std::int64_t bytes() const { return promises_.bytes(); }

 private:
  enum class Standing : std::uint8_t { kUnplanned, kApplies, kReported };

  static constexpr std::int64_t kStepsPerAgent = 100;

  bool TakesPart(std::size_t agent) const {
    if (options_.review == Options::Review::kApplies) return agents_[agent].running != nullptr;
    const bool asks_best = options_.review == Options::Review::kIsBest;
    return standings_[agent] == (asks_best ? Standing::kApplies : Standing::kUnplanned);
  }

  bool StartNext() {
    while (!over_) {
      while (agent_ < agents_.size() && !TakesPart(agent_)) ++agent_;
      if (agent_ < agents_.size()) {
        promises_.Withdraw(agent_);
        search_->Start(agents_[agent_], options_);
        return searching_ = true;
      }
      if (options_.review == Options::Review::kReplace) break;
      const bool was_first = options_.review == Options::Review::kApplies;
      options_.review = was_first ? Options::Review::kIsBest : Options::Review::kReplace;
      agent_ = 0;
    }
    return false;
  }

  void Settle(Report report) {
    searching_ = false;
    const std::size_t index = agent_++;
    const Agent& agent = agents_[index];
    const Result& result = search_->result();
    const bool first_pass = options_.review == Options::Review::kApplies;
    if (first_pass && result.outcome == Outcome::kNoPlan) return HoldDropped(index);
    if (first_pass && result.outcome == Outcome::kKept && result.reason == Reason::kStillRight) {
      standings_[index] = Standing::kApplies;
    } else {
      standings_[index] = Standing::kReported;
      report(index, result);
    }
    if (result.running != nullptr) {
      promises_.Add(index, *result.running, {});
      HoldDropped(index);
    } else if (agent.running != nullptr && IsWithin(agent.progress, *agent.running)) {
      promises_.Add(index, *agent.running, agent.progress);
    }
  }

  void HoldDropped(std::size_t index) {
    const Agent& agent = agents_[index];
    if (hold_dropped_ && agent.running != nullptr)
      promises_.Hold(index, *agent.running, agent.progress);
  }

  void End() {
    promises_.End();
    searching_ = false;
    over_ = true;
  }

  Search* search_ = nullptr;
  std::span<const Agent> agents_;
  Options options_;  // `review` says which pass this is.
  std::vector<Standing> standings_;
  Promises promises_;
  std::size_t agent_ = 0;
  bool searching_ = false;
  bool over_ = true;
  bool hold_dropped_ = false;
};

Cooperation::Cooperation() : round_(std::make_unique<Round>()) {}
Cooperation::~Cooperation() = default;

void Cooperation::Start(Planner& planner, std::span<const Agent> agents, const Options& options,
                        bool hold_dropped) {
  round_->Start(*planner.search_, agents, options, hold_dropped);
}

bool Cooperation::Advance(std::int64_t steps, Report report) {
  return round_->Advance(steps, report);
}

void Cooperation::Stop(Report report) { round_->Stop(report); }
std::int64_t Cooperation::bytes() const { return round_->bytes(); }

}  // namespace htn
