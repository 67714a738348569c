// A game for a runner to play in, which writes down all that happens.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "htn/load.h"
#include "htn/runner.h"
#include "tests/client/runner/local_link.h"

namespace htn::client {

using Lines = std::vector<std::string>;

inline std::vector<SourceFile> FilesOf(std::string text) {
  return {{"game.htn.yaml", std::move(text)}};
}

// Every action is bound. It takes one tick, unless `ticks` or `behave` say otherwise.
class Game {
 public:
  static constexpr int kForever = 1'000'000;

  explicit Game(const std::vector<SourceFile>& files, const RunnerOptions& options = {},
                std::shared_ptr<PlannerLink> planner = EmbeddedPlanner())
      : link(std::dynamic_pointer_cast<LocalLink>(planner)),
        runner(std::move(planner), files, options) {
    BindAll(files);
    runner.OnPlanChange([this](const PlanChange& change) {
      reasons.push_back(change.reason);
      outcomes.push_back(change.outcome);
      std::string line = "plan";
      for (const PlannedStep& step : runner.plan(change.agent)) line += " " + step.text;
      Write(change.agent, change.reason == Reason::kDone ? "done" : line);
    });
  }

  void AddDomain(const std::vector<SourceFile>& files) {
    ASSERT_EQ(runner.AddDomain(files), absl::OkStatus());
    BindAll(files);
  }

  void Bind(const std::string& action) {
    runner.BindAction(
        action, [this](const ActiveStep& step) { return Run(step); },
        [this](const ActiveStep& step, StopCause cause) {
          const char* const causes[] = {"replaced", "broken",  "timed out",
                                        "removed",  "reached", "method ended"};
          stops.push_back(runner.text(step) + " " + causes[static_cast<int>(cause)]);
          Write(step.agent, stops.back());
        });
  }

  // Ticks, each after the planner has caught up.
  void Play(int count) {
    for (int i = 0; i < count; ++i) {
      Sync();
      Rush(1);
    }
    Sync();
  }
  // Likewise, but waiting for nothing.
  void Rush(int count) {
    for (int i = 0; i < count; ++i, ++now) EXPECT_EQ(runner.Tick(tick_time), absl::OkStatus());
  }
  void Sync() { EXPECT_EQ(runner.Sync(), absl::OkStatus()); }
  // The embedded planner has none to hold.
  void HoldReplies(bool hold) {
    if (link) link->holds = hold;
  }
  std::string Mistake() { return std::string(runner.Sync().message()); }

  Field<std::int64_t> Int(const std::string& name) {
    return runner.FindVariable<std::int64_t>(name);
  }
  Field<bool> Bool(const std::string& name) { return runner.FindVariable<bool>(name); }

  std::shared_ptr<LocalLink> link;  // Null with any other planner.
  Runner runner;
  Seconds tick_time{1};
  std::map<std::string, int> ticks;  // By an action's name or a step's text.
  std::map<std::string, ActionCallback> behave;

  int now = 0;
  Lines history;
  Lines starts;
  std::vector<int> start_times;
  Lines successes;
  std::map<AgentId, Lines> successes_of;
  Lines stops;
  std::vector<Reason> reasons;
  std::vector<Outcome> outcomes;

 private:
  void BindAll(const std::vector<SourceFile>& files) {
    const LoadedDomain loaded = LoadDomain(files);
    ASSERT_NE(loaded.domain, nullptr) << runner.Tick(Seconds(0));
    for (const Action& action : loaded.domain->actions) Bind(action.name);
  }

  StepStatus Run(const ActiveStep& step) {
    const std::string& name = step.declaration->name;
    const std::string text = runner.text(step);
    if (step.starting) {
      starts.push_back(text);
      start_times.push_back(now);
      Write(step.agent, "start " + text);
    }
    const int length = ticks.contains(text) ? ticks[text] : ticks.contains(name) ? ticks[name] : 1;
    const bool is_over = std::round(step.elapsed / tick_time) + 1 >= length;
    StepStatus status = is_over ? StepStatus::kSucceeded : StepStatus::kRunning;
    if (behave.contains(name)) status = behave[name](step);
    if (status == StepStatus::kSucceeded) {
      successes.push_back(text);
      successes_of[step.agent].push_back(text);
      Write(step.agent, "finish " + text);
    }
    return status;
  }

  void Write(AgentId agent, const std::string& what) {
    history.push_back(std::to_string(now) + " #" + std::to_string(agent.index) + " " + what);
  }
};

// One of the ways in which a match can be played.
struct Mode {
  std::shared_ptr<PlannerLink> Planner() const {
    return is_remote ? std::make_shared<LocalLink>() : EmbeddedPlanner();
  }
  RunnerOptions With(RunnerOptions options = {}) const {
    options.cooperative = is_cooperative;
    return options;
  }
  friend std::ostream& operator<<(std::ostream& out, const Mode& mode) {
    return out << (mode.is_remote ? "Remote" : "Embedded")
               << (mode.is_cooperative ? "Cooperative" : "");
  }

  bool is_remote = false;
  bool is_cooperative = false;
};

inline constexpr Mode kEveryMode[] = {{false, false}, {false, true}, {true, false}, {true, true}};
inline constexpr Mode kRemoteModes[] = {{true, false}, {true, true}};
inline constexpr Mode kCooperativeModes[] = {{false, true}, {true, true}};

#define HTN_PLAY_IN(modes, Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(modes), testing::PrintToStringParamName())

class GameTest : public testing::TestWithParam<Mode>, public Game {
 protected:
  explicit GameTest(const std::vector<SourceFile>& files, const RunnerOptions& options = {})
      : Game(files, GetParam().With(options), GetParam().Planner()) {}
};

inline constexpr const char* kYard = R"(domain: yard
types:
  Mood: [calm, angry]
  Thing: object
  Hand: object
state:
  alarm: bool
  steady: bool = true
  count: int
  noise: int
  mood: Mood
  favourite: Thing
  trust: probability
  likes[Thing]: int = 5
world:
  taken[Thing]: bool
  total: int
  worked[Hand]: bool
  rush: bool
sensed:
  far[Thing]: float
  clear: bool
derived:
  quiet: not rush
actions:
  tally(int n):
    effect: count += 1, total += n
  hide: {}
  stand:
    while: steady, quiet
  creep:
    while: clear
  wait:
    timeout: 3
  hope:
    expect: count += 100
  spend:
    when: count > 0
    effect: count -= 1
  claim(Thing t):
    when: not taken[t]
    effect: taken[t] = true
  carry(Thing t):
    effect: count += 1
  release(Thing t):
    effect: taken[t] = false
  work(Hand h):
    by: h
    when: not worked[h]
    effect: worked[h] = true, total += 1
  rest(Hand h):
    by: h
  cheer:
    when: total >= 3
tasks:
  chores:
    - method: take_cover
      when: alarm
      do: hide
    - method: count
      do: tally(1), tally(2), tally(3), tally(4)
  stroll:
    - method: short
      when: alarm
      do: tally(1), hide
    - method: long
      do: tally(1), tally(2), tally(3)
  halves:
    - method: both
      do: tally(1), pause, chores
  fetch:
    - method: take_cover
      when: alarm
      do: hide
    - method: any
      with: Thing t
      when: not taken[t]
      do: claim(t), carry(t), release(t)
      on_abort: release(t)
  fetch_nearest:
    - method: nearest
      with: Thing t
      score: -far[t]
      do: carry(t)
  shift:
    - method: no_cheer
      when: rush
      do: work(h) for h in Hand if not worked[h]
    - method: all
      do: work(h) for h in Hand if not worked[h], rest(h) for h in Hand, cheer
)";

}  // namespace htn::client
