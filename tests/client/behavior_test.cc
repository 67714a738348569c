// What docs/behavior.md promises to a client that carries plans out itself.
#include <gmock/gmock.h>

#include <chrono>
#include <string>

#include "absl/strings/str_replace.h"
#include "htn/stream.h"
#include "tests/client/live_server.h"

namespace htn::client {
namespace {

using std::chrono::seconds;

constexpr const char* kRuin = R"(domain: ruin
types: {Item: object}
state: {gap: int}
world: {"claimed[Item]": bool, dug: bool}
actions:
  idle: {}
  roar: {}
  hum: {}
  fetch(Item i): {when: not dug, effect: dug = true}
tasks:
  scavenge:
    - method: fetch
      with: Item i
      holds: claimed[i]
      do: idle, fetch(i)
      alongside: hum
    - {method: idle, do: idle}
  prowl:
    - {method: roar, cooldown: 5, do: roar}
    - {method: idle, do: idle}
  box:
    - {method: near, when: gap < 5, do: "roar, idle"}
  hover:
    - {method: close, when: gap < 2, stay: gap < 3, do: hum}
    - {method: idle, do: idle}
)";

class BehaviorTest : public LiveServerTest {
 protected:
  static ProblemBuilder Ruin(const std::string& plan) {
    return ProblemBuilder(plan).SetObjects("Item", {"axe", "rope"});
  }

  Answer AskAlone(const Node& problem, const Running& running, seconds time) const {
    return client().Plan("ruin", problem, {.running = running, .time = time}).value();
  }

  Answer AskInBatch(const Node& problem, const Running& running, seconds time) const {
    Batch batch(client().GetDomain("ruin").value(), problem, {.running = true});
    batch.SetTime(time);
    batch.AddAgent().SetRunning(running);
    return client().PlanBatch(batch).value().answer(0);
  }

  // By name, in a round, and in a batch whose agents are independent as there are no holds.
  template <typename Check>
  void InEveryWay(Check check) {
    const auto alone = [this](const auto&... given) { return AskAlone(given...); };
    const auto in_batch = [this](const auto&... given) { return AskInBatch(given...); };
    check(kRuin, alone);
    check(kRuin, in_batch);
    check(absl::StrReplaceAll(kRuin, {{"holds: claimed[i]", ""}}), in_batch);
  }
};

constexpr const char* kAxeRemarks =
    "alongside step 1 to step 2: hum\nheld through step 2: claimed[axe]\n";

TEST_F(BehaviorTest, PlanListsActionsAlongsideHoldsAndMorePlans) {
  Register(kRuin);
  const Node problem = Ruin("scavenge").Build();
  const Answer answer = client().Plan("ruin", problem, {.plans = 5}).value();
  EXPECT_EQ(FormatRemarks(answer), kAxeRemarks);
  ASSERT_EQ(answer.more_plans.size(), 2);
  EXPECT_THAT(answer.more_plans[0].holds.at(0).keys, testing::ElementsAre("rope"));
  EXPECT_EQ(FormatSteps(answer.more_plans[1]), "idle\n");
  const Answer live = client().Plan("ruin", problem, {.running = Running()}).value();
  EXPECT_EQ(FormatRemarks(live), kAxeRemarks);

  for (const PlanOptions& options : {PlanOptions{.plans = -1}, PlanOptions{.plans = 1001},
                                     PlanOptions{.running = Running(), .plans = 2}}) {
    EXPECT_TRUE(absl::IsInvalidArgument(client().Plan("ruin", problem, options).status()));
  }
}

// Both fetch although only one can dig, since the batch is not cooperative.
TEST_F(BehaviorTest, NoTwoAgentsOfABatchHoldOneEntry) {
  constexpr std::size_t kAgents = 5000;  // Enough for another batch to be split.
  Batch batch(Register(kRuin), Ruin("scavenge").Build());
  for (std::size_t i = 0; i < kAgents; ++i) batch.AddAgent();
  for (int repeat = 0; repeat < 2; ++repeat) {
    const BatchPlans plans = client().PlanBatch(batch).value();
    EXPECT_EQ(FormatRemarks(plans.answer(0)), kAxeRemarks);
    EXPECT_EQ(FormatSteps(plans.answer(1)), "idle\nfetch(rope)\n");
    EXPECT_EQ(plans.token(1), "");
    for (std::size_t i = 2; i < kAgents; ++i) ASSERT_EQ(FormatSteps(plans.answer(i)), "idle\n");
  }
}

TEST_F(BehaviorTest, AHolderKeepsItsEntryFromAnEarlierAgent) {
  Batch batch(Register(kRuin), Ruin("scavenge").Build(), {.running = true});
  batch.AddAgent();
  const std::string token(client().PlanBatch(batch).value().token(0));
  for (const bool is_in_world : {false, true}) {
    batch.Clear();
    batch.SetWorld(batch.FindTable<bool, 1>("claimed")(batch.FindObject("axe")), is_in_world);
    batch.AddAgent();
    batch.AddAgent().SetRunning({token, {.finished = 1}});
    const BatchPlans plans = client().PlanBatch(batch).value();
    EXPECT_EQ(FormatSteps(plans.answer(0)), "idle\nfetch(rope)\n");
    EXPECT_EQ(plans.outcome(1), Outcome::kKept);
  }
}

TEST_F(BehaviorTest, AStreamListsActionsAlongsideAndHolds) {
  const RemoteDomain ruin = Register(kRuin);
  const Problem problem = ReadProblem(*ruin.domain, Ruin("scavenge").Build()).value();
  Changes changes{.domain = "ruin", .version = ruin.version, .objects = problem.world.objects};
  changes.Add(1);
  changes.SetTasks(1, problem.calls);
  wire::TickReply reply;
  ASSERT_EQ(client().OpenStream({})->Exchange({.changes = {changes}}, reply), absl::OkStatus());
  ASSERT_EQ(reply.results.size(), 1);
  EXPECT_EQ(FormatRemarks(MakeAnswer(*ruin.domain, problem.world.objects, problem.objective,
                                     reply.results[0])),
            kAxeRemarks);
}

TEST_F(BehaviorTest, AKeptAnswersTokenRemembersWhenACooldownBegan) {
  InEveryWay([&](const std::string& source, auto ask) {
    Register(source);
    const Node problem = Ruin("prowl, hum").Build();
    Running running{.repeat = true};
    running.token = ask(problem, running, seconds(100)).token;
    running.progress = {.next = Progress::Next::kUnderWay};
    EXPECT_EQ(ask(problem, running, seconds(101)).token, "");

    running.progress = {.finished = 1};
    const Answer kept = ask(problem, running, seconds(102));
    EXPECT_EQ(kept.outcome, Outcome::kKept);
    ASSERT_NE(kept.token, "");
    running.token = kept.token;
    EXPECT_EQ(ask(problem, running, seconds(103)).token, "");

    running.progress = {.finished = 2};
    EXPECT_EQ(FormatSteps(ask(problem, running, seconds(106))), "idle\nhum\n");
    EXPECT_EQ(FormatSteps(ask(problem, running, seconds(107))), "roar\nhum\n");
  });
}

TEST_F(BehaviorTest, AnExplanationTellsOfTheAgentsPast) {
  Register(kRuin);
  const auto explain_next = [&](const std::string& plan) {
    const Running done{AskAlone(Ruin(plan).Build(), {}, seconds(0)).token, {.finished = 1}, true};
    const auto next =
        client().Plan("ruin", Ruin(plan).Set("gap", 3).Build(), {.explain = true, .running = done});
    return FormatExplanation(next.value().explanation.value());
  };
  EXPECT_THAT(explain_next("prowl"), testing::HasSubstr("- method roar: its cooldown is not over"));
  EXPECT_THAT(explain_next("hover"),
              testing::HasSubstr("- method close: to stay, it needs gap < 3: gap is 3"));
}

TEST_F(BehaviorTest, AnEditedWhenIsTestedOnce) {
  InEveryWay([&](const std::string& source, auto ask) {
    Register(source);
    const Node near = Ruin("box").Build();
    const Node far = Ruin("box").Set("gap", 9).Build();
    Running running{ask(near, Running(), seconds(0)).token, {.finished = 1}};
    Register(absl::StrReplaceAll(source, {{"gap < 5", "gap < 4"}}));
    EXPECT_EQ(ask(far, running, seconds(0)).reason, Reason::kOutdated);

    const Answer kept = ask(near, running, seconds(0));
    EXPECT_EQ(kept.outcome, Outcome::kKept);
    running.token = kept.token;
    const Answer later = ask(far, running, seconds(0));
    EXPECT_EQ(later.reason, Reason::kStillRight);
    EXPECT_EQ(later.token, "");
  });
}

}  // namespace
}  // namespace htn::client
