// Keeps the plans of a match's agents right. It knows who has to be looked at, and shares the
// search steps out so that no agent's long search holds the others up.
//
// Agents who have nothing to do until they are looked at go first, and those whose searches have
// been long go last. Each agent that is due first has its guard run, if it has one. If that does
// not settle the matter it has a short try in the world as it is, which nearly always does. A
// search that needs more waits in a lane. There it runs, a slice at a time, on a copy of the world
// and the agent, and whatever changes meanwhile gets the agent another look afterwards.
//
// The slow queue and the lanes take their oldest and their newest agent by turns. So none waits for
// ever, and one that comes after a crowd of runaways does not wait for them all.
//
//   replanner.cc         the queues, the short tries and the lanes
//   replanner_guards.cc  the guards
//   replanner_round.cc   a pass over agents who cooperate or compete for holds
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <queue>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/functional/function_ref.h"
#include "planner/live/crew.h"
#include "planner/live/holds.h"
#include "planner/live/live_agent.h"
#include "planner/live/long_search.h"
#include "planner/live/round.h"
#include "planner/live/views.h"

namespace htn {

class Replanner {
 public:
  // Gets the answers that are news, and must not call the replanner but for `Restart`.
  using Report = absl::FunctionRef<void(LiveAgent&, LiveAgent::News, const Result&)>;

  static constexpr std::int64_t kUnlimited = Search::kNoLimit;
  static constexpr std::int64_t kUsualTickSteps = 1'000'000;

  // If `spare` is given, new plans are offers; see `LiveAgent::Hear`.
  explicit Replanner(const MatchOptions& options,
                     std::vector<std::unique_ptr<LiveAgent::Plan>>* spare = nullptr);

  void SetHelpers(HelperThreads helpers) { crew_.SetHelpers(std::move(helpers)); }

  // These are for between passes. Worlds and agents must last until they are taken out.
  void AddWorld(DomainWorld& world);
  // Takes the old world's facts and agents to the one that replaces it.
  void ReplaceWorld(DomainWorld& old, DomainWorld& fresh);
  void Add(LiveAgent& agent);
  void Remove(std::span<LiveAgent* const> agents);
  // Something that the agent read has changed.
  void Mark(LiveAgent& agent) {
    const LiveAgent::Schedule& schedule = agent.schedule;
    if (schedule.queue != Queue::kNone || schedule.resting) return;
    Enqueue(agent,
            schedule.last_lane == LiveAgent::Schedule::kNoLane ? Queue::kUsual : Queue::kSlow);
  }
  // Its tasks, bars, plan or progress have changed, so a long search for it is of no more use.
  // Where it is to have another plan, call this before that too.
  void Restart(LiveAgent& agent);
  // Likewise for other tasks, of which its earlier searches say nothing.
  void Reorder(LiveAgent& agent);
  // If it is due, it is looked at before those who can go on meanwhile.
  void Hurry(LiveAgent& agent);
  // Its plan or progress has changed: starts the cooldowns and notes the holds that this concerns.
  // `Restart` does this too.
  void Track(LiveAgent& agent);
  // Moves the game's clock on, and marks the agents for whom a cooldown is over.
  void SetTime(Time now);
  std::optional<Time> next_alarm() const {
    return alarms_.empty() ? std::nullopt : std::optional(alarms_.top().first);
  }
  // Brings the worlds' held entries up to date. `Wake` does this too.
  void UpdateHolds();
  const Holds& holds() const { return holds_; }
  // Marks the agents that changes to the worlds concern.
  void Wake();

  // Starts a tick, which may spend about this many search steps on all its passes and long
  // searches.
  void BeginTick(std::int64_t steps);
  // A pass looks at the agents that are due, as far as the tick's steps go, and at each at most
  // once. See `Tick::lockstep`.
  void BeginPass(bool lockstep);
  // Both run for about `steps`. They return true once the pass is over, or no long search is left.
  bool AdvancePass(std::int64_t steps, Report report);
  bool AdvanceLongSearches(std::int64_t steps, Report report);
  // Ends the pass now. The agents without an answer stay due.
  void EndPass(Report report);
  // Ends a long search that is under way as out of budget.
  void StopLongSearch(Report report);

  // Whether a long search for the agent is under way or waiting, and is not taken for a runaway.
  static bool IsThinking(const LiveAgent& agent) {
    const std::int8_t lane = agent.schedule.last_lane;
    return agent.schedule.is_pending() && lane >= 0 && lane + 1 < std::ssize(kLaneSteps);
  }
  bool has_due_agents() const {
    return std::ranges::any_of(queues_, [](const auto& queue) { return !queue.empty(); });
  }
  bool has_long_searches() const;
  std::int64_t steps_left() const { return steps_left_; }
  const TickEffort& effort() const { return effort_; }
  std::uint64_t ticks() const { return ticks_; }
  std::int64_t bytes() const;
  const absl::btree_map<AgentId, LiveAgent*>& agents() const { return agents_; }

 private:
  using Queue = LiveAgent::Schedule::Queue;
  using Entry = std::deque<LiveAgent*>::iterator;

  static constexpr std::array kQueues = {Queue::kUrgent, Queue::kUsual, Queue::kSlow};
  // What an agent costs besides its search.
  static constexpr std::int64_t kAgentSteps = 100;

  // A search that takes more steps than its lane allows moves on to the next.
  static constexpr std::array<std::int64_t, 3> kLaneSteps = {1 << 18, 1 << 21, kUnlimited};

  struct Lane {
    bool is_busy() const { return agent != nullptr || !waiting.empty(); }

    std::deque<LiveAgent*> waiting;
    bool takes_newest = false;   // Next time.
    LiveAgent* agent = nullptr;  // Whose search is under way.
    std::unique_ptr<LongSearch> search;
  };

  // An agent's part in a round. Its answer takes effect when the round ends.
  struct Seat {
    enum class State : std::uint8_t { kUnsearched, kSearched, kAnswered, kPutOff };

    LiveAgent* agent = nullptr;
    State state = State::kUnsearched;
    Queue queue = Queue::kUsual;  // That it came from.
    std::int64_t steps = 0;
    ReadSet reads;
    Result result;
    std::unique_ptr<RunningPlan> plan;  // These three hold what `result` points to.
    std::string message;
    std::vector<Word> missing;
  };

  // What some guards came to.
  struct Tally {
    std::int64_t guards = 0;
    std::int64_t search_steps = 0;
    std::size_t kept = 0;  // These two passed.
    std::size_t stalled = 0;
  };

  std::deque<LiveAgent*>& QueueOf(Queue queue) { return queues_[static_cast<int>(queue)]; }
  void Enqueue(LiveAgent& agent, Queue queue) {
    if (agent.schedule.Join(queue)) QueueOf(queue).push_back(&agent);
  }
  void NoteDomain(const DomainWorld& world);
  std::int64_t StepsOfTry(const LiveAgent& agent, bool may_try_long) const;
  std::int64_t StepsKeptFrom(Queue queue) const;
  bool MustWait(Queue queue) const;
  void Wake(const DomainWorld& world, bool has_removals, const ChangeSet& changes);
  const LiveAgent& PeekDue(Queue queue);
  LiveAgent* TakeDue(Queue queue);
  const Result* Try(LiveAgent& agent, Options::Review review, bool may_try_long);
  void Spend(std::int64_t steps);
  void Conclude(LiveAgent& agent, const Result& result, Report report);
  void LeaveLane(LiveAgent& agent);
  void MoveOn(std::size_t index);
  void StartLongSearch(Lane& lane);
  void AdvanceLane(std::size_t index, std::int64_t steps, Report report);
  void EndLongSearch(Lane& lane, Report report);

  // replanner_guards.cc
  std::int64_t StepsOfCrew(std::int64_t steps) const {
    return std::min(steps, kUnlimited / crew_.size()) * crew_.size();
  }
  std::pair<std::size_t, std::size_t> RunGuards(Queue queue, std::size_t first, std::size_t most,
                                                std::int64_t steps);
  Tally RunPart(Queue queue, Entry entry, const Entry& end, std::int64_t steps,
                std::span<Search* const> searches) const;
  bool SettleBystanders(std::int64_t steps);
  const Result* TryGuard(LiveAgent& agent);
  bool PassesGuard(const LiveAgent& agent, Search& search, Tally& tally) const;
  void Spend(const Tally& tally);

  // replanner_round.cc
  std::size_t StageOf(const LiveAgent& agent) const;
  void NotePromises(const LiveAgent& agent);
  void ListMembers(const LiveAgent* left_out);
  bool has_rounds() const { return cooperative_ || has_holds_; }
  void BeginRound();
  bool Wants(std::size_t member);
  bool AdvanceRound(std::int64_t steps);
  void EndRound(Report report);
  void Record(Seat& seat, const Result& result);

  const bool may_cooperate_;
  bool cooperative_ = false;  // And some domain's plans can matter to other agents.
  const bool is_for_runner_;
  Options options_;
  std::vector<std::unique_ptr<LiveAgent::Plan>>* const spare_;

  absl::btree_map<AgentId, LiveAgent*> agents_;
  std::vector<std::uint64_t> removals_seen_;  // For each of the round's stages.
  // An entry counts only while the agent's `Schedule::queue` agrees with it.
  std::array<std::deque<LiveAgent*>, kQueues.size()> queues_;
  std::array<Lane, kLaneSteps.size()> lanes_;

  Holds holds_;
  bool has_holds_ = false;  // In any of the domains.
  Time now_{0};
  using Alarm = std::pair<Time, AgentId>;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;

  std::uint64_t ticks_ = 0;
  TickEffort effort_;
  std::int64_t tick_steps_ = 0;
  std::int64_t steps_left_ = 0;
  std::int64_t waste_left_ = 0;  // For long tries that come to nothing.
  std::int64_t slow_waste_ = 0;  // On the slow queue's tries that have come to nothing.
  bool has_tried_ = false;       // In this tick.

  bool slow_takes_newest_ = false;
  bool in_pass_ = false;
  bool lockstep_ = false;
  Queue pass_queue_ = Queue::kNone;
  std::array<std::size_t, kQueues.size()> pass_entries_{};  // That the pass has yet to take.

  Crew crew_;
  std::vector<Tally> tallies_;
  Result guarded_{.outcome = Outcome::kKept, .reason = Reason::kStillRight};
  std::int64_t usual_guard_steps_ = 100;

  bool in_round_ = false;
  std::size_t next_bystander_ = 0;  // In the usual queue, until the round begins.
  std::int64_t kept_for_round_ = 0;
  Round round_;
  std::vector<LiveAgent*> members_;
  std::vector<int> seat_numbers_;  // For each member; -1 while it has not been searched for.
  std::vector<Seat> seats_;
  std::int64_t answer_bytes_ = 0;  // That they hold.
  std::int64_t unclaimed_steps_ = 0;
  std::int64_t round_steps_ = 0;
  int dry_rounds_ = 0;          // In a row.
  std::int64_t dry_steps_ = 0;  // That those have taken.

  std::vector<Word> scratch_;
};

}  // namespace htn
