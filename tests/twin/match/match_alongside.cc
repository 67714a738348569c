// The parts of `Match` for the actions alongside a method.
#include <algorithm>

#include "planner/model/weight_draw.h"
#include "tests/twin/match/match.h"

namespace htn::twin {

using Status = PlanNode::Status;

// They draw from the agent's seed, the time at which their method is begun, and their order.
void Match::AddSides(Agent& agent) {
  for (Call call : agent.plan.Alongside()) {
    if (std::ranges::count(agent.sides, call, &Side::call) > 0 || !SituationOf(agent).Exists(call))
      continue;
    call.place =
        Descend(Descend(story().agents[agent.number].seed, std::chrono::nanoseconds(now_).count()),
                agent.sides.size());
    agent.sides.push_back({{.kind = Branch::Kind::kStep, .call = call}});
  }
}

void Match::DropSides(Agent& agent, StopCause cause) {
  if (agent.sides.empty()) return;
  const std::vector<Call> wanted = agent.plan.Alongside();
  const Situation situation = SituationOf(agent);
  std::erase_if(agent.sides, [&](const Side& side) {
    const bool exists = situation.Exists(side.call);
    if (exists && std::ranges::count(wanted, side.call) > 0) return false;
    if (side.running()) Stop(agent, side, exists ? cause : StopCause::kRemoved);
    return true;
  });
}

bool Match::StopBrokenSides(Agent& agent) {
  bool has_ended = false;
  for (Side& side : agent.sides) {
    if (!side.running()) continue;
    side.status = Watch(agent, side);
    has_ended |= !side.running();
  }
  return has_ended;
}

void Match::RunSides(Agent& agent, Time elapsed) {
  for (Side& side : agent.sides) {
    if (side.running()) side.status = Watch(agent, side);
    if (side.status == Status::kWaiting) {
      const Answer answer = CanStart(agent, side);
      if (answer == Answer::kReached) ApplyEffects(agent, side);
      side.status = answer == Answer::kYes ? Status::kRunning : Status::kBroken;
    }
    if (!side.running()) continue;
    marks_.insert("an action alongside");
    side.status = GiveTurn(agent, side, elapsed);
  }
  DropSides(agent, StopCause::kMethodEnded);
}

}  // namespace htn::twin
