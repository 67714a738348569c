// A tick is checked whole, and then applied; each change that an agent's answers have read puts it
// on a list. Only a change of the world or of the objects goes through all the agents.
#include "planner/live/match.h"

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "planner/live/cooperation.h"
#include "planner/live/progress.h"
#include "planner/live/tick_check.h"
#include "planner/live/views.h"
#include "planner/machine/read_set.h"

namespace htn {
namespace {

// What an agent costs besides its search, in search steps.
constexpr std::int64_t kAgentSteps = 100;
// Replaced plans are kept for their memory, up to one for this many agents, unless they are large.
constexpr std::size_t kAgentsPerSpare = 16;
constexpr std::int64_t kMaxSpareBytes = 4096;

}  // namespace

class Match::State {
 public:
  State(const MatchOptions& options, AdmitSize admit)
      : options_(options),
        admit_(std::move(admit)),
        search_{.objective = options.objective, .budget = options.budget, .running = true} {}

  // A lone mutex would go straight back to the thread that runs slice after slice. Whoever waits
  // for this one holds the turnstile, and so is next.
  std::unique_lock<std::mutex> Lock() {
    const std::lock_guard turn(turnstile_);
    return std::unique_lock(mutex_);
  }

  absl::Status Start(const Tick& tick) {
    for (const Changes& changes : tick.changes) Prefetch(changes);
    absl::StatusOr<CheckedTick> checked = CheckTick(tick, cast_, bytes(), options_, admit_);
    if (!checked.ok()) return checked.status();
    effort_ = {};
    ++ticks_;
    Remove(tick.removed);
    for (std::size_t i = 0; i < tick.changes.size(); ++i) {
      if (checked->stages[i]) Replace(tick.changes[i].domain, std::move(checked->stages[i]));
    }
    for (const Changes& changes : tick.changes) Apply(changes, *checked);
    for (LiveAgent* agent : offered_) {
      std::unique_ptr<LiveAgent::Plan> plan = agent->TakeEarlierPlan();
      if (!plan) continue;
      Remeasure(*agent);
      if (spare_.size() < cast_.agents.size() / kAgentsPerSpare &&
          plan->bytes() <= kMaxSpareBytes) {
        spare_.push_back(std::move(plan));
      }
    }
    offered_.clear();
    if (options_.cooperative && unsettled()) BeginRound();
    return absl::OkStatus();
  }

  bool Advance(std::int64_t steps, Report report) {
    if (!round_.empty()) {
      if (!cooperation_.Advance(steps, InRound{*this, report})) return false;
    }
    while (round_.empty() && next_ < due_.size()) {
      if (steps <= 0) return false;
      if (next_ + 2 < due_.size()) {
        due_[next_ + 2]->PrefetchPlan();
        due_[next_ + 1]->PrefetchPlanParts();
      }
      LiveAgent& agent = *due_[next_];
      Planner& planner = agent.stage().planner();
      if (!searching_) planner.Start(agent.Ask(scratch_), search_);
      searching_ = !planner.Advance(steps);
      if (searching_) return false;
      Conclude(*due_[next_++], planner.result(), report);
      steps -= kAgentSteps + planner.result().search_steps + kTokenByteSteps * std::ssize(token_);
    }
    End();
    return true;
  }

  void Stop(Report report) {
    if (!round_.empty()) {
      cooperation_.Stop(InRound{*this, report});
      round_due_ = true;
    } else if (std::exchange(searching_, false) && next_ == 0) {
      Planner& planner = due_.front()->stage().planner();
      planner.Stop();
      Conclude(*due_[next_++], planner.result(), report);
    }
    End();
  }

  bool unsettled() const { return !due_.empty() || round_due_; }
  const Effort& effort() const { return effort_; }
  std::size_t agent_count() const { return cast_.agents.size(); }

  absl::Status CheckSize(std::int64_t more_bytes) const {
    return admit_({agent_count(), bytes() + more_bytes});
  }

  MatchView View() const {
    MatchView view{.cooperative = options_.cooperative,
                   .ticks = ticks_,
                   .agents = agent_count(),
                   .bytes = bytes()};
    for (const auto& [domain, stage] : cast_.stages) view.domains.push_back(domain);
    return view;
  }

  std::optional<AgentView> ViewAgent(AgentId id) const {
    const auto found = cast_.agents.find(id);
    if (found == cast_.agents.end()) return std::nullopt;
    AgentView view = found->second->View();
    view.objective = options_.objective;
    return view;
  }

  std::vector<AgentId> IdsFrom(AgentId first) const {
    std::vector<AgentId> ids;
    ids.reserve(agent_count());
    for (const auto& [id, agent] : cast_.agents) {
      if (id >= first) ids.push_back(id);
    }
    return ids;
  }

  std::vector<AgentView> Summarize(Words ids) const {
    std::vector<AgentView> views;
    for (const AgentId id : ids) {
      const auto found = cast_.agents.find(id);
      if (found != cast_.agents.end()) views.push_back(found->second->Summarize());
    }
    return views;
  }

 private:
  struct InRound {
    void operator()(std::size_t position, const Result& result) const {
      state.Conclude(*state.due_[position], result, report);
    }

    State& state;
    Report report;
  };

  std::int64_t bytes() const {
    std::int64_t sum = agent_bytes_ + kMaxSpareBytes * std::ssize(spare_) + cooperation_.bytes();
    for (const auto& [domain, stage] : cast_.stages) sum += stage->bytes();
    return sum;
  }

  void Remeasure(LiveAgent& agent) { agent_bytes_ += agent.Remeasure(); }

  void Prefetch(const Changes& changes) {
    const auto each = [&](auto use) {
      ForEachRecord(changes.facts, kFactsForm, use);
      ForEachRecord(changes.progress, kProgressForm, use);
      if (changes.program)
        ForEachRecord(changes.values, ValuesForm(DomainOf(*changes.program)), use);
    };
    each([&](AgentId id, Words) { cast_.agents.prefetch(id); });
    named_.clear();
    each([&](AgentId id, Words) {
      const auto found = cast_.agents.find(id);
      if (found != cast_.agents.end()) named_.emplace_back(found->second.get())->PrefetchSelf();
    });
    for (const LiveAgent* agent : named_) agent->PrefetchValues();
  }

  void Mark(LiveAgent& agent) {
    if (!std::exchange(agent.due, true)) due_.push_back(&agent);
  }

  void SortDue(std::size_t first) {
    std::ranges::sort(due_.begin() + first, due_.end(), {}, &LiveAgent::id);
  }

  // In the order of their ids, so that the hash table's own never shows.
  template <typename Affects>
  void MarkAll(Affects affects) {
    const std::size_t first = due_.size();
    for (const auto& [id, agent] : cast_.agents) {
      if (affects(*agent)) Mark(*agent);
    }
    SortDue(first);
  }

  void Remove(const std::vector<AgentId>& ids) {
    if (ids.empty()) return;
    std::vector<std::unique_ptr<LiveAgent>> gone;
    gone.reserve(ids.size());
    for (const AgentId id : ids) {
      gone.push_back(std::move(cast_.agents.extract(id).mapped()));
      agent_bytes_ -= gone.back()->measured_bytes();
    }
    spare_.resize(std::min(spare_.size(), cast_.agents.size() / kAgentsPerSpare));
    for (std::vector<LiveAgent*>* list : {&due_, &offered_, &supplied_}) {
      std::erase_if(*list, [&](LiveAgent* agent) { return !cast_.agents.contains(agent->id()); });
    }
    round_due_ = options_.cooperative;  // Others may be waiting for what they had reserved.
  }

  // No read set tells who loops over a type, so all of the domain's agents are looked at.
  void Replace(const std::string& domain, std::shared_ptr<Stage> fresh) {
    std::shared_ptr<Stage>& stage = cast_.stages[domain];
    MarkAll([&](LiveAgent& agent) {
      if (&agent.stage() != stage.get()) return false;
      agent.Renumber(*fresh);
      Remeasure(agent);
      return true;
    });
    stage = std::move(fresh);
  }

  void Apply(const Changes& changes, CheckedTick& checked) {
    Stage& stage = *cast_.stages.at(changes.domain);
    const auto each = [&](Words list, RecordForm form, auto matters) {
      ForEachRecord(list, form, [&](AgentId id, Words rest) {
        LiveAgent& agent = *cast_.agents.at(id);
        if (matters(agent, rest)) Mark(agent);
      });
    };
    ForEachRecord(changes.added, kAddedForm, [&](AgentId id, Words seed) {
      std::unique_ptr<LiveAgent>& agent = cast_.agents[id];
      if (!agent) agent = std::make_unique<LiveAgent>(id, stage);
      agent->Enter(stage, seed.front());
      Remeasure(*agent);
      Mark(*agent);
    });
    for (const Changes::Restored& restored : changes.restored) {
      auto plan = checked.restored.extract(restored.agent);
      LiveAgent& agent = *cast_.agents.at(restored.agent);
      if (plan) agent.Restore(std::move(plan.mapped()));
      Remeasure(agent);
      Mark(agent);
    }
    each(changes.tasks, kTasksForm, [&](LiveAgent& agent, Words rest) {
      const bool matters = agent.SetTasks(rest.subspan(2), rest[0] != 0);
      Remeasure(agent);
      return matters;
    });
    each(changes.values, ValuesForm(stage.domain()),
         [](LiveAgent& agent, Words values) { return agent.SetValues(values); });
    each(changes.facts, kFactsForm, [&](LiveAgent& agent, Words rest) {
      const bool had_sensed = agent.has_sensed();
      const bool matters = agent.SetFacts(rest.subspan(1));
      if (!had_sensed && agent.has_sensed()) supplied_.push_back(&agent);
      if (agent.has_facts()) Remeasure(agent);
      return matters;
    });
    each(changes.progress, kProgressForm, [](LiveAgent& agent, Words rest) {
      return agent.SetProgress(rest[0], ProgressOf(rest[1], rest[2], rest[3]));
    });
    if (const std::optional<ReadSet> changed = stage.ChangeWorld(changes.world)) {
      MarkAll([&](LiveAgent& agent) { return &agent.stage() == &stage && agent.Read(*changed); });
    }
  }

  void BeginRound() {
    round_due_ = false;
    MarkAll([](LiveAgent& agent) { return !agent.done(); });
    if (due_.empty()) return;
    SortDue(0);
    round_facts_.resize(due_.size());
    for (LiveAgent* agent : due_) round_.push_back(agent->Ask(round_facts_[round_.size()]));
    next_ = due_.size();
    cooperation_.Start(due_.front()->stage().planner(), round_, search_, /*hold_dropped=*/true);
  }

  void Conclude(LiveAgent& agent, const Result& result, Report report) {
    ++effort_.looked_at;
    ++effort_.outcomes[static_cast<int>(result.outcome)];
    effort_.search_steps += result.search_steps;
    agent.due = false;
    token_.clear();
    const LiveAgent::News news = agent.Hear(result, ticks_, spare_);
    if (news == LiveAgent::News::kNone) return;
    Remeasure(agent);
    if (news == LiveAgent::News::kOther) return report({agent.id(), 0, result});

    offered_.push_back(&agent);
    round_due_ = options_.cooperative;
    // A plan without steps is finished at once, and no report of progress will say so.
    if (result.outcome == Outcome::kFound && result.steps.empty()) finished_.push_back(&agent);
    if (options_.tokens) agent.stage().tokens().Write(agent.plan().running, token_);
    report({agent.id(), agent.plan().number, result, token_});
  }

  void End() {
    // Cooperative agents have their answers together, or they would ask for facts by turns for
    // ever.
    const bool waiting = options_.cooperative && std::ranges::any_of(due_, &LiveAgent::needs_facts);
    due_.erase(due_.begin(), due_.begin() + std::exchange(next_, 0));
    std::erase_if(supplied_, [&](LiveAgent* agent) {
      if (waiting || agent->due || agent->needs_facts()) return false;
      agent->ForgetSensed();
      Remeasure(*agent);
      return true;
    });
    for (LiveAgent* agent : finished_) Mark(*agent);
    finished_.clear();
    round_.clear();
    round_facts_.clear();
  }

  const MatchOptions options_;
  const AdmitSize admit_;
  const Options search_;

  std::mutex turnstile_;
  // The playing thread holds it to change what follows, and any other to read it.
  std::mutex mutex_;
  Cast cast_;
  Effort effort_;
  std::uint64_t ticks_ = 0;
  std::int64_t agent_bytes_ = 0;  // The sum of the agents' `measured_bytes`.

  std::vector<LiveAgent*> due_;  // To be looked at, from `next_`.
  std::size_t next_ = 0;
  bool searching_ = false;            // The planner is in the middle of agent `next_`.
  std::vector<LiveAgent*> offered_;   // Given a new plan in this tick.
  std::vector<LiveAgent*> finished_;  // Given one without steps.
  std::vector<LiveAgent*> supplied_;  // They hold sensed values.
  std::vector<std::unique_ptr<LiveAgent::Plan>> spare_;
  std::vector<Word> scratch_;
  std::vector<const LiveAgent*> named_;
  std::string token_;

  bool round_due_ = false;    // What the cooperative agents have reserved may have changed.
  std::vector<Agent> round_;  // For each of `due_`, while a round is under way.
  std::vector<std::vector<Word>> round_facts_;
  Cooperation cooperation_;
};

Match::Match(const MatchOptions& options, AdmitSize admit)
    : state_(std::make_unique<State>(options, std::move(admit))) {}
Match::~Match() = default;

absl::Status Match::Start(const Tick& tick) {
  const auto lock = state_->Lock();
  return state_->Start(tick);
}

bool Match::Advance(std::int64_t steps, Report report) {
  const auto lock = state_->Lock();
  return state_->Advance(steps, report);
}

void Match::Stop(Report report) {
  const auto lock = state_->Lock();
  state_->Stop(report);
}

bool Match::unsettled() const { return state_->unsettled(); }
const Match::Effort& Match::effort() const { return state_->effort(); }
std::size_t Match::agent_count() const { return state_->agent_count(); }

absl::Status Match::CheckSize(std::int64_t more_bytes) const {
  return state_->CheckSize(more_bytes);
}

MatchView Match::View() const {
  const auto lock = state_->Lock();
  return state_->View();
}

std::optional<AgentView> Match::ViewAgent(AgentId id) const {
  const auto lock = state_->Lock();
  return state_->ViewAgent(id);
}

// Ticks go on while the ids are sorted.
std::vector<AgentView> Match::ViewAgents(AgentId first, std::size_t count) const {
  std::vector<AgentId> lowest(count);
  std::unique_lock lock = state_->Lock();
  const std::vector<AgentId> ids = state_->IdsFrom(first);
  lock.unlock();
  lowest.erase(std::ranges::partial_sort_copy(ids, lowest).out, lowest.end());
  lock = state_->Lock();
  return state_->Summarize(lowest);
}

}  // namespace htn
