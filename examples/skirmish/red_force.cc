#include "examples/skirmish/red_force.h"

#include <utility>

#include "examples/support/embedded.h"
#include "examples/support/helpers.h"

namespace skirmish {
namespace {

using namespace htn::client;
using namespace htn::examples;

Vec3 ToVec3(Point point) { return {point.x, point.y, 0}; }

}  // namespace

RedForce::RedForce(const GameLoop& loop, Tactic tactic, Battle& battle)
    : loop_(loop),
      battle_(battle),
      runner_(loop.NewPlanner(), std::vector{Embedded("skirmish/skirmish.htn.yaml")}) {
  DescribeField();
  AddAgents(tactic);
  BindSquadActions();
  BindSoldierActions();
  // The planner asks only for the covers that a squad might choose next.
  runner_.BindSensed<double, 1>("path_length", [this](AgentId leader, Symbol cover) {
    const Symbol held = runner_.GetWorld(goal_(runner_.Get(leader, squad_)));
    const std::vector<Cover>& covers = battle_.forces().covers;
    return PathLength(covers[IndexOf(covers_, held)].spot, covers[IndexOf(covers_, cover)].spot);
  });
}

absl::Status RedForce::Tick() {
  Report();
  return loop_.Tick(runner_, kTickSeconds);
}

// What never changes.
void RedForce::DescribeField() {
  const auto spot = runner_.FindTable<Vec3, 1>("spot");
  const auto protection = runner_.FindTable<double, 1>("protection");
  const auto firepower = runner_.FindTable<double, 1>("firepower");
  const auto squad_of = runner_.FindTable<Symbol, 1>("squad_of");
  const auto team = runner_.FindTable<Symbol, 1>("team");
  runner_.SetWorld(runner_.FindVariable<double>("rocket_range"), kRocketRange);

  for (const Cover& cover : battle_.forces().covers) {
    const Symbol id = covers_.emplace_back(runner_.AddObject("Cover", cover.name));
    runner_.SetWorld(spot(id), ToVec3(cover.spot));
    runner_.SetWorld(protection(id), cover.protection);
  }
  for (const Squad& squad : battle_.forces().squads) {
    const Symbol id = squads_.emplace_back(runner_.AddObject("Squad", squad.name));
    runner_.SetWorld(goal_(id), covers_[squad.start]);
  }
  for (const Unit& unit : battle_.forces().units) {
    const char* type = unit.red() ? "Soldier" : unit.kind == Unit::Kind::kBlue ? "Enemy" : "Bunker";
    const Symbol id = units_.emplace_back(runner_.AddObject(type, unit.name));
    runner_.SetWorld(firepower(id), unit.weapon.firepower());
    if (!unit.red()) continue;
    runner_.SetWorld(squad_of(id), squads_[unit.squad]);
    runner_.SetWorld(team(id), runner_.FindMember("Team", unit.rank % 2 == 0 ? "alpha" : "bravo"));
  }
}

// Soldiers come first, so that the index of a soldier's agent is that of its unit.
void RedForce::AddAgents(Tactic tactic) {
  for (int who = 0; battle_.unit(who).red(); ++who) {
    const AgentId soldier = soldiers_.emplace_back(runner_.AddAgent("obey", {.repeat = true}));
    runner_.Set(soldier, runner_.FindVariable<Symbol>("me"), units_[who]);
    runner_.Set(soldier, squad_, squads_[battle_.unit(who).squad]);
  }
  for (const Symbol squad : squads_) {
    const char* tree = tactic == Tactic::kSquad ? "command" : "rush";
    runner_.Set(leaders_.emplace_back(runner_.AddAgent(tree, {.repeat = true})), squad_, squad);
  }
}

void RedForce::BindSquadActions() {
  runner_.BindAction("wait", [](const ActiveStep& step) {
    return DoneIf(step.elapsed >= Seconds(step.Get<double>(0)));
  });
  for (const char* action : {"wait_for_team", "wait_for_rocket"}) {  // Their `until` ends these.
    runner_.BindAction(action, [](const ActiveStep&) { return StepStatus::kRunning; });
  }
}

void RedForce::BindSoldierActions() {
  // A deed that is broken off, such as half a reload, is lost.
  const auto bind = [this](const char* action, const auto& deed) {
    runner_.BindAction(
        action, [deed](const ActiveStep& step) { return DoneIf(deed(step.agent.index, step)); },
        [this](const ActiveStep& step, StopCause) { battle_.Halt(step.agent.index); });
  };
  bind("run_to", [this](int who, const ActiveStep& step) {
    return battle_.RunTo(who, IndexOf(covers_, step.Get<Symbol>(0)));
  });
  bind("close_in", [this](int who, const ActiveStep& step) {
    return battle_.CloseIn(who, IndexOf(units_, step.Get<Symbol>(0)));
  });
  bind("fire", [this](int who, const ActiveStep& step) {
    return battle_.Fire(who, IndexOf(units_, step.Get<Symbol>(0)));
  });
  bind("launch", [this](int who, const ActiveStep& step) {
    return battle_.Launch(who, IndexOf(units_, step.Get<Symbol>(0)));
  });
  bind("reload", [this](int who, const ActiveStep&) { return battle_.Reload(who); });
  bind("bandage", [this](int who, const ActiveStep&) { return battle_.Bandage(who); });
  bind("duck", [](int, const ActiveStep&) { return false; });  // Until there is a better plan.
}

// The runner sends only the values that have changed.
void RedForce::Report() {
  for (int who = 0; who < std::ssize(units_); ++who) {
    const Unit& unit = battle_.unit(who);
    runner_.SetWorld(pos_(units_[who]), ToVec3(unit.pos));
    runner_.SetWorld(hp_(units_[who]), unit.hp);
    if (!unit.red()) {
      runner_.SetWorld(pinned_(units_[who]), unit.suppression >= kPinned);
    } else if (unit.alive()) {
      ReportSoldier(who);
    } else if (soldiers_[who] != AgentId()) {
      runner_.RemoveAgent(std::exchange(soldiers_[who], AgentId()));
    }
  }
}

void RedForce::ReportSoldier(int who) {
  const Unit& soldier = battle_.unit(who);
  const Symbol id = units_[who];
  runner_.SetWorld(behind_(id), soldier.cover == kNone ? Symbol() : covers_[soldier.cover]);
  runner_.SetWorld(rounds_(id), soldier.rounds);
  runner_.SetWorld(magazines_(id), soldier.magazines);
  runner_.SetWorld(rockets_(id), soldier.rockets);
  runner_.SetWorld(bandages_(id), soldier.bandages);
  for (int enemy = std::ssize(soldiers_); enemy < std::ssize(units_); ++enemy) {
    runner_.SetWorld(in_sight_(id, units_[enemy]), battle_.InSight(who, enemy));
  }
}

Intents RedForce::intents() const {
  Intents intents = {.units = std::vector<Intent>(units_.size())};
  for (int who = 0; who < std::ssize(soldiers_); ++who) {
    if (!battle_.unit(who).alive()) continue;
    intents.units[who] = {runner_.text(runner_.GetWorld(order_(units_[who]))),
                          LatestStep(soldiers_[who])};
  }
  for (int i = 0; i < std::ssize(squads_); ++i) {
    intents.squads.push_back(
        {runner_.text(runner_.GetWorld(goal_(squads_[i]))), LatestStep(leaders_[i])});
  }
  return intents;
}

// The step under way, or else the one that has just ended.
std::string RedForce::LatestStep(AgentId agent) const {
  std::string text;
  for (const PlannedStep& step : runner_.plan(agent)) {
    if (step.state != PlannedStep::State::kWaiting) text = step.text;
  }
  return text;
}

}  // namespace skirmish
