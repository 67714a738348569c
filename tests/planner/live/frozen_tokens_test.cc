// Tokens that a released server wrote must go on being read, and mean what they meant.
#include "tests/planner/live/tokens/frozen_tokens.h"

#include "absl/strings/str_replace.h"
#include "tests/planner/live/game.h"
#include "tests/planner/live/tokens/seal.h"

namespace htn {
namespace {

const std::string kPiles = "far: {near: 1.5, far: 4}";
const std::string kHolding = kPiles + ", taken: [near]";

class FrozenTokenTest : public testing::TestWithParam<int> {
 protected:
  Npc Running(const std::string& name, const std::string& steps) const {
    const FrozenToken& frozen = frozen_.at(name);
    EXPECT_EQ(frozen.steps, steps);
    Npc npc(program_, Cat("plan: ", frozen.plan, "\n", kFrozenObjects));
    npc.version = frozen.version;
    npc.token = frozen.token;
    return npc;
  }
  Npc Riding() const { return Running("ride", "mount, ride(mine), dismount, dig"); }
  Npc Reserving() const {
    return Running("reserve", "stamp(1), claim(near), haul(near), release(near), stamp(2)");
  }

  const std::shared_ptr<const Program> program_ = ProgramOf(Load(FrozenDomain().text));
  const std::map<std::string, FrozenToken> frozen_ = FrozenTokens(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Format, FrozenTokenTest, testing::Values(1, 2, 3),
                         testing::PrintToStringParamName());

TEST_P(FrozenTokenTest, APlanIsKeptThroughItsOwnSteps) {
  Npc npc = Riding();
  EXPECT_EQ(npc.Ask(""), "kept");
  EXPECT_EQ(npc.Ask("at: mine", {1, kUnderWay}), "kept");
  EXPECT_EQ(npc.Ask("at: mine, laps: 5", {2}), "kept");
  EXPECT_EQ(npc.Ask("at: mine, ore: 1", {4}), "kept");
  EXPECT_EQ(npc.reason, Reason::kDone);
  EXPECT_EQ(Running("count", "dig, dig, dig").Ask("at: mine, ore: 2, laps: 5", {2}), "kept");
}

TEST_P(FrozenTokenTest, AChoiceThatWouldRepeatAnAncestorIsNoBetter) {
  EXPECT_EQ(Running("recursion", "ride(mine)").Ask("laps: 1"), "kept");
}

TEST_P(FrozenTokenTest, APlanGivesWayToABetterChoiceFromThereOn) {
  Npc npc = Riding();
  EXPECT_EQ(npc.Ask("at: mine, danger: true", {2}), "flee");
  EXPECT_EQ(npc.reason, Reason::kBetterChoice);
  EXPECT_EQ(Riding().Ask("at: mine", {1}), "dig");
  EXPECT_EQ(Reserving().Ask("far: {near: 5, far: 4}, taken: [near]", {2}),
            "release(near), claim(far), haul(far), release(far), stamp(2)");
}

TEST_P(FrozenTokenTest, FinishedTasksStayFinishedAndBegunMethodsAbort) {
  EXPECT_EQ(Reserving().Ask(kHolding, {2, kHasFailed}),
            "release(near), claim(near), haul(near), release(near), stamp(2)");
  EXPECT_EQ(Reserving().Ask(kHolding + ", open: false", {2}), "no plan: release(near)");
  EXPECT_EQ(Reserving().Ask(kPiles, {4, kHasFailed}), "stamp(2)");
}

TEST_P(FrozenTokenTest, AbortActionsThatHaveNotRunCarryOver) {
  Npc npc = Running("abort", "release(near), flee");
  EXPECT_EQ(npc.Ask(kHolding + ", danger: true"), "kept");
  npc.problem = Cat("plan: rest\n", kFrozenObjects);
  EXPECT_EQ(npc.Ask(kHolding), "release(near), rest");
}

TEST_P(FrozenTokenTest, AStalledPlanRemembersItsTasks) {
  Npc npc = Running("stall", "release(near)");
  EXPECT_EQ(Running("stall", "release(near)").Ask(kHolding + ", open: false"),
            "no plan: release(near)");
  EXPECT_EQ(npc.Ask(kPiles, {1}), "claim(near), haul(near), release(near), stamp(2)");
  EXPECT_EQ(npc.reason, Reason::kStalled);
}

TEST_P(FrozenTokenTest, CallsWithoutStepsKeepTheirPlaces) {
  const auto calm = [&] { return Running("no_steps", "stamp(1), stamp(2)"); };
  EXPECT_EQ(calm().Ask("laps: 1", {1}), "kept");
  EXPECT_EQ(calm().Ask("danger: true"), "flee, stamp(1), flee, flee, stamp(2)");
  EXPECT_EQ(calm().Ask("danger: true", {1}), "flee, stamp(2)");
}

TEST_P(FrozenTokenTest, TasksLeftAfterAPauseAreResumed) {
  const auto paused = [&] { return Running("pause", "mount, ride(mine), dismount, dig"); };
  Npc npc = paused();
  EXPECT_EQ(npc.Ask("at: mine, ore: 1", {4}), "stamp(5), stamp(6)");
  EXPECT_EQ(npc.reason, Reason::kResumed);
  npc = paused();
  EXPECT_EQ(npc.Ask("danger: true", {1}), "flee");
  EXPECT_EQ(npc.Ask("", {1}), "stamp(5), stamp(6)");
  EXPECT_EQ(npc.Ask("", {1, kHasFailed}), "stamp(6)");
}

TEST_P(FrozenTokenTest, ALoopGoesOnAndAnswersToItsFirstChoice) {
  Npc npc = Running("loop", "lap");
  EXPECT_EQ(npc.Ask("laps: 2, ore: 1"), "kept");
  EXPECT_EQ(Running("loop", "lap").Ask("laps: 2, danger: true"), "douse, flee");
  for (int laps = 3; laps < 6; ++laps) {
    EXPECT_EQ(npc.Ask(Cat("laps: ", laps), {1}), "lap");
    EXPECT_EQ(npc.reason, Reason::kResumed);
  }
  EXPECT_EQ(npc.Ask("laps: 5, danger: true"), "douse, flee");
}

TEST_P(FrozenTokenTest, ATaskThatWasBegunBetweenTwoPausesIsRemembered) {
  Npc npc = Running("two_pauses", "stamp(8), stamp(9), stamp(2)");
  EXPECT_EQ(npc.Ask("laps: 1", {1}), "kept");
  EXPECT_EQ(npc.Ask("", {1, kHasFailed}), "stamp(7)");
  EXPECT_EQ(npc.Ask("", {1}), "stamp(8), stamp(9), stamp(2)");
  EXPECT_EQ(Running("two_pauses", "stamp(8), stamp(9), stamp(2)").Ask("", {2, kHasFailed}),
            "stamp(2)");
}

TEST_P(FrozenTokenTest, ATeamsStepsFinishInAnyOrder) {
  Npc npc = Running("team", "lift(ann), lift(bo), drop(ann), drop(bo)");
  EXPECT_EQ(npc.Ask("ore: 1, laps: 1", {0, kUnderWay, 0b101}), "kept");
  EXPECT_NE(npc.Ask("", {0, kUnderWay, 0b001}), "kept");  // Bo has lost the load.
}

TEST_P(FrozenTokenTest, ATreeGivesWayOnlyToAnEarlierChild) {
  Npc npc = Running("tree", "claim(near), haul(near), rest");
  EXPECT_EQ(npc.Ask(kHolding + ", open: false", {1}), "kept");
  EXPECT_EQ(npc.Ask(kHolding + ", danger: true", {1}), "flee");
}

TEST_P(FrozenTokenTest, AScriptsCallsStandOnceOneIsFinished) {
  Npc npc = Running("script", "stamp(3), stamp(4)");
  EXPECT_EQ(npc.Ask("ore: 8", {1}), "kept");
  EXPECT_EQ(npc.Ask("ore: 8", {1, kHasFailed}), "stamp(4)");
}

TEST_P(FrozenTokenTest, AnObjectThatIsGoneOutdatesThePlan) {
  Npc npc = Reserving();
  npc.problem = "plan: stamp(1), fetch, stamp(2)\nobjects: {Pile: [new, near]}";
  EXPECT_EQ(npc.Ask("taken: [near]", {2}), "kept");
  npc.problem = "plan: stamp(1), fetch, stamp(2)\nobjects: {Pile: [far]}";
  EXPECT_EQ(npc.Ask("", {2}), "claim(far), haul(far), release(far), stamp(2)");
  EXPECT_EQ(npc.reason, Reason::kOutdated);
}

TEST_P(FrozenTokenTest, AnEditedDomainStillGetsTheAbortActionsAndTheUnfinishedTasks) {
  Npc npc = Reserving();
  npc.program = ProgramOf(Load(absl::StrReplaceAll(FrozenDomain().text, {{"haul", "drag"}})));
  npc.version = "another";
  EXPECT_EQ(npc.Ask(kHolding, {2}),
            "release(near), claim(near), drag(near), release(near), stamp(2)");
  EXPECT_EQ(npc.reason, Reason::kOutdated);

  npc = Riding();
  npc.version = "another";  // Only format 1 cannot tell that nothing was edited.
  EXPECT_EQ(npc.Ask("", {1}), GetParam() == 1 ? "mount, ride(mine), dismount, dig" : "kept");
}

TEST_P(FrozenTokenTest, AStreamRestoresThemAndCarriesThemToOtherObjects) {
  const FrozenToken& loop = frozen_.at("loop");
  Game game({.cooperative = true});
  game.tick.changes.clear();
  const std::string text = FrozenDomain().text;
  game.Use("miner", text.substr(text.find("types:")), loop.version);
  game.Add(1, loop.plan);
  game.changes().restored = {{1, 7, loop.token}};
  game.plans[1] = 7;
  game.Set(1, "laps: 2");
  EXPECT_EQ(game.Play(), "");
  game.SetObjects("Pile: [a]");
  EXPECT_EQ(game.Play(), "");
  EXPECT_EQ(game.looked_at(), 1);
  game.Set(1, "danger: true");
  EXPECT_EQ(game.Play(), "1: douse, flee");
}

// Its checksum refuses a damaged token, so here that is put right again.
TEST_P(FrozenTokenTest, AChangedTokenIsRefusedOrReadAsSomePlan) {
  const Problem problem = ProblemFrom(*program_, Cat("plan: work\n", kFrozenObjects));
  Planner planner;
  ASSERT_EQ(planner.Load(program_, problem.world), absl::OkStatus());
  int refused = 0;
  int accepted = 0;
  for (const auto& [name, frozen] : frozen_) {
    PlanTokens tokens(*program_, frozen.version, problem.world.objects);
    const std::string body = Unsealed(frozen.token);
    for (std::size_t at = 0; at < body.size(); ++at) {
      for (const int change : {1, 2, 6}) {
        SCOPED_TRACE(Cat(name, ", byte ", at, ", change ", change));
        std::string changed = body;
        changed[at] = static_cast<char>(changed[at] ^ change);
        const absl::StatusOr<RunningPlan> plan = tokens.Read(Sealed(changed));
        ++(plan.ok() ? accepted : refused);
        if (!plan.ok()) continue;
        std::string again;
        tokens.Write(*plan, again);
        ASSERT_EQ(tokens.Read(again).status(), absl::OkStatus());
        Agent agent = AgentOf(problem);
        agent.calls = plan->requested;
        agent.running = &*plan;
        agent.progress.finished = std::min(plan->step_count, 1);
        ASSERT_NE(planner.Plan(agent, {.running = true}).outcome, Outcome::kBudgetExhausted);
      }
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(accepted, 1000);
}

}  // namespace
}  // namespace htn
