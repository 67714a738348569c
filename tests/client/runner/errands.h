// A match whose agents finish the same steps however its ticks fall.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "tests/client/runner/game.h"

namespace htn::client {

// Calls `play` until all are done, and checks that each step has run once. The game has `kYard`.
inline void PlayErrands(Game& game, const std::function<void()>& play) {
  using testing::ElementsAre;
  Runner& runner = game.runner;
  game.ticks = {{"tally(2)", 2}, {"work(a)", 5}, {"work(c)", 2}};
  runner.BindSensed<double, 1>("far", [](AgentId, Symbol) { return 1.0; });
  for (const char* hand : {"a", "b", "c"}) runner.AddObject("Hand", hand);
  runner.AddObject("Thing", "log");
  const AgentId counter = runner.AddAgent("halves, fetch_nearest");
  const AgentId porter = runner.AddAgent("tally(5), fetch, tally(6)");
  const AgentId team = runner.AddAgent("shift, tally(7)");
  AgentId helper;
  game.behave["carry"] = [&](const ActiveStep& step) {
    if (step.agent != porter) return StepStatus::kSucceeded;
    if (step.starting) helper = runner.AddAgent("tally(8), tally(9)");
    runner.Set(porter, game.Bool("alarm"), true);
    return StepStatus::kRunning;
  };

  const auto is_done = [&](AgentId agent) { return runner.activity(agent) == Activity::kDone; };
  while (game.now < 200 && !std::ranges::all_of(runner.agents(), is_done)) play();

  EXPECT_THAT(game.successes_of[counter], ElementsAre("tally(1)", "tally(1)", "tally(2)",
                                                      "tally(3)", "tally(4)", "carry(log)"));
  EXPECT_THAT(game.successes_of[porter],
              ElementsAre("tally(5)", "claim(log)", "release(log)", "hide", "tally(6)"));
  EXPECT_THAT(game.successes_of[team],
              testing::UnorderedElementsAre("work(a)", "work(b)", "work(c)", "rest(a)", "rest(b)",
                                            "rest(c)", "cheer", "tally(7)"));
  EXPECT_THAT(game.successes_of[helper], ElementsAre("tally(8)", "tally(9)"));
  EXPECT_THAT(game.stops, ElementsAre("carry(log) replaced"));
  EXPECT_EQ(game.starts.size(), game.successes.size() + 1);
  EXPECT_EQ(runner.GetWorld(game.Int("total")), 49);
}

}  // namespace htn::client
