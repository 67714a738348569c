// A guard among agents whose searches never end.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tests/client/runner/game.h"

namespace htn::client {

// What a server may spend on one tick of that match.
inline constexpr std::int64_t kMostStepsOfReply = 2'500'000;

inline std::vector<SourceFile> RulesFiles() {
  return ReadDomainFiles("examples/stories/rules.htn.yaml").value();
}

// Checks that the guard, who comes last, goes for each mob within two ticks, and that no tick takes
// more than `most_steps`. The game has `RulesFiles`.
inline void PlayAmongRunaways(Game& game, std::int64_t most_steps) {
  Runner& runner = game.runner;
  game.tick_time = Seconds(0.1);
  game.ticks = {{"idle", Game::kForever}, {"shoot", Game::kForever}};
  game.Sync();
  game.Rush(1);
  const auto rush = [&](int count) {
    for (int i = 0; i < count; ++i) {
      // The runaways read the clock, which for a while makes them all due in every tick.
      if (game.now > 12) runner.SetWorld(game.Int("clock"), game.now);
      const std::int64_t before = runner.search_steps();
      game.Rush(1);
      EXPECT_LE(runner.search_steps() - before, most_steps) << "in tick " << game.now;
    }
  };

  for (int i = 0; i < 120; ++i) runner.AddAgent("brood");
  runner.AddAgent("hunt", {.repeat = true});
  rush(2);
  ASSERT_THAT(game.starts, testing::ElementsAre("idle"));
  for (int i = 0; i < 6; ++i) {
    const std::string id = "mob" + std::to_string(i);
    const Symbol mob = runner.AddObject("Mob", id);
    rush(2);
    EXPECT_EQ(game.starts.back(), "shoot(" + id + ")");
    runner.SetWorld(runner.FindTable<bool, 1>("alive")(mob), false);
    rush(2);
    EXPECT_EQ(game.starts.back(), "idle");
  }
  EXPECT_GT(runner.search_steps(), game.now * 400'000);  // The runaways have not been dropped.
}

}  // namespace htn::client
