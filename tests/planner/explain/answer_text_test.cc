#include <gtest/gtest.h>

#include "htn/answer.h"

namespace htn {
namespace {

using Subject = Attempt::Subject;
using Verdict = Attempt::Verdict;

TEST(AnswerText, AnExplanationIsASummaryAndATree) {
  const Explanation explanation = {
      .summary = "out of steps",
      .attempts = {{0, Subject::kTask, Verdict::kOpen, "fight"},
                   {1, Subject::kMethod, Verdict::kRejected, "hide with c = wall", 2.5,
                    "ammo > 0: ammo is 0", "guard.yaml:3:5"},
                   {1, Subject::kMethod, Verdict::kAbandoned, "charge"},
                   {41, Subject::kAction, Verdict::kChosen, "run"}},
      .omitted = 7,
      .efforts = {{"fight", 12, 0.75}}};
  EXPECT_EQ(FormatExplanation(explanation),
            "out of steps\n"
            "   75% of the search in fight, expanded 12 times\n"
            "\n"
            "? fight\n"
            "  - method hide with c = wall (score 2.5): ammo > 0: ammo is 0  [guard.yaml:3:5]\n"
            "  x method charge\n" +
                std::string(80, ' ') +
                "(depth 41) + run\n"
                "(7 more attempts are left out)\n");
}

TEST(AnswerText, OnlyAWholeProvenPlanNeedsNoRemark) {
  EXPECT_EQ(FormatRemarks({.outcome = Outcome::kFound}), "");
  EXPECT_EQ(FormatRemarks({.outcome = Outcome::kFound, .tasks_left = {"a", "b(1)"}}),
            "paused; tasks left: a, b(1)\n");
  EXPECT_EQ(FormatRemarks({.outcome = Outcome::kFound, .proven_best = false}), "not proven best\n");
  EXPECT_EQ(FormatRemarks({.outcome = Outcome::kNoPlan}), "no plan\n");
  EXPECT_EQ(FormatRemarks({.outcome = Outcome::kError, .message = "m"}), "evaluation error: m\n");
}

}  // namespace
}  // namespace htn
