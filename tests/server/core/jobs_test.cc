#include <deque>
#include <iterator>
#include <numeric>
#include <optional>

#include "gmock/gmock.h"
#include "server/scheduling/batch_job.h"
#include "server/scheduling/domain_memory.h"
#include "server/scheduling/plan_job.h"
#include "server/scheduling/thread_pool.h"
#include "tests/server/shop_domain.h"

namespace htn::server {
namespace {

using absl::StatusCode;

// Runs jobs only when told to, and claims to have `threads` threads.
struct ManualExecutor final : Executor {
  void Submit(std::unique_ptr<Job> job) override {
    if (full) return job->Abandon(absl::ResourceExhaustedError("full"));
    jobs.push_back(std::move(job));
  }
  void Fork(std::unique_ptr<Job> job) override {
    ++forks;
    jobs.push_back(std::move(job));
  }
  int idle() const override { return std::max(0, threads - 1 - static_cast<int>(jobs.size())); }
  bool shedding() const override { return full; }

  void RunSlice() {
    std::unique_ptr<Job> job = std::move(jobs.front());
    jobs.pop_front();
    if (!job->Advance()) jobs.push_back(std::move(job));
  }
  void RunAll() {
    while (!jobs.empty()) RunSlice();
  }

  std::deque<std::unique_ptr<Job>> jobs;
  int threads = 1;
  int forks = 0;
  bool full = false;
};

struct FakeCaller final : Caller {
  absl::Status Interruption() const override { return interruption; }

  absl::Status interruption;
};

wire::BatchResults Unpacked(const wire::PackedResults& packed) {
  wire::BatchResults results = packed.others;
  packed.steps.words().packed().Unpack(results.steps.words);
  std::vector<Word> sizes;
  packed.steps.sizes().packed().Unpack(sizes);
  std::partial_sum(sizes.begin(), sizes.end(), std::back_inserter(results.steps.ends));
  return results;
}

class JobsTest : public testing::Test {
 protected:
  void Plan(const std::string& text) {
    SchedulePlan(scheduler, order, ReadProblem(*domain, ParseDocument("", text).value()).value(),
                 [this](const Problem&, const absl::StatusOr<Result>& result, LentPlan&) {
                   End(result.status());
                   if (result.ok()) results.Add(*result);
                 });
  }

  // Agent i is asked to count to `targets[i]`, which takes a plan of that many steps.
  void PlanBatch(const Scheduler& on, const std::vector<Word>& targets,
                 std::size_t max_bytes = 1 << 30) {
    wire::WordLists calls;
    for (std::size_t agent = 0; agent < targets.size(); ++agent) {
      calls.Set(agent, std::vector<Word>{shop::Callee(*domain, "count_to"), targets[agent]});
    }
    const int width = wire::Pack(calls.words, request_bytes);
    ScheduleBatch(on, order,
                  {.shared = {.world = world, .values = domain->default_values},
                   .agent_count = targets.size(),
                   .calls = {{request_bytes, width}, calls.ends}},
                  max_bytes, [this](const absl::StatusOr<wire::PackedResults>& all) {
                    End(all.status());
                    if (all.ok()) results = Unpacked(*all);
                  });
  }

  void End(const absl::Status& status) {
    EXPECT_EQ(ended, std::nullopt) << "a second result";
    ended = status.code();
  }

  std::vector<Word> PlanLengths() const {
    std::vector<Word> lengths;
    lengths.reserve(results.size());
    for (std::size_t i = 0; i < results.size(); ++i)
      lengths.push_back(std::ssize(results[i].steps));
    return lengths;
  }

  // Mostly short plans, with a run of long ones late in the batch.
  static std::vector<Word> UnevenTargets() {
    std::vector<Word> targets(1000);
    for (int i = 0; i < 1000; ++i) targets[i] = i > 900 && i < 920 ? 2000 + i : i % 7;
    return targets;
  }

  const std::shared_ptr<const Domain> domain = shop::LoadShop();
  World world{.objects = {.counts = {0}}};
  FakeCaller caller;
  Order order{.program = Compile(domain),
              .options = {.budget = {.steps = INT64_MAX / 2}},
              .caller = &caller};
  std::string request_bytes;
  std::optional<StatusCode> ended;
  wire::BatchResults results;
  PlannerPool planners{2};
  ManualExecutor executor;
  const Scheduler scheduler{executor, planners, 1000};
};

TEST_F(JobsTest, AShortPlanNeedsNoExecutorAndReusesItsPlanner) {
  executor.full = true;
  for (int i = 0; i < 2; ++i) {
    ended.reset();
    Plan("plan: count_to(2)");
    EXPECT_EQ(ended, StatusCode::kOk);
    EXPECT_EQ(planners.size(), 1);
  }
  EXPECT_THAT(PlanLengths(), testing::ElementsAre(2, 2));
}

TEST_F(JobsTest, ALongPlanFinishesOnTheExecutor) {
  Plan("plan: count_to(5000)");
  EXPECT_EQ(ended, std::nullopt);
  executor.RunAll();
  EXPECT_THAT(PlanLengths(), testing::ElementsAre(5000));
}

TEST_F(JobsTest, ALongPlanIsRefusedByAFullExecutor) {
  executor.full = true;
  Plan("plan: count_to(5000)");
  EXPECT_EQ(ended, StatusCode::kResourceExhausted);
}

TEST_F(JobsTest, TheFirstSliceIsCutShortWhileLoadIsShed) {
  const std::vector<Word> targets(300, 1);
  PlanBatch({executor, planners}, targets);
  EXPECT_EQ(std::exchange(ended, {}), StatusCode::kOk);
  executor.full = true;
  PlanBatch({executor, planners}, targets);
  EXPECT_EQ(ended, StatusCode::kResourceExhausted);
}

TEST_F(JobsTest, ALargeWorldIsLoadedOnTheExecutor) {
  const Word price = FindVariable(*domain, "price").value();
  for (int i = 0; i < 20'000; ++i) world.facts.insert(world.facts.end(), {price, 1});
  PlanBatch(scheduler, {1});
  EXPECT_EQ(ended, std::nullopt);
  executor.RunAll();
  EXPECT_THAT(PlanLengths(), testing::ElementsAre(1));
}

TEST_F(JobsTest, ASearchIsChargedWhileItWaitsAndEndsWhenMemoryRunsOut) {
  MemoryAccount account(4 << 20);
  PlannerPool charged(100, account);
  PlanBatch({executor, charged, 1000}, {90'000});
  EXPECT_GT(account.held(MemoryUse::kSearches), 0);
  executor.RunAll();
  EXPECT_EQ(ended, StatusCode::kResourceExhausted);
  EXPECT_EQ(account.held(MemoryUse::kSearches), 0);
}

TEST_F(JobsTest, AShortBatchIsAnsweredWhenSearchesHoldAllTheirMemory) {
  MemoryAccount account(4 << 20);
  MemoryCharge others(account, MemoryUse::kSearches);
  others.Force(account.capacity());
  PlannerPool charged(1, account);
  PlanBatch({executor, charged}, {1, 2});
  EXPECT_THAT(PlanLengths(), testing::ElementsAre(1, 2));
}

TEST_F(JobsTest, ABatchIsNotSplitIfItsWorldsWouldTakeMuchOfTheMemory) {
  const Word price = FindVariable(*domain, "price").value();
  for (int i = 0; i < 20'000; ++i) world.facts.insert(world.facts.end(), {price, 1});
  MemoryAccount account(32 << 20);
  PlannerPool charged(1, account);
  executor.threads = 16;
  PlanBatch({executor, charged, 1000}, UnevenTargets());
  executor.RunAll();
  EXPECT_EQ(PlanLengths(), UnevenTargets());
  EXPECT_EQ(executor.forks, 0);
}

TEST_F(JobsTest, ALongSearchIsChargedForTheCodeThatRemembersFailures) {
  MemoryAccount& account = MemoryAccount::Unlimited();
  order.program = WithCharge(order.program, MemoryCharge(account, MemoryUse::kDomains));
  Plan("plan: count_to(5000)");
  const std::int64_t after_first_slice = account.held(MemoryUse::kDomains);
  executor.RunAll();
  EXPECT_GT(account.held(MemoryUse::kDomains), after_first_slice);
}

TEST_F(JobsTest, APlanStopsAtTheSliceAfterItsCallerHasGone) {
  Plan("plan: grind(50)");
  executor.RunSlice();
  caller.interruption = absl::CancelledError("");
  executor.RunSlice();
  EXPECT_EQ(ended, StatusCode::kCancelled);
  EXPECT_TRUE(executor.jobs.empty());
}

TEST_F(JobsTest, ATimeLimitEndsAPlanAsBudgetExhausted) {
  order.time_limit = Clock::time_point::min();
  Plan("plan: grind(50)");
  executor.RunSlice();
  EXPECT_THAT(results.outcomes, testing::ElementsAre(Outcome::kBudgetExhausted));
}

TEST_F(JobsTest, APlannerThatHasGrownIsDropped) {
  PlannerPool small(2, 1 << 20);
  PlanBatch({executor, small}, {90'000});
  executor.RunAll();
  EXPECT_THAT(PlanLengths(), testing::ElementsAre(90'000));
  EXPECT_EQ(small.size(), 0);
}

TEST_F(JobsTest, ASmallBatchNeedsNoExecutor) {
  executor.full = true;
  PlanBatch(scheduler, {1, 0, 2});
  EXPECT_THAT(PlanLengths(), testing::ElementsAre(1, 0, 2));
}

TEST_F(JobsTest, AnEmptyBatchHasAnEmptyResult) {
  PlanBatch(scheduler, {});
  EXPECT_EQ(ended, StatusCode::kOk);
  EXPECT_EQ(results.size(), 0);
}

TEST_F(JobsTest, ABatchKeepsItsOrderHoweverItIsSplit) {
  for (const int threads : {1, 2, 3, 16}) {
    ended.reset();
    executor.threads = threads;
    executor.forks = 0;
    PlanBatch(scheduler, UnevenTargets());
    executor.RunAll();
    EXPECT_EQ(PlanLengths(), UnevenTargets());
    EXPECT_EQ(executor.forks > threads - 1, threads > 1) << "an idle thread takes more work";
    EXPECT_LE(planners.size(), 2);
  }
}

TEST_F(JobsTest, ManyAgentsAreSharedOutBeforeAnyIsPlannedButFewAreNot) {
  executor.threads = 16;
  for (const auto& [agents, forks] : {std::pair(100, 0), {2000, 1}, {4000, 3}}) {
    std::vector<Word> targets(agents);
    for (int i = 0; i < agents; ++i) targets[i] = i % 3;
    ended.reset();
    executor.forks = 0;
    PlanBatch({executor, planners}, targets);
    EXPECT_EQ(executor.forks, forks) << agents;
    executor.RunAll();
    EXPECT_EQ(PlanLengths(), targets);
  }
}

TEST_F(JobsTest, ABatchIsNotRefusedOnceItsOwnPartsHaveFilledTheQueue) {
  executor.threads = 2;
  executor.full = true;
  const std::vector<Word> targets(2000, 50);
  PlanBatch(scheduler, targets);
  executor.RunAll();
  EXPECT_EQ(PlanLengths(), targets);
}

TEST_F(JobsTest, ABatchKeepsItsOrderOnRealThreads) {
  ThreadPool pool(4, 1);
  PlanBatch({pool, planners, 1000}, UnevenTargets());
  pool.Shutdown(Clock::now() + std::chrono::hours(1));
  EXPECT_EQ(PlanLengths(), UnevenTargets());
}

TEST_F(JobsTest, EveryPartOfABatchStopsWhenItsCallerHasGone) {
  executor.threads = 4;
  PlanBatch(scheduler, std::vector<Word>(100, 5000));
  for (int i = 0; i < 8; ++i) executor.RunSlice();
  ASSERT_EQ(executor.jobs.size(), 4);
  caller.interruption = absl::DeadlineExceededError("");
  for (int i = 0; i < 4; ++i) executor.RunSlice();
  EXPECT_EQ(ended, StatusCode::kDeadlineExceeded);
}

TEST_F(JobsTest, ATimeLimitKeepsTheBatchsFinishedPlans) {
  order.time_limit = Clock::time_point::min();
  PlanBatch(scheduler, {2, 5000, 1});
  executor.RunSlice();
  EXPECT_THAT(results.outcomes, testing::ElementsAre(Outcome::kFound, Outcome::kBudgetExhausted,
                                                     Outcome::kBudgetExhausted));
}

TEST_F(JobsTest, ABatchWhoseReplyWouldBeTooLargeIsRefused) {
  PlanBatch(scheduler, std::vector<Word>(1000, 100), 10'000);
  executor.RunAll();
  EXPECT_EQ(ended, StatusCode::kResourceExhausted);
}

TEST_F(JobsTest, ABadWorldFailsTheBatch) {
  world.facts = {99, 1};
  PlanBatch(scheduler, {1});
  EXPECT_EQ(ended, StatusCode::kInvalidArgument);
}

}  // namespace
}  // namespace htn::server
