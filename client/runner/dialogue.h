// A runner's side of its talk with the planner: ticks out, plans in.
//
// One tick is in flight at a time, and changes gather meanwhile. A new plan therefore starts from
// the agent's progress when that tick left. If steps have succeeded since, the plan is taken only
// if it begins with those very steps. Otherwise it is declined, and the agent starts nothing more
// until the next reply, which it then cannot outrun for long.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/runner/cast.h"
#include "client/runner/evaluator.h"
#include "client/runner/link.h"
#include "client/runner/stepper.h"

namespace htn::client {

class Dialogue {
 public:
  using Observer = std::function<void(const PlanChange&)>;

  Dialogue(std::shared_ptr<PlannerLink> link, Cast& cast, Evaluator& evaluator, Stepper& stepper)
      : link_(std::move(link)), cast_(cast), evaluator_(evaluator), stepper_(stepper) {}

  // Starts again with this domain; see `PlannerLink::Open`.
  void Open(std::shared_ptr<const Program> program, bool publish);
  void Observe(Observer observer) { observer_ = std::make_shared<Observer>(std::move(observer)); }

  // Takes in the planner's next word, if that comes by the deadline.
  bool Receive(PlannerLink::Clock::time_point deadline);
  // Sends the changes, unless a tick is in flight. Now and then it sends none, to hear of a new
  // version or a lost connection.
  void Send(Seconds elapsed);

  bool is_waiting() const { return phase_ == Phase::kOpening || phase_ == Phase::kAsking; }
  absl::Status connection() const { return phase_ == Phase::kRefused ? refusal_ : link_->status(); }

 private:
  enum class Phase : std::uint8_t { kRefused, kOpening, kIdle, kAsking };

  void Use(std::shared_ptr<const Program> program);
  void StartOver();
  void Refuse(const std::string& why);
  void TakeReply(const wire::TickReply& reply);
  bool TakeUpdate(Actor& actor, const wire::TickReply& reply, std::size_t update);
  bool TakePlan(Actor& actor, const Result& result);
  void Announce(Actor& actor, const Result& result);

  bool HasNews() const;
  void WriteTick();
  void WriteActor(Actor& actor, Changes& changes);
  void WriteTasks(Actor& actor, Changes& changes);

  std::shared_ptr<PlannerLink> link_;
  Cast& cast_;
  Evaluator& evaluator_;
  Stepper& stepper_;
  std::shared_ptr<Observer> observer_;  // Shared, so that it may replace itself.

  Phase phase_ = Phase::kRefused;
  absl::Status refusal_;
  std::shared_ptr<const Program> program_;
  std::string version_;
  std::shared_ptr<const Numbering> numbering_;  // As the match has it; null before its first tick.
  bool unsettled_ = false;
  Seconds silence_{0};
  std::vector<Actor*> held_;

  PlannerLink::Event event_;  // These four only save allocations.
  Tick tick_;
  AgentPlan offer_;
  std::vector<Word> words_;
};

}  // namespace htn::client
