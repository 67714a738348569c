// The reference planner: the language's definition of a plan, written as directly as possible. It
// shares nothing with the real planner but the checked domain and problem.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "htn/domain.h"
#include "htn/problem.h"
#include "tests/reference/coverage.h"
#include "tests/reference/evaluator.h"
#include "tests/reference/past.h"
#include "tests/reference/state.h"

namespace htn::reference {

// Past either of these the reference gives up.
struct Limits {
  std::int64_t work = 20'000;  // Roughly, expressions evaluated.
  int depth = 400;             // Calls begun along one path; each takes room on the C++ stack.
};

enum class Ending : std::uint8_t { kFound, kNoPlan, kNeedsFacts, kError, kGaveUp };

// One call of a method that resumes.
struct Resumable {
  Item item;
  Call call;  // Not evaluated if it had finished before the method was chosen.
  bool finished = false;

  bool operator==(const Resumable&) const = default;
};

// One call in a plan's tree. A tree is a list of these, each followed by those below it.
struct Branch {
  enum class Kind : std::uint8_t {
    kStep,
    kDecision,  // A task with the method that was chosen, or one node of a behaviour tree.
    kPause,
    kLeft,  // It is yet to be planned.
  };

  Kind kind = Kind::kLeft;
  int depth = 0;
  Call call;
  bool may_pause = true;
  int option = 0;  // A method's position in its task, or a node's in `NodesOf` its behaviour tree.
  std::vector<Value> locals;  // Of a behaviour tree, as the node found them.
  std::vector<Value> with;
  std::vector<Value> lets;
  std::vector<Call> on_abort;
  std::vector<Call> alongside;
  std::vector<Entry> holds;
  std::optional<Cooldown> cooldown;
  std::vector<Resumable> resumable;
  std::vector<Write> writes;  // Of a step.
};

// A behaviour tree's nodes, each before those below it.
std::vector<const TreeNode*> NodesOf(const TreeNode& root);

// A search for an agent that will carry the plan out. Its first step must meet its `while`.
struct LiveRequest {
  std::shared_ptr<const Roster> roster;
  const State* state = nullptr;
  // To be planned. Of each, only `depth`, `call`, `may_pause` and a tree node's place count.
  std::vector<const Branch*> calls;
  std::uint64_t seed = 0;
  const Past* past = nullptr;
  std::span<const Entry> held;  // By other agents.
  std::function<bool(const Call&)> is_barred;
  // If given, these say what the first decision may be. `ranks` are those of all the task's
  // methods.
  std::function<bool(int method, std::span<const Operand> ranks)> may_try;
  std::function<bool(const Branch& decision, const std::optional<Operand>& score)> may_take;
};

struct Solution {
  Ending ending = Ending::kNoPlan;
  std::vector<Word> steps;  // Calls, as are the tasks left.
  std::vector<Word> tasks_left;
  double value = 0;  // Under an optimising objective.
  Entry missing;     // The first sensed entry read that the problem lacks.
  // An optimising search may prune a branch that holds an evaluation error. So under those
  // objectives an error only ends its branch and sets this, and the rest is the best of the others.
  bool met_error = false;
  bool backtracked = false;  // A step was performed that is not in the plan.
  Coverage coverage;
  std::vector<Branch> tree;
};

Solution Solve(const Domain& domain, const Problem& problem, const Limits& limits = {});
Solution Solve(const Domain& domain, const LiveRequest& request, const Limits& limits = {});

}  // namespace htn::reference
