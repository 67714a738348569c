// The rules of docs/running-plans.md. Every plan goes through its token between two requests.
#include "planner/search/running_plan.h"

#include "planner/live/cooperation.h"
#include "planner/model/spelling.h"
#include "planner/search/search.h"
#include "tests/planner/search/npc.h"

namespace htn {
namespace {

using ::testing::ElementsAre;

const std::string kGuardLife =
    R"(state: {noise: int, danger: bool, tired: bool, hunger: float, door: bool = true, awake: bool = true, laps: int}
world: {busy: bool}
actions:
  flee: {}
  nap: {}
  eat: {}
  stroll: {}
  claim: {when: not busy, effect: busy = true}
  release: {when: busy, effect: busy = false}
  enter: {when: door, while: awake}
  lap: {effect: laps += 1}
tasks:
  behave:
    - {method: escape, when: danger, do: flee}
    - method: work
      when: not tired
      while: hunger < 5
      do: claim, enter, release
      on_abort: release
    - {method: rest, when: awake, do: nap}
  idle:
    - {method: nap, utility: 0.5, margin: 0.2, do: "nap, behave"}
    - {method: eat, utility: hunger, do: eat}
  whim:
    - {method: nap, weight: 1 if tired else 0, do: nap}
    - {method: stroll, weight: 0 if tired else 1, do: stroll}
  guard:
    - {method: escape, when: danger, do: flee}
    - {method: watch, when: laps < 1, do: "claim, patrol", on_abort: release}
    - {method: rest, do: nap}
  patrol: [{method: leg, do: "lap, pause, patrol"}]
trees:
  decide:
    selector: [{sequence: [{condition: danger}, {do: flee}]}, {do: "nap, eat"}]
)";

Npc Working() {
  Npc npc(ProgramFrom(kGuardLife), "plan: behave");
  EXPECT_EQ(npc.Ask(""), "claim, enter, release");
  return npc;
}

// Gives the agent a new version of its domain.
void Edit(Npc& npc, const std::string& before, const std::string& after) {
  std::string changed = kGuardLife;
  npc.program = ProgramFrom(changed.replace(changed.find(before), before.size(), after));
  npc.version = "2";
}

TEST(RunningPlan, IsKeptByANewVersionThatWouldStillAllowIt) {
  Npc npc = Working();
  Edit(npc, "  flee: {}", "  wave: {}\n  flee: {}");
  EXPECT_EQ(npc.Ask("busy: true", {1}), "kept");
  Edit(npc, "when: not tired", "when: not tired and awake");
  EXPECT_EQ(npc.Ask("busy: true", {1}), "kept");
}

TEST(RunningPlan, IsReplacedWhenItsMethodIsEditedAndStillReleasesWhatItHolds) {
  Npc npc = Working();
  Edit(npc, "claim, enter, release", "claim, enter, eat, release");
  EXPECT_EQ(npc.Ask("busy: true", {1}), "release, claim, enter, eat, release");
  EXPECT_EQ(npc.reason, Reason::kOutdated);
  npc = Working();
  Edit(npc, "when: not tired", "when: tired");
  EXPECT_EQ(npc.Ask("busy: true", {1}), "release, nap");
  EXPECT_EQ(npc.reason, Reason::kOutdated);
}

TEST(RunningPlan, IsReplacedForOtherTasks) {
  Npc npc = Working();
  npc.problem = "plan: eat";
  EXPECT_EQ(npc.Ask("busy: true", {1}), "release, eat");
  EXPECT_EQ(npc.reason, Reason::kOtherTasks);
}

const std::string kTwoPiles = "holds: {p1: nail, p2: nail}, left: {p1: 9, p2: 9}, ";

Npc Fetching() {
  Npc npc(Example("workshop"), "plan: have(nail, 2)\nobjects: {Pile: [p1, p2]}");
  EXPECT_EQ(npc.Ask(kTwoPiles + "far: {p1: 5, p2: 6}"), "reserve(p1), take(p1, 2), release(p1)");
  return npc;
}

TEST(RunningPlan, IsReplacedOnlyWhenOneOfItsOwnObjectsIsGone) {
  Npc npc = Fetching();
  npc.problem = "plan: have(nail, 2)\nobjects: {Pile: [p0, p1]}";
  EXPECT_EQ(npc.Ask("holds: {p1: nail}, left: {p1: 9}, reserved: [p1]", {1}), "kept");
  npc.problem = "plan: have(nail, 2)\nobjects: {Pile: [p2]}";
  EXPECT_EQ(npc.Ask("holds: {p2: nail}, left: {p2: 9}", {1}),
            "reserve(p2), take(p2, 2), release(p2)");
  EXPECT_EQ(npc.reason, Reason::kOutdated);
}

TEST(RunningPlan, IsKeptThroughItsOwnProgress) {
  Npc npc(Example("blacksmith"), "plan: get_ore");
  EXPECT_EQ(npc.Ask(""), "walk_to(mine), mine_ore");
  EXPECT_EQ(npc.Ask("at: mine", {1}), "kept");
  EXPECT_EQ(npc.Ask("at: mine, ore_in_mine: 4", {1, kUnderWay}), "kept");
  EXPECT_EQ(npc.Ask("at: mine, ore: 1, ore_in_mine: 3", {2}), "kept");
  EXPECT_EQ(npc.reason, Reason::kDone);
  npc.repeat = true;
  EXPECT_EQ(npc.Ask("at: mine", {2}), "mine_ore");
  EXPECT_EQ(npc.reason, Reason::kRepeated);
}

TEST(RunningPlan, JudgesTheStepUnderWayByItsWhileAndLaterOnesByTheirWhen) {
  Npc npc = Working();
  EXPECT_EQ(npc.Ask("busy: true, door: false", {1, kUnderWay}), "kept");
  EXPECT_EQ(npc.Ask("busy: true, door: false", {1}), "release, nap");
  EXPECT_EQ(npc.reason, Reason::kNoLongerApplies);
  npc = Working();
  EXPECT_EQ(npc.Ask("busy: true, awake: false", {1}), "kept");
  EXPECT_EQ(npc.Ask("busy: true, awake: false, tired: true", {1, kUnderWay}), "no plan: release");
}

TEST(RunningPlan, WatchesTheWhileOfMethodsThatAreBegunAndUnfinished) {
  Npc npc = Working();
  EXPECT_EQ(npc.Ask("hunger: 9"), "kept");
  EXPECT_EQ(npc.Ask("hunger: 9, tired: true, busy: true", {1}), "release, nap");
}

TEST(RunningPlan, IsReplacedWhenAStepFails) {
  Npc npc = Working();
  EXPECT_EQ(npc.Ask("busy: true", {1, Progress::Next::kFailed}), "release, claim, enter, release");
  EXPECT_EQ(npc.reason, Reason::kStepFailed);
}

TEST(RunningPlan, GivesWayToAnEarlierMethodButNotToALaterOne) {
  Npc npc = Working();
  EXPECT_EQ(npc.Ask("busy: true, tired: true", {1}), "kept");
  EXPECT_EQ(npc.Ask("busy: true, danger: true", {1}), "release, flee");
  EXPECT_EQ(npc.reason, Reason::kBetterChoice);
  EXPECT_EQ(npc.Ask("", {1}), "kept");
}

TEST(RunningPlan, GivesWayToAnEarlierChildOfASelector) {
  Npc npc(ProgramFrom(kGuardLife), "plan: decide");
  EXPECT_EQ(npc.Ask(""), "nap, eat");
  EXPECT_EQ(npc.Ask("danger: true", {1}), "flee");
}

TEST(RunningPlan, GivesWayToAUtilityOnlyBeyondItsMargin) {
  Npc npc(ProgramFrom(kGuardLife), "plan: idle");
  EXPECT_EQ(npc.Ask(""), "nap, claim, enter, release");
  EXPECT_EQ(npc.Ask("hunger: 0.65"), "kept");
  EXPECT_EQ(npc.Ask("hunger: 0.75"), "eat");
}

TEST(RunningPlan, SeesABetterChoiceBehindOneThatOnlyJitters) {
  Npc npc(ProgramFrom(kGuardLife), "plan: idle");
  EXPECT_EQ(npc.Ask(""), "nap, claim, enter, release");
  EXPECT_NE(npc.Ask("hunger: 0.65, danger: true"), "kept");
}

TEST(RunningPlan, AbortsNothingForAScoreThatJittersWithinItsMargin) {
  Npc npc = Fetching();
  const std::string holding = kTwoPiles + "reserved: [p1], ";
  for (const char* far :
       {"{p1: 5, p2: 4}", "{p1: 6, p2: 4}", "{p1: 1, p2: 6}", "{p1: 9, p2: 7.5}"}) {
    EXPECT_EQ(npc.Ask(holding + "far: " + far, {1, kUnderWay}), "kept") << far;
  }
  EXPECT_EQ(npc.Ask(holding + "far: {p1: 6.1, p2: 4}", {1, kUnderWay}),
            "release(p1), reserve(p2), take(p2, 2), release(p2)");
}

TEST(RunningPlan, IsKeptWhenAnotherWeightWouldBeDrawn) {
  Npc npc(ProgramFrom(kGuardLife), "plan: whim");
  EXPECT_EQ(npc.Ask(""), "stroll");
  EXPECT_EQ(npc.Ask("tired: true"), "kept");
}

TEST(RunningPlan, IsKeptWhenTheNewStepsAreTheRemainingOnes) {
  Npc npc(Example("blacksmith"), "plan: craft_sword");
  EXPECT_EQ(npc.Ask("at: furnace, furnace_lit: true, ore: 1, charcoal: 1"),
            "smelt, walk_to(anvil), forge");
  EXPECT_EQ(npc.Ask("at: furnace, furnace_lit: true, ingots: 5", {1}), "kept");
}

TEST(RunningPlan, IsKeptWhenTheBetterChoiceWasOnlyBetterWhereThePlanBegan) {
  Npc npc(ProgramFrom(R"(types: {Pile: [east, west]}
state: {x: int}
world: {"spot[Pile]": int, "held[Pile]": bool}
actions:
  claim(Pile p): {effect: "held[p] = true"}
  walk(Pile p): {effect: "x = spot[p]"}
  release(Pile p): {effect: "held[p] = false"}
tasks:
  fetch:
    - method: nearest
      with: Pile p
      when: not held[p]
      score: -abs(x - spot[p])
      do: claim(p), walk(p), release(p)
      on_abort: release(p)
)"),
          "plan: fetch");
  const std::string map = "spot: {east: 9, west: -1}, ";
  EXPECT_EQ(npc.Ask(map + "held: [west]"), "claim(east), walk(east), release(east)");
  EXPECT_EQ(npc.Ask(map + "held: [east], x: 9", {2}), "kept");
}

TEST(RunningPlan, DoesNotRestartTheStepUnderWay) {
  Npc npc(Example("blacksmith"), "plan: craft_sword");
  npc.Ask("");
  EXPECT_THAT(npc.Ask("has_axe: false", {0, kUnderWay}),
              ::testing::StartsWith("walk_to(mine), mine_ore, walk_to(shed)"));
  EXPECT_TRUE(npc.continues);
}

TEST(RunningPlan, RemembersFinishedTasksThroughNoPlan) {
  Npc npc(Example("blacksmith"), "plan: craft_sword, craft_sword");
  EXPECT_EQ(npc.Ask("at: anvil, ingots: 2"), "forge, forge");
  EXPECT_EQ(npc.Ask("at: anvil, swords: 1, ore_in_mine: 0", {1}), "no plan: ");
  EXPECT_EQ(npc.Ask("at: anvil, swords: 1, ingots: 7"), "forge");
}

TEST(RunningPlan, CarriesUnfinishedAbortsIntoTheNextPlan) {
  Npc npc = Working();
  EXPECT_EQ(npc.Ask("busy: true, danger: true", {1}), "release, flee");
  npc.problem = "plan: eat";
  EXPECT_EQ(npc.Ask("busy: true"), "release, eat");
  npc.problem = "plan: nap";
  EXPECT_EQ(npc.Ask("busy: false"), "nap");
}

TEST(RunningPlan, ResumesAfterAPauseAndStillAnswersToItsFirstChoices) {
  Npc npc(ProgramFrom(kGuardLife), "plan: guard");
  EXPECT_EQ(npc.Ask(""), "claim, lap");
  EXPECT_EQ(npc.Ask("busy: true, laps: 1", {2}), "lap");
  EXPECT_EQ(npc.reason, Reason::kResumed);
  const std::size_t size = npc.token.size();
  for (int laps = 2; laps < 40; ++laps) {
    ASSERT_EQ(npc.Ask(Cat("busy: true, noise: ", laps, ", laps: ", laps), {1}), "lap");
  }
  EXPECT_LE(npc.token.size(), size + 8);
  EXPECT_EQ(npc.Ask("busy: true, laps: 39, danger: true", {0, kUnderWay}), "release, flee");
}

TEST(RunningPlan, UnderAnObjectiveGivesWayOnlyToABetterTotal) {
  Npc npc(Example("semantics"),
          "plan: travel(d)\nobjective: cheapest\nobjects: {Town: [a, b, c, d]}");
  const std::string map = "road: [[a, b], [b, d], [a, c], [c, d]], at: a, ";
  EXPECT_EQ(npc.Ask(map + "toll: {b: 5}"), "drive(c), drive(d)");
  EXPECT_EQ(npc.Ask(map + "toll: {b: 1}"), "kept");
  EXPECT_EQ(npc.Ask(map + "toll: {c: 2}"), "drive(b), drive(d)");
}

TEST(RunningPlan, UnderAnObjectiveNoAbortActionJoinsTheRivalPlan) {
  Npc npc(ProgramFrom(R"(
types: {Room: [hall]}
state: {excused: bool, noise: int}
actions: {enter: {}, sweep(Room r): {cost: 5}, give_up: {effect: excused = true}}
tasks:
  tidy: [{method: only, do: "enter, clean(r) for r in Room", on_abort: give_up}]
  clean(Room r):
    - {method: skip, when: excused}
    - {method: work, do: sweep(r)}
  day: [{method: only, do: tidy, on_abort: give_up}]
)"),
          "plan: day\nobjective: cheapest");
  EXPECT_EQ(npc.Ask(""), "enter, sweep(hall)");
  EXPECT_EQ(npc.Ask("noise: 1", {1}), "kept");
}

TEST(RunningPlan, CountsATeamsStepsThatFinishEarly) {
  Npc npc(Example("semantics"), "plan: haul\nobjects: {Worker: [ann, bo]}");
  EXPECT_EQ(npc.Ask(""), "lift(ann), lift(bo), drop(ann), drop(bo)");
  EXPECT_EQ(npc.Ask("delivered: 1, gold: 3", {0, kUnderWay, 0b101}), "kept");
}

TEST(RunningPlan, RefusesProgressThatThePlanCannotHave) {
  for (const Progress progress :
       {Progress{4}, Progress{-1}, Progress{3, kUnderWay}, Progress{.finished = 1, .early = 2}}) {
    EXPECT_EQ(Working().Ask("", progress), "error: ");
  }
}

TEST(PlanToken, RefusesAnyDamage) {
  const Npc npc = Fetching();
  const Problem problem = ProblemFrom(*npc.program, npc.problem);
  PlanTokens tokens(*npc.program, "1", problem.world.objects);
  ASSERT_TRUE(tokens.Read(npc.token).ok());
  for (std::size_t i = 0; i < npc.token.size(); ++i) {
    std::string damaged = npc.token;
    damaged[i] = static_cast<char>(damaged[i] ^ (1 << i % 8));
    EXPECT_FALSE(tokens.Read(damaged).ok()) << i;
    EXPECT_FALSE(tokens.Read(npc.token.substr(0, i)).ok()) << i;
  }
}

// A step that is lost and not looked at would be judged as a call of no action.
TEST(PlanToken, RefusesAStepThatPassesForALapThatIsOver) {
  const Npc npc = Fetching();
  const Problem problem = ProblemFrom(*npc.program, npc.problem);
  PlanTokens tokens(*npc.program, "1", problem.world.objects);
  RunningPlan plan = OrDie(tokens.Read(npc.token));
  std::ranges::find(plan.nodes, RunningPlan::Node::Kind::kStep, &RunningPlan::Node::kind)
      ->lap_is_over = true;
  std::string token;
  tokens.Write(plan, token);
  EXPECT_FALSE(tokens.Read(token).ok());
}

TEST(Cooperation, KeptPlansComeFirstAndNoPileIsClaimedTwice) {
  const auto program = Example("workshop");
  Problem problem =
      ProblemFrom(*program, "plan: have(nail, 2)\nobjects: {Pile: [p1, p2]}\nstate: {" + kTwoPiles +
                                "far: {p1: 1, p2: 9}}");
  Planner planner;
  ASSERT_TRUE(planner.Load(program, problem.world).ok());
  std::vector<RunningPlan> plans(3);
  const auto round = [&](const std::vector<Agent>& agents) {
    std::vector<std::string> first_steps(agents.size());
    Cooperation cooperation;
    cooperation.Start(planner, agents, {});
    const auto report = [&](std::size_t i, const Result& result) {
      first_steps[i] = result.outcome == Outcome::kKept ? "kept" : "none";
      if (result.steps.empty()) return;
      first_steps[i] = SpellCall(DomainOf(*program), problem.world.objects, result.steps.data());
      plans[i] = *result.running;
    };
    while (!cooperation.Advance(1, report)) continue;
    return first_steps;
  };

  const Agent idle = AgentOf(problem);
  EXPECT_THAT(round({idle, idle, idle}), ElementsAre("reserve(p1)", "reserve(p2)", "none"));
  const std::vector<RunningPlan> first = plans;
  Agent near = idle;
  Agent far = idle;
  near.running = &first[0];
  far.running = &first[1];
  EXPECT_THAT(round({idle, far, near}), ElementsAre("none", "kept", "kept"));
  EXPECT_THAT(round({idle, near}), ElementsAre("reserve(p2)", "kept"));
  EXPECT_THAT(round({idle}), ElementsAre("reserve(p1)"));  // The world is as it was.
}

TEST(Step, IsWatchedAndPerformedInThePresentState) {
  const auto program = Example("blacksmith");
  const Problem mining = ProblemFrom(*program, "{plan: mine_ore, state: {ore: 2, ore_in_mine: 7}}");
  const Problem robbed = ProblemFrom(*program, "{plan: mine_ore, state: {has_pickaxe: false}}");
  Search search;
  ASSERT_TRUE(search.Load(program, mining.world).ok());
  EXPECT_EQ(search.RunPart(ActionPart::kWatch, AgentOf(mining), mining.calls).value, 10);
  EXPECT_EQ(search.RunPart(ActionPart::kWatch, AgentOf(robbed), robbed.calls).outcome,
            Outcome::kNoPlan);
  const Result& performed = search.RunPart(ActionPart::kEffect, AgentOf(mining), mining.calls);
  ASSERT_EQ(performed.outcome, Outcome::kFound);
  const Words effects = performed.steps;
  const Problem after = ProblemFrom(*program, "{plan: forge, goal: {ore: 3, ore_in_mine: 6}}");
  EXPECT_THAT(std::vector(effects.begin(), effects.end()), ::testing::ElementsAreArray(after.goal));
}

}  // namespace
}  // namespace htn
