// A server that forgets the match, or has another version of its domain.
#include <gmock/gmock.h>

#include "absl/strings/str_replace.h"
#include "tests/client/runner/errands.h"

namespace htn::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class LostStreamTest : public GameTest {
 protected:
  LostStreamTest() : GameTest(FilesOf(kYard)) {}

  // Plays the errands once for each of their ticks, and loses the stream before that tick.
  static void LoseAtEveryTick(bool is_lockstep, int delay, int polls_down) {
    for (int lost_at = 0, length = 1; lost_at < length && !HasFailure(); ++lost_at) {
      SCOPED_TRACE(testing::Message()
                   << "lost at " << lost_at << ", delay " << delay << ", down " << polls_down);
      Game game(FilesOf(kYard), GetParam().With(), GetParam().Planner());
      game.link->delay = delay;
      PlayErrands(game, [&] {
        if (game.now == lost_at) game.link->Lose(polls_down);
        if (is_lockstep) game.Sync();
        game.Rush(1);
      });
      length = game.now;
    }
  }
};
HTN_PLAY_IN(kRemoteModes, LostStreamTest);

TEST_P(LostStreamTest, RepeatsNoFinishedStepInLockstep) { LoseAtEveryTick(true, 0, 0); }

TEST_P(LostStreamTest, RepeatsNoFinishedStepWithRepliesInFlight) {
  for (const int delay : {0, 1, 3}) {
    for (const int polls_down : {0, 4}) LoseAtEveryTick(false, delay, polls_down);
  }
}

TEST_P(LostStreamTest, RepeatsNoFinishedStepWhenEachStreamAnswersOnlyOnce) {
  PlayErrands(*this, [&] {
    link->Lose();
    Rush(3);
  });
  EXPECT_GT(link->streams_opened, 3);
}

TEST_P(LostStreamTest, AgentsGoOnWhileTheServerIsDown) {
  const AgentId agent = runner.AddAgent("chores");
  Sync();
  link->Lose(10);
  Rush(4);
  EXPECT_EQ(runner.connection().code(), absl::StatusCode::kUnavailable);
  EXPECT_EQ(runner.activity(agent), Activity::kDone);
  Play(2);
  EXPECT_EQ(runner.connection(), absl::OkStatus());
  EXPECT_EQ(starts.size(), 4);
  EXPECT_THAT(reasons, ElementsAre(Reason::kNone, Reason::kDone));
}

TEST_P(LostStreamTest, TakesUpAVersionThatAnotherClientPushes) {
  ticks["tally(1)"] = 4;
  runner.AddAgent("hide, chores");
  Play(2);
  const std::string later = absl::StrReplaceAll(kYard, {{"tally(4)", "tally(40)"}});
  link->Push(Compile(LoadDomain(FilesOf(later)).domain));
  Play(7);
  EXPECT_THAT(starts, ElementsAre("hide", "tally(1)", "tally(2)", "tally(3)", "tally(40)"));
  EXPECT_THAT(stops, IsEmpty());
}

TEST_P(LostStreamTest, APushBetweenTheRoundsOfASyncLosesNoStop) {
  ticks["stand"] = kForever;
  runner.AddObject("Thing", "log");
  const AgentId agent = runner.AddAgent("stand");
  Play(1);
  runner.BindSensed<double, 1>("far", [this](AgentId, Symbol) {
    link->Push(Compile(LoadDomain(FilesOf(kYard + std::string("\n"))).domain));
    return 1.0;
  });
  runner.SetTasks(agent, "hide");
  runner.AddAgent("fetch_nearest");
  Sync();
  EXPECT_THAT(stops, ElementsAre("stand replaced"));
  EXPECT_EQ(link->streams_opened, 2);
  Rush(1);
  EXPECT_THAT(successes, ElementsAre("hide", "carry(log)"));
}

}  // namespace
}  // namespace htn::client
