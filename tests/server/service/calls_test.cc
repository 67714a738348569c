// Each call, one at a time.
#include "absl/strings/str_cat.h"
#include "tests/server/service/running_server.h"

namespace htn::server {
namespace {

using grpc::StatusCode;
using shop::Callee;
using shop::Copy;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using DomainCalls = RunningServer;
using PlanCall = RunningServer;

std::vector<std::string> Steps(const Response<v1::PlanReply>& response) {
  EXPECT_EQ(response.reply.outcome(), v1::OUTCOME_FOUND)
      << response.status.error_message() << response.reply.message();
  std::vector<std::string> steps;
  for (const v1::Step& step : response.reply.steps()) steps.push_back(step.text());
  return steps;
}

// The shop, with `count` actions that each name an unknown variable.
SourceFile BrokenShop(int count) {
  SourceFile file{"shop.htn.yaml", "domain: shop\nstate: {gold: int}\nactions:\n"};
  for (int i = 0; i < count; ++i)
    absl::StrAppend(&file.text, "  a", i, ": {when: göld", i, " > 0}\n");
  return file;
}

TEST_F(DomainCalls, RegisterGetListRollBackAndDelete) {
  EXPECT_TRUE(Register({shop::ShopSource()}).reply.unchanged());
  const v1::RegisterDomainReply second = Register({shop::ShopSource(1)}).reply;
  EXPECT_FALSE(second.unchanged());
  EXPECT_EQ(second.layout().default_values_size(), 2);
  EXPECT_THAT(Steps(Plan(R"("plan": "sign")")), ElementsAre("stamp(1)", "stamp(0)"));
  EXPECT_THAT(Steps(Plan(R"("plan": "sign", "version": ")" + version + '"')),
              ElementsAre("stamp(0)", "stamp(0)"));

  EXPECT_THAT(Call(&Stub::GetDomain, R"({"name": "shop"})").reply.files(), IsEmpty());
  const auto got = Call(&Stub::GetDomain, R"({"name": "shop", "includeSources": true})").reply;
  EXPECT_EQ(got.version(), second.domain().version());
  EXPECT_EQ(got.files(0).text(), shop::ShopSource(1).text);
  EXPECT_EQ(Call(&Stub::ListDomains, "{}").reply.domains(0).history(1).version(), version);

  const auto back = Call(&Stub::RollBackDomain, R"({"name": "shop"})").reply;
  EXPECT_EQ(back.domain().version(), version);
  EXPECT_TRUE(back.domain().history(1).rolled_back());
  EXPECT_EQ(Plan(R"("plan": "sign")").reply.version(), version);
  EXPECT_THAT(Call(&Stub::RollBackDomain, R"({"name": "shop"})").status,
              FailsWith(StatusCode::FAILED_PRECONDITION, "no earlier version"));

  EXPECT_TRUE(Call(&Stub::DeleteDomain, R"({"name": "shop"})").status.ok());
  EXPECT_THAT(Plan(R"("plan": "sign")").status, FailsWith(StatusCode::NOT_FOUND, "'shop'"));
  EXPECT_THAT(Call(&Stub::ListDomains, "{}").reply.domains(), IsEmpty());
}

TEST_F(DomainCalls, ImportsResolveAmongTheFilesSentAlone) {
  const SourceFile root{"a.yaml", "domain: a\nimport: [examples/domains/lib/movement.htn.yaml]\n"};
  EXPECT_THAT(Register({root}).status, FailsWith(StatusCode::INVALID_ARGUMENT, "a.yaml:2:"));
  SourceFile imported = shop::ShopSource();
  imported.path = "examples/domains/lib/movement.htn.yaml";
  EXPECT_TRUE(Register({root, imported}).status.ok());
  EXPECT_TRUE(Register({root, {"unused.yaml", ""}, imported}).reply.unchanged());
  EXPECT_THAT(Register({}).status, FailsWith(StatusCode::INVALID_ARGUMENT, "files: "));
}

TEST_F(DomainCalls, ARejectedDomainGivesEveryErrorAndChangesNothing) {
  const grpc::Status status = Register({BrokenShop(2)}).status;
  EXPECT_THAT(status, FailsWith(StatusCode::INVALID_ARGUMENT, "shop.htn.yaml:4:14: error: "));
  EXPECT_THAT(status.error_message(), HasSubstr("shop.htn.yaml:5:14: error: "));
  EXPECT_THAT(status.error_message(), HasSubstr("  a1: {when: göld1 > 0}"));
  EXPECT_EQ(Plan(R"("plan": "sign")").reply.version(), version);
}

TEST_F(DomainCalls, ErrorsTooManyForAStatusComeFromCheckDomain) {
  SourceFile file = BrokenShop(90);
  file.path = std::string(100, 'x');
  EXPECT_THAT(Register({file}).status,
              FailsWith(StatusCode::INVALID_ARGUMENT, "more; CheckDomain"));
  v1::CheckDomainRequest request;
  wire::EncodeSources({&file, 1}, *request.mutable_files());
  const v1::CheckDomainReply checked = Call(&Stub::CheckDomain, request).reply;
  EXPECT_FALSE(checked.valid());
  EXPECT_EQ(wire::DecodeDiagnostics(checked.diagnostics()).size(),
            LoadDomain({&file, 1}).diagnostics.size());
}

TEST_F(PlanCall, GivesEachOutcome) {
  EXPECT_THAT(Steps(Plan(R"("plan": "buy", "state": {"gold": 5, "price": "3"})")),
              ElementsAre("pay(3)"));
  EXPECT_EQ(Plan(R"("plan": "buy")").reply.outcome(), v1::OUTCOME_NO_PLAN);

  const v1::PlanReply error = Plan(R"("plan": "share")").reply;
  EXPECT_EQ(error.outcome(), v1::OUTCOME_ERROR);
  EXPECT_THAT(error.message(), HasSubstr("shop.htn.yaml:"));

  const std::string welcome = R"("plan": "welcome", "objects": {"Guest": ["ann", 42]})";
  const v1::PlanReply needs = Plan(welcome).reply;
  EXPECT_EQ(needs.outcome(), v1::OUTCOME_NEEDS_FACTS);
  ASSERT_EQ(needs.missing_size(), 2);
  EXPECT_THAT(needs.missing(1).keys(), ElementsAre("42"));
  EXPECT_THAT(Steps(Plan(welcome + R"(, "sensed": {"mood": {"ann": 0.7, "42": 0.2}})")),
              ElementsAre("bow(ann)"));

  for (const std::string budget : {R"({"steps": 50})", R"({"depth": 5})"}) {
    EXPECT_EQ(Plan(R"j("plan": "count_to(100)", "budget": )j" + budget).reply.outcome(),
              v1::OUTCOME_BUDGET_EXHAUSTED);
  }
}

TEST_F(PlanCall, CarriesTheWholeLanguage) {
  const auto cheapest = Plan(R"("plan": "buy", "objective": "cheapest", "state": {"gold": 9})");
  EXPECT_THAT(Steps(cheapest), ElementsAre("pay(2)"));
  EXPECT_EQ(cheapest.reply.total().value(), 2);
  EXPECT_TRUE(cheapest.reply.total().proven_best());
  EXPECT_EQ(cheapest.reply.steps(0).meta().at("animation"), "purse");

  EXPECT_THAT(Steps(Plan(R"("plan": "buy", "state": {"gold": 9}, "goal": {"gold": 7})")),
              ElementsAre("pay(2)"));
  EXPECT_THAT(Plan(R"("plan": "patrol")").reply.tasks_left(), ElementsAre("patrol"));

  const std::string guests = R"("objects": {"Guest": ["ann", "bob"]}, )";
  const v1::Step second = Plan(guests + R"j("plan": "bow(ann), bow(bob)")j").reply.steps().at(1);
  EXPECT_EQ(second.agent(), "bob");
  EXPECT_THAT(second.waits_for(), ElementsAre(0));

  const v1::Step show =
      Plan(guests + R"j("plan": "show(true, -3, 0.5, vec3(1, 2, 3), large, bob)")j")
          .reply.steps()
          .at(0);
  EXPECT_EQ(show.args(1).int_value(), -3);
  EXPECT_EQ(show.args(3).vec3_value().z(), 3);
  EXPECT_EQ(show.args(4).name(), "large");

  std::set<std::string> tosses;
  for (int seed = 0; seed < 20; ++seed) {
    tosses.insert(Steps(Plan(absl::StrCat(R"("plan": "toss", "seed": )", seed))).at(0));
  }
  EXPECT_THAT(tosses, ElementsAre("stamp(0)", "stamp(1)"));
}

TEST_F(PlanCall, ExplainsItselfOnRequest) {
  EXPECT_FALSE(Plan(R"("plan": "buy")").reply.has_explanation());
  const v1::Explanation why = Plan(R"("plan": "buy", "explain": true)").reply.explanation();
  EXPECT_THAT(why.summary(), HasSubstr("gold is 0"));
  EXPECT_EQ(why.attempts().at(0).text(), "buy");
}

TEST_F(PlanCall, UsesTheCacheUnlessToldNotTo) {
  const std::string request = R"j("plan": "count_to(100)")j";
  EXPECT_FALSE(Plan(request).reply.cached());
  EXPECT_TRUE(Plan(request).reply.cached());
  EXPECT_FALSE(Plan(request + R"(, "noCache": true)").reply.cached());
  Restart({.cache_bytes = 0});
  Plan(request);
  EXPECT_FALSE(Plan(request).reply.cached());
}

TEST_F(PlanCall, BudgetsAreLoweredToTheServersMaximum) {
  Restart({.plan_limits = {.budget = {.steps = 1000}}});
  for (const std::string budget :
       {"{}", R"({"steps": 1e9})", R"({"timeLimitSeconds": "Infinity"})"}) {
    const auto reply = Plan(R"j("plan": "grind(50)", "budget": )j" + budget).reply;
    EXPECT_EQ(reply.outcome(), v1::OUTCOME_BUDGET_EXHAUSTED);
    EXPECT_LT(reply.search_steps(), 2000);
  }
}

TEST_F(PlanCall, ATimeLimitReplacesTheDefaultStepBudget) {
  EXPECT_EQ(Plan(R"j("plan": "grind(22)")j").reply.outcome(), v1::OUTCOME_BUDGET_EXHAUSTED);
  EXPECT_EQ(Plan(R"j("plan": "grind(22)", "budget": {"timeLimitSeconds": 600})j").reply.outcome(),
            v1::OUTCOME_NO_PLAN);
  EXPECT_EQ(Plan(R"j("plan": "grind(50)", "budget": {"timeLimitSeconds": 0.01})j").reply.outcome(),
            v1::OUTCOME_BUDGET_EXHAUSTED);
}

TEST_F(PlanCall, NamesTheCauseOfABadRequest) {
  for (const auto& [fields, message] : std::vector<std::pair<std::string, std::string>>{
           {R"("seed": 1)", "plan"},
           {R"("plan": "biy")", "did you mean 'buy'"},
           {R"("plan": "buy", "objective": "cheepest")", "objective: "},
           {R"("plan": "buy", "state": {"glod": 1})", "did you mean 'gold'"},
           {R"("plan": "buy", "state": {"gold": 1.5})", "state.gold: "},
           {R"("plan": "buy", "state": {"gold": 1e30})", "state.gold: "},
           {R"("plan": "buy", "state": {"gold": 9007199254740993})", "send it as a string"},
           {R"("plan": "buy", "sensed": {"mood": {"ann": 1}})", "sensed.mood"},
           {R"("plan": "buy", "budget": {"depth": -1})", "budget.depth: "},
           {R"("plan": "buy", "budget": {"timeLimitSeconds": "NaN"})",
            "budget.time_limit_seconds: "}}) {
    EXPECT_THAT(Plan(fields).status, FailsWith(StatusCode::INVALID_ARGUMENT, message)) << fields;
  }
  EXPECT_THAT(Call(&Stub::Plan, "{}").status, FailsWith(StatusCode::INVALID_ARGUMENT, "no domain"));
  EXPECT_THAT(Plan(R"("plan": "buy", "version": "abc")").status,
              FailsWith(StatusCode::FAILED_PRECONDITION, version));
}

TEST_F(PlanCall, AnErrorThatQuotesAHugeNameStillArrives) {
  std::string name;
  for (int i = 0; i < 100'000; ++i) name += "木";
  const grpc::Status status = Plan(R"("plan": "buy", "state": {")" + name + R"(": 1e17})").status;
  EXPECT_THAT(status, FailsWith(StatusCode::INVALID_ARGUMENT, "木 ... 木"));
  EXPECT_THAT(status.error_message(), HasSubstr("send it as a string"));
}

class BatchCall : public RunningServer {
 protected:
  wire::Batch Shoppers(const std::string& plan, const std::vector<int>& gold) const {
    wire::Batch batch{.plan = plan};
    for (const int amount : gold) batch.agents.Add({.values = shop::WithGold(*domain, amount)});
    return batch;
  }

  wire::BatchResults Results(const wire::Batch& batch) const {
    const auto response = Call(&Stub::PlanBatch, BatchRequest(batch));
    EXPECT_TRUE(response.status.ok()) << response.status.error_message();
    wire::BatchResults results;
    EXPECT_EQ(wire::DecodeResults(response.reply, batch.agents.count, results), absl::OkStatus());
    return results;
  }
};

TEST_F(BatchCall, SharesTheWorldTheGoalAndTheObjective) {
  wire::Batch batch = Shoppers("buy", {9, 2, 3});
  batch.shared.world.facts = {FindVariable(*domain, "price").value(), 3};
  batch.shared.objective = Objective::kCheapest;
  const wire::BatchResults results = Results(batch);
  ASSERT_THAT(results.outcomes, ElementsAre(Outcome::kFound, Outcome::kNoPlan, Outcome::kFound));
  EXPECT_THAT(Copy(results[0].steps), ElementsAre(Callee(*domain, "pay"), 3));
  EXPECT_EQ(results[0].value, 3);
  batch.shared.goal = {FindVariable(*domain, "gold").value(), 1};
  EXPECT_THAT(Results(batch).totals, ElementsAre(8, 0, 0));
}

TEST_F(BatchCall, OneAgentsErrorLeavesTheOthersIntact) {
  using List = std::vector<Word>;
  const Word mood = FindVariable(*domain, "mood").value();
  const List welcome = {Callee(*domain, "welcome")};
  wire::Batch batch{.shared = {.world = {.objects = {.counts = {1}}}}};
  batch.agents.Add({.calls = List{Callee(*domain, "share")}});
  batch.agents.Add({.calls = List{999}});
  batch.agents.Add({.calls = List{Callee(*domain, "count_to")}});
  batch.agents.Add({.facts = List{mood, 2, 0}, .calls = welcome});
  batch.agents.Add({.calls = welcome});
  batch.agents.Add({.facts = List{mood, 1, FromFloat(0.5)}, .calls = welcome});
  batch.agents.Add({.calls = List{Callee(*domain, "patrol")}});
  const wire::BatchResults results = Results(batch);
  ASSERT_THAT(results.outcomes,
              ElementsAre(Outcome::kError, Outcome::kError, Outcome::kError, Outcome::kError,
                          Outcome::kNeedsFacts, Outcome::kFound, Outcome::kFound));
  for (int agent = 0; agent < 4; ++agent) EXPECT_NE(results[agent].message, "");
  EXPECT_THAT(Copy(results[4].missing), ElementsAre(mood, 1));
  EXPECT_THAT(Copy(results[5].steps), ElementsAre(Callee(*domain, "bow"), 1));
  EXPECT_THAT(Copy(results[5].waits), ElementsAre(0));
  EXPECT_THAT(Copy(results[6].tasks_left), ElementsAre(Callee(*domain, "patrol")));
}

TEST_F(BatchCall, AnIntegerSentForAFloatFailsItsAgent) {
  using List = std::vector<Word>;
  const Word mood = FindVariable(*domain, "mood").value();
  const List welcome = {Callee(*domain, "welcome")};
  wire::Batch batch{.shared = {.world = {.objects = {.counts = {1}}}}};
  batch.agents.Add({.facts = List{mood, 1, 100}, .calls = welcome});
  batch.agents.Add({.facts = List{mood, 1, FromFloat(100)}, .calls = welcome});
  batch.agents.Add({.calls = List{Callee(*domain, "show"), 1, 1, 100, 0, 0, 0, 1, 1}});
  for (const bool cooperative : {false, true}) {
    batch.cooperative = cooperative;
    const wire::BatchResults results = Results(batch);
    ASSERT_THAT(results.outcomes, ElementsAre(Outcome::kError, Outcome::kFound, Outcome::kError));
    EXPECT_THAT(results.messages[0].text, HasSubstr("facts: `mood` has the word 100"));
    EXPECT_THAT(results.messages[1].text, HasSubstr("`f` of `show` has the word 100"));
  }
  v1::PlanBatchRequest request = BatchRequest(batch);
  request.set_allow_subnormals(true);
  EXPECT_EQ(Call(&Stub::PlanBatch, request).reply.outcomes(), std::string(3, v1::OUTCOME_FOUND));
}

TEST_F(BatchCall, AnIntegerSentForAFloatOfAllAgentsFailsTheCall) {
  const SourceFile source{"shop.htn.yaml", R"(domain: shop
state: {heat: float}
world: {wind: vec3}
actions:
  wait(float seconds): {}
)"};
  version = Register({source}).reply.domain().version();
  const std::shared_ptr<const Domain> windy = LoadDomain({&source, 1}).domain;
  const auto status_of = [&](const Problem& shared) {
    wire::Batch batch{.shared = shared};
    batch.agents.Add({});
    return Call(&Stub::PlanBatch, BatchRequest(batch)).status;
  };
  const Word heat = FindVariable(*windy, "heat").value();
  const Word wind = FindVariable(*windy, "wind").value();
  EXPECT_THAT(status_of({.world = {.facts = {wind, 0, 3, 0}}, .calls = {0, 0}}),
              FailsWith(StatusCode::INVALID_ARGUMENT, "world_facts: `wind` has the word 3"));
  EXPECT_THAT(status_of({.calls = {0, 0}, .goal = {heat, 100}}),
              FailsWith(StatusCode::INVALID_ARGUMENT, "goal: `heat` has the word 100"));
  EXPECT_THAT(status_of({.calls = {0, 100}}),
              FailsWith(StatusCode::INVALID_ARGUMENT, "an integer was sent"));

  wire::Batch batch{.shared = {.calls = {0, 0}}};
  for (const Word word : {FromFloat(100), Word{100}}) batch.agents.Add({.values = {&word, 1}});
  const wire::BatchResults results = Results(batch);
  ASSERT_THAT(results.outcomes, ElementsAre(Outcome::kFound, Outcome::kError));
  EXPECT_THAT(results.messages[0].text, HasSubstr("values: `heat` has the word 100"));
}

TEST_F(BatchCall, APlanAsTextIsEvaluatedForEachAgent) {
  wire::Batch batch = Shoppers("stamp(gold) for g in Guest", {4, 5});
  batch.shared.world.objects.counts = {2};
  const Word stamp = Callee(*domain, "stamp");
  EXPECT_THAT(Results(batch).steps.words, ElementsAre(stamp, 4, stamp, 4, stamp, 5, stamp, 5));
}

TEST_F(BatchCall, ASeedDrawsAsItDoesInPlan) {
  wire::Batch batch{.plan = "toss"};
  for (std::uint64_t seed = 0; seed < 20; ++seed) batch.agents.Add({.seed = seed});
  const wire::BatchResults results = Results(batch);
  for (int seed = 0; seed < 20; ++seed) {
    EXPECT_THAT(Steps(Plan(absl::StrCat(R"("plan": "toss", "seed": )", seed))),
                ElementsAre(absl::StrCat("stamp(", results[seed].steps[1], ")")));
  }
}

TEST_F(BatchCall, CarriesMoreThanFourMebibytesEachWay) {
  wire::Batch batch{.plan = "sign"};
  std::vector<Word> values = shop::WithGold(*domain, 1);
  Word& gold = *std::find(values.begin(), values.end(), 1);
  for (gold = 0; gold < 300'000LL << 32; gold += 1LL << 32) batch.agents.Add({.values = values});
  const wire::BatchResults results = Results(batch);
  ASSERT_EQ(results.size(), 300'000);
  for (Word agent = 0; agent < 300'000; ++agent) ASSERT_EQ(results[agent].steps[3], agent << 32);
}

TEST_F(BatchCall, AnOldLayoutIsServedByItsOwnVersionUntilThatIsForgotten) {
  Restart({.registry_limits = {.versions = 2}});
  const v1::PlanBatchRequest request = BatchRequest(Shoppers("sign", {7}));
  const v1::PlanBatchReply before = Call(&Stub::PlanBatch, request).reply;
  EXPECT_EQ(before.current_version(), "");

  const std::string newer = Register({shop::ShopSource(100)}).reply.domain().version();
  const v1::PlanBatchReply after = Call(&Stub::PlanBatch, request).reply;
  EXPECT_EQ(after.version(), version);
  EXPECT_EQ(after.current_version(), newer);
  EXPECT_EQ(after.steps().words().data(), before.steps().words().data());

  Register({shop::ShopSource(1)});
  EXPECT_THAT(Call(&Stub::PlanBatch, request).status,
              FailsWith(StatusCode::FAILED_PRECONDITION, "keeps no version"));
}

TEST_F(BatchCall, NamesTheCauseOfABadRequest) {
  v1::PlanBatchRequest request = BatchRequest(Shoppers("buy", {1, 2}));
  const auto status = [&] { return Call(&Stub::PlanBatch, request).status; };
  request.add_object_counts(4'000'000'000);
  EXPECT_THAT(status(), FailsWith(StatusCode::INVALID_ARGUMENT, "objects"));
  request.set_agent_count(3);
  EXPECT_THAT(status(), FailsWith(StatusCode::INVALID_ARGUMENT, "values: has 4 words"));
  request.set_agent_count(4'000'000'000);
  EXPECT_THAT(status(), FailsWith(StatusCode::RESOURCE_EXHAUSTED, "--max-batch"));
  request.clear_version();
  EXPECT_THAT(status(), FailsWith(StatusCode::INVALID_ARGUMENT, "must name the version"));
}

}  // namespace
}  // namespace htn::server
