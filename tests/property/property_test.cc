// The real planner against the reference, on random domains. HTN_DOMAINS sets how many, and
// HTN_FIRST_SEED the first one's seed:
//
//   HTN_DOMAINS=200000 build/tests/property_test
//   HTN_DOMAINS=1 HTN_FIRST_SEED=4711 build/tests/property_test
#include <gtest/gtest.h>

#include <iostream>

#include "tests/property/compare/any_plans.h"
#include "tests/property/compare/shortcuts.h"
#include "tests/property/compare/survey.h"
#include "tests/property/setting.h"

namespace htn::property {
namespace {

constexpr std::uint64_t kUsualDomains = 2000;

// Fails the test for each kind of difference.
Survey Report(Check check, std::uint64_t domains) {
  Survey survey = RunSurvey(check, Setting("HTN_FIRST_SEED", 1), domains);
  for (const std::string& failure : survey.failures) ADD_FAILURE() << failure;
  std::cout << "domains: " << domains << "\n";
  for (const auto& [what, count] : survey.tally.counts) std::cout << what << ": " << count << "\n";
  return survey;
}

TEST(RandomDomains, GetValidPlansUnderAny) {
  const std::uint64_t domains = Setting("HTN_DOMAINS", kUsualDomains) / 10;
  Survey survey = Report(CheckAnyPlans, domains);
  EXPECT_GE(survey.tally.counts["found"], domains);
  EXPECT_GE(survey.tally.counts["no plan"], domains / 10);
}

TEST(RandomDomains, KeepTheirAnswersThroughShortcuts) {
  const std::uint64_t domains = Setting("HTN_DOMAINS", kUsualDomains) / 4;
  Survey survey = Report(CheckShortcuts, domains);
  for (const char* what :
       {"began again", "surveyed", "hits on a subtask", "hits on another's subtask"}) {
    EXPECT_GE(survey.tally.counts[what], domains / 4) << what;
  }
}

TEST(RandomDomains, PlanAsTheReferenceDoes) {
  const std::uint64_t domains = Setting("HTN_DOMAINS", kUsualDomains);
  Survey survey = Report(Compare, domains);
  auto& counts = survey.tally.counts;
  if (domains < kUsualDomains) return;

  // Agreement means little unless the problems are worth asking.
  const reference::Coverage& coverage = survey.tally.coverage;
  EXPECT_TRUE(coverage.ops.all()) << "by Op, from the right: " << coverage.ops;
  EXPECT_TRUE(coverage.constructs.all()) << "by Construct, from the right: " << coverage.constructs;
  const auto percent = [&](const char* what) { return 100 * counts[what] / counts["problems"]; };
  ASSERT_GT(counts["problems"], 0);
  EXPECT_LE(percent("skipped"), 10);
  EXPECT_GE(percent("found, 3 steps or more"), 50);
  EXPECT_GE(percent("found first, after undoing a step"), 10);
  for (const char* what : {"no plan", "error", "found, for a team", "found, with tasks left",
                           "found, with actions alongside", "found, with holds",
                           "found, optimising", "rounds of supplying facts", "slices",
                           "hits on another's entry", "cut short by a smaller budget"}) {
    EXPECT_GE(percent(what), 1) << what;
  }
}

}  // namespace
}  // namespace htn::property
