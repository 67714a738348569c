#include "planner/live/replanner.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace htn {
namespace {

using Schedule = LiveAgent::Schedule;

// Or twice what the agent has needed before, if that is more.
constexpr std::int64_t kShortTry = 4096;
// A short try goes on up to this, unless too many of those have come to nothing in the tick. Then
// it is put off until all others have had theirs.
constexpr std::int64_t kLongTry = 65'536;
constexpr std::int64_t kMostWaste = 250'000;
// The slow queue and the lanes are each sure of one such part of a tick's steps, and the usual
// queue of two.
constexpr std::int64_t kParts = 8;
constexpr std::size_t kNodesOfShortPlan = 32;
constexpr int kAgentsAhead = 16;  // Whose memory a loop over all starts to fetch.

LiveAgent* TakeByTurns(std::deque<LiveAgent*>& agents, bool& takes_newest) {
  LiveAgent* const agent = takes_newest ? agents.back() : agents.front();
  takes_newest ? agents.pop_back() : agents.pop_front();
  takes_newest = !takes_newest;
  return agent;
}

void NotePeak(Schedule& schedule, const Result& result) {
  if (result.outcome != Outcome::kBudgetExhausted && result.search_steps > schedule.peak) {
    schedule.peak = static_cast<int>(std::min(result.search_steps, kLongTry));
  }
}

}  // namespace

Replanner::Replanner(const MatchOptions& options,
                     std::vector<std::unique_ptr<LiveAgent::Plan>>* spare)
    : may_cooperate_(options.cooperative),
      is_for_runner_(options.runner),
      options_{.objective = options.objective,
               .budget = options.budget,
               .running = true,
               .first_step_needs_while = options.runner},
      spare_(spare) {}

void Replanner::NoteDomain(const DomainWorld& world) {
  const Analysis& analysis = world.program()->analysis();
  has_holds_ |= analysis.has_holds;
  cooperative_ |= may_cooperate_ && (has_holds_ || analysis.writes_world);
  round_.has_only_holds = !cooperative_;
}

void Replanner::AddWorld(DomainWorld& world) {
  round_.stages.push_back({&world.promises(), &world});
  removals_seen_.push_back(world.removals());
  holds_.worlds.push_back(&world);
  NoteDomain(world);
}

void Replanner::ReplaceWorld(DomainWorld& old, DomainWorld& fresh) {
  const auto stage = std::ranges::find(round_.stages, &old, &Round::Stage::world);
  *stage = {&fresh.promises(), &fresh};
  stage->promised.AddEverything();  // Only a round can list them by their new numbers.
  removals_seen_[stage - round_.stages.begin()] = fresh.removals();
  UpdateHolds();
  holds_.ReleaseAll();
  std::ranges::replace(holds_.worlds, &old, &fresh);
  NoteDomain(fresh);
  const Renumbering renumbering = fresh.TakeOver(old);
  auto ahead = std::ranges::next(agents_.begin(), kAgentsAhead / 2, agents_.end());
  auto further = std::ranges::next(ahead, kAgentsAhead / 2, agents_.end());
  for (const auto& [id, agent] : agents_) {
    if (further != agents_.end()) (further++)->second->PrefetchPlan();
    if (ahead != agents_.end()) (ahead++)->second->PrefetchPlanParts();
    holds_.Note(*agent);
    if (&agent->world() == &old) {
      agent->Renumber(fresh, renumbering);
      LeaveLane(*agent);
    } else if (!cooperative_) {
      continue;
    }
    Mark(*agent);
  }
  UpdateHolds();
}

void Replanner::Add(LiveAgent& agent) {
  agents_.emplace(agent.id(), &agent);
  Mark(agent);
}

void Replanner::Hurry(LiveAgent& agent) {
  if (agent.schedule.queue == Queue::kUsual) Enqueue(agent, Queue::kUrgent);
}

void Replanner::Remove(std::span<LiveAgent* const> agents) {
  if (agents.empty()) return;
  for (LiveAgent* agent : agents) {
    NotePromises(*agent);
    LeaveLane(*agent);
    holds_.Release(*agent);
    agent->schedule.queue = Queue::kNone;
    agents_.erase(agent->id());
  }
  for (const Queue queue : kQueues) {
    std::erase_if(QueueOf(queue), [&](LiveAgent* agent) {
      return agent->schedule.queue != queue && !agent->schedule.Leave(queue);
    });
  }
}

void Replanner::Restart(LiveAgent& agent) {
  NotePromises(agent);
  LeaveLane(agent);
  agent.DropGuard();
  agent.schedule.resting = false;
  agent.schedule.is_restarted = true;
  Mark(agent);
  Track(agent);
}

void Replanner::Track(LiveAgent& agent) {
  holds_.Note(agent);
  const RunningPlan& plan = agent.plan().running;
  if (plan.extras.empty() && plan.memories.empty()) return;
  agent.StartCooldowns(now_);
  const std::optional<Time> end = NextCooldownEnd(plan, now_);
  if (end && std::exchange(agent.schedule.alarm, *end) != *end) alarms_.emplace(*end, agent.id());
}

void Replanner::SetTime(Time now) {
  now_ = std::clamp(now, now_, kForever);
  while (!alarms_.empty() && alarms_.top().first <= now_) {
    const auto found = agents_.find(alarms_.top().second);
    alarms_.pop();
    if (found == agents_.end()) continue;
    LiveAgent& agent = *found->second;
    agent.schedule.resting ? Track(agent) : Restart(agent);
  }
}

void Replanner::UpdateHolds() {
  for (LiveAgent* loser : holds_.Update()) Restart(*loser);
}

void Replanner::Reorder(LiveAgent& agent) {
  agent.schedule.last_lane = Schedule::kNoLane;
  if (agent.schedule.queue == Queue::kSlow) agent.schedule.queue = Queue::kNone;
  Restart(agent);
}

void Replanner::Wake() {
  UpdateHolds();
  for (std::size_t i = 0; i < round_.stages.size(); ++i) {
    DomainWorld& world = *round_.stages[i].world;
    const bool has_removals =
        std::exchange(removals_seen_[i], world.removals()) != world.removals();
    // The plans that a cooperative agent loses are changes too.
    if (has_removals && cooperative_) Wake(world, true, {});
    if (!cooperative_) Wake(world, has_removals, std::exchange(world.changes.for_plans, {}));
  }
  if (!cooperative_) return;
  for (Round::Stage& stage : round_.stages) {
    ChangeSet changes = std::exchange(stage.changed, {});
    stage.promised |= changes;
    changes |= std::exchange(stage.world->changes.for_plans, {});
    Wake(*stage.world, false, changes);
  }
}

void Replanner::Wake(const DomainWorld& world, bool has_removals, const ChangeSet& changes) {
  const bool has_changes = !changes.empty();
  if (!has_removals && !has_changes) return;
  auto ahead = std::ranges::next(agents_.begin(), kAgentsAhead, agents_.end());
  for (const auto& [id, agent] : agents_) {
    if (ahead != agents_.end()) (ahead++)->second->PrefetchReads();
    if (&agent->world() != &world) continue;
    if (has_removals) {
      agent->Sweep();
      if (agent->TakeLoss() && !agent->schedule.resting) Restart(*agent);
    }
    const bool is_due =
        agent->schedule.queue != Queue::kNone && agent->schedule.lane == Schedule::kNoLane;
    if (has_changes && !is_due && agent->Notice(changes)) Mark(*agent);
  }
}

void Replanner::BeginTick(std::int64_t steps) {
  ++ticks_;
  effort_ = {};
  tick_steps_ = steps_left_ = steps;
  waste_left_ = std::min(steps / 4, kMostWaste);
  slow_waste_ = 0;
  has_tried_ = false;
}

std::int64_t Replanner::StepsOfTry(const LiveAgent& agent, bool may_try_long) const {
  const Schedule& schedule = agent.schedule;
  std::int64_t steps = kShortTry;
  if (schedule.last_lane == Schedule::kNoLane) {
    steps = may_try_long ? kLongTry : std::clamp(2 * std::int64_t{schedule.peak}, steps, kLongTry);
  }
  return std::clamp<std::int64_t>(tick_steps_ / kParts, 1, steps);
}

std::int64_t Replanner::StepsKeptFrom(Queue queue) const {
  const auto waits_behind = [&](Queue other) {
    return other > queue && !queues_[static_cast<int>(other)].empty();
  };
  const int parts =
      2 * waits_behind(Queue::kUsual) + waits_behind(Queue::kSlow) + has_long_searches();
  return parts * (tick_steps_ / kParts);
}

// A remote runner's ticks have no budget, but its agents are waiting for the reply.
bool Replanner::MustWait(Queue queue) const {
  return queue == Queue::kSlow && is_for_runner_ && !lockstep_ &&
         slow_waste_ >= kUsualTickSteps / 2;
}

bool Replanner::has_long_searches() const { return std::ranges::any_of(lanes_, &Lane::is_busy); }

void Replanner::BeginPass(bool lockstep) {
  Wake();
  crew_.ForgetWorlds();
  lockstep_ = lockstep;
  in_pass_ = has_due_agents();
  pass_queue_ = Queue::kUrgent;
  for (std::size_t i = 0; i < queues_.size(); ++i) pass_entries_[i] = queues_[i].size();
  next_bystander_ = 0;
  kept_for_round_ = steps_left_ / 2;
}

const LiveAgent& Replanner::PeekDue(Queue queue) {
  return *(queue == Queue::kSlow && slow_takes_newest_ ? QueueOf(queue).back()
                                                       : QueueOf(queue).front());
}

// Null if the entry no longer counts.
LiveAgent* Replanner::TakeDue(Queue queue) {
  bool never = false;
  LiveAgent* const agent =
      TakeByTurns(QueueOf(queue), queue == Queue::kSlow ? slow_takes_newest_ : never);
  return agent->schedule.Leave(queue) ? agent : nullptr;
}

bool Replanner::AdvancePass(std::int64_t steps, Report report) {
  if (in_pass_ && has_rounds()) {
    if (!in_round_ && !SettleBystanders(steps)) return false;
    if (!in_round_ && has_due_agents()) BeginRound();
    if (in_round_ && !AdvanceRound(steps)) return false;
    EndPass(report);
  }
  for (const std::int64_t end = steps_left_ - steps; in_pass_;) {
    const std::deque<LiveAgent*>& queue = QueueOf(pass_queue_);
    const bool is_slow = pass_queue_ == Queue::kSlow;
    std::size_t& entries = pass_entries_[static_cast<int>(pass_queue_)];
    const std::int64_t steps_free = steps_left_ - StepsKeptFrom(pass_queue_);
    if (entries == 0 || MustWait(pass_queue_) ||
        (has_tried_ && steps_free < StepsOfTry(PeekDue(pass_queue_), is_slow))) {
      in_pass_ = !is_slow;
      pass_queue_ = static_cast<Queue>(static_cast<int>(pass_queue_) + 1);
      // Those who have been put off in this pass have their turn in it too.
      if (pass_queue_ == Queue::kSlow) pass_entries_.back() = queues_.back().size();
      continue;
    }
    if (steps_left_ <= end) return false;
    if (!is_slow && queue.front()->has_guard() && queue.front()->schedule.queue == pass_queue_) {
      const auto [taken, left] =
          RunGuards(pass_queue_, 0, entries, std::min(StepsOfCrew(steps), steps_free));
      entries -= taken - left;
      continue;
    }
    if (queue.size() > 2 && !queue[2]->has_guard()) {
      queue[2]->PrefetchPlan();
      queue[1]->PrefetchPlanParts();
    }
    --entries;
    LiveAgent* const agent = TakeDue(pass_queue_);
    const Result* const result = agent ? Try(*agent, Options::Review::kAll, is_slow) : nullptr;
    if (result != nullptr) {
      agent->schedule.last_lane = Schedule::kNoLane;
      Conclude(*agent, *result, report);
    }
  }
  return true;
}

void Replanner::EndPass(Report report) {
  in_pass_ = false;
  if (std::exchange(in_round_, false)) EndRound(report);
}

// Null if the search takes too long. The agent then has its place in the slow queue or a lane.
const Result* Replanner::Try(LiveAgent& agent, Options::Review review, bool may_try_long) {
  Search& search = agent.world().search();
  options_.review = review;
  has_tried_ = true;
  agent.DropGuard();
  search.Start(agent.Ask(scratch_, now_), options_);
  std::int64_t steps = StepsOfTry(agent, may_try_long);
  bool is_over = search.Advance(steps);
  const std::int64_t most = is_over ? steps : StepsOfTry(agent, true);
  if (steps < most && waste_left_ >= most && steps_left_ - StepsKeptFrom(Queue::kUsual) >= most) {
    is_over = search.Advance(most - std::exchange(steps, most));
    if (!is_over) waste_left_ -= most;
  }
  Spend(is_over ? search.result().search_steps : steps);
  steps_left_ -= kAgentSteps;
  Schedule& schedule = agent.schedule;
  if (is_over) {
    NotePeak(schedule, search.result());
    // A long plan's guard takes long to make, and the next step may end before it is of use.
    if (!std::exchange(schedule.is_restarted, false) ||
        agent.plan().running.nodes.size() <= kNodesOfShortPlan)
      agent.MakeGuard(search);
    return &search.result();
  }

  if (may_try_long) slow_waste_ += steps;
  agent.SetReads(search.reads_so_far());  // Until one of these changes, a try will go the same way.
  if (steps < most) {
    Enqueue(agent, Queue::kSlow);
  } else if (schedule.lane == Schedule::kNoLane) {
    schedule.lane = schedule.last_lane = std::max<std::int8_t>(schedule.last_lane, 0);
    lanes_[schedule.lane].waiting.push_back(&agent);
  }
  return nullptr;
}

void Replanner::Spend(std::int64_t steps) {
  effort_.search_steps += steps;
  steps_left_ -= steps;
}

void Replanner::Conclude(LiveAgent& agent, const Result& result, Report report) {
  LeaveLane(agent);
  // A long search, or one in a round, may not have seen that an entry has been taken.
  if (result.running != nullptr && !holds_.AreFree(agent, *result.running, {})) return Mark(agent);
  agent.schedule.is_answered = true;
  ++effort_.looked_at;
  ++effort_.outcomes[static_cast<int>(result.outcome)];
  // A plan with an edited `when` has had no place among the others, and is now to take it.
  if (cooperative_ && result.outcome == Outcome::kKept &&
      std::ranges::count(agent.plan().running.nodes, RunningPlan::Node::Edit::kWhen,
                         &RunningPlan::Node::edit) > 0) {
    Mark(agent);
  }
  const LiveAgent::News news = agent.Hear(result, ticks_, spare_);
  if (news == LiveAgent::News::kPlan) {
    const RunningPlan& plan = agent.plan().running;
    if (has_holds_) holds_.Take(agent);
    Track(agent);
    agent.schedule.resting = Rests(plan, agent.repeats() && !agent.calls().empty());
    if (agent.schedule.resting) agent.schedule.queue = Queue::kNone;
    // No report of progress will say that a plan without steps is finished. And a cooperative plan
    // has yet to take its place among the others.
    if (plan.step_count == 0 ? !plan.stalled : cooperative_) Mark(agent);
    // Nor will one come for a step that is kept under way, though it may now expect less than the
    // game has reported.
    const bool is_partly_new =
        result.reason == Reason::kBetterChoice || result.reason == Reason::kOutdated;
    if (result.continues && is_partly_new) Mark(agent);
    // The new plan has given it another past, and may foresee a choice that interrupts.
    const Analysis& analysis = agent.world().program()->analysis();
    if (analysis.has_past || (analysis.has_interrupts && !plan.foreseen.empty())) Mark(agent);
  }
  if (news != LiveAgent::News::kNone) report(agent, news, result);
}

void Replanner::LeaveLane(LiveAgent& agent) {
  const std::int8_t index = std::exchange(agent.schedule.lane, Schedule::kNoLane);
  if (index == Schedule::kNoLane) return;
  Lane& lane = lanes_[index];
  if (lane.agent == &agent) {
    lane.agent = nullptr;
    agent.TakeChanges();
  } else {
    std::erase(lane.waiting, &agent);
  }
}

bool Replanner::AdvanceLongSearches(std::int64_t steps, Report report) {
  const std::int64_t end = steps_left_ - steps;
  while (steps_left_ > end && has_long_searches()) {
    // Shorter searches go first, but leave a part for the longer ones.
    for (std::size_t index = 0; index < lanes_.size(); ++index) {
      const std::int64_t left = steps_left_ - end;
      const bool shares =
          std::any_of(lanes_.begin() + index + 1, lanes_.end(), std::mem_fn(&Lane::is_busy));
      AdvanceLane(index, shares ? left - left / kParts : left, report);
    }
  }
  for (Lane& lane : lanes_) {
    if (!lane.is_busy()) lane.search.reset();
  }
  return !has_long_searches();
}

void Replanner::AdvanceLane(std::size_t index, std::int64_t steps, Report report) {
  Lane& lane = lanes_[index];
  for (const std::int64_t end = steps_left_ - steps; steps_left_ > end;) {
    if (!lane.is_busy()) return;
    if (lane.agent == nullptr) StartLongSearch(lane);
    const std::int64_t before = lane.search->steps();
    const std::int64_t most = kLaneSteps[index] - before;
    const bool is_over = lane.search->Advance(std::clamp<std::int64_t>(steps_left_ - end, 1, most));
    Spend(lane.search->steps() - before);
    if (is_over) {
      EndLongSearch(lane, report);
    } else if (lane.search->steps() >= kLaneSteps[index]) {
      MoveOn(index);
    }
  }
}

// The lane's search goes on in the next lane if that is free, and otherwise starts again there.
void Replanner::MoveOn(std::size_t index) {
  Lane& lane = lanes_[index];
  Lane& next = lanes_[index + 1];
  LiveAgent& agent = *lane.agent;
  if (!next.is_busy()) {
    std::swap(lane.agent, next.agent);
    std::swap(lane.search, next.search);
  } else {
    LeaveLane(agent);
    next.waiting.push_back(&agent);
  }
  agent.schedule.lane = agent.schedule.last_lane = static_cast<std::int8_t>(index + 1);
}

void Replanner::StartLongSearch(Lane& lane) {
  LiveAgent& agent = *(lane.agent = TakeByTurns(lane.waiting, lane.takes_newest));
  agent.DropGuard();
  if (!lane.search) lane.search = std::make_unique<LongSearch>();
  const Agent request = agent.Ask(scratch_, now_);
  if (cooperative_) {
    ListMembers(&agent);
    round_.Begin(false);
    round_.Next([](std::size_t) { return false; });
  }
  options_.review = Options::Review::kAll;
  lane.search->Start(agent.world(), request, options_);
  if (cooperative_) round_.End();
  agent.WatchChanges();
  steps_left_ -= kAgentSteps + std::ssize(agent.world().objects().ids) +
                 (cooperative_ ? std::ssize(members_) : 0);
}

void Replanner::EndLongSearch(Lane& lane, Report report) {
  LiveAgent& agent = *std::exchange(lane.agent, nullptr);
  const Result& result = lane.search->result();
  NotePeak(agent.schedule, result);
  const ReadSet missed = agent.TakeChanges();
  const std::int64_t steps = lane.search->steps();
  agent.schedule.lane = Schedule::kNoLane;
  agent.schedule.last_lane =
      steps <= kLongTry ? Schedule::kNoLane
                        : static_cast<std::int8_t>(std::ranges::lower_bound(kLaneSteps, steps) -
                                                   kLaneSteps.begin());
  const bool is_new_plan = agent.IsNewPlan(result);
  if (is_new_plan) {
    NotePromises(agent);
    agent.schedule.sweep = 0;
  }
  Conclude(agent, result, report);
  if (is_new_plan) NotePromises(agent);
  if (agent.Notice(missed)) Mark(agent);
}

void Replanner::StopLongSearch(Report report) {
  const auto lane = std::find_if(lanes_.rbegin(), lanes_.rend(),
                                 [](const Lane& own) { return own.agent != nullptr; });
  if (lane == lanes_.rend()) return;
  lane->search->Stop();
  EndLongSearch(*lane, report);
}

std::int64_t Replanner::bytes() const {
  auto bytes = static_cast<std::int64_t>(seats_.capacity() * sizeof(Seat) +
                                         members_.capacity() *
                                             (sizeof(Round::Member) + sizeof(int) + sizeof(void*)));
  for (const Lane& lane : lanes_) bytes += lane.search ? lane.search->bytes() : 0;
  return bytes + answer_bytes_ + crew_.bytes() + holds_.bytes() +
         static_cast<std::int64_t>(alarms_.size() * sizeof(Alarm));
}

}  // namespace htn
