// The further callees of recorded code, with which a running plan is judged a part at a time. See
// `ActionPart` and `Code::Option`.
#include <array>

#include "planner/compiler/task_compiler.h"
#include "planner/model/walk.h"

namespace htn {

void TaskCompiler::CompileParts() {
  const Domain& domain = unit_.domain;
  for (int part = 1; part < static_cast<int>(ActionPart::kCount); ++part) {
    for (int action = 0; action < std::ssize(domain.actions); ++action) {
      Environment environment = BeginEntry(domain.actions[action]);
      Known known;
      actions_.Compile(action, environment, known, {}, static_cast<ActionPart>(part));
      EndEntry();
    }
  }
  for (int callee = static_cast<int>(domain.actions.size()); callee < domain.callee_count();
       ++callee) {
    const Task& task = domain.task(callee);
    std::vector<Code::Option> options;
    std::vector<const Choice*> around;
    if (task.tree) CompileNodeParts(*task.tree, callee, -1, around, options);
    for (const Method& method : task.methods) {
      options.push_back({.choice = &method.choice,
                         .method = &method,
                         .when = CompileConditions(
                             task, method, method.stay.empty() ? method.choice.when : method.stay),
                         .holds_while = CompileConditions(task, method, method.holds_while),
                         .score = CompileScore(task, std::array{&method.choice})});
    }
    assembler_.code().options.push_back(std::move(options));
  }
  if (!unit_.features.valued) CompileGuardParts();
}

// `around` are the choices of the node's ancestors.
void TaskCompiler::CompileNodeParts(const TreeNode& node, int callee, int parent,
                                    std::vector<const Choice*>& around,
                                    std::vector<Code::Option>& options) {
  const Task& tree = unit_.domain.task(callee);
  const int number = static_cast<int>(options.size());
  Code::Option option{.choice = &node.choice, .node = &node, .parent = parent};
  if (parent >= 0) {
    option.call = std::ssize(entries_);
    Environment environment = BeginEntry(tree, around);
    CompileTree(node, callee, number, environment, PositionOfEntry(callee));
    EndEntry();
  }
  around.push_back(&node.choice);
  option.score = CompileScore(tree, around);
  options.push_back(option);
  for (const TreeNode& child : node.children) {
    CompileNodeParts(child, callee, number, around, options);
  }
  around.pop_back();
}

Word TaskCompiler::CompileConditions(const Task& task, const Method& method,
                                     std::span<const Expression> conditions) {
  if (conditions.empty()) return Code::Option::kNone;
  const Word callee = std::ssize(entries_);
  Environment environment = BeginEntry(task, std::array{&method.choice});
  const auto require = [&](Label otherwise) {
    for (const Expression& item : conditions) {
      expressions_.Require(item, environment, otherwise);
    }
  };
  expressions_.SetProbe(unit_.analysis.has_sensed, [&] { require(unit_.needs_facts); });
  require(unit_.backtrack);
  EndEntry();
  return callee;
}

// Of the last of the choices.
Word TaskCompiler::CompileScore(const Task& task, std::span<const Choice* const> choices) {
  const Choice& choice = *choices.back();
  if (!choice.score) return Code::Option::kNone;
  std::vector<int> drawn;
  for (const Let& let : choice.lets) {
    if (unit_.analysis.traits.Of(let.value).draws || UsesAny(let.value, drawn))
      drawn.push_back(let.local);
  }
  if (UsesAny(*choice.score, drawn))
    return Code::Option::kNone;  // Another draw is no better choice.
  const Word callee = std::ssize(entries_);
  const Assembler::TempScope temps(assembler_);
  Environment environment = BeginEntry(task, choices);
  const Operand score = EvaluateScore(choice, environment);
  assembler_.Emit<op::AddToPlan<1>>().words = {score};
  EndEntry();
  return callee;
}

// The choice's lets are worked out afresh.
Operand TaskCompiler::EvaluateScore(const Choice& choice, Environment& environment) {
  expressions_.SetProbe(false, [] {});
  for (const Let& let : choice.lets) expressions_.BindLet(let, assembler_.Temp(), environment);
  return expressions_.Evaluate(*choice.score,
                               environment);  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace htn
