#include "htn/batch.h"

#include <gmock/gmock.h>
#include <openssl/sha.h>

#include <array>
#include <cstdio>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/domain_files.h"
#include "htn/answer.h"
#include "htn/problem_builder.h"
#include "tests/client/live_server.h"

namespace htn::client {
namespace {

using testing::HasSubstr;

class BatchTest : public LiveServerTest {
 protected:
  Batch CampBatch(const std::string& plan) {
    return {Register(kCamp), ProblemBuilder(plan).SetObjects("Unit", {"ann", "bo"}).Build()};
  }

  // Each agent's steps, one a line.
  std::vector<std::string> Texts(const Batch& batch) {
    const BatchPlans plans = client().PlanBatch(batch).value();
    std::vector<std::string> texts(plans.size());
    for (std::size_t i = 0; i < plans.size(); ++i) texts[i] = FormatSteps(plans.answer(i));
    return texts;
  }
};

TEST_F(BatchTest, ValuesOfEveryKindTravelExactly) {
  Batch batch = CampBatch("echo, spend");
  const Symbol angry = batch.FindMember("Mood", "angry");
  batch.AddAgent()
      .Set(batch.FindVariable<Vec3>("here"), {1, -2.5, 3})
      .Set(batch.FindVariable<std::int64_t>("n"), 1LL << 40)
      .Set(batch.FindVariable<double>("ratio"), 0.1)
      .Set(batch.FindVariable<bool>("flag"), true)
      .Set(batch.FindVariable<Symbol>("mood"), angry);
  batch.AddAgent();
  const BatchPlans plans = client().PlanBatchAsync(batch).Take().value();

  std::vector<StepView> steps;
  for (const StepView step : plans.steps(0)) steps.push_back(step);
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].action(), batch.FindAction("report"));
  EXPECT_EQ(steps[0].Get<Vec3>(0), (Vec3{1, -2.5, 3}));
  EXPECT_EQ(steps[0].Get<std::int64_t>(1), 1LL << 40);
  EXPECT_EQ(steps[0].Get<double>(2), 0.1);
  EXPECT_TRUE(steps[0].Get<bool>(3));
  EXPECT_EQ(steps[0].Get<Symbol>(4), angry);
  EXPECT_EQ(steps[1].declaration().name, "spend");
  EXPECT_EQ(plans.outcome(1), Outcome::kNoPlan);
  EXPECT_TRUE(plans.steps(1).empty());
}

TEST_F(BatchTest, TablesBelongToOneAgentOrToAllUntilCleared) {
  Batch batch = CampBatch("visit");
  const auto buddy = batch.FindVariable<Symbol>("friend");
  const auto likes = batch.FindTable<std::int64_t, 2>("likes");
  const Symbol bo = batch.FindObject("bo");
  const Symbol calm = batch.FindMember("Mood", "calm");
  batch.SetWorld(batch.FindTable<std::int64_t, 1>("price")(bo), 100);
  batch.AddAgent().Set(buddy, bo);
  batch.AddAgent().Set(buddy, bo).Set(likes(bo, calm), 4).Set(likes(bo, calm), 5);
  batch.AddAgent().Set(buddy, bo);
  EXPECT_THAT(Texts(batch),
              testing::ElementsAre("greet(bo, 100)\n", "greet(bo, 105)\n", "greet(bo, 100)\n"));

  batch.Clear();
  EXPECT_THAT(Texts(batch), testing::IsEmpty());
  batch.AddAgent().Set(buddy, bo);
  EXPECT_THAT(Texts(batch), testing::ElementsAre("greet(bo, 1)\n"));
}

TEST_F(BatchTest, AgentsMayHaveTasksOfTheirOwnAndResume) {
  Batch batch = CampBatch("rest");
  batch.AddAgent();
  batch.AddAgent(batch.FindTasks("buy(bo), heads"));
  batch.AddAgent();
  EXPECT_THAT(Texts(batch), testing::ElementsAre("heads\n", "buy(bo)\nheads\n", "heads\n"));

  const BatchPlans paused = client().PlanBatch(batch).value();
  batch.Clear();
  batch.AddAgent(paused.result(0).tasks_left);
  EXPECT_THAT(Texts(batch), testing::ElementsAre("tails\n"));
  batch.Clear();
  batch.AddAgent();
  EXPECT_THAT(Texts(batch), testing::ElementsAre("heads\n"));
}

TEST_F(BatchTest, ThePlanMayDependOnEachAgentsState) {
  Batch batch = CampBatch("greet(u, n) for u in Unit");
  batch.AddAgent().Set(batch.FindVariable<std::int64_t>("n"), 3);
  EXPECT_THAT(Texts(batch), testing::ElementsAre("greet(ann, 3)\ngreet(bo, 3)\n"));
  batch.AddAgent(batch.FindTasks("heads"));
  EXPECT_THAT(batch.status().ToString(), HasSubstr("tasks of their own"));
}

TEST_F(BatchTest, SeedsDrawAsTheyDoByName) {
  Batch batch = CampBatch("toss");
  std::vector<std::string> by_name;
  for (std::uint64_t seed = 20; seed-- > 0;) {
    batch.AddAgent().SetSeed(seed);
    const Node problem = ProblemBuilder("toss").SetSeed(seed).Build();
    by_name.push_back(FormatSteps(client().Plan("camp", problem).value()));
  }
  EXPECT_EQ(Texts(batch), by_name);
  EXPECT_EQ(std::set(by_name.begin(), by_name.end()).size(), 2);
}

TEST_F(BatchTest, EachAgentHasItsOwnOutcome) {
  Batch batch = CampBatch("scout");
  const auto far = batch.FindTable<double, 1>("far");
  batch.AddAgent().Set(batch.FindVariable<Symbol>("mood"), Symbol{9});
  batch.AddAgent().Set(far(batch.FindObject("ann")), 2).Set(far(batch.FindObject("bo")), 1);
  batch.AddAgent().Set(far(batch.FindObject("ann")), 2);
  const BatchPlans plans = client().PlanBatch(batch).value();
  EXPECT_EQ(plans.outcome(0), Outcome::kError);
  EXPECT_THAT(plans.answer(0).message, HasSubstr("mood"));
  EXPECT_EQ(FormatSteps(plans.answer(1)), "buy(bo)\n");
  EXPECT_EQ(FormatRemarks(plans.answer(2)), "needs facts: far[bo]\n");
}

TEST_F(BatchTest, AWrongNameStopsTheBatch) {
  const auto error_of = [this](const std::function<void(Batch&)>& mistake) {
    Batch batch = CampBatch("echo");
    mistake(batch);
    return client().PlanBatch(batch).status().ToString();
  };
  EXPECT_THAT(error_of([](Batch& b) { b.AddAgent().Set(b.FindVariable<double>("ration"), 1); }),
              HasSubstr("unknown variable 'ration'; did you mean 'ratio'?"));
  EXPECT_THAT(error_of([](Batch& b) { b.FindVariable<double>("n"); }), HasSubstr("the type int"));
  EXPECT_THAT(error_of([](Batch& b) { b.FindTable<std::int64_t, 1>("likes"); }),
              HasSubstr("'likes' has 2 keys"));
  EXPECT_THAT(error_of([](Batch& b) { b.FindMember("Unit", "ann"); }), HasSubstr("enum 'Unit'"));
  EXPECT_THAT(error_of([](Batch& b) { b.FindMember("Mood", "sad"); }), HasSubstr("Mood 'sad'"));
  EXPECT_THAT(error_of([](Batch& b) { b.FindObject("cy"); }), HasSubstr("object 'cy'"));
  EXPECT_THAT(error_of([](Batch& b) { b.FindAction("echo"); }), HasSubstr("action 'echo'"));
  EXPECT_THAT(error_of([](Batch& b) { b.FindTasks("turn(n)"); }), HasSubstr("literal"));
  EXPECT_THAT(client().PlanBatchAsync(CampBatch("ecko")).Take().status().ToString(),
              HasSubstr("did you mean 'echo'?"));
}

TEST_F(BatchTest, ARunnersSymbolFieldOrTableStopsTheBatch) {
  const auto error_of = [this](const std::function<void(Batch&)>& mistake) {
    Batch batch = CampBatch("echo");
    mistake(batch);
    return client().PlanBatch(batch).status().ToString();
  };
  const Symbol symbol{kFirstRunnerWord + 1};
  const Field<double> field{kFirstRunnerWord};
  const Table<std::int64_t, 1> table{kFirstRunnerWord + 2};
  EXPECT_THAT(error_of([&](Batch& b) { b.AddAgent().Set(b.FindVariable<Symbol>("mood"), symbol); }),
              HasSubstr("a Runner's Symbol was used in a Batch"));
  EXPECT_THAT(
      error_of([&](Batch& b) { b.SetWorld(b.FindTable<std::int64_t, 1>("price")(symbol), 1); }),
      HasSubstr("a Runner's Symbol was used in a Batch"));
  EXPECT_THAT(error_of([&](Batch& b) { b.AddAgent().Set(field, 1); }),
              HasSubstr("a Runner's Field was used in a Batch"));
  EXPECT_THAT(error_of([&](Batch& b) { b.SetWorld(table(b.FindObject("bo")), 1); }),
              HasSubstr("a Runner's Table was used in a Batch"));
}

TEST_F(BatchTest, ASymbolOfOtherObjectsOrAnotherEnumStopsTheBatch) {
  const RemoteDomain camp = Register(kCamp);
  Batch first(camp, ProblemBuilder("visit").SetObjects("Unit", {"ann", "bo"}).Build());
  const auto buddy = first.FindVariable<Symbol>("friend");
  const auto likes = first.FindTable<std::int64_t, 2>("likes");
  const Symbol ann = first.FindObject("ann");
  const Symbol angry = first.FindMember("Mood", "angry");

  Batch same(camp, ProblemBuilder("visit").SetObjects("Unit", {"ann", "bo"}).Build());
  same.AddAgent().Set(buddy, ann).Set(likes(ann, angry), 1);
  EXPECT_EQ(client().PlanBatch(same).value().steps(0).first.Get<Symbol>(0), ann);
  same.AddAgent().Set(likes(ann, ann), 1);
  EXPECT_THAT(client().PlanBatch(same).status().ToString(),
              HasSubstr("a Symbol for 'likes' is not a member of Mood"));

  Batch fewer(camp, ProblemBuilder("visit").SetObjects("Unit", {"bo"}).Build());
  fewer.AddAgent().Set(buddy, fewer.FindObject("bo"));
  EXPECT_NE(client().PlanBatch(fewer).value().steps(0).first.Get<Symbol>(0), ann);
  fewer.AddAgent().Set(buddy, ann);
  EXPECT_THAT(client().PlanBatch(fewer).status().ToString(),
              HasSubstr("a Symbol for 'friend' is not one of the batch's objects"));

  first.SetWorld(first.FindTable<std::int64_t, 1>("price")(angry), 1);
  EXPECT_THAT(first.status().ToString(), HasSubstr("a Symbol for 'price' is not one of"));
}

TEST_F(BatchTest, AFieldOfAnotherVersionStopsTheBatch) {
  Batch old = CampBatch("echo");
  const RemoteDomain newer = Register("domain: camp\nstate: {m: int}\nactions: {other: {}}\n");
  Batch batch(newer, ProblemBuilder("other").Build());
  batch.AddAgent().Set(old.FindVariable<std::int64_t>("n"), 1);
  EXPECT_THAT(client().PlanBatch(batch).status().ToString(),
              HasSubstr("a Field that is not of the batch's domain and version"));
}

TEST_F(BatchTest, AMissingFactIsAnsweredByItsPositions) {
  Batch batch = CampBatch("scout");
  const auto far = batch.FindTable<double, 1>("far");
  const Symbol ann = batch.FindObject("ann");
  batch.AddAgent().Set(far(ann), 2);
  const BatchPlans plans = client().PlanBatch(batch).value();
  const Words missing = plans.result(0).missing;
  ASSERT_THAT(std::vector(missing.begin(), missing.end()),
              testing::ElementsAre(PositionOf(far), PositionOf(batch.FindObject("bo"))));
  batch.Clear();
  batch.AddAgent().Set(far(ann), 2).Set(far(Symbol{missing[1]}), 1);
  EXPECT_THAT(Texts(batch), testing::ElementsAre("buy(bo)\n"));
}

TEST_F(BatchTest, ARealSubnormalTravelsExactly) {
  Batch batch = CampBatch("echo");
  batch.AddAgent().Set(batch.FindVariable<double>("ratio"), 1e-320);
  const BatchPlans plans = client().PlanBatch(batch).value();
  ASSERT_EQ(plans.outcome(0), Outcome::kFound);
  EXPECT_EQ(plans.steps(0).first.Get<double>(2), 1e-320);
}

TEST_F(BatchTest, AnOlderVersionIsServedAndToldOfTheNewOne) {
  Batch batch = CampBatch("heads");
  batch.AddAgent();
  EXPECT_EQ(client().PlanBatch(batch).value().current_version(), "");
  const RemoteDomain newer = Register("domain: camp\nactions:\n  other: {}\n");
  EXPECT_EQ(client().PlanBatch(batch).value().current_version(), newer.version);
  EXPECT_THAT(Texts(batch), testing::ElementsAre("heads\n"));
}

TEST_F(BatchTest, RepliesMayPassFourMebibytes) {
  constexpr int kAgents = 80'000;  // Eight words of eight bytes each.
  Batch batch = CampBatch("echo");
  const auto ratio = batch.FindVariable<double>("ratio");
  for (int i = 0; i < kAgents; ++i) batch.AddAgent().Set(ratio, i);
  const BatchPlans plans = client().PlanBatch(batch).value();
  EXPECT_EQ((*plans.steps(kAgents - 1).begin()).Get<double>(2), kAgents - 1);
}

std::string OutputOf(const std::string& command) {
  std::FILE* pipe = popen(command.c_str(), "r");
  std::string text;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) text += static_cast<char>(c);
  EXPECT_EQ(pclose(pipe), 0) << command;
  return text;
}

std::string Checksum(const std::string& text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), 8});
}

class WorkloadTest : public BatchTest {
 protected:
  // Consecutive problems that share a world go in one batch.
  std::string ChecksumOf(const std::string& workload, const std::string& domain_name) {
    const RemoteDomain remote =
        Register(ReadFile("bench/workloads/" + domain_name + ".htn.yaml").value());
    const std::string lines = OutputOf("python3 bench/workloads/generate.py " + workload);
    std::vector<Batch> batches;
    for (const absl::string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
      const Node node = ParseDocument(workload, {line.data(), line.size()}).value();
      const Problem problem = ReadProblem(*remote.domain, node).value();
      if (batches.empty() || batches.back().data().shared.world.facts != problem.world.facts) {
        batches.emplace_back(remote, node);
      }
      batches.back().AddResolved(AgentOf(problem));
    }
    std::string text;
    for (const Batch& batch : batches) {
      for (const std::string& steps : Texts(batch)) {
        text += absl::StrReplaceAll(steps, {{", ", ","}, {"\n", " "}});
        text.back() = '\n';
      }
    }
    return Checksum(text);
  }
};

TEST_F(WorkloadTest, BatchesGiveTheRightAnswers) {
  EXPECT_EQ(ChecksumOf("soldier", "soldier"), "b27059950fabca60");
  EXPECT_EQ(ChecksumOf("crafting", "crafting"), "09bb95304184410a");
  EXPECT_EQ(ChecksumOf("backtrack", "backtrack"), "424c7274718bdf00");
  EXPECT_EQ(ChecksumOf("blocks20", "blocks"), "0d23873bcd7dbb77");
  EXPECT_EQ(ChecksumOf("blocks200", "blocks"), "3406be4b225e0239");
}

}  // namespace
}  // namespace htn::client
