#include <cmath>

#include "gmock/gmock.h"
#include "htn/v1/plan.pb.h"
#include "tests/server/shop_domain.h"
#include "wire/answer_codec.h"
#include "wire/domain_codec.h"
#include "wire/enums.h"
#include "wire/problem_codec.h"

namespace htn::wire {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

static_assert(EncodeEnum<v1::Outcome>(Outcome::kNoPlan) == v1::OUTCOME_NO_PLAN);
static_assert(EncodeEnum<v1::Outcome>(Outcome::kBudgetExhausted) == v1::OUTCOME_BUDGET_EXHAUSTED);
static_assert(EncodeEnum<v1::Outcome>(Outcome::kKept) == v1::Outcome_MAX);
static_assert(DecodeReason(v1::REASON_STEP_FAILED) == Reason::kStepFailed);
static_assert(DecodeReason(v1::Reason_MAX) == Reason::kDone);
static_assert(static_cast<int>(Progress::Next::kBroken) == v1::StepState_MAX);
static_assert(EncodeEnum<v1::Subject>(Attempt::Subject::kTreeNode) == v1::Subject_MAX);
static_assert(EncodeEnum<v1::Verdict>(Attempt::Verdict::kOpen) == v1::Verdict_MAX);
static_assert(EncodeEnum<v1::ValueKind>(Kind::kObject) == v1::ValueKind_MAX);
static_assert(EncodeEnum<v1::Scope>(Scope::kSensed) == v1::Scope_MAX);
static_assert(EncodeEnum<v1::Severity>(Diagnostic::Severity::kWarning) == v1::Severity_MAX);

TEST(ProblemCodec, GivesTheProblemThatTheFileGives) {
  const auto domain = shop::LoadShop();
  const Node file = ParseDocument("p.yaml", R"(
plan: [buy, bow(010)]
objective: cheapest
seed: 18446744073709551615
objects: {Guest: [no, 010]}
state: {gold: 9007199254740993, price: 3}
sensed: {mood: {010: 0.1}}
goal: {count: 1}
)")
                        .value();
  v1::PlanRequest request;
  ASSERT_EQ(EncodeProblem(file, request), absl::OkStatus());
  const Problem sent = ReadProblem(*domain, file).value();
  const Problem got = ReadProblem(*domain, DecodeProblem(request).value()).value();
  EXPECT_THAT(got.values, testing::Contains(9007199254740993));
  EXPECT_THAT(got.world.objects.ids, ElementsAre("no", "010"));
  EXPECT_EQ(got.world.facts, sent.world.facts);
  EXPECT_EQ(got.facts, sent.facts);
  EXPECT_EQ(got.calls, sent.calls);
  EXPECT_EQ(got.goal, sent.goal);
  EXPECT_EQ(got.objective, Objective::kCheapest);
  EXPECT_EQ(got.seed, ~0ULL);
}

TEST(ProblemCodec, RefusesWhatARequestCannotHold) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"[buy]", "must be a mapping"},
           {"{plan: buy, stat: {}}", "stat: unknown key"},
           {"{state: [1]}", "state: expected a mapping"},
           {"{plan: {a: b}}", "plan: expected text"},
           {"{seed: -1}", "seed: expected a whole number"}}) {
    v1::PlanRequest request;
    EXPECT_THAT(EncodeProblem(ParseDocument("", text).value(), request).ToString(),
                HasSubstr(message));
  }
}

// The text that `number` becomes as the second item of the list `state.x`, or the error.
std::string NumberText(double number) {
  v1::PlanRequest request;
  auto& list = *(*request.mutable_state()->mutable_fields())["x"].mutable_list_value();
  list.add_values()->set_bool_value(true);
  list.add_values()->set_number_value(number);
  const absl::StatusOr<Node> problem = DecodeProblem(request);
  return problem.ok() ? problem->items[1].items[1].items[1].text : problem.status().ToString();
}

TEST(ProblemCodec, NeverRoundsANumberInSilence) {
  EXPECT_EQ(NumberText(1e15), "1000000000000000");
  EXPECT_EQ(NumberText(-0.0), "0");
  EXPECT_EQ(NumberText(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(NumberText(1 - 0x1p53), "-9007199254740991");
  EXPECT_EQ(NumberText(1e30), "1e+30");
  for (const double number : {0x1p53, -0x1p53, 76561198000000001.0, 0x1p64}) {
    EXPECT_THAT(NumberText(number), HasSubstr("state.x[1]: a number this large"));
  }
  EXPECT_THAT(NumberText(NAN), HasSubstr("state.x[1]: the number is not finite"));
}

TEST(AnswerCodec, CarriesEveryField) {
  const Step step{
      .action = "show",
      .arguments = {false, INT64_MIN, 0.5, std::array{1.0, 2.0, 3.0}, std::string("orc")},
      .text = "show(...)",
      .agent = "orc",
      .waits_for = {0, 2},
      .meta = {{"animation", "wave"}}};
  const Attempt attempt{
      2,         Attempt::Subject::kMethod, Attempt::Verdict::kRejected, "snack", 0.0, "gold is 0",
      "shop:3:4"};
  v1::PlanReply reply;
  EncodeAnswer(
      {.outcome = Outcome::kFound,
       .steps = {step},
       .tasks_left = {"patrol"},
       .missing = {{"mood", {"ann"}, "mood[ann]"}},
       .value = 0,
       .proven_best = false,
       .cached = true,
       .search_steps = 7,
       .message = "note",
       .explanation = Explanation{"why", {attempt, {}}, 3, {{"buy", 5, 0.25}}, {"buy.snack"}}},
      reply);
  const Answer got = DecodeAnswer(reply).value();
  EXPECT_EQ(got.outcome, Outcome::kFound);
  EXPECT_THAT(got.steps, ElementsAre(testing::FieldsAre(step.action, step.arguments, step.text,
                                                        step.agent, step.waits_for, step.meta)));
  EXPECT_THAT(got.tasks_left, ElementsAre("patrol"));
  EXPECT_THAT(got.missing,
              ElementsAre(testing::FieldsAre("mood", ElementsAre("ann"), "mood[ann]")));
  EXPECT_EQ(got.value, 0.0);
  EXPECT_FALSE(got.proven_best);
  EXPECT_TRUE(got.cached);
  EXPECT_EQ(got.search_steps, 7);
  EXPECT_EQ(got.message, "note");
  const Explanation explanation = got.explanation.value();
  EXPECT_EQ(explanation.summary, "why");
  EXPECT_EQ(explanation.omitted, 3);
  EXPECT_THAT(explanation.chosen_methods, ElementsAre("buy.snack"));
  EXPECT_THAT(explanation.attempts.at(0),
              testing::FieldsAre(2, attempt.subject, attempt.verdict, "snack", 0.0, "gold is 0",
                                 "shop:3:4"));
  EXPECT_EQ(explanation.attempts.at(1).score, std::nullopt);
  EXPECT_THAT(explanation.efforts, ElementsAre(testing::FieldsAre("buy", 5, 0.25)));
}

TEST(AnswerCodec, RefusesAnUnknownOutcome) {
  v1::PlanReply reply;
  EXPECT_FALSE(DecodeAnswer(reply).ok());
  reply.set_outcome(static_cast<v1::Outcome>(v1::Outcome_MAX + 1));
  EXPECT_FALSE(DecodeAnswer(reply).ok());
}

TEST(DomainCodec, CarriesDiagnostics) {
  const Diagnostic sent{Diagnostic::Severity::kWarning, "a.yaml", 3, 4, "unused", "  épée: int"};
  Repeated<v1::Diagnostic> messages;
  EncodeDiagnostics({&sent, 1}, messages);
  EXPECT_THAT(
      DecodeDiagnostics(messages),
      ElementsAre(testing::FieldsAre(sent.severity, "a.yaml", 3, 4, "unused", "  épée: int")));
}

TEST(DomainCodec, TheLayoutSaysWhereEachValueLies) {
  const SourceFile source{"a.yaml", R"(domain: a
types: {Unit: object, Enemy: Unit, Mood: [calm, wary]}
state: {ammo: int = 30, here: vec3, mood: Mood = wary, "seen[Enemy]": bool}
world: {alarm: bool}
actions:
  fire(Enemy e, Unit u): {by: u, meta: {sound: bang}}
tasks:
  rest: [{method: only}]
)"};
  const LoadedDomain loaded = LoadDomain({&source, 1});
  ASSERT_NE(loaded.domain, nullptr) << FormatDiagnostics(loaded.diagnostics);
  v1::Layout layout;
  EncodeLayout(*loaded.domain, layout);
  const auto variable = [&](const char* name) {
    return layout.variables(FindVariable(*loaded.domain, name).value());
  };
  EXPECT_EQ(layout.default_values_size(), 5);
  EXPECT_EQ(layout.default_values(variable("ammo").value_offset()), 30);
  EXPECT_EQ(layout.default_values(variable("mood").value_offset()), 1);
  EXPECT_EQ(variable("here").type().kind(), v1::VALUE_KIND_VEC3);
  EXPECT_EQ(variable("seen").value_offset(), -1);
  EXPECT_EQ(variable("seen").keys(0).name(), "Enemy");
  EXPECT_EQ(variable("alarm").value_offset(), -1);
  EXPECT_EQ(variable("alarm").scope(), v1::SCOPE_WORLD);
  EXPECT_THAT(layout.enums(0).members(), ElementsAre("calm", "wary"));
  EXPECT_EQ(layout.object_types(1).parent(), "Unit");
  EXPECT_EQ(layout.callees(0).by(), "u");
  EXPECT_EQ(layout.callees(0).meta().at("sound"), "bang");
  EXPECT_EQ(layout.callees(0).parameters(0).type().name(), "Enemy");
  EXPECT_FALSE(layout.callees(1).is_action());
}

}  // namespace
}  // namespace htn::wire
