#include "planner/explain/trace.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/explain/trace_wording.h"

namespace htn {
namespace {

constexpr std::size_t kMaxEfforts = 10;
constexpr std::size_t kMaxTasksInSummary = 6;

using Record = Trace::Record;

std::vector<bool> OnPath(const Trace& trace, int end) {
  std::vector<bool> on_path(trace.records.size());
  for (; end != Trace::kNone; end = trace.records[end].previous) on_path[end] = true;
  return on_path;
}

// Picks the attempts to show: first those that matter, then the earliest others. Returns the
// children of each, with the roots last.
std::vector<std::vector<int>> ChooseShown(const Trace& trace, const std::vector<bool>& matters) {
  const int count = static_cast<int>(trace.records.size());
  // An optimising search shows one pass: the one that found its plan.
  const bool plan_is_earlier =
      trace.plan_end != Trace::kNone && static_cast<std::size_t>(trace.plan_end) < trace.pass_start;
  const int first = plan_is_earlier ? trace.plan_pass_start : static_cast<int>(trace.pass_start);
  const int end = plan_is_earlier ? static_cast<int>(trace.pass_start) : count;

  std::vector<int> depth(count, Trace::kNone);
  int shown = 0;
  for (const bool all : {false, true}) {
    for (int i = first; i < end && shown < Trace::kMaxShown; ++i) {
      const int parent = trace.records[i].parent;
      if (depth[i] != Trace::kNone || !(all || matters[i])) continue;
      if (parent != Trace::kNone &&
          (depth[parent] == Trace::kNone || depth[parent] == Trace::kMaxShownDepth)) {
        continue;
      }
      depth[i] = parent == Trace::kNone ? 0 : depth[parent] + 1;
      ++shown;
    }
  }
  std::vector<std::vector<int>> children(count + 1);
  for (int i = first; i < end; ++i) {
    const int parent = trace.records[i].parent;
    if (depth[i] != Trace::kNone) children[parent == Trace::kNone ? count : parent].push_back(i);
  }
  return children;
}

std::string DescribeFailure(const Trace& trace, const TraceWording& wording) {
  const Record& failure = trace.records[trace.furthest_failure];
  std::vector<std::string> tasks;
  for (int i = failure.parent; i != Trace::kNone; i = trace.records[i].parent) {
    if (trace.records[i].event->what != Event::What::kEnter) continue;
    const bool is_last = tasks.size() == kMaxTasksInSummary;
    tasks.push_back(is_last ? "..." : wording.Text(trace.records[i]));
    if (is_last) break;
  }
  std::string summary = absl::StrCat("No plan. The search got furthest after ", failure.steps,
                                     failure.steps == 1 ? " step" : " steps");
  if (!tasks.empty())
    absl::StrAppend(&summary, ", in ", absl::StrJoin(tasks.rbegin(), tasks.rend(), " > "));
  summary += ":";

  // Where a method failed, so did its siblings.
  const bool is_choice = failure.event != nullptr && failure.event->what != Event::What::kEnter;
  const int end = std::min<int>(trace.furthest_failure + (is_choice ? Trace::kMaxSiblings : 1),
                                static_cast<int>(trace.records.size()));
  for (int i = trace.furthest_failure; i < end; ++i) {
    const Record& record = trace.records[i];
    if (record.parent != failure.parent || !record.is_rejected()) break;
    absl::StrAppend(&summary, "\n  ", wording.Text(record), ": ", wording.Reason(record));
  }
  return summary;
}

std::vector<TaskEffort> CostliestTasks(const Trace& trace, const Domain& domain) {
  double total = 0;
  for (const Trace::Effort& effort : trace.efforts) total += static_cast<double>(effort.steps);
  std::vector<TaskEffort> efforts;
  for (std::size_t i = 0; i < trace.efforts.size(); ++i) {
    const auto [expansions, steps] = trace.efforts[i];
    if (steps > 0) {
      efforts.push_back({domain.tasks[i].name, expansions, static_cast<double>(steps) / total});
    }
  }
  std::stable_sort(efforts.begin(), efforts.end(),
                   [](const TaskEffort& a, const TaskEffort& b) { return a.share > b.share; });
  efforts.resize(std::min(efforts.size(), kMaxEfforts));
  return efforts;
}

std::vector<std::string> ChosenMethods(const Trace& trace) {
  std::set<std::pair<std::string_view, std::string_view>> chosen;
  for (int i = trace.plan_end; i != Trace::kNone; i = trace.records[i].previous) {
    const Event::Subject& subject = trace.records[i].event->subject;
    if (subject.method != nullptr) chosen.emplace(subject.definition->name, subject.method->name);
  }
  std::vector<std::string> names;
  names.reserve(chosen.size());
  for (const auto& [task, method] : chosen)
    names.push_back(std::string(task).append(".").append(method));
  return names;
}

}  // namespace

Explanation Describe(const Trace& trace, const Domain& domain, const Objects& objects,
                     const Result& result, bool finished) {
  const TraceWording wording(domain, objects);
  const bool found = result.outcome == Outcome::kFound;
  const bool failed = result.outcome == Outcome::kNoPlan;
  const std::vector<bool> stands = OnPath(trace, found ? trace.plan_end : trace.path_end);
  const std::vector<std::vector<int>> children =
      ChooseShown(trace, failed ? OnPath(trace, trace.furthest_failure) : stands);

  Explanation explanation;
  struct Pending {
    int index;
    int depth;
    const Record* untried = nullptr;  // Then it is this one of that record's.
  };
  std::vector<Pending> open;  // The next one is last.
  std::int64_t shown = 0;
  const auto open_children = [&](const std::vector<int>& records, int depth) {
    for (auto i = records.rbegin(); i != records.rend(); ++i) open.push_back({*i, depth});
  };
  for (open_children(children.back(), 0); !open.empty();) {
    const auto [index, depth, untried] = open.back();
    open.pop_back();
    if (untried != nullptr) {
      // A search that was cut short may have been about to try it.
      if (!(found || failed) || std::ssize(explanation.attempts) - shown == Trace::kMaxShown)
        continue;
      explanation.attempts.push_back(
          {depth, wording.Subject(*untried), Attempt::Verdict::kRejected, wording.Text(*untried),
           untried->score, "not tried, as another ranked higher", wording.Place(*untried)});
      continue;
    }
    ++shown;
    const Record& record = trace.records[index];
    for (auto i = record.untried.rbegin(); i != record.untried.rend(); ++i) {
      open.push_back({index, depth + 1, &*i});
    }
    const Attempt::Verdict verdict = record.is_rejected() ? Attempt::Verdict::kRejected
                                     : !stands[index]     ? Attempt::Verdict::kAbandoned
                                     : found              ? Attempt::Verdict::kChosen
                                                          : Attempt::Verdict::kOpen;
    explanation.attempts.push_back({depth, wording.Subject(record), verdict, wording.Text(record),
                                    record.score, wording.Reason(record), wording.Place(record)});
    open_children(children[index], depth + 1);
  }
  explanation.omitted = trace.dropped + std::ssize(trace.records) - shown;
  if (found) explanation.chosen_methods = ChosenMethods(trace);

  if (failed && trace.furthest_failure != Trace::kNone) {
    explanation.summary = DescribeFailure(trace, wording);
  } else if (result.outcome == Outcome::kBudgetExhausted || !result.proven_best) {
    explanation.efforts = CostliestTasks(trace, domain);
    explanation.summary =
        found ? "The budget ended before this plan was proven best." : "Out of budget.";
    if (!explanation.efforts.empty()) {
      absl::StrAppend(&explanation.summary, " `", explanation.efforts.front().task,
                      "` used the most.");
    }
  }
  if (!finished && result.outcome != Outcome::kBudgetExhausted) {
    absl::StrAppend(&explanation.summary, explanation.summary.empty() ? "" : "\n",
                    "The search was too large to trace to its end.");
  }
  return explanation;
}

}  // namespace htn
