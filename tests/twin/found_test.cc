// Faults that the twin found, each in its smallest match. The stories in found/ have more.
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "htn/runner.h"
#include "tests/client/runner/local_link.h"

namespace htn::twin {
namespace {

using client::AgentId;
using Texts = std::vector<std::string>;

constexpr client::RunnerOptions kCooperative{.cooperative = true};

std::vector<SourceFile> FilesOf(const std::string& domain) { return {{"found.htn.yaml", domain}}; }

// A match whose steps never end, but for those that are listed in `succeeding` and `failing`.
struct Scene {
  Scene(const std::string& domain, const Texts& actions, const client::RunnerOptions& options = {},
        const std::shared_ptr<client::PlannerLink>& link = client::EmbeddedPlanner())
      : runner(link, FilesOf(domain), options) {
    for (const std::string& action : actions) Bind(action);
  }

  void Bind(const std::string& action) {
    runner.BindAction(action, [=, this](const client::ActiveStep& step) {
      if (step.starting) began[step.agent].push_back(runner.text(step));
      if (failing.contains(action)) return client::StepStatus::kFailed;
      return succeeding.contains(action) ? client::StepStatus::kSucceeded
                                         : client::StepStatus::kRunning;
    });
  }

  void Tick(int count = 1) {
    for (; count > 0; --count)
      ASSERT_EQ(runner.Tick(std::chrono::milliseconds(100)), absl::OkStatus());
  }

  void Reload() {
    const absl::StatusOr<std::string> save = runner.Save();
    ASSERT_EQ(save.status(), absl::OkStatus());
    ASSERT_EQ(runner.Load(*save), absl::OkStatus());
  }

  void SetFlag(AgentId agent, const char* name, bool value) {
    runner.Set(agent, runner.FindVariable<bool>(name), value);
  }
  void SetInt(AgentId agent, const char* name, std::int64_t value) {
    runner.Set(agent, runner.FindVariable<std::int64_t>(name), value);
  }
  std::int64_t GetInt(AgentId agent, const char* name) {
    return runner.Get(agent, runner.FindVariable<std::int64_t>(name));
  }
  Texts PlanOf(AgentId agent) {
    Texts steps;
    for (const client::PlannedStep& step : runner.plan(agent)) steps.push_back(step.text);
    return steps;
  }

  client::Runner runner;
  std::set<std::string> succeeding;
  std::set<std::string> failing;
  std::map<AgentId, Texts> began;
};

TEST(FoundByTheTwin, AnAgentIsDoneOnceItsNewTasksHaveLostTheirObjects) {
  const SourceFile files[] = {
      {"hunt.htn.yaml", "{domain: hunt, types: {Mob: object}, actions: {shoot(Mob m): {}}}"}};
  client::Runner runner(std::make_shared<client::LocalLink>(), files);
  const client::Symbol orc = runner.AddObject("Mob", "orc");
  const client::AgentId hunter = runner.AddAgent("");
  ASSERT_EQ(runner.Sync(), absl::OkStatus());
  runner.SetTasks(hunter, "shoot(orc)");
  runner.RemoveObject(orc);
  ASSERT_EQ(runner.Sync(), absl::OkStatus());
  EXPECT_EQ(runner.activity(hunter), client::Activity::kDone);
}

TEST(FoundByTheTwin, AValueThatAStepMultipliesIsWatched) {
  const SourceFile files[] = {
      {"bet.htn.yaml",
       "{domain: bet, state: {stake: int}, actions: {wait: {}, raise: {effect: stake *= 4}}}"}};
  client::Runner runner(client::EmbeddedPlanner(), files);
  const client::AgentId player = runner.AddAgent("wait, raise");
  ASSERT_EQ(runner.Sync(), absl::OkStatus());
  runner.Set(player, runner.FindVariable<std::int64_t>("stake"), std::int64_t{1} << 62);
  EXPECT_NE(runner.Sync().message().find("overflows"), std::string::npos);
}

TEST(FoundByTheTwin, NoPromiseClearsTheHoldOfAnAgentWithoutSteps) {
  Scene scene(R"(
domain: keep
world: {taken: bool}
actions: {let_go: {effect: taken = false}, work: {}, idle: {}}
tasks:
  keep: [{method: keep, holds: taken, do: "pause, keep"}]
  peek: [{method: free, when: not taken, do: work}, {method: busy, do: idle}]
)",
              {"let_go", "work", "idle"}, kCooperative);
  scene.runner.AddAgent("keep");
  scene.runner.AddAgent("let_go");
  const AgentId peeker = scene.runner.AddAgent("peek");
  scene.Tick();
  EXPECT_EQ(scene.began[peeker], Texts{"idle"});
}

TEST(FoundByTheTwin, AnAgentAwaitsNoReplyOnceASyncHasStoppedPlanning) {
  const std::shared_ptr<client::PlannerLink> links[] = {client::EmbeddedPlanner(),
                                                        std::make_shared<client::LocalLink>()};
  for (const auto& link : links) {
    Scene scene(R"(
domain: restless
state: {lit: bool, tally: int}
actions: {flip: {effect: lit = not lit}, count: {instant: true, effect: tally += 1}}
tasks:
  dither: [{method: more, interrupts: true, do: "flip, dither"}, {method: enough}]
  swing: [{method: swing, interruptible: false, do: "count, count"}]
)",
                {"flip"}, {}, link);
    scene.runner.AddAgent("dither");
    const AgentId fighter = scene.runner.AddAgent("swing, count");
    ASSERT_EQ(scene.runner.Sync(), absl::OkStatus());
    EXPECT_EQ(scene.GetInt(fighter, "tally"), 3);
  }
}

TEST(FoundByTheTwin, ACooldownStartsOnTimeOnceASyncHasStoppedPlanning) {
  const std::shared_ptr<client::PlannerLink> links[] = {client::EmbeddedPlanner(),
                                                        std::make_shared<client::LocalLink>()};
  for (const auto& link : links) {
    Scene scene(R"(
domain: restless
state: {lit: bool, tally: int}
actions: {flip: {effect: lit = not lit}, count: {instant: true, effect: tally += 1}, idle: {}}
tasks:
  dither: [{method: more, interrupts: true, do: "flip, dither"}, {method: enough}]
  roar: [{method: roar, cooldown: 0.25, do: count}, {method: idle, do: idle}]
)",
                {"flip", "idle"}, {}, link);
    const AgentId ditherer = scene.runner.AddAgent("dither");
    const AgentId lion = scene.runner.AddAgent("roar", {.repeat = true});
    ASSERT_EQ(scene.runner.Sync(), absl::OkStatus());
    scene.runner.RemoveAgent(ditherer);
    for (const int tally : {1, 1, 2}) {
      scene.Tick();
      ASSERT_EQ(scene.runner.Sync(), absl::OkStatus());
      EXPECT_EQ(scene.GetInt(lion, "tally"), tally);
    }
  }
}

TEST(FoundByTheTwin, ABetterChoiceIsTakenWhereAllValuesAreDefaultsAfterAPush) {
  const std::string domain = R"(
domain: calm
world: {storm: bool}
actions: {work: {}, idle: {}}
tasks:
  live: [{method: work, when: not storm, do: work}, {method: idle, do: idle}]
)";
  Scene scene(domain, {"work", "idle"});
  const AgentId farmer = scene.runner.AddAgent("live");
  const auto storm = scene.runner.FindVariable<bool>("storm");
  scene.runner.SetWorld(storm, true);
  scene.Tick();
  ASSERT_EQ(scene.runner.UpdateDomain(FilesOf(domain + "# Only a comment.")), absl::OkStatus());
  scene.runner.SetWorld(storm, false);
  scene.Tick();
  EXPECT_EQ(scene.began[farmer], (Texts{"idle", "work"}));
}

TEST(FoundByTheTwin, APromiseCountsInTheTickThatRenumbersTheObjects) {
  Scene scene(R"(
domain: bell
types: {Post: object}
state: {awake: bool}
world: {bell: bool}
actions: {ring: {effect: bell = true}, flee: {}, idle: {}}
tasks:
  live: [{method: flee, when: awake and bell, do: flee}, {method: idle, do: idle}]
)",
              {"ring", "flee", "idle"}, kCooperative);
  scene.runner.AddAgent("ring");
  const AgentId sleeper = scene.runner.AddAgent("live");
  scene.Tick(2);
  for (int i = 0; i < 100; ++i) scene.runner.AddObject("Post", absl::StrCat("post", i));
  scene.SetFlag(sleeper, "awake", true);
  scene.Tick();
  EXPECT_EQ(scene.began[sleeper], (Texts{"idle", "flee"}));
}

// The compiler can tell that the first of these effects makes progress, but not the second.
TEST(FoundByTheTwin, AMethodThatResumesCanCallItsOwnTask) {
  for (const char* effect : {"ore += 1", "ore = (ore + 1) % 9"}) {
    Scene scene(absl::StrCat(R"(
domain: mine
state: {danger: bool, ore: int}
tasks:
  live: [{method: flee, when: danger, while: danger, do: flee}, {method: work, do: mine}]
  mine: [{method: more, when: ore < 3, resume: true, do: "dig, mine"}, {method: enough}]
actions: {flee: {}, dig: {effect: )",
                             effect, "}}"),
                {"flee", "dig"});
    scene.succeeding = {"dig"};
    const AgentId miner = scene.runner.AddAgent("live");
    for (const bool danger : {false, true, false, false, false}) {
      scene.SetFlag(miner, "danger", danger);
      scene.Tick();
    }
    EXPECT_EQ(scene.began[miner], (Texts{"dig", "flee", "dig", "dig"})) << effect;
  }
}

TEST(FoundByTheTwin, OtherDomainsSeeAHoldEndWhenANewVersionHasNoHolds) {
  const auto version = [](const char* holds) {
    return absl::StrCat(
        "{domain: users, world: {taken: bool}, actions: {work: {}, mark: {effect: taken = true}},"
        " tasks: {use: [{method: use, do: work",
        holds, "}]}}");
  };
  Scene scene(version(", holds: taken"), {"work"}, kCooperative);
  ASSERT_EQ(scene.runner.AddDomain(FilesOf(R"(
domain: peekers
world: {taken: bool}
actions: {grab: {}, idle: {}}
tasks:
  peek: [{method: free, when: not taken, do: grab}, {method: busy, do: idle}]
)")),
            absl::OkStatus());
  scene.Bind("grab");
  scene.Bind("idle");
  scene.runner.AddAgent("use");
  const AgentId peeker = scene.runner.AddAgent("peek", {.domain = "peekers"});
  scene.Tick();
  ASSERT_EQ(scene.runner.UpdateDomain(FilesOf(version(""))), absl::OkStatus());
  scene.Tick();
  EXPECT_EQ(scene.began[peeker], (Texts{"idle", "grab"}));
}

TEST(FoundByTheTwin, AnObjectThatIsGoneComesBeforeACooldown) {
  Scene scene(R"(
domain: round
types: {Post: object}
actions: {wake: {}, visit(Post p): {}, idle: {}}
tasks:
  day: [{method: day, do: "wake, call, call"}]
  call: [{method: visit, with: Post p, cooldown: 9, do: visit(p)}, {method: idle, do: idle}]
)",
              {"wake", "visit", "idle"});
  scene.succeeding = {"wake", "visit"};
  const client::Symbol gate = scene.runner.AddObject("Post", "gate");
  const AgentId guard = scene.runner.AddAgent("day");
  scene.Tick(2);
  scene.runner.RemoveObject(gate);
  scene.Tick();
  EXPECT_EQ(scene.began[guard], (Texts{"wake", "visit(gate)", "wake"}));
}

TEST(FoundByTheTwin, AReportIsNewsOnceTheStepExpectsSomethingElse) {
  Scene scene(R"(
domain: walk
state: {at: int, stride: int = 3}
actions: {walk: {expect: at += stride}, camp: {}, drink: {}, idle: {}}
tasks:
  trip: [{method: trip, do: "walk, rest"}]
  rest:
    - {method: camp, when: at == 5, do: camp}
    - {method: drink, when: at == 2, do: drink}
    - {method: idle, do: idle}
)",
              {"walk"});
  const AgentId walker = scene.runner.AddAgent("trip");
  scene.Tick();
  scene.SetInt(walker, "at", 3);
  scene.SetInt(walker, "stride", 2);
  scene.Tick();
  EXPECT_EQ(scene.PlanOf(walker), (Texts{"walk", "camp"}));
}

TEST(FoundByTheTwin, ALoadGivesNoNewPlanToALoopWithoutSteps) {
  Scene scene("{domain: loop, tasks: {wait: [{method: lap, resume: true, do: 'pause, wait'}]}}",
              {});
  scene.runner.AddAgent("wait");
  scene.Tick(8);
  int new_plans = 0;
  scene.runner.OnPlanChange([&](const client::PlanChange&) { ++new_plans; });
  scene.Reload();
  scene.Tick(2);
  EXPECT_EQ(new_plans, 0);
}

TEST(FoundByTheTwin, ABrokenOnAbortActionIsNotCarriedOn) {
  Scene scene(R"(
domain: shed
world: {taken: bool}
actions: {stow: {while: not taken}, work: {}, idle: {}}
tasks:
  job: [{method: job, do: work, on_abort: stow}]
  use: [{method: use, holds: taken, do: work}]
)",
              {"stow", "work", "idle"}, kCooperative);
  const AgentId worker = scene.runner.AddAgent("job");
  scene.Tick();
  scene.runner.SetTasks(worker, "idle");
  scene.Tick();
  int new_plans = 0;
  scene.runner.OnPlanChange(
      [&](const client::PlanChange& change) { new_plans += change.agent == worker ? 1 : 0; });
  scene.runner.AddAgent("use");
  scene.Tick();
  EXPECT_EQ(new_plans, 1);
  EXPECT_EQ(scene.began[worker], (Texts{"work", "stow", "idle"}));
}

TEST(FoundByTheTwin, AnAgentThatSensesManyTimesKeepsItsTurnForAHold) {
  Scene scene(R"(
domain: trail
types: {Post: object}
world: {taken: bool}
sensed:
  next[Post]: Post
actions: {work: {}, idle: {}}
tasks:
  follow(Post p):
    - {method: arrived, when: "next[p] == p", do: use}
    - {method: further, do: 'follow(next[p])'}
  use: [{method: use, holds: taken, do: work}, {method: go_without, do: idle}]
)",
              {"work", "idle"});
  std::vector<client::Symbol> posts(40);
  for (std::size_t i = 0; i < posts.size(); ++i)
    posts[i] = scene.runner.AddObject("Post", absl::StrCat("post", i));
  scene.runner.BindSensed<client::Symbol, 1>("next", [&](AgentId, client::Symbol post) {
    return post == posts.back() ? post : std::ranges::find(posts, post)[1];
  });
  const AgentId tracker = scene.runner.AddAgent("follow(post0)");
  scene.runner.AddAgent("use");
  scene.Tick();
  EXPECT_EQ(scene.began[tracker], Texts{"work"});
}

TEST(FoundByTheTwin, ALateQuestionIsNotPutToASensorThatHasAnswered) {
  const auto link = std::make_shared<client::LocalLink>();
  Scene scene(R"(
domain: ask
types: {Spot: [near, far]}
state: {at: Spot = near}
sensed:
  deep[Spot]: {type: bool, every: never}
actions: {walk: {}, dig: {when: "deep[at]"}}
)",
              {"walk", "dig"}, {}, link);
  int questions = 0;
  scene.runner.BindSensed<bool, 1>("deep",
                                   [&](AgentId, client::Symbol) { return ++questions > 0; });
  const AgentId miner = scene.runner.AddAgent("walk, dig");
  ASSERT_EQ(scene.runner.Sync(), absl::OkStatus());
  scene.Tick(4);
  link->delay = 2;
  scene.runner.Set(miner, scene.runner.FindVariable<client::Symbol>("at"),
                   scene.runner.FindMember("Spot", "far"));
  scene.succeeding = {"walk"};
  scene.Tick(8);
  EXPECT_EQ(scene.began[miner], (Texts{"walk", "dig"}));
  EXPECT_EQ(questions, 2);  // One for each spot.
}

TEST(FoundByTheTwin, SensingDoesNotDelayAStalledAgentsInstantSteps) {
  Scene scene(R"(
domain: stall
state: {lit: bool, tally: int}
sensed: {sees: bool, hears: bool}
actions:
  work: {}
  light: {instant: true, expect: lit = true}
  count: {instant: true, effect: tally += 1}
tasks:
  job: [{method: job, do: work, on_abort: "light, count"}]
  hunt: [{method: hunt, when: lit, do: look}, {method: grope, do: listen}]
  look: [{method: look, when: sees, do: work}]
  listen: [{method: listen, when: not lit and hears, do: work}]
)",
              {"work"});
  for (const char* sense : {"sees", "hears"})
    scene.runner.BindSensed<bool, 0>(sense, [](AgentId) { return false; });
  const AgentId hunter = scene.runner.AddAgent("job");
  scene.Tick();
  scene.runner.SetTasks(hunter, "hunt");
  scene.Tick();
  EXPECT_EQ(scene.GetInt(hunter, "tally"), 1);
}

// The second call uses up what there was to resume, so the first could start `whole` from its top.
TEST(FoundByTheTwin, APlanThatHasResumedAMethodForeseesItFromItsTop) {
  Scene scene(R"(
domain: chores
state: {ready: bool}
actions: {prepare: {effect: ready = true}, work: {while: ready}, idle: {}}
tasks:
  chore: [{method: whole, resume: true, do: "prepare, work"}, {method: idle, do: idle}]
)",
              {"prepare", "work", "idle"});
  scene.succeeding = {"prepare"};
  const AgentId worker = scene.runner.AddAgent("chore, chore");
  scene.Tick(2);
  scene.SetFlag(worker, "ready", false);
  scene.Tick();
  ASSERT_EQ(scene.PlanOf(worker), (Texts{"idle", "work"}));
  scene.SetFlag(worker, "ready", true);
  scene.Tick();
  EXPECT_EQ(scene.PlanOf(worker), (Texts{"idle", "work"}));
}

// `dash` is foreseen, and the load only brings another look.
TEST(FoundByTheTwin, AValueThatNothingReadsChangesNoPlanForABetterBinding) {
  Scene scene(R"(
domain: loot
types: {Spot: [near, far]}
state: {bonus: int = -1, spare: int}
actions: {dash: {}, crawl(Spot s): {}}
tasks:
  plunder: [{method: fetch, with: Spot s, score: bonus if s == far else 0, do: go(s)}]
  go(Spot s): [{method: dash, do: dash}, {method: crawl, do: crawl(s)}]
)",
              {"dash", "crawl"});
  const AgentId looter = scene.runner.AddAgent("plunder");
  scene.failing = {"dash"};
  scene.Tick();
  scene.failing = {};
  scene.Tick(4);
  scene.SetInt(looter, "bonus", 1);
  scene.Tick();
  ASSERT_EQ(scene.PlanOf(looter), Texts{"crawl(far)"});
  scene.SetInt(looter, "spare", 1);
  scene.Reload();
  scene.Tick();
  EXPECT_EQ(scene.PlanOf(looter), Texts{"crawl(far)"});
}

}  // namespace
}  // namespace htn::twin
