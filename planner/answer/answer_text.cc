#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "htn/answer.h"

namespace htn {
namespace {

// Deeper attempts give their depth as a number, so the text grows no faster than the tree.
constexpr int kDeepestIndent = 40;

void AppendAttempt(const Attempt& attempt, std::string& text) {
  constexpr std::array kMarks = {"+ ", "- ", "x ", "? "};  // By `Attempt::Verdict`.
  text.append(2 * std::clamp(attempt.depth, 0, kDeepestIndent), ' ');
  if (attempt.depth > kDeepestIndent) absl::StrAppend(&text, "(depth ", attempt.depth, ") ");
  absl::StrAppend(&text, kMarks[static_cast<int>(attempt.verdict)],
                  attempt.subject == Attempt::Subject::kMethod ? "method " : "", attempt.text);
  if (attempt.score) absl::StrAppend(&text, " (score ", *attempt.score, ")");
  if (!attempt.reason.empty()) {
    absl::StrAppend(&text, ": ", attempt.reason);
    if (!attempt.location.empty()) absl::StrAppend(&text, "  [", attempt.location, "]");
  }
  text += '\n';
}

std::string Headline(const char* what, const std::string& detail) {
  return absl::StrCat(what, detail.empty() ? "" : ": ", detail, "\n");
}

// Steps count from 1 here, as lines do.
std::string StepOrPause(std::optional<int> step) {
  return step ? absl::StrCat("step ", *step + 1) : "past the pause";
}

}  // namespace

std::string_view OutcomeName(Outcome outcome) {
  constexpr std::array kNames = {"found", "no_plan", "needs_facts", "budget_exhausted",
                                 "error", "kept"};
  return kNames[static_cast<int>(outcome)];
}

std::string FormatSteps(const Answer& answer) {
  std::string text;
  for (const Step& step : answer.steps) absl::StrAppend(&text, step.text, "\n");
  return text;
}

std::string FormatRemarks(const Answer& answer) {
  switch (answer.outcome) {
    case Outcome::kNoPlan:
      return Headline("no plan", answer.message);
    case Outcome::kNeedsFacts:
      return Headline("needs facts", absl::StrJoin(answer.missing, ", ",
                                                   [](std::string* out, const MissingFact& fact) {
                                                     *out += fact.text;
                                                   }));
    case Outcome::kBudgetExhausted:
      return Headline("out of budget", answer.message);
    case Outcome::kError:
      return Headline("evaluation error", answer.message);
    case Outcome::kFound:
    case Outcome::kKept:
      break;
  }
  std::string text;
  for (const auto& [step, first, last] : answer.alongside) {
    absl::StrAppend(&text, "alongside ", StepOrPause(first),
                    last == first ? "" : " to " + StepOrPause(last), ": ", step.text, "\n");
  }
  for (const HeldEntry& entry : answer.holds)
    absl::StrAppend(&text, "held ", entry.last_step ? "through " : "", StepOrPause(entry.last_step),
                    ": ", entry.text, "\n");
  if (!answer.proven_best) {
    text += Headline("not proven best", answer.message);
  } else if (!answer.message.empty()) {
    text += Headline("there may be more plans", answer.message);
  }
  if (!answer.tasks_left.empty()) {
    text += Headline("paused; tasks left", absl::StrJoin(answer.tasks_left, ", "));
  }
  return text;
}

std::string FormatExplanation(const Explanation& explanation) {
  std::string text;
  if (!explanation.summary.empty()) absl::StrAppend(&text, explanation.summary, "\n");
  for (const TaskEffort& effort : explanation.efforts) {
    absl::StrAppendFormat(&text, "  %3.0f%% of the search in %s, expanded %d times\n",
                          100 * effort.share, effort.task, effort.expansions);
  }
  if (!text.empty() && !explanation.attempts.empty()) text += '\n';
  for (const Attempt& attempt : explanation.attempts) AppendAttempt(attempt, text);
  if (explanation.omitted > 0) {
    absl::StrAppend(&text, "(", explanation.omitted, " more attempts are left out)\n");
  }
  return text;
}

}  // namespace htn
