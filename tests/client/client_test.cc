#include "htn/client.h"

#include <gmock/gmock.h>

#include <chrono>
#include <thread>
#include <vector>

#include "htn/answer.h"
#include "htn/problem_builder.h"
#include "htn/stream.h"
#include "tests/client/live_server.h"

namespace htn::client {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

using ClientTest = LiveServerTest;

const PlanOptions kUnbounded = {.search = {.time_limit = 600s}};

Node Endless() { return ProblemBuilder("endless(60)").Build(); }

std::vector<SourceFile> Tiny(const std::string& action) {
  return {{"tiny.htn.yaml", "domain: tiny\nactions:\n  " + action + ": {}\n"}};
}

TEST_F(ClientTest, ManagesVersions) {
  const Registration first = client().RegisterDomain(Tiny("a")).value();
  const Registration second = client().RegisterDomain(Tiny("b")).value();
  EXPECT_FALSE(second.unchanged);
  EXPECT_TRUE(client().RegisterDomain(Tiny("b")).value().unchanged);
  EXPECT_EQ(client().ListDomains().value().at(0).version, second.info.version);
  EXPECT_EQ(client().GetDomain("tiny").value().domain->actions.at(0).name, "b");
  EXPECT_EQ(client().GetDomain("tiny", first.info.version).value().domain->actions.at(0).name, "a");

  const PlanOptions pinned = {.version = first.info.version};
  EXPECT_EQ(client().Plan("tiny", ProblemBuilder("a").Build(), pinned).value().version,
            first.info.version);
  EXPECT_EQ(client().RollBackDomain("tiny").value().version, first.info.version);
  EXPECT_TRUE(client().DeleteDomain("tiny").ok());
  EXPECT_TRUE(absl::IsNotFound(client().GetDomain("tiny").status()));
}

TEST_F(ClientTest, ManagesVersionsWithoutBlocking) {
  const std::string first = client().RegisterDomainAsync(Tiny("a")).Take().value().info.version;
  ASSERT_TRUE(client().RegisterDomainAsync(Tiny("b")).Take().ok());
  EXPECT_EQ(client().ListDomainsAsync().Take().value().at(0).history.size(), 2);
  EXPECT_EQ(client().RollBackDomainAsync("tiny").Take().value().version, first);
  EXPECT_EQ(client().GetDomainAsync("tiny").Take().value().version, first);
  EXPECT_TRUE(client().DeleteDomainAsync("tiny").Take().ok());
  EXPECT_TRUE(absl::IsNotFound(client().DeleteDomainAsync("tiny").Take().status()));
}

TEST_F(ClientTest, ARejectedDomainNamesThePlace) {
  const absl::Status status = client().RegisterDomain(Tiny("a(Nothing x)")).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_THAT(status.ToString(), HasSubstr("tiny.htn.yaml:3:"));
}

TEST_F(ClientTest, ValuesOfEveryKindTravelExactly) {
  Register(kCamp);
  constexpr std::int64_t kBig = (std::int64_t{1} << 62) + 1;
  const Node problem = ProblemBuilder("echo")
                           .Set("here", Vec3{1, -2.5, 1e-300})
                           .Set("n", 7)
                           .Set("n", kBig)
                           .Set("ratio", 0.1 + 0.2)
                           .Set("flag", true)
                           .Set("mood", "angry")
                           .Set("friend", std::nullopt)
                           .Build();
  EXPECT_THAT(client().Plan("camp", problem).value().steps.at(0).arguments,
              ElementsAre(Argument(Vec3{1, -2.5, 1e-300}), Argument(kBig), Argument(0.1 + 0.2),
                          Argument(true), Argument("angry")));
}

TEST_F(ClientTest, TablesObjectivesAndGoals) {
  Register(kCamp);
  ProblemBuilder visit("visit");
  visit.SetObjects("Unit", {"ann", "orc-7"}).Set("friend", "orc-7").Set("price", {"orc-7"}, 10);
  visit.Set("likes", {"orc-7", "calm"}, 5).Set("likes", {"orc-7", "angry"}, 6);
  const Step greet = client().Plan("camp", visit.Build()).value().steps.at(0);
  EXPECT_EQ(greet.text, "greet(\"orc-7\", 15)");
  EXPECT_EQ(greet.agent, "orc-7");
  EXPECT_EQ(greet.meta.at("clip"), "wave");

  ProblemBuilder shop("shop");
  shop.SetObjects("Unit", {"ann", "bo"})
      .Set("price", {"ann"}, 9)
      .SetObjective(Objective::kCheapest);
  const PlanReply cheapest = client().Plan("camp", shop.Build()).value();
  EXPECT_EQ(FormatSteps(cheapest), "buy(bo)\n");
  EXPECT_EQ(cheapest.value, 1);
  EXPECT_EQ(client().Plan("camp", shop.SetGoal("n", {}, 1).Build()).value().outcome,
            Outcome::kNoPlan);
}

TEST_F(ClientTest, MissingFactsAreAskedForAndGiven) {
  Register(kCamp);
  ProblemBuilder scout("scout");
  const PlanReply asked =
      client().Plan("camp", scout.SetObjects("Unit", {"ann", "bo"}).Build()).value();
  ASSERT_EQ(FormatRemarks(asked), "needs facts: far[ann], far[bo]\n");
  for (const MissingFact& fact : asked.missing) {
    scout.SetSensed(fact.variable, fact.keys, fact.keys.at(0) == "bo" ? 1.5 : 4.0);
  }
  EXPECT_EQ(FormatSteps(client().Plan("camp", scout.Build()).value()), "buy(bo)\n");
}

TEST_F(ClientTest, AMistakeNamesItsField) {
  Register(kCamp);
  const absl::Status status =
      client().Plan("camp", ProblemBuilder("echo").Set("ration", 1).Build()).status();
  EXPECT_TRUE(absl::IsInvalidArgument(status));
  EXPECT_THAT(status.ToString(), HasSubstr("did you mean 'ratio'"));
  EXPECT_TRUE(absl::IsInvalidArgument(client().PlanAsync("camp", Node()).Take().status()));
}

TEST_F(ClientTest, ManyCallsFlyAtOnceAndOutliveTheirClients) {
  Register(kCamp);
  std::vector<Pending<PlanReply>> calls;
  calls.reserve(50);
  for (int i = 0; i < 50; ++i) {
    calls.push_back(
        Client(address()).PlanAsync("camp", ProblemBuilder("echo").Set("n", i).Build()));
  }
  for (std::int64_t i = 0; i < 50; ++i) {
    while (!calls[i].ready()) std::this_thread::yield();
    EXPECT_EQ(calls[i].Take().value().steps.at(0).arguments.at(1), Argument(i));
    EXPECT_FALSE(calls[i].active());
    EXPECT_TRUE(absl::IsFailedPrecondition(calls[i].Take().status()));
  }
}

TEST_F(ClientTest, ATimeoutFailsTheCallAndATimeLimitIsAnOutcome) {
  Register(kCamp);
  const Client hasty = client().WithTimeout(20ms);
  EXPECT_TRUE(absl::IsDeadlineExceeded(hasty.Plan("camp", Endless(), kUnbounded).status()));
  EXPECT_TRUE(
      absl::IsDeadlineExceeded(hasty.PlanAsync("camp", Endless(), kUnbounded).Take().status()));
  EXPECT_EQ(client().Plan("camp", Endless(), {.search = {.time_limit = 20ms}}).value().outcome,
            Outcome::kBudgetExhausted);
}

TEST_F(ClientTest, ACallCanBeCancelledOrDropped) {
  Register(kCamp);
  Pending<PlanReply> call = client().PlanAsync("camp", Endless(), kUnbounded);
  call = client().PlanAsync("camp", Endless(), kUnbounded);
  EXPECT_FALSE(call.ready());
  call.Cancel();
  EXPECT_TRUE(absl::IsCancelled(call.Take().status()));
  EXPECT_TRUE(client().Plan("camp", ProblemBuilder("echo").Build()).ok());
}

TEST_F(ClientTest, ALostServerFailsTheCallInFlight) {
  Register(kCamp);
  Pending<PlanReply> call = client().PlanAsync("camp", Endless(), kUnbounded);
  ASSERT_TRUE(client().ListDomains().ok());
  StopServer();
  EXPECT_TRUE(absl::IsUnavailable(call.Take().status()));
}

TEST_F(ClientTest, ACallIsTriedAgainUntilTheServerIsBack) {
  const Client patient = Client(Endpoint{.address = address(), .retry_for = 60s}).WithTimeout(60s);
  ASSERT_TRUE(patient.ListDomains().ok());
  StopServer();
  Pending<std::vector<DomainInfo>> repeated = patient.ListDomainsAsync();
  EXPECT_TRUE(absl::IsUnavailable(patient.DeleteDomainAsync("camp").Take().status()));
  EXPECT_FALSE(repeated.ready());
  StartServer();
  EXPECT_EQ(repeated.Take().status(), absl::OkStatus());
}

TEST_F(ClientTest, ACallCanBeCancelledBetweenItsTries) {
  const Client patient =
      Client(Endpoint{.address = address(), .retry_for = 600s}).WithTimeout(600s);
  StopServer();
  for (int i = 0; i < 50; ++i) {
    Pending<std::vector<DomainInfo>> call = patient.ListDomainsAsync();
    std::this_thread::sleep_for(i * 100us);
    if (i % 2 == 0) continue;
    call.Cancel();
    EXPECT_TRUE(absl::IsCancelled(call.Take().status()));
  }
}

TEST_F(ClientTest, ATokenThatNoHeaderCanHoldFailsEveryKindOfCall) {
  const Client broken = client().WithToken("two\nlines");
  EXPECT_TRUE(absl::IsInvalidArgument(broken.ListDomains().status()));
  EXPECT_TRUE(absl::IsInvalidArgument(broken.ListDomainsAsync().Take().status()));
  wire::TickReply reply;
  EXPECT_TRUE(absl::IsInvalidArgument(broken.OpenStream({})->Exchange({}, reply)));
  EXPECT_TRUE(broken.WithToken("one-line\n").ListDomains().ok());
}

}  // namespace
}  // namespace htn::client
