// A tick is checked whole, and then applied. The `Replanner` does the rest.
#include "planner/live/stream_match.h"

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "planner/base/hash128.h"
#include "planner/live/replanner.h"
#include "planner/live/tick_check.h"

namespace htn {
namespace {

// Replaced plans are kept for their memory, up to one for this many agents, unless they are large.
constexpr std::size_t kAgentsPerSpare = 16;
constexpr std::int64_t kMaxSpareBytes = 4096;
constexpr std::int64_t kLeastRoundSteps = 1000;

}  // namespace

class StreamMatch::State {
 public:
  State(const MatchOptions& options, AdmitSize admit)
      : options_(options), admit_(std::move(admit)) {}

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
    if (tick.reset) Reset();
    replanner_->SetTime(tick.time);
    Remove(tick.removed);
    for (std::size_t i = 0; i < tick.changes.size(); ++i) {
      ChangeObjects(tick.changes[i], std::move(checked->worlds[i]));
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
    lockstep_ = tick.lockstep;
    long_steps_.reset();
    replanner_->BeginTick(tick_steps_);
    replanner_->BeginPass(lockstep_);
    return absl::OkStatus();
  }

  bool Advance(std::int64_t steps, Report report, HelperThreads helpers) {
    replanner_->SetHelpers(std::move(helpers));
    const Reporter reporter{*this, report};
    if (!long_steps_) {
      const std::int64_t before = replanner_->steps_left();
      if (!replanner_->AdvancePass(steps, reporter)) return false;
      steps -= before - replanner_->steps_left();
      tick_steps_ = 2 * std::min(tick_steps_, Replanner::kUnlimited / 2);
      looked_at_in_pass_ = effort().looked_at;
      replanner_->Wake();
      const bool waits_for_others = lockstep_ && replanner_->has_due_agents();
      long_steps_ = !options_.runner   ? Replanner::kUnlimited
                    : waits_for_others ? 0
                                       : Replanner::kUsualTickSteps;
    }
    steps = std::clamp<std::int64_t>(steps, 0, *long_steps_);
    *long_steps_ -= steps;
    if (!replanner_->AdvanceLongSearches(steps, reporter) && *long_steps_ > 0) return false;
    was_stopped_ = false;
    End();
    return true;
  }

  void Stop(Report report) {
    const Reporter reporter{*this, report};
    if (options_.cooperative && !long_steps_) {
      tick_steps_ = std::max((tick_steps_ - replanner_->steps_left()) / 2, kLeastRoundSteps);
    }
    replanner_->EndPass(reporter);
    const bool is_stuck = long_steps_ && effort().looked_at == looked_at_in_pass_;
    const bool is_out = is_stuck && (was_stopped_ || looked_at_in_pass_ == 0);
    if (is_out) replanner_->StopLongSearch(reporter);
    was_stopped_ = long_steps_ && !is_out;
    End();
  }

  bool unsettled() const { return replanner_->has_due_agents() || replanner_->has_long_searches(); }
  std::optional<Time> wake_at() const { return replanner_->next_alarm(); }
  const TickEffort& effort() const { return replanner_->effort(); }
  std::size_t agent_count() const { return cast_.agents.size(); }

  absl::Status CheckSize(std::int64_t more_bytes) const {
    return admit_({agent_count(), bytes() + more_bytes});
  }

  MatchView View() const {
    MatchView view{.cooperative = options_.cooperative,
                   .ticks = replanner_->ticks(),
                   .agents = agent_count(),
                   .bytes = bytes()};
    for (const auto& [domain, world] : cast_.worlds) view.domains.push_back(domain);
    return view;
  }

  std::optional<AgentView> ViewAgent(AgentId id) const {
    const auto found = cast_.agents.find(id);
    if (found == cast_.agents.end()) return std::nullopt;
    AgentView view = found->second->View();
    view.objective = options_.objective;
    return view;
  }

  std::vector<AgentView> ViewAgents(AgentId first, std::size_t count) const {
    std::vector<AgentView> views;
    const auto& agents = replanner_->agents();
    for (auto next = agents.lower_bound(first); next != agents.end() && views.size() < count;
         ++next) {
      views.push_back(next->second->Summarize());
    }
    return views;
  }

 private:
  struct Reporter {
    void operator()(LiveAgent& agent, LiveAgent::News news, const Result& result) const {
      state.Tell(agent, news, result, report);
    }

    State& state;
    Report report;
  };

  std::int64_t bytes() const {
    std::int64_t sum = agent_bytes_ + kMaxSpareBytes * std::ssize(spare_) + replanner_->bytes();
    for (const auto& [domain, world] : cast_.worlds) sum += world->bytes();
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

  void Reset() {
    replanner_.emplace(options_, &spare_);
    offered_.clear();
    supplied_.clear();
    cast_ = {};
    agent_bytes_ = 0;
  }

  void Remove(const std::vector<AgentId>& ids) {
    if (ids.empty()) return;
    std::vector<std::unique_ptr<LiveAgent>> owned;
    std::vector<LiveAgent*> gone;
    for (const AgentId id : ids) {
      gone.push_back(owned.emplace_back(std::move(cast_.agents.extract(id).mapped())).get());
      agent_bytes_ -= gone.back()->measured_bytes();
    }
    replanner_->Remove(gone);
    spare_.resize(std::min(spare_.size(), cast_.agents.size() / kAgentsPerSpare));
    for (std::vector<LiveAgent*>* list : {&offered_, &supplied_}) {
      std::erase_if(*list, [&](LiveAgent* agent) { return !cast_.agents.contains(agent->id()); });
    }
  }

  void ChangeObjects(const Changes& changes, std::unique_ptr<DomainWorld> fresh) {
    std::unique_ptr<DomainWorld>& world = cast_.worlds[changes.domain];
    for (const auto& [number, id] : changes.edits) {
      id.empty() ? world->Remove(number) : world->Add(number, id);
    }
    if (!fresh) return;
    if (world) {
      replanner_->ReplaceWorld(*world, *fresh);
      for (const auto& [id, agent] : replanner_->agents()) Remeasure(*agent);
    } else {
      replanner_->AddWorld(*fresh);
    }
    world = std::move(fresh);
  }

  void Add(AgentId id, DomainWorld& world, std::uint64_t seed) {
    if (seed == 0 && !options_.runner) seed = Hash128{}.Then(id).low;
    std::unique_ptr<LiveAgent>& agent = cast_.agents[id];
    if (agent) {
      replanner_->Restart(*agent);
      agent->Enter(world, seed);
      replanner_->Restart(*agent);
    } else {
      agent = std::make_unique<LiveAgent>(id, world, seed);
      replanner_->Add(*agent);
    }
    Remeasure(*agent);
  }

  void Restore(const Changes& changes, DomainWorld& world, CheckedTick& checked) {
    for (const Changes::Restored& restored : changes.restored) {
      auto& [plan, source] = checked.restored.at(restored.agent);
      if (source != &restored) continue;
      // The check read it without the objects that the edits have brought.
      if (!changes.edits.empty() && plan.number != 0) {
        plan.running = world.tokens().Read(restored.token).value_or(std::move(plan.running));
      }
      LiveAgent& agent = *cast_.agents.at(restored.agent);
      replanner_->Restart(agent);
      agent.Restore(std::move(plan));
      replanner_->Restart(agent);
      Remeasure(agent);
    }
  }

  void Apply(const Changes& changes, CheckedTick& checked) {
    DomainWorld& world = *cast_.worlds.at(changes.domain);
    const auto each = [&](Words list, RecordForm form, auto apply) {
      ForEachRecord(list, form, [&](AgentId id, Words rest) { apply(*cast_.agents.at(id), rest); });
    };
    for (const FactView fact : FactList(world.domain(), changes.world)) world.Set(fact.words);
    ForEachRecord(changes.added, kAddedForm,
                  [&](AgentId id, Words seed) { Add(id, world, seed.front()); });
    Restore(changes, world, checked);
    each(changes.values, ValuesForm(world.domain()), [&](LiveAgent& agent, Words values) {
      if (agent.SetValues(values)) replanner_->Mark(agent);
    });
    each(changes.facts, kFactsForm, [&](LiveAgent& agent, Words rest) {
      const bool had_passing = agent.has_passing_facts();
      for (const FactView fact : FactList(world.domain(), rest.subspan(1))) {
        if (agent.SetFact(fact.words) == LiveAgent::Change::kMatters) replanner_->Mark(agent);
      }
      if (!had_passing && agent.has_passing_facts()) supplied_.push_back(&agent);
      if (agent.has_facts()) Remeasure(agent);
    });
    each(changes.sensed, kFactsForm, [&](LiveAgent& agent, Words rest) {
      if (agent.ReplaceSensed(rest.subspan(1))) replanner_->Mark(agent);
      Remeasure(agent);
    });
    each(changes.bars, kFactsForm, [&](LiveAgent& agent, Words rest) {
      if (agent.SetBars(rest.subspan(1))) replanner_->Restart(agent);
      Remeasure(agent);
    });
    const ProgressReader progress(changes);
    each(changes.progress, kProgressForm, [&](LiveAgent& agent, Words rest) {
      if (rest[0] != agent.plan().number) replanner_->Restart(agent);
      if (agent.SetProgress(rest[0], progress.Read(agent.id(), rest)) || agent.schedule.resting) {
        replanner_->Restart(agent);
      }
    });
    each(changes.tasks, kTasksForm, [&](LiveAgent& agent, Words rest) {
      const bool again =
          (rest[0] & Changes::kAgain) != 0 ||
          (!options_.runner && agent.IsDone() && !checked.restored.contains(agent.id()));
      if (agent.SetTasks(rest.subspan(2), (rest[0] & Changes::kRepeats) != 0, again)) {
        replanner_->Reorder(agent);
      }
      Remeasure(agent);
    });
  }

  void Tell(LiveAgent& agent, LiveAgent::News news, const Result& result, Report report) {
    Remeasure(agent);
    if (news == LiveAgent::News::kOther) return report({agent.id(), 0, result});
    offered_.push_back(&agent);
    token_.clear();
    if (options_.tokens) agent.world().tokens().Write(agent.plan().running, token_);
    report({agent.id(), agent.plan().number, result, token_});
  }

  void End() {
    replanner_->Wake();
    // Cooperative agents have their answers together, or they would ask for facts by turns for
    // ever.
    const bool waiting =
        options_.cooperative && !supplied_.empty() &&
        (unsettled() || std::ranges::any_of(replanner_->agents(), [](const auto& entry) {
           return entry.second->needs_facts();
         }));
    std::erase_if(supplied_, [&](LiveAgent* agent) {
      if (!agent->has_passing_facts()) return true;
      if (waiting || agent->schedule.is_pending() || agent->needs_facts()) return false;
      agent->ForgetSensed();
      Remeasure(*agent);
      return true;
    });
    for (LiveAgent* agent : offered_) {
      if (agent->schedule.resting && !options_.runner) replanner_->Restart(*agent);
    }
  }

  const MatchOptions options_;
  const AdmitSize admit_;

  std::mutex turnstile_;
  // The playing thread holds it to change what follows, and any other to read it.
  std::mutex mutex_;
  Cast cast_;
  std::int64_t agent_bytes_ = 0;  // The sum of the agents' `measured_bytes`.
  std::vector<std::unique_ptr<LiveAgent::Plan>> spare_;
  std::optional<Replanner> replanner_{std::in_place, options_, &spare_};

  // A round gives most of its answers at its end, so rounds that are all stopped would starve some
  // agents. After one is stopped, the next takes on half as much, and that grows again from there.
  std::int64_t tick_steps_ = Replanner::kUnlimited;
  bool lockstep_ = false;
  std::optional<std::int64_t> long_steps_;  // Left for long searches, once the pass is over.
  std::size_t looked_at_in_pass_ = 0;
  bool was_stopped_ = false;          // The last tick ran out of time in its long searches.
  std::vector<LiveAgent*> offered_;   // Given a new plan in this tick.
  std::vector<LiveAgent*> supplied_;  // They hold sensed values until they have their answers.
  std::vector<const LiveAgent*> named_;
  std::string token_;
};

StreamMatch::StreamMatch(const MatchOptions& options, AdmitSize admit)
    : state_(std::make_unique<State>(options, std::move(admit))) {}
StreamMatch::~StreamMatch() = default;

absl::Status StreamMatch::Start(const Tick& tick) {
  const auto lock = state_->Lock();
  return state_->Start(tick);
}

bool StreamMatch::Advance(std::int64_t steps, Report report, HelperThreads helpers) {
  const auto lock = state_->Lock();
  return state_->Advance(steps, report, std::move(helpers));
}

void StreamMatch::Stop(Report report) {
  const auto lock = state_->Lock();
  state_->Stop(report);
}

bool StreamMatch::unsettled() const { return state_->unsettled(); }
std::optional<std::chrono::nanoseconds> StreamMatch::wake_at() const { return state_->wake_at(); }
const TickEffort& StreamMatch::effort() const { return state_->effort(); }
std::size_t StreamMatch::agent_count() const { return state_->agent_count(); }

absl::Status StreamMatch::CheckSize(std::int64_t more_bytes) const {
  return state_->CheckSize(more_bytes);
}

MatchView StreamMatch::View() const {
  const auto lock = state_->Lock();
  return state_->View();
}

std::optional<AgentView> StreamMatch::ViewAgent(AgentId id) const {
  const auto lock = state_->Lock();
  return state_->ViewAgent(id);
}

std::vector<AgentView> StreamMatch::ViewAgents(AgentId first, std::size_t count) const {
  const auto lock = state_->Lock();
  return state_->ViewAgents(first, count);
}

}  // namespace htn
