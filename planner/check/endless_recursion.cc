// Tasks, methods and tree nodes form an and-or graph, in which "can end" spreads upward from the
// actions in linear time. Every condition is taken as possibly true, and every loop as possibly
// empty, so a task that this leaves out has no finite decomposition at all.
#include <span>
#include <vector>

#include "planner/base/text.h"
#include "planner/check/warnings.h"

namespace htn {
namespace {

// A goal is met once `needed` of its parts are. The first goals are the callees.
class Goals {
 public:
  explicit Goals(int count) : goals_(count) {}

  int Add() {
    goals_.emplace_back();
    return static_cast<int>(goals_.size()) - 1;
  }
  void AddPart(int goal, int part) { goals_[part].wholes.push_back(goal); }
  void Require(int goal) { ++goals_[goal].needed; }
  bool met(int goal) const { return goals_[goal].needed <= 0; }
  std::span<const int> wholes(int goal) const { return goals_[goal].wholes; }
  int size() const { return static_cast<int>(goals_.size()); }

  void Spread() {
    std::vector<int> fresh;
    for (int goal = 0; goal < size(); ++goal) {
      if (met(goal)) fresh.push_back(goal);
    }
    while (!fresh.empty()) {
      const int goal = fresh.back();
      fresh.pop_back();
      for (const int whole : wholes(goal)) {
        if (--goals_[whole].needed == 0) fresh.push_back(whole);
      }
    }
  }

 private:
  struct Goal {
    int needed = 0;
    std::vector<int> wholes;
  };

  std::vector<Goal> goals_;
};

// Met by each callee that may reach a `pause`.
Goals FindPausing(const Domain& domain) {
  Goals pausing(domain.callee_count());
  const int pause = pausing.Add();
  for (int callee = 0; callee < domain.callee_count(); ++callee) {
    pausing.Require(callee);
    if (domain.is_action(callee)) continue;
    for (const Method& method : domain.task(callee).methods) {
      for (const Subtask& subtask : method.subtasks) {
        pausing.AddPart(callee, subtask.callee == kPause ? pause : subtask.callee);
      }
    }
  }
  pausing.Spread();
  return pausing;
}

// What follows a possible pause need not end, because the plan may end there.
int AddCalls(std::span<const Subtask> subtasks, const Goals& pausing, Goals& ends) {
  const int goal = ends.Add();
  for (const Subtask& subtask : subtasks) {
    if (subtask.callee == kPause) break;
    if (subtask.loops.empty()) {
      ends.AddPart(goal, subtask.callee);
      ends.Require(goal);
    }
    if (pausing.met(subtask.callee)) break;
  }
  return goal;
}

int AddNode(const TreeNode& node, const Goals& pausing, Goals& ends) {
  const int goal = AddCalls(node.subtasks, pausing, ends);
  for (const TreeNode& child : node.children) {
    ends.AddPart(goal, AddNode(child, pausing, ends));
    if (node.form != TreeNode::Form::kSelector || &child == node.children.data())
      ends.Require(goal);
  }
  return goal;
}

}  // namespace

void WarnOfEndlessRecursion(const Domain& domain, Reporter& reporter) {
  const Goals pausing = FindPausing(domain);
  Goals ends(domain.callee_count());
  const int first_task = static_cast<int>(domain.actions.size());
  for (int callee = first_task; callee < domain.callee_count(); ++callee) {
    const Task& task = domain.task(callee);
    ends.Require(callee);
    if (task.tree) ends.AddPart(callee, AddNode(*task.tree, pausing, ends));
    for (const Method& method : task.methods)
      ends.AddPart(callee, AddCalls(method.subtasks, pausing, ends));
  }
  ends.Spread();

  // A task that merely calls the recursion is not to blame: peel off what no endless goal needs.
  Goals blameless(ends.size());
  for (int goal = 0; goal < ends.size(); ++goal) {
    for (const int whole : ends.wholes(goal)) {
      if (ends.met(goal) || ends.met(whole)) continue;
      blameless.AddPart(goal, whole);
      blameless.Require(goal);
    }
  }
  blameless.Spread();
  for (int callee = first_task; callee < domain.callee_count(); ++callee) {
    if (blameless.met(callee)) continue;
    const Task& task = domain.task(callee);
    if (domain.hddl && task.methods.empty()) continue;  // Its reader has warned of that.
    reporter.Warn(task.location, Cat(Cite(task.name),
                                     " can never finish: every way through it "
                                     "recurses; add one that stops",
                                     domain.hddl ? "" : ", or a 'pause'"));
  }
}

}  // namespace htn
