// The parts of `Replanner` that take agents through a `Round`, if they cooperate or a domain has
// `holds`.
//
// A round ends within its tick. It searches for those who have been due longest, as far as the
// tick's steps go, and for those whose answers its own changes put in doubt. The others' plans
// count as they stand.
#include <algorithm>
#include <utility>

#include "planner/live/replanner.h"
#include "planner/search/extras.h"

namespace htn {
namespace {

// In lockstep a round gives no answers while an agent needs facts, until the rounds in a row that
// have given none reach both of these.
constexpr int kMostDryRounds = 16;
constexpr std::size_t kMembersAhead = 16;  // Whose memory a round starts to fetch.
constexpr std::int64_t kMostDrySteps = Replanner::kUsualTickSteps;

}  // namespace

std::size_t Replanner::StageOf(const LiveAgent& agent) const {
  if (round_.stages.size() == 1) return 0;
  return std::ranges::find(round_.stages, &agent.world(), &Round::Stage::world) -
         round_.stages.begin();
}

void Replanner::NotePromises(const LiveAgent& agent) {
  if (cooperative_) round_.NoteChange(StageOf(agent), agent.plan().running);
}

void Replanner::ListMembers(const LiveAgent* left_out) {
  members_.clear();
  round_.members.clear();
  for (const auto& [id, agent] : agents_) {
    // An agent that rests promises nothing, but no promise may clear what it holds.
    if (cooperative_ && agent == left_out) continue;
    members_.push_back(agent);
    Round::Member& member = round_.members.emplace_back(Round::Member{StageOf(*agent)});
    // Unless they cooperate, an agent's plan means nothing to the others.
    if (!cooperative_) continue;
    member.plan = agent->plan().get();
    member.progress = agent->plan().progress;
    member.sweep = agent->schedule.sweep;
  }
}

void Replanner::BeginRound() {
  in_round_ = true;
  ListMembers(nullptr);
  for (Round::Stage& stage : round_.stages) {
    stage.promised = {};
    if (!cooperative_) stage.changed = {};  // Holds that were taken have changed the world since.
  }
  seat_numbers_.assign(members_.size(), -1);
  seats_.clear();
  round_steps_ = 0;
  unclaimed_steps_ = steps_left_;
  for (const Queue queue : kQueues) {
    const std::int64_t kept = StepsKeptFrom(queue);
    while (!QueueOf(queue).empty()) {
      const LiveAgent& next = PeekDue(queue);
      const bool is_slow = queue == Queue::kSlow;
      const std::int64_t steps = is_slow ? StepsOfTry(next, true) : next.schedule.cost;
      if (unclaimed_steps_ - steps < kept && (has_tried_ || !seats_.empty())) break;
      LiveAgent* const agent = TakeDue(queue);
      if (agent == nullptr) continue;
      unclaimed_steps_ -= steps;
      const auto member = std::ranges::lower_bound(members_, agent->id(), {}, &LiveAgent::id);
      seat_numbers_[member - members_.begin()] = static_cast<int>(seats_.size());
      seats_.push_back({.agent = agent, .queue = queue});
    }
  }
  unclaimed_steps_ -= StepsKeptFrom(Queue::kSlow);
  // A runner tests each step's `when` as it starts.
  round_.Begin(/*hold_dropped=*/!is_for_runner_);
}

bool Replanner::Wants(std::size_t member) {
  LiveAgent& agent = *members_[member];
  if (seat_numbers_[member] < 0) {
    if (member + kMembersAhead < members_.size()) members_[member + kMembersAhead]->PrefetchReads();
    const ChangeSet& changed = round_.stages[round_.members[member].stage].changed;
    if (changed.empty() || !agent.HasRead(changed) || unclaimed_steps_ < agent.schedule.cost ||
        agent.schedule.queue != Queue::kNone || agent.schedule.resting) {
      return false;  // If it has to be looked at, that will be in a later round.
    }
    unclaimed_steps_ -= agent.schedule.cost;
    seat_numbers_[member] = static_cast<int>(seats_.size());
    // What it read in the passes that it has sat out still counts.
    seats_.push_back({.agent = &agent, .reads = agent.reads()});
  }
  if (MustWait(seats_[seat_numbers_[member]].queue)) return false;
  // However small the tick's budget, the agent who has been due longest gets an answer.
  return steps_left_ > 0 || seat_numbers_[member] == 0;
}

bool Replanner::AdvanceRound(std::int64_t steps) {
  for (const std::int64_t end = steps_left_ - steps; steps_left_ > end;) {
    const auto turn = round_.Next([this](std::size_t member) { return Wants(member); });
    if (!turn) return true;
    Seat& seat = seats_[seat_numbers_[turn->member]];
    LiveAgent& agent = *seat.agent;
    const std::int64_t before = steps_left_;
    const Result* result = TryGuard(agent);
    if (result == nullptr) result = Try(agent, turn->review, seat.queue == Queue::kSlow);
    seat.steps += before - steps_left_;
    round_steps_ += before - steps_left_;
    if (result == nullptr) {
      seat.state = Seat::State::kPutOff;
      agent.SetReads(seat.reads |= agent.reads());
      round_.Skip();
      continue;
    }
    seat.state = Seat::State::kSearched;
    if (result->reads != nullptr) seat.reads |= *result->reads;
    if (round_.Settle(*result, agent.IsNewPlan(*result) ? result->running : nullptr)) {
      Record(seat, *result);
    }
  }
  return false;
}

void Replanner::Record(Seat& seat, const Result& result) {
  seat.state = Seat::State::kAnswered;
  seat.result = result;
  seat.message = result.message;
  seat.missing.assign(result.missing.begin(), result.missing.end());
  if (result.running != nullptr) seat.plan = std::make_unique<RunningPlan>(*result.running);
  answer_bytes_ += std::ssize(seat.message) +
                   std::ssize(seat.missing) * std::int64_t{sizeof(Word)} +
                   (seat.plan ? std::int64_t{sizeof(RunningPlan)} + seat.plan->bytes() : 0);
}

void Replanner::EndRound(Report report) {
  round_.End();
  const auto needs_facts = [](const Seat& seat) {
    return seat.state == Seat::State::kAnswered && seat.result.outcome == Outcome::kNeedsFacts;
  };
  const bool is_dry = lockstep_ && (dry_rounds_ < kMostDryRounds || dry_steps_ < kMostDrySteps) &&
                      round_steps_ < steps_left_ / 2 && std::ranges::any_of(seats_, needs_facts);
  dry_rounds_ = is_dry ? dry_rounds_ + 1 : 0;
  dry_steps_ = is_dry ? dry_steps_ + round_steps_ + std::ssize(members_) : 0;

  // Those who are left without an answer go first next time.
  for (auto seat = seats_.rbegin(); seat != seats_.rend(); ++seat) {
    LiveAgent::Schedule& schedule = seat->agent->schedule;
    if (seat->state == Seat::State::kPutOff) continue;
    if (seat->state == Seat::State::kAnswered && (!is_dry || needs_facts(*seat))) continue;
    if (schedule.Join(seat->queue)) QueueOf(seat->queue).push_front(seat->agent);
  }
  for (std::size_t i = 0; i < members_.size(); ++i) {
    LiveAgent& agent = *members_[i];
    if (cooperative_ && !is_dry) agent.schedule.sweep = round_.members[i].sweep;
    if (seat_numbers_[i] < 0) continue;
    Seat& seat = seats_[seat_numbers_[i]];
    if (seat.state != Seat::State::kUnsearched) agent.schedule.cost = static_cast<int>(seat.steps);
    if (seat.state != Seat::State::kAnswered || (is_dry && !needs_facts(seat))) continue;
    Result& result = seat.result;
    std::vector<Word> alongside;
    std::vector<Word> holds;
    if (result.reads != nullptr) result.reads = &seat.reads;
    result.message = seat.message;
    result.missing = seat.missing;
    if (seat.plan) {
      result.running = seat.plan.get();
      result.steps = seat.plan->steps;
      result.waits = seat.plan->waits;
      ListExtras(*seat.plan, alongside, holds);
      result.alongside = alongside;
      result.holds = holds;
      result.tasks_left = seat.plan->stalled ? Words() : seat.plan->tasks_left;
    }
    agent.schedule.last_lane = LiveAgent::Schedule::kNoLane;
    Conclude(agent, result, report);
  }
  seats_.clear();
  answer_bytes_ = 0;
}

}  // namespace htn
