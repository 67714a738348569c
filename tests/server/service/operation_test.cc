// The server as a whole: load, deadlines, metrics, starting and stopping.
#include <grpcpp/generic/generic_stub.h>

#include <atomic>
#include <future>
#include <thread>

#include "absl/strings/str_cat.h"
#include "grpc/health/v1/health.pb.h"
#include "server/registry/version.h"
#include "tests/server/service/running_server.h"

namespace htn::server {
namespace {

using grpc::StatusCode;

constexpr const char* kEndless = R"j("plan": "grind(50)", "budget": {"timeLimitSeconds": 600})j";

class Operation : public RunningServer {
 protected:
  std::future<grpc::Status> StartEndlessPlan(grpc::ClientContext& context) const {
    return std::async(std::launch::async, [this, &context] {
      v1::PlanReply reply;
      return stub->Plan(&context, PlanRequest(kEndless), &reply);
    });
  }
};

TEST_F(Operation, ADeadlineStopsTheSearch) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::milliseconds(500));
  EXPECT_EQ(StartEndlessPlan(context).get().error_code(), StatusCode::DEADLINE_EXCEEDED);
  // The client cancels at its deadline, and the server may see either first.
  EXPECT_TRUE(Eventually(
      [&] { return Requests("Plan", "DEADLINE_EXCEEDED") + Requests("Plan", "CANCELLED") == 1; }));
}

TEST_F(Operation, AFullQueueRefusesLongSearchesAloneUntilCancellationFreesIt) {
  Restart({.threads = 1, .max_queue = 1});
  std::array<grpc::ClientContext, 2> contexts;
  std::array endless = {StartEndlessPlan(contexts[0]), StartEndlessPlan(contexts[1])};
  EXPECT_TRUE(Eventually([&] { return Metric("htn_queue_depth") == 1; }));

  const std::string long_plan = R"j("plan": "grind(18)", "budget": {"steps": 1e9})j";
  EXPECT_THAT(Plan(long_plan).status, FailsWith(StatusCode::RESOURCE_EXHAUSTED, "--max-queue"));
  EXPECT_EQ(Plan(R"("plan": "sign")").reply.outcome(), v1::OUTCOME_FOUND);
  EXPECT_TRUE(Register({shop::ShopSource(1)}).status.ok());

  contexts[0].TryCancel();
  EXPECT_TRUE(Eventually([&] { return Metric("htn_queue_depth") == 0; }));
  EXPECT_EQ(Plan(long_plan).reply.outcome(), v1::OUTCOME_NO_PLAN);
  contexts[1].TryCancel();
  for (auto& call : endless) EXPECT_EQ(call.get().error_code(), StatusCode::CANCELLED);
  EXPECT_TRUE(Eventually([&] { return Requests("Plan", "CANCELLED") == 2; }));
}

TEST_F(Operation, ShutdownAnswersTheSearchesUnderWay) {
  Restart({.threads = 1, .shutdown_grace = std::chrono::milliseconds(0)});
  std::array<grpc::ClientContext, 2> contexts;
  std::array endless = {StartEndlessPlan(contexts[0]), StartEndlessPlan(contexts[1])};
  EXPECT_TRUE(Eventually([&] { return Metric("htn_queue_depth") == 1; }));
  server.reset();
  for (auto& call : endless)
    EXPECT_THAT(call.get(), FailsWith(StatusCode::UNAVAILABLE, "shutting"));
}

TEST_F(Operation, RegisteringUnderLoadFailsNoRequestAndEveryReplyMatchesItsVersion) {
  const std::vector<int> editions = {0, 100, 1, 101};
  std::map<std::string, int> edition_of;
  for (const int edition : editions) {
    const SourceFile source = shop::ShopSource(edition);
    edition_of[VersionId({&source, 1})] = edition;
  }
  std::atomic<bool> done = false;
  std::atomic<int> replies = 0;

  const auto plan = [&] {
    const auto response = Plan(R"("plan": "sign", "state": {"gold": 7})");
    ASSERT_EQ(response.reply.steps_size(), 2) << response.status.error_message();
    EXPECT_EQ(response.reply.steps(0).args(0).int_value(), edition_of.at(response.reply.version()));
    EXPECT_EQ(response.reply.steps(1).args(0).int_value(), 7);
  };
  // Works from the layout alone, as a client in any language would.
  const auto plan_batch = [&] {
    const v1::GetDomainReply got = Call(&Stub::GetDomain, R"({"name": "shop"})").reply;
    std::vector<Word> values(got.layout().default_values_size());
    for (const v1::VariableLayout& variable : got.layout().variables()) {
      if (variable.name() == "gold") values.at(variable.value_offset()) = 7;
    }
    wire::Batch batch{.plan = "sign"};
    for (int i = 0; i < 20'000; ++i) batch.agents.Add({.values = values});
    v1::PlanBatchRequest request = BatchRequest(batch);
    request.set_version(got.version());
    const auto response = Call(&Stub::PlanBatch, request);
    ASSERT_EQ(response.reply.version(), got.version()) << response.status.error_message();
    const std::string& words = response.reply.steps().words().data();
    ASSERT_EQ(words.size(), 80'000);
    EXPECT_EQ(got.layout().callees(words[79'996]).name(), "stamp");
    EXPECT_EQ(words[79'997], edition_of.at(got.version()));
    EXPECT_EQ(words[79'999], 7);
  };
  const auto repeat = [&](const auto& ask) {
    return std::thread([&] {
      for (; !done; ++replies, replies.notify_one()) ask();
    });
  };

  std::array clients = {repeat(plan), repeat(plan), repeat(plan_batch)};
  for (int round = 1; round <= 200; ++round) {
    EXPECT_TRUE(Register({shop::ShopSource(editions[round % editions.size()])}).status.ok());
    replies.wait(replies);
  }
  done = true;
  for (std::thread& client : clients) client.join();
}

TEST_F(Operation, MetricsMove) {
  EXPECT_EQ(Metric("htn_domains"), 1);
  EXPECT_EQ(Metric("htn_search_steps_total"), 0);
  const std::string request = R"j("plan": "count_to(100)")j";
  const auto steps = Plan(request).reply.search_steps() + Plan(request).reply.search_steps();
  Plan(R"("plan": "nothing")");
  EXPECT_EQ(Metric("htn_search_steps_total"), steps);
  EXPECT_EQ(Metric("htn_cache_hits_total"), 1);
  EXPECT_EQ(Metric("htn_cache_misses_total"), 1);
  EXPECT_GT(Metric("htn_cache_bytes"), 0);

  wire::Batch batch{.plan = "buy"};
  for (const int gold : {0, 0, 9}) batch.agents.Add({.values = shop::WithGold(*domain, gold)});
  Call(&Stub::PlanBatch, BatchRequest(batch));
  EXPECT_EQ(Requests("Plan", "OK"), 2);
  EXPECT_EQ(Requests("Plan", "INVALID_ARGUMENT"), 1);
  EXPECT_EQ(Requests("PlanBatch", "OK"), 1);
  EXPECT_EQ(Metric(R"(htn_request_duration_seconds_count{method="Plan"})"), 3);
  EXPECT_EQ(Metric(R"(htn_plans_total{outcome="found"})"), 3);
  EXPECT_EQ(Metric(R"(htn_plans_total{outcome="no_plan"})"), 2);
  EXPECT_EQ(Metric("htn_batch_agents_sum"), 3);
}

TEST_F(Operation, ASmallCacheEvicts) {
  Restart({.cache_bytes = 256 << 10});
  for (int n = 300; n < 800; ++n) Plan(absl::StrCat(R"("plan": "count_to()", n, ")\""));
  EXPECT_GT(Metric("htn_cache_evictions_total"), 0);
  EXPECT_LE(Metric("htn_cache_bytes"), 256 << 10);
}

TEST_F(Operation, ReflectionCanDescribeEveryService) {
  for (const char* service : {"htn.v1.PlanService", "grpc.health.v1.Health"}) {
    EXPECT_NE(google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(service),
              nullptr);
  }
}

TEST_F(Operation, IsHealthyAndStopsDespiteAnOpenHealthWatch) {
  using grpc::health::v1::HealthCheckRequest;
  using grpc::health::v1::HealthCheckResponse;
  grpc::TemplatedGenericStub<HealthCheckRequest, HealthCheckResponse> health(channel);
  grpc::ClientContext context;
  grpc::CompletionQueue queue;
  const auto succeeds = [&queue] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  const auto watch = health.PrepareCall(&context, "/grpc.health.v1.Health/Watch", &queue);
  const auto next = [&] {
    HealthCheckResponse response;
    watch->Read(&response, this);
    return succeeds() ? response.status() : HealthCheckResponse::UNKNOWN;
  };
  watch->StartCall(this);
  ASSERT_TRUE(succeeds());
  HealthCheckRequest request;
  request.set_service("htn.v1.PlanService");
  watch->WriteLast(request, {}, this);
  ASSERT_TRUE(succeeds());
  EXPECT_EQ(next(), HealthCheckResponse::SERVING);
  std::thread stop([this] { server->Stop(); });
  EXPECT_EQ(next(), HealthCheckResponse::NOT_SERVING);
  EXPECT_EQ(next(), HealthCheckResponse::UNKNOWN);
  stop.join();
}

TEST_F(Operation, ASecondServerCannotShareAPort) {
  const auto error = [](const std::string& listen, const std::string& metrics) {
    return Server::Start(
               {.listen = listen, .metrics = metrics, .http = "", .store = {kMemoryStore}})
        .status()
        .ToString();
  };
  EXPECT_THAT(error(server->grpc_address(), "127.0.0.1:0"), testing::HasSubstr("cannot listen on"));
  EXPECT_THAT(error("127.0.0.1:0", server->metrics_address()), testing::HasSubstr("see --metrics"));
  EXPECT_THAT(error("127.0.0.1:0", "0"), testing::HasSubstr("--metrics: '0' is not HOST:PORT"));
}

}  // namespace
}  // namespace htn::server
