// Ten minutes of a whole game.
#include "tests/client/runner/outpost.h"

#include <gmock/gmock.h>

#include "tests/client/runner/game.h"

namespace htn::client {
namespace {

using testing::IsEmpty;

void PlayAndExpectNoFault(Outpost& game) {
  for (int frame = 0; frame < 6000; ++frame) game.PlayFrame();
  EXPECT_THAT(game.faults, IsEmpty());
  for (const char* action : {"open_door", "unload", "use", "check", "shoot", "swing", "throw_at"}) {
    EXPECT_GE(game.successes[action], 10) << action;
  }
}

class OutpostTest : public testing::TestWithParam<Mode> {};
HTN_PLAY_IN(kEveryMode, OutpostTest);

TEST_P(OutpostTest, SettlersKeepBusyAndDoAsTheDomainSays) {
  Outpost game(GetParam().Planner(), GetParam().With(), /*seed=*/1);
  PlayAndExpectNoFault(game);
  EXPECT_LT(game.ShareWithoutAStep(), GetParam().is_remote ? 0.03 : 0.005);
}

TEST(DistantOutpostTest, SlowRepliesCostTimeAndBreakNoRule) {
  const auto link = std::make_shared<LocalLink>();
  link->delay = 2;
  Outpost game(link, {}, /*seed=*/2);
  PlayAndExpectNoFault(game);
  EXPECT_LT(game.ShareWithoutAStep(), 0.2);
}

}  // namespace
}  // namespace htn::client
