// The parts of `Stepper` for the actions that run alongside a method. Each has its turn after the
// agent's steps, and nothing that happens to it touches the plan.
#include <algorithm>
#include <utility>

#include "planner/match/sensing.h"
#include "planner/match/stepper.h"
#include "planner/model/weight_draw.h"
#include "planner/search/extras.h"

namespace htn::match {
namespace {

std::vector<ShortList> WantedAlongside(const Actor& actor) {
  std::vector<ShortList> calls;
  ForEachAlongside(actor.plan(), actor.progress(), [&](Words call) {
    actor.domain->DecodeCalls(calls.emplace_back(call.begin(), call.end()));
  });
  return calls;
}

}  // namespace

void Stepper::AddAlongside(Actor& actor) {
  if (!actor.domain->program()->analysis().has_alongside) return;
  for (ShortList& call : WantedAlongside(actor)) {
    const auto is_same = [&](const SideRun& side) { return side.run.call == call; };
    if (!Exists(actor, call) || std::ranges::any_of(actor.alongside, is_same)) continue;
    const auto place = static_cast<Word>(
        Descend(Descend(actor.live().seed(), cast_.now.count()), actor.alongside.size()));
    actor.must_judge = true;
    actor.alongside.push_back({{.call = std::move(call), .place = place}});
  }
}

void Stepper::DropAlongside(Actor& actor, client::StopCause cause) {
  if (actor.alongside.empty()) return;
  const std::vector<ShortList> wanted =
      actor.is_present() ? WantedAlongside(actor) : std::vector<ShortList>();
  const auto dropped = std::stable_partition(
      actor.alongside.begin(), actor.alongside.end(), [&](const SideRun& side) {
        return std::ranges::count(wanted, side.run.call) > 0 && Exists(actor, side.run.call);
      });
  const std::vector<SideRun> ended(dropped, actor.alongside.end());
  actor.alongside.erase(dropped, actor.alongside.end());
  for (const SideRun& side : ended) {
    if (side.state != SideRun::State::kUnderWay) continue;
    Stop(actor, side.run, Exists(actor, side.run.call) ? cause : client::StopCause::kRemoved);
  }
}

void Stepper::JudgeAlongside(Actor& actor, SideRun& side) {
  if (side.state != SideRun::State::kUnderWay || !actor.is_present()) return;
  const Verdict verdict = Watch(actor, side.run);
  if (verdict == Verdict::kHolds) return;
  side.state = SideRun::State::kOver;
  has_consequences_ |= verdict == Verdict::kReached;
  if (verdict == Verdict::kReached) ApplyEffects(actor, side.run);
  Stop(actor, side.run, CauseOf(verdict));
}

void Stepper::AdvanceAlongside(Actor& actor, Time elapsed) {
  for (SideRun& side : actor.alongside) {
    NoticeChanges(actor);  // The action before may have changed or removed what this one needs.
    if (actor.doubts_runs) JudgeAlongside(actor, side);
    if (side.state == SideRun::State::kOver || !actor.is_present()) continue;
    const bool was_waiting =
        std::exchange(side.state, SideRun::State::kOver) == SideRun::State::kWaiting;
    const Verdict verdict = was_waiting ? CanStart(actor, side.run) : Verdict::kHolds;
    if (verdict == Verdict::kReached) ApplyEffects(actor, side.run);
    if (verdict != Verdict::kHolds) continue;
    if (side.run.Age(elapsed)) {
      Stop(actor, side.run, client::StopCause::kTimedOut);
      continue;
    }
    side.state = SideRun::State::kUnderWay;
    if (CallGame(actor, side.run) != client::StepStatus::kRunning)
      side.state = SideRun::State::kOver;
  }
  if (actor.is_present()) DropAlongside(actor, client::StopCause::kMethodEnded);
}

}  // namespace htn::match
