// A game for a runner to play in, which writes down all that happens.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "client/runner/link.h"
#include "htn/load.h"
#include "htn/runner.h"

namespace htn::client {

// Keeps the planner's replies back for as long as a test likes.
class GatedLink : public PlannerLink {
 public:
  explicit GatedLink(std::shared_ptr<PlannerLink> link) : link_(std::move(link)) {}

  void Open(std::shared_ptr<const Program> program, bool publish,
            const MatchOptions& options) override {
    link_->Open(std::move(program), publish, options);
  }
  void Send(Tick& tick) override {
    sent.push_back(tick);
    sent_at = Clock::now();
    link_->Send(tick);
  }
  void Poll(Clock::time_point deadline, Event& event) override {
    event.kind = Event::Kind::kNone;
    if (is_open()) link_->Poll(deadline, event);
  }
  absl::Status status() const override { return link_->status(); }

  std::function<bool()> is_open = [] { return true; };
  std::vector<Tick> sent;
  Clock::time_point sent_at;

 private:
  std::shared_ptr<PlannerLink> link_;
};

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
      : link(std::make_shared<GatedLink>(std::move(planner))), runner(link, files, options) {
    const LoadedDomain loaded = LoadDomain(files);
    EXPECT_NE(loaded.domain, nullptr) << runner.Tick(Seconds(0));
    for (const Action& action : loaded.domain->actions) Bind(action.name);
    runner.OnPlanChange([this](const PlanChange& change) {
      reasons.push_back(change.reason);
      std::string line = "plan";
      for (const PlannedStep& step : runner.plan(change.agent)) line += " " + step.text;
      Write(change.agent, change.reason == Reason::kDone ? "done" : line);
    });
  }

  void Bind(const std::string& action) {
    runner.BindAction(
        action, [this](const ActiveStep& step) { return Run(step); },
        [this](const ActiveStep& step, StopCause cause) {
          const char* const causes[] = {"replaced", "broken", "timed out", "removed"};
          stops.push_back(runner.text(step) + " " + causes[static_cast<int>(cause)]);
          Write(step.agent, stops.back());
        });
  }

  // Ticks of one second, each after the planner has caught up.
  void Play(int count) {
    for (int i = 0; i < count; ++i) {
      Sync();
      Rush(1);
    }
    Sync();
  }
  // Likewise, but waiting for nothing.
  void Rush(int count) {
    for (int i = 0; i < count; ++i, ++now) EXPECT_EQ(runner.Tick(Seconds(1)), absl::OkStatus());
  }
  void Sync() { EXPECT_EQ(runner.Sync(), absl::OkStatus()); }
  void HoldReplies(bool hold) {
    link->is_open = [hold] { return !hold; };
  }

  Field<std::int64_t> Int(const std::string& name) {
    return runner.FindVariable<std::int64_t>(name);
  }
  Field<bool> Bool(const std::string& name) { return runner.FindVariable<bool>(name); }

  std::shared_ptr<GatedLink> link;
  Runner runner;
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

 private:
  StepStatus Run(const ActiveStep& step) {
    const std::string& name = step.declaration->name;
    const std::string text = runner.text(step);
    if (step.starting) {
      starts.push_back(text);
      start_times.push_back(now);
      Write(step.agent, "start " + text);
    }
    const int length = ticks.contains(text) ? ticks[text] : ticks.contains(name) ? ticks[name] : 1;
    StepStatus status =
        step.elapsed.count() + 1 >= length ? StepStatus::kSucceeded : StepStatus::kRunning;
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
