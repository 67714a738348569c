// Why a search ended as it did.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace htn {

// One thing that the search tried.
struct Attempt {
  enum class Subject : std::uint8_t { kTask, kMethod, kAction, kTreeNode };
  enum class Verdict : std::uint8_t {
    kChosen,     // Part of the plan.
    kRejected,   // Could not start; `reason` says why.
    kAbandoned,  // Started, and undone by a failure below or after it.
    kOpen,       // Under way when the search stopped without a plan.
  };

  int depth = 0;  // Its parent is the nearest earlier attempt that is one less deep.
  Subject subject = Subject::kTask;
  Verdict verdict = Verdict::kChosen;
  std::string text;             // `go(mine)`, or `from_cover with c = wall`.
  std::optional<double> score;  // A binding's score, or a method's utility or weight.
  std::string reason;           // `ammo > 0: ammo is 0`.
  std::string location;         // "file:line:column".
};

struct TaskEffort {
  std::string task;
  std::int64_t expansions = 0;
  double share = 0;  // Of all search steps, 0..1.
};

struct Explanation {
  std::string summary;              // Without a plan: the failure that got furthest, or the budget.
  std::vector<Attempt> attempts;    // The search tree, parents first.
  std::int64_t omitted = 0;         // Attempts left out to bound the size.
  std::vector<TaskEffort> efforts;  // Out of budget: the tasks that used it, the costliest first.
  std::vector<std::string> chosen_methods;  // Each `task.method` in the plan once, none omitted.
};

}  // namespace htn
