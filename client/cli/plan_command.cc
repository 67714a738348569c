// htn plan: the answer to each problem of a file.
#include <cstdint>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "client/cli/backend.h"
#include "client/cli/commands.h"
#include "client/cli/json_output.h"
#include "client/cli/problem_files.h"
#include "planner/answer/answer_text.h"

namespace htn::cli {
namespace {

// A failed search of up to this many steps is run again, unasked, to tell why it failed.
constexpr std::int64_t kCheapToRepeat = 1'000'000;

class PlanCommand {
 public:
  PlanCommand(const Arguments& arguments, Backend& backend)
      : arguments_(arguments),
        backend_(backend),
        file_(DisplayName(arguments.problems)),
        many_(HoldsManyProblems(arguments.problems)) {}

  ExitStatus Run() {
    const absl::Status status = ForEachProblem(
        arguments_.problems, [this](const absl::StatusOr<Node>& node) { return Solve(node); });
    return status.ok() ? status_ : Fail(status);
  }

 private:
  // A mistake in one problem is that problem's answer, so that results keep their order.
  absl::Status Solve(const absl::StatusOr<Node>& node) {
    const absl::StatusOr<Answer> answer =
        node.ok() ? backend_.Plan(file_, *node, arguments_.search, arguments_.explain)
                  : node.status();
    if (answer.ok()) {
      Print(*answer);
      Remark(*node, *answer);
    } else if (absl::IsInvalidArgument(answer.status())) {
      Print({.outcome = Outcome::kError, .message = absl::StrCat(answer.status().message())});
      Fail(answer.status());
    } else {
      return answer.status();
    }
    return absl::OkStatus();
  }

  void Print(const Answer& answer) {
    status_ = Worst(status_, ExitStatusOf(answer.outcome));
    if (arguments_.json) {
      std::cout << ToJson(answer) << '\n';
    } else {
      std::cout << FormatSteps(answer) << (many_ ? "\n" : "");
    }
  }

  void Remark(const Node& node, const Answer& answer) {
    std::string text = FormatRemarks(answer);
    if (!answer.explanation) {
      if (!many_) text += Advice(node, answer);
    } else if (!arguments_.json) {
      if (answer.value) absl::StrAppend(&text, "total: ", *answer.value, "\n");
      if (text.empty() && many_) text = "found\n";
      text += FormatExplanation(*answer.explanation);
    }
    if (text.empty()) return;
    std::cerr << (many_ ? absl::StrCat(file_, ":", node.line, ": ", text) : text);
  }

  std::string Advice(const Node& node, const Answer& answer) {
    if (answer.outcome == Outcome::kBudgetExhausted) {
      return "--explain shows which tasks used it; --max-steps, --max-depth, --max-bytes and "
             "--time-limit set it\n";
    }
    if (answer.outcome != Outcome::kNoPlan) return "";
    std::string text;
    if (answer.search_steps <= kCheapToRepeat) {
      const absl::StatusOr<Answer> again = backend_.Plan(file_, node, arguments_.search, true);
      if (again.ok() && again->outcome == Outcome::kNoPlan && again->explanation) {
        text = again->explanation->summary + "\n";
      }
    }
    return text + "--explain shows what was tried\n";
  }

  const Arguments& arguments_;
  Backend& backend_;
  std::string file_;
  bool many_;
  ExitStatus status_ = ExitStatus::kSuccess;
};

}  // namespace

ExitStatus RunPlan(const Arguments& arguments) {
  const auto backend = OpenBackend(arguments.domain, arguments.server);
  return backend.ok() ? PlanCommand(arguments, **backend).Run() : Fail(backend.status());
}

}  // namespace htn::cli
