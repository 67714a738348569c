#include "tests/twin/match/match.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "planner/model/weight_draw.h"

namespace htn::twin {

bool Match::Agent::IsDone() const {
  return plan.IsComplete() && !orders.restart && orders.tasks == plan.requested &&
         (!orders.repeat || orders.tasks.empty());
}

void Match::Play(const Line& line) {
  game_.Apply(line);
  switch (line.kind) {
    case Line::Kind::kTick:
      return Tick(line.elapsed);
    case Line::Kind::kSet:
      return Store(line.agent, line.fact);
    case Line::Kind::kRemove:
      return Remove(line.object);
    case Line::Kind::kJoin:
      return Join(line);
    case Line::Kind::kLeave:
      Find(line.agent).leaving = true;
      return;
    case Line::Kind::kOrder:
      return Order(Find(line.agent), line.tasks);
    case Line::Kind::kPush:
      return Push(line.release);
    case Line::Kind::kReload:
      return Reload();
    case Line::Kind::kCheck: {
      std::map<int, State> states = {{kWorld, SituationOf({.number = kWorld}).state}};
      for (const int number : game_.agents())
        states.emplace(number, SituationOf(Find(number)).state);
      return game_.NoteValues([&](int agent, const Entry& entry) {
        return states.at(agent).Get(entry).value_or(Value{});
      });
    }
    default:
      return;
  }
}

const Match::Agent& Match::agent(int number) const {
  return **std::ranges::find_if(slots_, [&](auto& slot) { return slot && slot->number == number; });
}

Match::Agent& Match::Find(int number) { return const_cast<Agent&>(agent(number)); }

const Version& Match::VersionOf(int agent, int release) const {
  return story().releases[release][agent == kWorld ? 0 : story().agents[agent].domain];
}

Situation Match::SituationOf(const Agent& agent) {
  const Domain& domain = *VersionOf(agent.number, release_).domain;
  Situation situation{&domain, game_.roster(), State(domain), {}, 0, &marks_};
  for (const Values* values :
       {&std::as_const(world_), &agent.values, &game_.sensed(agent.number)}) {
    for (const auto& [entry, value] : *values) situation.state.Set(entry, value);
  }
  ShowHolds(agent, situation);
  if (agent.number == kWorld) return situation;
  situation.past = agent.plan.past;
  situation.now = now_;
  for (const Bar& bar : agent.bars) {
    if (bar.stands) situation.bars.push_back(bar.call);
  }
  const std::uint64_t seed = story().agents[agent.number].seed;
  situation.seed = agent.plans_found == 0 ? seed : Descend(seed, agent.plans_found);
  situation.next_seed = Descend(seed, agent.plans_found + 1);
  return situation;
}

void Match::ShowHolds(const Agent& agent, Situation& situation) const {
  const auto show = [&](const std::vector<Entry>& entries, bool value) {
    for (const Entry& entry : entries) {
      situation.state.Set(entry, {value});
      std::erase(situation.held, entry);
      if (value) situation.held.push_back(entry);
    }
  };
  show(held_in_round_, true);
  for (const std::optional<Agent>& slot : slots_) {
    if (slot) show(slot->plan.Holds(), true);
  }
  show(agent.plan.Holds(), false);
}

void Match::Store(int agent, const Fact& fact) {
  const Scope scope = story().domain().variables[fact.entry[0]].scope;
  if (scope == Scope::kWorld) world_[fact.entry] = fact.value;
  if (scope == Scope::kState) Find(agent).values[fact.entry] = fact.value;
}

void Match::Remove(Word object) {
  Forget(story().domain(), object, world_);
  for (std::optional<Agent>& slot : slots_) {
    if (!slot) continue;
    Forget(story().domain(), object, slot->values);
    const Situation situation = SituationOf(*slot);
    for (std::vector<Call>* calls : {&slot->orders.tasks, &slot->plan.requested}) {
      std::erase_if(*calls, [&](const Call& call) { return !situation.Exists(call); });
    }
    if (slot->orders.tasks.empty()) slot->orders.restart = false;
    for (PlanNode& node : slot->plan.nodes) {
      std::erase_if(node.holds, [&](const Entry& entry) { return !situation.Exists(entry); });
      for (Write& write : node.writes) {
        for (Value* value : {&write.before, &write.after}) {
          if (!situation.Exists(story().domain().variables[write.entry[0]].type, *value))
            *value = {kNull};
        }
      }
    }
  }
}

void Match::Join(const Line& line) {
  auto slot = std::ranges::find_if(slots_, std::logical_not());
  if (slot == slots_.end()) slot = slots_.emplace(slot);
  *slot = Agent{line.agent, {line.tasks, story().agents[line.agent].repeat, true}};
}

void Match::Order(Agent& agent, const std::vector<Call>& tasks) {
  agent.orders.restart = (agent.orders.restart || agent.IsDone()) && !tasks.empty();
  agent.orders.tasks = tasks;
}

void Match::Push(int release) {
  marks_.insert("a push");
  for (std::optional<Agent>& slot : slots_) {
    if (!slot) continue;
    const Version& old = VersionOf(slot->number, release_);
    const Version& now = VersionOf(slot->number, release);
    ForgetEdited(old, now, slot->plan);
    for (PlanNode& node : slot->plan.nodes) {
      if (!node.is_decision() || node.edit == Edit::kBody) continue;
      for (const Method& method : old.domain->task(node.call.callee).methods) {
        const std::vector<Method>& others = now.domain->task(node.call.callee).methods;
        if (std::ranges::count(others, method.name, &Method::name) > 0) continue;
        slot->plan.removed_methods.insert(method.name);
      }
      const Counterpart counterpart = CounterpartOf(old, now, node.call.callee, node.option);
      node.edit = std::max(node.edit, counterpart.edit);
      node.option = counterpart.option;
    }
  }
  release_ = release;
}

void Match::Reload() {
  for (std::optional<Agent>& slot : slots_) {
    if (!slot) continue;
    for (PlanNode& node : slot->plan.nodes) {
      if (!node.running()) continue;
      marks_.insert("a save with a step under way");
      node.run.begins_again = true;
    }
    for (Side& side : slot->sides) side.run.begins_again = side.running();
  }
}

void Match::Tick(Time elapsed) {
  Settle();
  now_ += elapsed;
  for (std::optional<Agent>& slot : slots_) {
    if (!slot) continue;
    RunSteps(*slot, elapsed);
    RunSides(*slot, elapsed);
  }
  for (const int number : game_.agents()) {
    Agent& agent = Find(number);
    agent.resting = false;
    UpdateCooldowns(agent.plan, now_);
    if (!agent.plan.past.cooldowns.empty()) marks_.insert("a cooldown");
    const bool has_failed =
        std::ranges::count(agent.plan.nodes, PlanNode::Status::kFailed, &PlanNode::status) > 0;
    for (Bar& bar : agent.bars) bar.stands = bar.stands && (now_ < bar.until || has_failed);
    std::vector<std::string> steps;
    for (const Call& step : agent.plan.StepsLeft())
      steps.push_back(story().Spell(number, {&step, 1}));
    for (const Side& side : agent.sides) {
      if (side.running()) steps.push_back(story().Spell(number, {&side.call, 1}));
    }
    game_.NoteOutlook(number, steps, agent.IsDone());
  }
  const State world = SituationOf({.number = kWorld}).state;
  game_.NoteHoldable([&](const Entry& entry) { return world.Get(entry).value_or(Value{}); });
  game_.EndTick();
}

}  // namespace htn::twin
