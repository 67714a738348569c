// Visits the parts of a checked domain. Nothing here follows a call or a derived value.
#pragma once

#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "htn/domain.h"

namespace htn {

using ExpressionVisitor = absl::FunctionRef<void(const Expression&)>;

// An expression's operands, and the filters of its loops.
void ForEachChild(const Expression& expression, ExpressionVisitor visit);

// A constant of the domain, or an object that a script names.
inline bool NamesObject(const Expression& expression) {
  return expression.op == Op::kObject ||
         (expression.op == Op::kConstant && expression.type.kind == Kind::kObject &&
          expression.value != kNull);
}

// Whether they are sure to have the same values, in one definition. Those with loops are not.
bool AreSame(const Expression& a, const Expression& b);
bool AreSame(std::span<const Expression> a, std::span<const Expression> b);

// `locals` are ascending, as those of a `with` or a `let` are.
bool UsesAny(const Expression& expression, std::span<const int> locals);

// The outermost expressions that planning evaluates. An assignment's target is not among them,
// though its keys are.
void ForEachExpression(const Choice& choice, ExpressionVisitor visit);
void ForEachExpression(std::span<const Subtask> subtasks, ExpressionVisitor visit);
void ForEachExpression(const Action& action, ExpressionVisitor visit);
void ForEachExpression(const Task& task, ExpressionVisitor visit);

// The locals that say which way a method or a tree node was taken: its task's parameters, its
// `with` variables and its lets.
using LocalNumbers = absl::InlinedVector<int, 8>;
LocalNumbers DecisionLocals(const Definition& task, const Choice& choice);
LocalNumbers LoopLocals(std::span<const Loop> loops);

// Parents first.
void ForEachNode(const TreeNode& node, absl::FunctionRef<void(const TreeNode&)> visit);

// Effects, then expects.
void ForEachAssignment(const Action& action, absl::FunctionRef<void(const Assignment&)> visit);

// The `do` of each method, or of each tree node; then the method is null.
void ForEachDo(const Task& task,
               absl::FunctionRef<void(std::span<const Subtask>, const Method*)> visit);

}  // namespace htn
