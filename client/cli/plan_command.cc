// htn plan: the answer to each problem of a file.
#include <cstdint>
#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/backend.h"
#include "client/cli/commands.h"
#include "client/cli/json_output.h"
#include "client/cli/problem_files.h"
#include "htn/answer.h"
#include "planner/explain/ipc_format.h"

namespace htn::cli {
namespace {

// A failed search of up to this many steps is run again, unasked, to tell why it failed.
constexpr std::int64_t kCheapToRepeat = 1'000'000;

// A search with a time limit is a hard one, and gets more room than a game's. Its stacks double as
// they grow, so the process can take three times these bytes.
constexpr std::int64_t kTimedBytes = std::int64_t{1} << 30;
constexpr std::int64_t kTimedDepth = 100'000'000;

client::SearchOptions WithRoom(client::SearchOptions search) {
  if (search.time_limit > client::Seconds(0)) {
    if (search.max_bytes == 0) search.max_bytes = kTimedBytes;
    if (search.max_depth == 0) search.max_depth = kTimedDepth;
  }
  return search;
}

class PlanCommand {
 public:
  PlanCommand(const Arguments& arguments, Backend& backend)
      : arguments_(arguments),
        backend_(backend),
        search_(WithRoom(arguments.search)),
        file_(DisplayName(arguments.problems)),
        many_(HoldsManyProblems(arguments.problems)) {}

  ExitStatus Run() {
    const absl::Status status =
        ForEachProblem(arguments_.problems, arguments_.objective,
                       [this](const absl::StatusOr<Node>& node) { return Solve(node); });
    return status.ok() ? status_ : Fail(status);
  }

 private:
  // A mistake in one problem is that problem's answer, so that results keep their order.
  absl::Status Solve(const absl::StatusOr<Node>& node) {
    const absl::StatusOr<Answer> answer =
        node.ok() ? backend_.Plan(
                        file_, *node, search_,
                        {arguments_.explain, arguments_.format == Format::kIpc, arguments_.plans})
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
    if (arguments_.format == Format::kJson) {
      std::cout << ToJson(answer);
    } else if (arguments_.format == Format::kText) {
      std::cout << FormatSteps(answer);
      // With many problems, an empty line ends a whole answer.
      for (const Answer& other : answer.more_plans)
        std::cout << (many_ ? "--\n" : "\n") << FormatSteps(other);
    } else if (!answer.decomposition.empty()) {
      std::cout << answer.decomposition;
    } else if (answer.outcome == Outcome::kFound) {  // There were no tasks.
      std::cout << FormatIpcPlan(backend_.domain(), {}, {});
    }
    if (many_ || arguments_.format == Format::kJson) std::cout << '\n';
  }

  void Remark(const Node& node, const Answer& answer) {
    std::string text = FormatRemarks(answer);
    for (int number = 2; const Answer& other : answer.more_plans) {
      const std::string remarks = FormatRemarks(other);
      for (const absl::string_view line : absl::StrSplit(remarks, '\n', absl::SkipEmpty()))
        absl::StrAppend(&text, "plan ", number, ": ", line, "\n");
      ++number;
    }
    if (!answer.explanation) {
      if (!many_) text += Advice(node, answer);
    } else if (arguments_.format != Format::kJson) {
      if (answer.value) absl::StrAppend(&text, "total: ", *answer.value, "\n");
      if (text.empty() && many_) text = "found\n";
      text += FormatExplanation(*answer.explanation);
    }
    if (text.empty()) return;
    std::cerr << (many_ ? absl::StrCat(file_, ":", node.line, ": ", text) : text);
  }

  std::string Advice(const Node& node, const Answer& answer) {
    if (answer.outcome == Outcome::kBudgetExhausted) {
      // A search of HDDL can also end for want of ways to search, which no setting changes.
      if (!absl::StrContains(answer.message, "budget") &&
          !absl::StrContains(answer.message, "time"))
        return "";
      return "--explain shows which tasks used it; --max-steps, --max-depth, --max-bytes and "
             "--time-limit set it\n";
    }
    if (answer.outcome != Outcome::kNoPlan) return "";
    std::string text;
    if (answer.search_steps <= kCheapToRepeat) {
      const absl::StatusOr<Answer> again = backend_.Plan(file_, node, search_, {.explain = true});
      if (again.ok() && again->outcome == Outcome::kNoPlan && again->explanation) {
        text = again->explanation->summary + "\n";
      }
    }
    return text + "--explain shows what was tried\n";
  }

  const Arguments& arguments_;
  Backend& backend_;
  client::SearchOptions search_;
  std::string file_;
  bool many_;
  ExitStatus status_ = ExitStatus::kSuccess;
};

}  // namespace

ExitStatus RunPlan(const Arguments& arguments) {
  if (arguments.plans > 1 && arguments.format == Format::kIpc)
    return Fail(
        absl::InvalidArgumentError("--format ipc holds one plan; use text or json with --plans"));
  auto backend = OpenBackend(arguments.domain, arguments.server);
  if (!backend.ok()) return Fail(backend.status());
  const ExitStatus status = PlanCommand(arguments, **backend).Run();
  // The process is about to end, and freeing a large search piece by piece would only delay that.
  // What a static points to is no leak to a sanitizer; Debian's absl::IgnoreLeak does nothing.
  [[maybe_unused]] static const Backend* volatile kept = nullptr;
  if (arguments.server.address.empty()) kept = backend->release();
  return status;
}

}  // namespace htn::cli
