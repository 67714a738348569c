#include "planner/model/walk.h"

#include <algorithm>
#include <numeric>

namespace htn {
namespace {

void VisitAll(std::span<const Expression> expressions, ExpressionVisitor visit) {
  for (const Expression& expression : expressions) visit(expression);
}

void VisitAll(const std::optional<Expression>& expression, ExpressionVisitor visit) {
  if (expression) visit(*expression);
}

void VisitAll(std::span<const Let> lets, ExpressionVisitor visit) {
  for (const Let& let : lets) visit(let.value);
}

void VisitAll(std::span<const Loop> loops, ExpressionVisitor visit) {
  for (const Loop& loop : loops) VisitAll(loop.filter, visit);
}

}  // namespace

void ForEachChild(const Expression& expression, ExpressionVisitor visit) {
  VisitAll(expression.loops, visit);
  VisitAll(expression.operands, visit);
}

bool AreSame(const Expression& a, const Expression& b) {
  return a.op == b.op && a.type == b.type && a.index == b.index && a.value == b.value &&
         a.loops.empty() && AreSame(a.operands, b.operands);
}

bool AreSame(std::span<const Expression> a, std::span<const Expression> b) {
  return std::ranges::equal(a, b,
                            [](const Expression& x, const Expression& y) { return AreSame(x, y); });
}

bool UsesAny(const Expression& expression, std::span<const int> locals) {
  bool uses = expression.op == Op::kLocal && std::ranges::binary_search(locals, expression.index);
  ForEachChild(expression, [&](const Expression& child) { uses |= UsesAny(child, locals); });
  return uses;
}

void ForEachExpression(const Choice& choice, ExpressionVisitor visit) {
  VisitAll(choice.when, visit);
  VisitAll(choice.lets, visit);
  VisitAll(choice.score, visit);
}

void ForEachExpression(std::span<const Subtask> subtasks, ExpressionVisitor visit) {
  for (const Subtask& subtask : subtasks) {
    VisitAll(subtask.loops, visit);
    VisitAll(subtask.arguments, visit);
  }
}

void ForEachExpression(const Action& action, ExpressionVisitor visit) {
  VisitAll(action.when, visit);
  VisitAll(action.lets, visit);
  VisitAll(action.cost, visit);
  VisitAll(action.chance, visit);
  VisitAll(action.reward, visit);
  ForEachAssignment(action, [&](const Assignment& assignment) {
    VisitAll(assignment.loops, visit);
    VisitAll(assignment.target.operands, visit);
    visit(assignment.value);
  });
}

void ForEachExpression(const Task& task, ExpressionVisitor visit) {
  for (const Method& method : task.methods) {
    VisitAll(method.rank, visit);
    ForEachExpression(method.choice, visit);
    ForEachExpression(method.subtasks, visit);
    ForEachExpression(method.alongside, visit);
    for (const Hold& hold : method.holds) {
      VisitAll(hold.loops, visit);
      visit(hold.entry);
    }
  }
  if (!task.tree) return;
  ForEachNode(*task.tree, [&](const TreeNode& node) {
    ForEachExpression(node.choice, visit);
    ForEachExpression(node.subtasks, visit);
  });
}

LocalNumbers DecisionLocals(const Definition& task, const Choice& choice) {
  LocalNumbers locals(task.parameter_count);
  std::iota(locals.begin(), locals.end(), 0);
  locals.insert(locals.end(), choice.with.begin(), choice.with.end());
  for (const Let& let : choice.lets) locals.push_back(let.local);
  return locals;
}

LocalNumbers LoopLocals(std::span<const Loop> loops) {
  LocalNumbers locals;
  for (const Loop& loop : loops) {
    if (loop.local) locals.push_back(*loop.local);
  }
  return locals;
}

void ForEachNode(const TreeNode& node, absl::FunctionRef<void(const TreeNode&)> visit) {
  visit(node);
  for (const TreeNode& child : node.children) ForEachNode(child, visit);
}

void ForEachAssignment(const Action& action, absl::FunctionRef<void(const Assignment&)> visit) {
  for (const Assignment& assignment : action.effects) visit(assignment);
  for (const Assignment& assignment : action.expects) visit(assignment);
}

void ForEachDo(const Task& task,
               absl::FunctionRef<void(std::span<const Subtask>, const Method*)> visit) {
  for (const Method& method : task.methods) visit(method.subtasks, &method);
  if (!task.tree) return;
  ForEachNode(*task.tree, [&](const TreeNode& node) { visit(node.subtasks, nullptr); });
}

}  // namespace htn
