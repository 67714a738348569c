// What a large, moving match costs in search steps, and that helpers change nothing in it.
#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <stdexcept>
#include <thread>

#include "absl/strings/str_cat.h"
#include "htn/runner.h"

namespace htn::client {
namespace {

constexpr const char* kCrowd = R"yaml(
domain: crowd
types: {Crate: object, Depot: object}
state: {here: vec3, carrying: bool}
world:
  crate_at[Crate]: vec3
  depot_at[Depot]: vec3
  claimed[Crate]: bool
  lit[Depot]: bool
actions:
  fetch(Crate c): {}
  deliver(Depot d): {}
  idle: {}
tasks:
  live:
    - method: deliver
      with: Depot d
      when: carrying
      score: -distance(here, depot_at[d])
      do: deliver(d)
    - method: fetch
      with: Crate c
      when: distance(here, crate_at[c]) < 15
      score: -distance(here, crate_at[c])
      holds: claimed[c]
      do: fetch(c)
    - {method: wait, do: idle}
)yaml";

// Each tenth agent is carrying. There is one crate for every two agents, and one depot for five.
class Crowd {
 public:
  explicit Crowd(int size, HelperThreads helpers = {}, bool cooperative = false)
      : runner(EmbeddedPlanner(1'000'000'000, std::move(helpers)),
               std::vector<SourceFile>{{"crowd.htn.yaml", kCrowd}}, {.cooperative = cooperative}),
        width_(10 * std::sqrt(size)) {
    for (const char* action : {"fetch", "deliver", "idle"}) {
      runner.BindAction(action, [this](const ActiveStep& step) {
        if (step.starting) history.push_back(absl::StrCat(step.agent.index, runner.text(step)));
        return StepStatus::kRunning;
      });
    }
    for (int i = 0; i < size / 2; ++i) crates.push_back(Spawn("Crate", "crate_at"));
    for (int i = 0; i < size / 5; ++i) depots.push_back(Spawn("Depot", "depot_at"));
    for (int i = 0; i < size; ++i) {
      const AgentId agent = runner.AddAgent("live", {.repeat = true});
      runner.Set(agent, here_, Anywhere());
      runner.Set(agent, runner.FindVariable<bool>("carrying"), i % 10 == 0);
    }
    for (int tick = 0; tick < 3; ++tick) Move(0.001);
  }

  Symbol Spawn(const char* type, const char* table) {
    const Symbol object = runner.AddObject(type, absl::StrCat("o", spawned_++));
    runner.SetWorld(runner.FindTable<Vec3, 1>(table)(object), Anywhere());
    return object;
  }

  // Both return the search steps that the tick took.
  std::int64_t Move(double stride) {
    for (const AgentId agent : runner.agents()) {
      Vec3 place = runner.Get(agent, here_);
      place[random_() % 2 * 2] += stride;
      runner.Set(agent, here_, place);
    }
    return Tick();
  }
  std::int64_t Tick() {
    const std::int64_t before = runner.search_steps();
    EXPECT_EQ(runner.Tick(Seconds(0.1)), absl::OkStatus());
    return runner.search_steps() - before;
  }

  Runner runner;
  std::vector<Symbol> crates;
  std::vector<Symbol> depots;
  std::vector<std::string> history;

 private:
  Vec3 Anywhere() {
    const auto draw = [&] { return width_ * static_cast<double>(random_() % 10'000) / 10'000; };
    return {draw(), 0, draw()};
  }

  const double width_;
  const Field<Vec3> here_ = runner.FindVariable<Vec3>("here");
  std::mt19937 random_{1};
  int spawned_ = 0;
};

TEST(CrowdTest, TenTimesTheMatchTakesAboutTenTimesTheSteps) {
  for (const bool cooperative : {false, true}) {
    EXPECT_LE(Crowd(3000, {}, cooperative).Move(0.3), 15 * Crowd(300, {}, cooperative).Move(0.3));
  }
}

TEST(CrowdTest, ManyChangesToATableWakeOnlyThoseWhoReadThem) {
  Crowd crowd(3000);
  const std::int64_t for_all = crowd.Move(0.001);
  // No agent cares about these, but their bits are in nearly every agent's coarse set of reads.
  const auto lit = crowd.runner.FindTable<bool, 1>("lit");
  for (const Symbol depot : crowd.depots) crowd.runner.SetWorld(lit(depot), true);
  EXPECT_LE(crowd.Tick(), for_all / 5);
}

TEST(CrowdTest, NewNumbersForTheObjectsCostNoSearch) {
  Crowd crowd(1000);
  const std::int64_t usual = crowd.Move(0.001);
  const std::vector<std::string> history = crowd.history;
  for (int i = 0; i < 400; ++i) crowd.runner.RemoveObject(crowd.Spawn("Crate", "crate_at"));
  EXPECT_LE(crowd.Tick(), usual * 3 / 2);
  EXPECT_EQ(crowd.history, history);
}

std::vector<std::string> HistoryWith(const HelperThreads& helpers, bool cooperative) {
  Crowd crowd(3000, helpers, cooperative);
  for (int tick = 0; tick < 5; ++tick) {
    crowd.runner.RemoveObject(crowd.crates[tick]);
    crowd.Spawn("Crate", "crate_at");
    crowd.Move(1);
  }
  return crowd.history;
}

TEST(CrowdTest, HelpersChangeNoHistory) {
  for (const bool cooperative : {false, true}) {
    const std::vector<std::string> alone = HistoryWith({}, cooperative);
    std::vector<std::jthread> threads;
    const auto on_thread = [&](std::function<void()> job) { threads.emplace_back(std::move(job)); };
    EXPECT_EQ(HistoryWith({3, on_thread}, cooperative), alone);
    EXPECT_GE(threads.size(), 5);
    // This helper takes all the work, in its own copy of the world.
    EXPECT_EQ(HistoryWith({1, [](const std::function<void()>& job) { job(); }}, cooperative),
              alone);
  }
}

TEST(CrowdTest, AHelperMayStartAfterTheRunnerIsGone) {
  std::vector<std::function<void()>> jobs;
  const auto put_off = [&](std::function<void()> job) { jobs.push_back(std::move(job)); };
  EXPECT_EQ(HistoryWith({2, put_off}, false), HistoryWith({}, false));
  EXPECT_FALSE(jobs.empty());
  for (const std::function<void()>& job : jobs) job();
}

TEST(CrowdTest, AHelperThatCannotStartLeavesItsShareToTheTick) {
  const auto refuse = [](const std::function<void()>&) { throw std::runtime_error("no thread"); };
  EXPECT_EQ(HistoryWith({1, refuse}, false), HistoryWith({}, false));
}

// Each of `size` agents has promised to burn 0.1. Returns what the last to come is told.
Activity AfterPromisesToBurn(int size, double fuel) {
  const SourceFile files[] = {{"fuel.htn.yaml", R"yaml(
domain: fuel
world: {fuel: float}
actions: {burn: {when: fuel >= 0.05, effect: fuel -= 0.1}}
)yaml"}};
  Runner runner(EmbeddedPlanner(), files, {.cooperative = true});
  runner.SetWorld(runner.FindVariable<double>("fuel"), fuel + 1);
  for (int i = 0; i < size; ++i) runner.AddAgent("burn");
  EXPECT_EQ(runner.Sync(), absl::OkStatus());
  runner.SetWorld(runner.FindVariable<double>("fuel"), fuel);
  const AgentId last = runner.AddAgent("burn");
  EXPECT_EQ(runner.Sync(), absl::OkStatus());
  return runner.activity(last);
}

TEST(CrowdTest, ThousandsOfPromisesToOneFloatAddUp) {
  EXPECT_EQ(AfterPromisesToBurn(2000, 200.1), Activity::kActing);
  EXPECT_EQ(AfterPromisesToBurn(2000, 200.0), Activity::kStalled);
}

}  // namespace
}  // namespace htn::client
