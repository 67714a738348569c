// Running plans through `Plan`, `PlanBatch` and `PlanStream`.
#include <malloc.h>

#include <thread>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "tests/planner/live/tokens/frozen_tokens.h"
#include "tests/server/service/running_server.h"
#include "wire/stream_codec.h"

#ifdef __SANITIZE_ADDRESS__
// AddressSanitizer has its own allocator, and g++ no header for this.
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace htn::server {
namespace {

using grpc::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const SourceFile kQuarry = {"quarry.htn.yaml", R"(domain: quarry
types: {Pile: object}
world: {"taken[Pile]": bool}
actions:
  claim(Pile p): {when: "not taken[p]", effect: "taken[p] = true"}
  release(Pile p): {effect: "taken[p] = false"}
tasks:
  fetch:
    - method: any
      with: Pile p
      do: claim(p), release(p)
      on_abort: release(p)
)"};

class Live : public RunningServer {
 protected:
  Response<v1::PlanReply> Ask(const std::string& fields, const std::string& token,
                              const std::string& running = "") const {
    return Plan(absl::StrCat(fields, R"(, "running": {"token": ")", absl::Base64Escape(token), "\"",
                             running.empty() ? "" : ", ", running, "}"));
  }

  wire::BatchResults Results(const v1::PlanBatchRequest& request) const {
    const Response<v1::PlanBatchReply> response = Call(&Stub::PlanBatch, request);
    EXPECT_TRUE(response.status.ok()) << response.status.error_message();
    wire::BatchResults results;
    EXPECT_EQ(wire::DecodeResults(response.reply, request.agent_count(), results),
              absl::OkStatus());
    return results;
  }
};

TEST_F(Live, PlanKeepsOrReplacesARunningPlan) {
  const std::string poor = R"("plan": "buy", "state": {"gold": 3})";
  EXPECT_EQ(Plan(poor).reply.token(), "");
  const std::string token = Ask(poor, "").reply.token();
  const v1::PlanReply kept = Ask(poor, token, R"("next": "STEP_STATE_UNDER_WAY")").reply;
  EXPECT_EQ(kept.outcome(), v1::OUTCOME_KEPT);
  EXPECT_EQ(kept.reason(), v1::REASON_STILL_RIGHT);
  EXPECT_EQ(kept.token(), "");

  const v1::PlanReply better = Ask(R"("plan": "buy", "state": {"gold": 9})", token).reply;
  EXPECT_EQ(better.reason(), v1::REASON_BETTER_CHOICE);
  EXPECT_EQ(better.steps(0).text(), "pay(8)");
  EXPECT_NE(better.token(), "");
  EXPECT_EQ(Ask(poor, token, R"("finished": 1)").reply.reason(), v1::REASON_DONE);
  EXPECT_EQ(Ask(poor, token, R"("finished": 1, "repeat": true)").reply.reason(),
            v1::REASON_REPEATED);

  const std::string sign = R"("plan": "tally, sign")";
  const std::string signing = Ask(sign, "").reply.token();
  Register({shop::ShopSource(100)});
  EXPECT_EQ(Ask(poor, token, R"("next": 1)").reply.reason(), v1::REASON_STILL_RIGHT);
  const v1::PlanReply outdated = Ask(sign, signing, R"("next": 1)").reply;
  EXPECT_EQ(outdated.reason(), v1::REASON_OUTDATED);
  EXPECT_TRUE(outdated.continues());
}

TEST_F(Live, PlanKeepsThePlanOfATokenInFormat1) {
  const FrozenToken frozen = FrozenTokens(1).at("ride");
  EXPECT_EQ(Register({FrozenDomain()}).reply.domain().version(), frozen.version);
  auto request = FromJson<v1::PlanRequest>(
      R"({"domain": "miner", "plan": "work", "state": {"at": "mine"}, "running": {"finished": 2}})");
  request.mutable_running()->set_token(frozen.token);
  EXPECT_EQ(Call(&Stub::Plan, request).reply.reason(), v1::REASON_STILL_RIGHT);
}

TEST_F(Live, PlanRefusesCorruptTokensAndImpossibleProgress) {
  const std::string sign = R"("plan": "sign")";
  const std::string token = Ask(sign, "").reply.token();
  const auto refused = [](const char* text) {
    return FailsWith(StatusCode::INVALID_ARGUMENT, text);
  };
  EXPECT_THAT(Ask(sign, token.substr(0, token.size() - 1)).status, refused("running: the token"));
  EXPECT_THAT(Ask(sign, token, R"("finished": 3)").status, refused("its plan has 2"));
  EXPECT_THAT(Ask(sign, token, R"("finished": -1)").status, refused("negative"));
  EXPECT_THAT(Ask(sign, token, R"("early": 2)").status, refused("later ones"));
  EXPECT_THAT(Ask(sign, token, R"("next": 7)").status, refused("`next` must be"));
  EXPECT_THAT(Ask(sign, "", R"("finished": 1)").status, refused("has no plan"));
}

TEST_F(Live, ALargeBatchJudgesRunningPlans) {
  constexpr std::size_t kAgents = 3000;  // Enough for many slices, and to be split.
  wire::Batch batch{.plan = "buy"};
  const std::vector<Word> values = shop::WithGold(*domain, 3);
  for (std::size_t i = 0; i < kAgents; ++i) batch.agents.Add({.values = values});
  EXPECT_THAT(Results(BatchRequest(batch)).tokens, IsEmpty());

  batch.running = true;
  const wire::BatchResults first = Results(BatchRequest(batch));
  for (std::size_t i = 0; i < kAgents; ++i)
    batch.agents.running.push_back({std::string(first.token(i))});
  batch.agents.running[1].token = "junk";
  batch.agents.running[2].progress = {1};
  batch.agents.running.back().progress.next = Progress::Next::kFailed;
  const wire::BatchResults results = Results(BatchRequest(batch));
  EXPECT_EQ(std::ranges::count(results.outcomes, Outcome::kKept), kAgents - 2);
  EXPECT_THAT(std::string(results[1].message), HasSubstr("running: the token"));
  EXPECT_EQ(results[2].reason, Reason::kDone);
  EXPECT_EQ(results[kAgents - 1].reason, Reason::kStepFailed);
  EXPECT_EQ(results.token(0), "");
  EXPECT_NE(results.token(kAgents - 1), "");

  batch.shared.world.objects = {.counts = {2}};
  EXPECT_THAT(Call(&Stub::PlanBatch, BatchRequest(batch)).status,
              FailsWith(StatusCode::INVALID_ARGUMENT, "object_ids: every object needs an id"));
}

TEST_F(Live, ACooperativeBatchClaimsNoPileTwice) {
  version = Register({kQuarry}).reply.domain().version();
  wire::Batch batch{.shared = {.world = {.objects = {{2}, {"a", "b"}}}},
                    .plan = "fetch",
                    .agents = {.count = 3},
                    .cooperative = true};
  wire::BatchResults results;
  const auto piles = [&] {
    v1::PlanBatchRequest request = BatchRequest(batch);
    request.set_domain("quarry");
    results = Results(request);
    std::vector<Word> claimed;
    claimed.reserve(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      claimed.push_back(results.steps[i].empty() ? kNull : results.steps[i][1]);
    }
    return claimed;
  };
  EXPECT_THAT(piles(), ElementsAre(1, 2, kNull));
  EXPECT_THAT(results.tokens, IsEmpty());

  batch.running = true;
  piles();
  batch.agents.running = {{}, {"junk"}, {std::string(results.token(0))}};
  EXPECT_THAT(piles(), ElementsAre(2, kNull, kNull));
  EXPECT_THAT(results.outcomes, ElementsAre(Outcome::kFound, Outcome::kError, Outcome::kKept));

  batch.plan = "claim(b)";
  batch.agents.count = 1;
  batch.agents.running = {{batch.agents.running[2].token, {1}}};
  EXPECT_THAT(piles(), ElementsAre(1));
  EXPECT_EQ(results.abort_steps(0), 1);
}

TEST_F(Live, ATimeLimitEndsACooperativeBatch) {
  v1::PlanBatchRequest request =
      BatchRequest({.plan = "grind(50)", .agents = {.count = 2}, .cooperative = true});
  request.mutable_budget()->set_time_limit_seconds(0.01);
  EXPECT_THAT(Results(request).outcomes,
              ElementsAre(Outcome::kBudgetExhausted, Outcome::kBudgetExhausted));

  request.mutable_running()->add_tokens();
  EXPECT_THAT(Call(&Stub::PlanBatch, request).status,
              FailsWith(StatusCode::INVALID_ARGUMENT, "has 1 tokens for 2 agents"));
}

// The client's end of a stream.
class Connection {
 public:
  explicit Connection(Stub& stub) : stream(stub.PlanStream(&context)) {}

  // False if the stream has ended.
  bool Play(const Changes& changes, const std::string& options = "", bool reset = false) {
    v1::PlanStreamRequest request;
    wire::EncodeTick({.changes = {changes}, .reset = reset}, request);
    if (!options.empty()) {
      EXPECT_TRUE(
          google::protobuf::util::JsonStringToMessage(options, request.mutable_options()).ok());
    }
    return Play(request);
  }

  bool Play(const v1::PlanStreamRequest& request) {
    v1::PlanStreamReply message;
    return stream->Write(request) && stream->Read(&message) &&
           wire::DecodeTickReply(message, reply).ok();
  }

  grpc::Status Close() {
    stream->WritesDone();
    return stream->Finish();
  }

  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::PlanStreamRequest, v1::PlanStreamReply>> stream;
  wire::TickReply reply;
};

class Streams : public RunningServer {
 protected:
  Changes Nothing() const { return {.domain = "shop", .version = version}; }

  // Agents from 0 up, with 3 gold and the same tasks.
  Changes Crowd(AgentId count, const std::string& tasks) const {
    const Problem problem =
        ReadProblem(*domain, ParseDocument("", "{state: {gold: 3}, plan: " + tasks + "}").value())
            .value();
    Changes changes = Nothing();
    for (AgentId agent = 0; agent < count; ++agent) {
      changes.Add(agent);
      changes.SetTasks(agent, problem.calls);
      changes.SetValues(agent, problem.values);
    }
    return changes;
  }

  static std::int64_t HeapBytes() {
#ifdef __SANITIZE_ADDRESS__
    return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
#else
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
#endif
  }
};

TEST_F(Streams, AReplyHoldsOnlyWhatChanged) {
  Connection game(*stub);
  ASSERT_TRUE(game.Play(Crowd(3, "buy")));
  EXPECT_THAT(game.reply.agents, ElementsAre(0, 1, 2));
  EXPECT_THAT(game.reply.results.tokens, IsEmpty());

  Changes changes = Nothing();
  changes.SetValues(0, shop::WithGold(*domain, 4));
  changes.SetValues(1, shop::WithGold(*domain, 9));
  ASSERT_TRUE(game.Play(changes));
  EXPECT_THAT(game.reply.agents, ElementsAre(1));
  EXPECT_THAT(game.reply.plans, ElementsAre(2));
  EXPECT_THAT(game.reply.results.steps.words, ElementsAre(shop::Callee(*domain, "pay"), 8));
  EXPECT_EQ(game.reply.results[0].reason, Reason::kBetterChoice);
  EXPECT_EQ(game.reply.looked_at, 2);

  EXPECT_EQ(Metric("htn_streams"), 1);
  EXPECT_EQ(Metric("htn_stream_agents"), 3);
  EXPECT_EQ(Metric("htn_stream_ticks_total{result=\"answered\"}"), 2);
  EXPECT_EQ(Metric("htn_stream_looked_at_total"), 5);
  EXPECT_EQ(Metric("htn_plans_total{outcome=\"kept\"}"), 1);
  EXPECT_TRUE(game.Close().ok());
  EXPECT_EQ(Requests("PlanStream", "OK"), 1);
  EXPECT_TRUE(Eventually([&] { return Metric("htn_streams") + Metric("htn_stream_agents") == 0; }));
}

TEST_F(Streams, ABadTickIsRefusedAndTheStreamGoesOn) {
  Connection game(*stub);
  Changes changes = Crowd(2, "buy");
  changes.SetProgress(5, 0, {});
  ASSERT_TRUE(game.Play(changes));
  EXPECT_EQ(game.reply.error, "'shop': progress: agent 5: there is no such agent");
  ASSERT_TRUE(game.Play(FromJson<v1::PlanStreamRequest>(R"({"removed": {"data": "AA=="}})")));
  EXPECT_THAT(game.reply.error, HasSubstr("removed: the width is 0"));
  ASSERT_TRUE(game.Play(Changes{.domain = "shop"}));
  EXPECT_THAT(game.reply.error, HasSubstr("must name the version"));
  ASSERT_TRUE(game.Play(Nothing(), "{}"));
  EXPECT_THAT(game.reply.error, HasSubstr("only the first tick"));
  ASSERT_TRUE(game.Play(Crowd(2, "buy")));
  EXPECT_EQ(game.reply.error, "");
  EXPECT_THAT(game.reply.agents, ElementsAre(0, 1));

  EXPECT_FALSE(game.Play(Changes{.domain = "shoe", .version = version}));
  EXPECT_THAT(game.Close(), FailsWith(StatusCode::NOT_FOUND, "did you mean 'shop'"));
  Connection other(*stub);
  EXPECT_FALSE(other.Play(Nothing(), R"({"objective": "fastest"})"));
  EXPECT_THAT(other.Close(), FailsWith(StatusCode::INVALID_ARGUMENT, "not an objective"));
}

TEST_F(Streams, ANewVersionEndsTheStreamAndTokensCarryThePlansOver) {
  Connection old(*stub);
  ASSERT_TRUE(old.Play(Crowd(1, "[tally, sign]"), R"({"tokens": true})"));
  const std::string token(old.reply.results.token(0));
  version = Register({shop::ShopSource(7)}).reply.domain().version();
  EXPECT_FALSE(old.Play(v1::PlanStreamRequest()));
  EXPECT_THAT(old.Close(), FailsWith(StatusCode::FAILED_PRECONDITION, version));

  Connection game(*stub);
  Changes changes = Crowd(1, "[tally, sign]");
  changes.restored = {{0, 1, token}};
  changes.SetProgress(0, 1, {1});
  ASSERT_TRUE(game.Play(changes));
  const Word stamp = shop::Callee(*domain, "stamp");
  EXPECT_EQ(game.reply.results[0].reason, Reason::kOutdated);
  EXPECT_THAT(game.reply.results.steps.words, ElementsAre(stamp, 7, stamp, 3));
}

TEST_F(Streams, LimitsNameTheirFlags) {
  Restart({.plan_limits = {.streams = 1, .stream_agents = 2}});
  Connection game(*stub);
  ASSERT_TRUE(game.Play(Nothing()));
  Connection second(*stub);
  EXPECT_FALSE(second.Play(Nothing()));
  EXPECT_THAT(second.Close(), FailsWith(StatusCode::RESOURCE_EXHAUSTED, "--max-streams"));
  EXPECT_FALSE(game.Play(Crowd(3, "buy")));
  EXPECT_THAT(game.Close(), FailsWith(StatusCode::RESOURCE_EXHAUSTED, "--max-stream-agents"));
  EXPECT_TRUE(Eventually([&] { return Connection(*stub).Play(Nothing()); }));
}

TEST_F(Streams, ATimeLimitLeavesAgentsForTheNextTick) {
  Connection game(*stub);
  ASSERT_TRUE(game.Play(Crowd(2, "grind(50)"), R"({"budget": {"timeLimitSeconds": 0.01}})"));
  // On a slow machine the first ticks end before the long searches have begun.
  std::vector<AgentId> answered = game.reply.agents;
  EXPECT_TRUE(game.reply.unsettled);
  for (int tick = 0; tick < 1000 && game.reply.unsettled; ++tick) {
    ASSERT_TRUE(game.Play(Nothing()));
    EXPECT_LE(game.reply.agents.size(), 1);
    EXPECT_THAT(game.reply.results.outcomes, testing::Each(Outcome::kBudgetExhausted));
    answered.insert(answered.end(), game.reply.agents.begin(), game.reply.agents.end());
  }
  EXPECT_THAT(answered, testing::UnorderedElementsAre(0, 1));
  EXPECT_FALSE(game.reply.unsettled);
}

TEST_F(Streams, ARunawayStarvesNoCooperativeAgentAfterIt) {
  Changes changes = Crowd(3, "buy");
  changes.SetTasks(0, std::vector<Word>{shop::Callee(*domain, "grind"), 50});
  std::vector<AgentId> answered;
  Connection game(*stub);
  ASSERT_TRUE(game.Play(changes, R"({"cooperative": true, "budget": {"timeLimitSeconds": 0.01}})"));
  for (int tick = 0; tick < 100 && answered.size() < 3; ++tick) {
    answered.insert(answered.end(), game.reply.agents.begin(), game.reply.agents.end());
    ASSERT_TRUE(game.Play(Nothing()));
  }
  EXPECT_THAT(answered, testing::UnorderedElementsAre(0, 1, 2));
}

TEST_F(Streams, AResetEmptiesTheStream) {
  Connection game(*stub);
  ASSERT_TRUE(game.Play(Crowd(3, "buy")));
  ASSERT_TRUE(game.Play(Crowd(1, "sign"), "", /*reset=*/true));
  EXPECT_THAT(game.reply.plans, ElementsAre(1));
  EXPECT_EQ(Metric("htn_stream_agents"), 1);
}

TEST_F(Streams, ASlowReaderHoldsUpOnlyItsOwnTicks) {
  constexpr int kTicks = 200;  // Their replies come to 40 MB, which no buffer on the way holds.
  const Word stamp = shop::Callee(*domain, "stamp");
  std::vector<Word> calls;
  for (int i = 0; i < 12'500; ++i) calls.insert(calls.end(), {stamp, Word{1} << 40});
  Changes changes = Nothing();
  changes.Add(0);
  changes.SetTasks(0, calls, /*repeat=*/true);

  Connection slow(*stub);
  ASSERT_TRUE(slow.Play(changes));
  std::thread writer([&] {
    for (PlanNumber plan = 1; plan <= kTicks; ++plan) {
      Changes finished = Nothing();
      finished.SetProgress(0, plan, {static_cast<int>(calls.size() / 2)});
      v1::PlanStreamRequest request;
      wire::EncodeTick({.changes = {finished}}, request);
      EXPECT_TRUE(slow.stream->Write(request));
    }
  });
  double answered = 0;
  int still = 0;
  EXPECT_TRUE(Eventually([&] {
    const double now = Metric("htn_stream_ticks_total{result=\"answered\"}");
    still = now == std::exchange(answered, now) ? still + 1 : 0;
    return now > 1 && still > 20;
  }));
  EXPECT_LT(answered, kTicks / 2);
  EXPECT_TRUE(Connection(*stub).Play(Crowd(1, "buy")));

  v1::PlanStreamReply reply;
  for (int tick = 0; tick < kTicks; ++tick) EXPECT_TRUE(slow.stream->Read(&reply));
  writer.join();
  ASSERT_TRUE(wire::DecodeTickReply(reply, slow.reply).ok());
  EXPECT_THAT(slow.reply.plans, ElementsAre(kTicks + 1));
}

TEST_F(Streams, ADroppedStreamStopsItsSearchAndFreesItsMemory) {
  constexpr AgentId kAgents = 20'000;
  const std::int64_t before = HeapBytes();
  {
    Connection game(*stub);
    ASSERT_TRUE(game.Play(Crowd(kAgents, "buy"), R"({"budget": {"timeLimitSeconds": 600}})"));
    game.reply = {};
    ASSERT_TRUE(game.Play(Nothing()));
    EXPECT_GT(HeapBytes() - before, kAgents * 400);
    EXPECT_LT(HeapBytes() - before, kAgents * 2048);

    Changes endless = Nothing();
    endless.SetTasks(0, std::vector<Word>{shop::Callee(*domain, "grind"), 50});
    v1::PlanStreamRequest request;
    wire::EncodeTick({.changes = {endless}}, request);
    ASSERT_TRUE(game.stream->Write(request));
    Plan(R"("plan": "sign")");  // By its answer, the tick has arrived.
    game.context.TryCancel();
    EXPECT_EQ(game.stream->Finish().error_code(), StatusCode::CANCELLED);
  }
  EXPECT_TRUE(Eventually([&] {
    Plan(R"("plan": "sign")");
    return HeapBytes() - before < kAgents * 100;
  }));
}

TEST_F(Streams, ShutdownEndsIdleAndBusyStreams) {
  Restart({.threads = 1, .shutdown_grace = std::chrono::milliseconds(0)});
  std::array games = {Connection(*stub), Connection(*stub), Connection(*stub)};
  v1::PlanStreamRequest endless;
  wire::EncodeTick({.changes = {Crowd(1, "grind(50)")}}, endless);
  for (Connection& game : games) {
    ASSERT_TRUE(game.Play(Nothing(), R"({"budget": {"timeLimitSeconds": 600}})"));
    if (&game != &games.front()) game.stream->Write(endless);
  }
  EXPECT_TRUE(Eventually([&] { return Metric("htn_queue_depth") == 1; }));
  server->Stop();
  for (Connection& game : games) {
    EXPECT_THAT(game.stream->Finish(), FailsWith(StatusCode::UNAVAILABLE, "shutting down"));
  }
}

}  // namespace
}  // namespace htn::server
