#include "tests/client/runner/outpost.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>
#include <utility>

namespace htn::client {
namespace {

constexpr int kX = 0;
constexpr int kZ = 2;
constexpr int kSettlers = 8;
constexpr int kRooms = 3;
constexpr double kRoomSize = 10;
constexpr int kGrenadeCooldown = 80;  // In frames.
const std::set<std::string> kUninterruptible = {"swing", "use", "wind_up", "throw_at"};

double Distance(const Vec3& a, const Vec3& b) { return std::hypot(a[kX] - b[kX], a[kZ] - b[kZ]); }
int RoomOf(const Vec3& at) { return static_cast<int>(at[kX] / kRoomSize); }

// Throws if the runner names something that the game has removed.
template <typename Things, typename Id>
auto Find(Things& things, Id id) {
  const auto found = std::ranges::find(things, id, [](const auto& thing) { return thing.id; });
  if (found == things.end()) throw std::out_of_range("the game has removed that");
  return found;
}

}  // namespace

Outpost::Outpost(std::shared_ptr<PlannerLink> planner, const RunnerOptions& options, unsigned seed)
    : runner(std::move(planner),
             ReadDomainFiles("tests/client/runner/outpost/outpost.htn.yaml").value(), options),
      random_(seed),
      settlers_(kSettlers) {
  runner.SetWorld(runner.FindVariable<Vec3>("depot"), {2, 0, 2});
  for (int room = 0; room < kRooms; ++room) {
    const double x = room * kRoomSize;
    const Symbol post = runner.AddObject("Post", "post" + std::to_string(room));
    runner.SetWorld(runner.FindTable<Vec3, 1>("post_at")(post), {x + 5, 0, 8});
    if (room == 0) continue;
    doors_.push_back({runner.AddObject("Door", "door" + std::to_string(room)), x});
    runner.SetWorld(runner.FindTable<Vec3, 1>("doorway")(doors_.back().id), {x, 0, 5});
  }
  for (std::size_t slot = 0; slot < settlers_.size(); ++slot) AddSettler(slot);
  BindActions();
  runner.BindSensed<bool, 1>("in_sight", [this](AgentId agent, Symbol id) {
    const auto raider = Find(raiders_, id);
    const Vec3& at = Find(settlers_, agent)->at;
    return RoomOf(raider->at) == RoomOf(at) && Distance(raider->at, at) < 6;
  });
  runner.BindSensed<bool, 1>("rich",
                             [this](AgentId, Symbol id) { return Find(items_, id)->at[kZ] > 5; });
  runner.OnPlanChange([this](const PlanChange& change) {
    std::string line = "plan (" + std::to_string(static_cast<int>(change.reason)) + ")";
    for (const PlannedStep& step : runner.plan(change.agent)) line += " " + step.text;
    Write(change.agent, line);
    if (std::exchange(Find(settlers_, change.agent)->is_cut_short, false) &&
        change.reason == Reason::kBetterChoice) {
      Fault(change.agent, "is interrupted");
    }
    if (change.outcome != Outcome::kFound) Fault(change.agent, "has no plan");
  });
}

void Outpost::BindActions() {
  Bind("walk_to", [this](Settler& settler, const ActiveStep& step) {
    return Move(settler.at, step.Get<Vec3>(0), 0.3) ? StepStatus::kRunning : StepStatus::kFailed;
  });
  Bind("strafe", [this](Settler& settler, const ActiveStep&) {
    settler.at[kZ] = std::clamp(settler.at[kZ] + (frame_ % 20 < 10 ? 0.1 : -0.1), 0.0, kRoomSize);
    return StepStatus::kRunning;
  });
  Bind("hum", [](Settler&, const ActiveStep&) { return StepStatus::kRunning; });
  Bind("look_around", [](Settler&, const ActiveStep& step) {
    return step.elapsed.count() < step.Get<double>(0) ? StepStatus::kRunning
                                                      : StepStatus::kSucceeded;
  });
  BindTimed("open_door", 0.5, 0.2, [this](Settler&, const ActiveStep& step) {
    Find(doors_, step.Get<Symbol>(0))->open_until = frame_ + 60;
  });
  BindTimed("pick_up", 0.5, 0.1,
            [this](Settler&, const ActiveStep& step) { Take(step.Get<Symbol>(0)); });
  BindTimed("use", 1, 0, [this](Settler& settler, const ActiveStep& step) {
    settler.hp = 100;
    Take(step.Get<Symbol>(0));
  });
  BindTimed("shoot", 0.4, 0.05, [this](Settler& settler, const ActiveStep& step) {
    if (--settler.rounds < 0) Fault(settler.id, "fires an empty gun");
    Hurt(step.Get<Symbol>(0), 4);
  });
  BindTimed("swing", 0.7, 0.1,
            [this](Settler&, const ActiveStep& step) { Hurt(step.Get<Symbol>(0), 8); });
  BindTimed("throw_at", 0.3, 0, [this](Settler& settler, const ActiveStep& step) {
    if (frame_ - settler.last_throw < kGrenadeCooldown) Fault(settler.id, "throws too soon");
    settler.last_throw = frame_;
    Hurt(step.Get<Symbol>(0), 15);
  });
  BindTimed("reload", 1, 0, [](Settler& settler, const ActiveStep&) { settler.rounds = 6; });
  BindTimed("check", 0.5, 0, [this](Settler& settler, const ActiveStep&) {
    if (RoomOf(settler.at) != settler.next_post) Fault(settler.id, "checks a post out of turn");
    settler.next_post = (RoomOf(settler.at) + 1) % kRooms;
  });
  BindTimed("wind_up", 0.4);
  BindTimed("unload", 0.5);
  BindTimed("shout", 0.3, 0.3);
  BindTimed("stretch", 1);
}

void Outpost::Bind(const std::string& action, Act act) {
  runner.BindAction(
      action,
      [this, action, act = std::move(act)](const ActiveStep& step) {
        Settler& settler = *Find(settlers_, step.agent);
        const std::string text = runner.text(step);
        settler.called.push_back(action);
        if (step.starting) Write(step.agent, "start " + text);
        const StepStatus status = act(settler, step);
        if (status == StepStatus::kFailed) Write(step.agent, "fail " + text);
        if (status == StepStatus::kSucceeded) {
          Write(step.agent, "succeed " + text);
          ++successes[action];
        }
        return status;
      },
      [this, action](const ActiveStep& step, StopCause cause) {
        if (cause == StopCause::kReplaced && kUninterruptible.contains(action)) {
          Find(settlers_, step.agent)->is_cut_short = true;
        }
        Write(step.agent,
              "stop " + runner.text(step) + " (" + std::to_string(static_cast<int>(cause)) + ")");
      });
}

void Outpost::BindTimed(const std::string& action, double seconds, double failure_chance,
                        std::function<void(Settler&, const ActiveStep&)> finish) {
  Bind(action, [=, this, finish = std::move(finish)](Settler& settler, const ActiveStep& step) {
    if (step.elapsed.count() < seconds - 0.01) return StepStatus::kRunning;
    if (Chance(failure_chance)) return StepStatus::kFailed;
    if (finish) finish(settler, step);
    return StepStatus::kSucceeded;
  });
}

void Outpost::AddSettler(std::size_t slot) {
  settlers_[slot] = {.id = runner.AddAgent("live", {.repeat = true}), .at = Anywhere()};
  runner.Set(settlers_[slot].id, runner.FindVariable<bool>("on_watch"), slot < 2);
}

void Outpost::PlayFrame() {
  ++frame_;
  Spawn();
  MoveRaiders();
  Report();
  if (frame_ % 701 == 0) {
    Write({}, "reload");
    if (!runner.Load(runner.Save().value()).ok()) Fault({}, "the save does not load");
  }
  if (const absl::Status status = runner.Tick(Seconds(0.1)); !status.ok()) {
    Fault({}, std::string(status.message()));
  }
  ReviewSteps();
  if (frame_ % 5 == 0) ReviewClaims();
}

void Outpost::Spawn() {
  const auto add = [this](std::vector<Thing>& things, const std::string& type) {
    const Vec3 at = Anywhere();
    things.push_back({runner.AddObject(type, type + std::to_string(++spawned_)), at, at});
  };
  if (raiders_.size() < 3 && Chance(0.008)) add(raiders_, "Raider");
  if (Chance(0.04)) add(items_, Chance(0.2) ? "Medkit" : "Ore");
  if (items_.size() > 8 || (!items_.empty() && Chance(0.003))) Take(items_.front().id);
  for (std::size_t slot = 0; slot < settlers_.size(); ++slot) {
    if (settlers_[slot].hp > 0) continue;
    Write(settlers_[slot].id, "dies");
    runner.RemoveAgent(settlers_[slot].id);
    AddSettler(slot);
  }
}

// Raiders slip through shut doors. One that has fallen lies for a second before it goes.
void Outpost::MoveRaiders() {
  for (Thing& raider : raiders_) {
    if (raider.health <= 0) {
      if (++raider.lain_for > 10) runner.RemoveObject(raider.id);
      continue;
    }
    const double left = Distance(raider.at, raider.goal);
    if (left < 0.3) {
      raider.goal = Anywhere();
      continue;
    }
    raider.at[kX] += (raider.goal[kX] - raider.at[kX]) * 0.2 / left;
    raider.at[kZ] += (raider.goal[kZ] - raider.at[kZ]) * 0.2 / left;
    for (Settler& settler : settlers_) {
      if (Distance(settler.at, raider.at) < 2.5 && Chance(0.2)) settler.hp -= 6;
    }
  }
  std::erase_if(raiders_, [](const Thing& raider) { return raider.lain_for > 10; });
}

void Outpost::Report() {
  for (const Settler& settler : settlers_) {
    runner.Set(settler.id, runner.FindVariable<Vec3>("here"), settler.at);
    runner.Set(settler.id, runner.FindVariable<std::int64_t>("hp"), settler.hp);
    runner.Set(settler.id, runner.FindVariable<std::int64_t>("rounds"), settler.rounds);
  }
  for (const Thing& raider : raiders_) {
    runner.SetWorld(runner.FindTable<Vec3, 1>("raider_at")(raider.id), raider.at);
    runner.SetWorld(runner.FindTable<std::int64_t, 1>("health")(raider.id), raider.health);
  }
  for (const Thing& item : items_) {
    runner.SetWorld(runner.FindTable<Vec3, 1>("item_at")(item.id), item.at);
  }
  for (const Door& door : doors_) {
    runner.SetWorld(runner.FindTable<bool, 1>("open")(door.id), frame_ < door.open_until);
  }
}

void Outpost::ReviewSteps() {
  for (Settler& settler : settlers_) {
    const auto count = [&](const char* action) {
      return std::ranges::count(settler.called, action);
    };
    const auto steps = std::ssize(settler.called) - count("strafe") - count("hum");
    ++agent_ticks_;
    if (steps == 0) ++ticks_without_a_step_;
    if (steps == 0)
      Write(settler.id, "no step " + std::to_string(static_cast<int>(runner.activity(settler.id))));
    if (steps > 1) Fault(settler.id, "takes two steps at once");
    if (steps > count("shoot") && count("strafe") > 0) Fault(settler.id, "strafes on");
    if (count("strafe") < count("shoot")) Fault(settler.id, "shoots without strafing");
    settler.called.clear();
  }
}

// An item is claimed exactly while one plan, and only one, has yet to take it.
void Outpost::ReviewClaims() {
  std::multiset<std::string> steps;
  for (const Settler& settler : settlers_) {
    for (const PlannedStep& step : runner.plan(settler.id)) {
      if (step.state != PlannedStep::State::kSucceeded) steps.insert(step.text);
    }
  }
  for (const Thing& item : items_) {
    const std::string id = runner.text(item.id);
    const auto takers = steps.count("pick_up(" + id + ")") + steps.count("use(" + id + ")");
    const bool is_claimed = runner.GetWorld(runner.FindTable<bool, 1>("claimed")(item.id));
    if (takers != (is_claimed ? 1 : 0))
      Fault({}, id + " has " + std::to_string(takers) + " takers");
  }
}

void Outpost::Take(Symbol item) {
  items_.erase(Find(items_, item));
  runner.RemoveObject(item);
}

void Outpost::Hurt(Symbol raider, int damage) { Find(raiders_, raider)->health -= damage; }

// Fails at a shut door.
bool Outpost::Move(Vec3& at, const Vec3& goal, double reach) const {
  const double part = std::min(1.0, reach / std::max(Distance(at, goal), 1e-9));
  const Vec3 next{std::lerp(at[kX], goal[kX], part), 0, std::lerp(at[kZ], goal[kZ], part)};
  const int from = RoomOf(at);
  const int to = RoomOf(next);
  if (from != to && frame_ >= doors_[std::min(from, to)].open_until) return false;
  at = next;
  return true;
}

Vec3 Outpost::Anywhere() {
  return {static_cast<double>(random_() % 29) + 0.5, 0, static_cast<double>(random_() % 10)};
}

void Outpost::Write(AgentId agent, const std::string& what) {
  history.push_back(std::to_string(frame_) + " #" + std::to_string(agent.index) + " " + what);
}

void Outpost::Fault(AgentId agent, const std::string& what) {
  Write(agent, "FAULT " + what);
  faults.push_back(history.back());
}

}  // namespace htn::client
