#include "client/runner/dialogue.h"

#include <algorithm>
#include <utility>

namespace htn::client {
namespace {

// After this long it sends a tick without changes, to hear of a new version or a lost connection.
constexpr Seconds kLongestSilence{1};

}  // namespace

void Dialogue::Open(const match::Programs& published) {
  std::vector<StreamLink::Wanted> wanted;
  for (const std::shared_ptr<const Program>& program : match_.programs()) {
    wanted.push_back({program, std::ranges::count(published, program) > 0});
  }
  phase_ = Phase::kOpening;
  match_.StartOver();
  link_.Open(std::move(wanted), match_.planning());
}

void Dialogue::Tick(Seconds elapsed, bool is_lockstep) {
  match_.director().Prepare();
  Receive({});
  match_.director().Announce();
  match_.Advance(elapsed);
  silence_ += elapsed;
  // The reply is lost, so agents who were waiting for it go on.
  if (phase_ == Phase::kAsking && silence_ > kLongestSilence && !link_.status().ok())
    match_.StartOver();
  if (is_lockstep || is_waiting()) return;
  // The game's sensors may not have caught up with the steps that have just ended.
  match_.director().Prepare(/*senses_stay_stale=*/true);
  Send(false);
}

// As in an embedded match, steps are stopped only once the plans have settled, because a later plan
// may yet carry one on.
bool Dialogue::Sync(StreamLink::Clock::time_point deadline) {
  match_.director().BeginSettling();
  match_.director().Prepare();
  do {
    if (!is_waiting() && !match_.director().is_restless()) Send(true);
    if (is_waiting()) {
      Receive(deadline);
    } else if (match_.director().Announce() || match_.director().TakeQuickSteps()) {
      match_.director().Prepare();
    } else {
      return true;
    }
  } while (StreamLink::Clock::now() < deadline);
  match_.director().Announce();
  return !is_waiting() && !unsettled_ && !match_.director().HasUnsent();
}

void Dialogue::Receive(StreamLink::Clock::time_point deadline) {
  if (!is_waiting()) return;
  link_.Poll(deadline, event_);
  if (event_.kind == StreamLink::Event::Kind::kNone) return;
  phase_ = Phase::kIdle;
  absl::Status status;
  if (event_.kind == StreamLink::Event::Kind::kOpened) {
    status = StartOver();
  } else if (event_.reply.error.empty()) {
    status = TakeReply(event_.reply);
  } else {
    status = absl::FailedPreconditionError("the planner refused a tick: " + event_.reply.error);
  }
  if (status.ok()) return;
  // The stream has missed changes, so only a new one will do.
  phase_ = Phase::kRefused;
  match_.StartOver();
  game_.Report(refusal_ = status);
}

absl::Status Dialogue::TakeReply(const wire::TickReply& reply) {
  unsettled_ = reply.unsettled;
  wake_at_ = reply.wake_at;
  search_steps_ += reply.results.search_steps;
  std::vector<Result> results(reply.agents.size());
  std::vector<Update> updates;
  updates.reserve(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = reply.results[i];
    updates.push_back({reply.agents[i], reply.plans[i], results[i], reply.results.token(i)});
  }
  return match_.director().TakeReply(updates, reply.unsettled);
}

absl::Status Dialogue::StartOver() {
  match_.director().Announce();  // Other programs would give the match another director.
  versions_ = event_.versions;
  match_.StartOver();
  return event_.programs == match_.programs() ? absl::OkStatus()
                                              : match_.SetPrograms(event_.programs);
}

void Dialogue::Send(bool is_lockstep) {
  const bool has_news = phase_ == Phase::kIdle && (unsettled_ || match_.director().HasUnsent() ||
                                                   (wake_at_ && *wake_at_ <= match_.cast().now));
  if (!has_news && silence_ < kLongestSilence) return;
  silence_ = Seconds(0);
  if (phase_ == Phase::kRefused) return Open({});
  match_.director().WriteTick(versions_, tick_);
  tick_.lockstep = is_lockstep;
  phase_ = Phase::kAsking;
  link_.Send(tick_);
}

}  // namespace htn::client
