// A match that has a little of everything that a save holds.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tests/client/runner/game.h"

namespace htn::client {

inline std::vector<SourceFile> TownFiles(const std::string& domain) {
  return ReadDomainFiles("tests/client/runner/town/" + domain + ".htn.yaml").value();
}

// Its callbacks keep no state, so that a save is all that another town needs to go on.
class Town : public Game {
 public:
  static constexpr int kBusiestTick = 3;

  Town(RunnerOptions options, std::shared_ptr<PlannerLink> planner)
      : Game(TownFiles("town"), WithBackoff(options), std::move(planner)) {
    AddDomain(TownFiles("wild"));
    tick_time = Seconds(0.1);
    ticks = {{"work(a)", 6}, {"carry", 8}, {"gnaw", 5}, {"sleep", kForever}};
    behave["knock"] = [](const ActiveStep&) { return StepStatus::kFailed; };
    runner.BindSensed<double, 1>(
        "far", [this](AgentId, Symbol thing) { return runner.text(thing) == "log" ? 1.0 : 9.0; });
    runner.BindSensed<bool, 1>("smell", [this](AgentId, Symbol thing) {
      return runner.text(thing) == "bone" && (now < 2 || now > 11);
    });
  }

  void Populate() {
    gone_thing = runner.AddObject("Thing", "twig");
    bone = runner.AddObject("Thing", "bone");
    log = runner.AddObject("Thing", "log");
    for (const char* hand : {"a", "b"}) runner.AddObject("Hand", hand);
    team = runner.AddAgent("shift");
    gone_agent = runner.AddAgent("hide");
    counter = runner.AddAgent("halves");
    porter = runner.AddAgent("fetch");
    caller = runner.AddAgent("knock(angry)");
    gambler = runner.AddAgent("toss", {.repeat = true, .seed = 3});
    wolf = runner.AddAgent("roam", {.repeat = true, .domain = "wild"});
    runner.Set(porter, mood, runner.FindMember("Mood", "angry"));
    runner.Set(porter, favourite, bone);
    runner.Set(porter, here, {1.5, -2, 3});
    runner.Set(porter, likes(log), 0.75);
    runner.Set(porter, likes(gone_thing), 0.25);
    runner.RemoveObject(gone_thing);
    runner.RemoveAgent(gone_agent);
  }

  void TakeOver(const Town& other) {
    ASSERT_EQ(runner.Load(other.runner.Save().value()), absl::OkStatus());
    now = other.now;
  }

  const Field<Symbol> mood = runner.FindVariable<Symbol>("mood");
  const Field<Symbol> favourite = runner.FindVariable<Symbol>("favourite");
  const Field<Vec3> here = runner.FindVariable<Vec3>("here");
  const Table<double, 1> likes = runner.FindTable<double, 1>("likes");
  Symbol gone_thing, bone, log;
  AgentId team, gone_agent, counter, porter, caller, gambler, wolf;

 private:
  static RunnerOptions WithBackoff(RunnerOptions options) {
    options.first_backoff = Seconds(0.4);
    return options;
  }
};

}  // namespace htn::client
