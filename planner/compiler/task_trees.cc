#include "planner/compiler/task_compiler.h"
#include "planner/machine/frame.h"
#include "planner/machine/ops_control.h"

namespace htn {

// `node` is the root, or another node that is run by itself.
void TaskCompiler::CompileTree(const TreeNode& node, int callee, int nodes_before,
                               Environment& environment, Position position) {
  if (position.on_agenda) {
    position.context = WithFlags(position.context, frame::kWhole | frame::kInTree);
  }
  position.is_last = false;
  CompileNode(node, callee, nodes_before, environment, position);
}

// A node that fails backtracks, which undoes its steps. One that succeeds falls through, having
// dropped every choice point that it made, so nothing backtracks into it.
void TaskCompiler::CompileNode(const TreeNode& node, int callee, int& nodes_before,
                               Environment& environment, Position position) {
  using Form = TreeNode::Form;
  const bool chooses = node.form != Form::kSequence && node.form != Form::kCondition;
  const Operand mark = unit_.frame.Take(chooses);
  if (chooses) assembler_.Emit<op::MarkChoices>().mark = mark;

  Event::Subject subject = NewSubject(environment, position);
  subject.node = &node;
  subject.callee = callee;
  subject.option = nodes_before++;
  subject.calls = node.form == Form::kSelector ? 1 : static_cast<int>(node.children.size());
  choices_.SetProbe(node.choice, node.subtasks, environment);
  choices_.Compile(node.choice, ConditionsOf(node.choice.when), environment, unit_.backtrack,
                   subject);
  Announce(node.choice, node.subtasks, environment, subject);
  Known known;
  CompileCalls(node.subtasks, false, environment, known, position);

  const Label done = assembler_.NewLabel();
  if (node.form == Form::kSelector && node.children.empty()) assembler_.Jump(unit_.backtrack);
  for (int i = 0; i < static_cast<int>(node.children.size()); ++i) {
    const bool has_fallback =
        node.form == Form::kSelector && i + 1 < static_cast<int>(node.children.size());
    const Label fallback = assembler_.NewLabel();
    if (has_fallback) assembler_.Link(assembler_.Emit<op::Try>().otherwise, fallback);
    Position child = position;
    if (node.form != Form::kPick) Descend(child, i);
    CompileNode(node.children[i], callee, nodes_before, environment, child);
    if (has_fallback) {
      assembler_.Jump(done);
      assembler_.Bind(fallback);
    }
  }
  assembler_.Bind(done);
  if (chooses) assembler_.Emit<op::Commit>().mark = mark;
}

}  // namespace htn
