// Compiles a domain's callees: tasks (task_compiler.cc), the calls that they make (task_calls.cc)
// and trees (task_trees.cc). Code for live agents also follows the keys that only they have
// (task_extras.cc). Recorded code can also run parts of them alone (task_parts.cc and
// task_guards.cc).
//
// Code without features calls directly and inlines small callees. Other code, and any task that can
// reach a `pause` or a draw, makes its calls through the agenda.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "htn/problem.h"
#include "planner/compiler/action_compiler.h"
#include "planner/compiler/choice_compiler.h"
#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/ranges.h"
#include "planner/compiler/selector.h"
#include "planner/compiler/tabulator.h"
#include "planner/compiler/unit.h"
#include "planner/machine/ops_control.h"

namespace htn {

class TaskCompiler {
 public:
  explicit TaskCompiler(Unit& unit);

  // Each may be called once.
  std::unique_ptr<Code> CompileDomain();
  // The code's one entry adds the script's calls to the machine's `Rows`, and halts as found.
  std::unique_ptr<Code> CompileScript(const Script& script);

 private:
  // What the code at one point passes down to the calls that it makes.
  struct Position {
    Operand context;
    std::optional<Operand> place;  // Kept only where a weighted draw can depend on it.
    Operand attempt;
    bool on_agenda = false;
    bool is_last = false;  // Nothing follows in this frame, so the code ends by returning.
  };

  // A method that may apply, with the conditions that are left to test.
  struct Candidate : Alternative {
    const Method* method;
    Conditions others;
  };

  Environment BeginEntry(const Definition& definition, std::span<const Choice* const> choices = {});
  void EndEntry();
  Position PositionOfEntry(int callee) const;
  void CompileEntry(int callee);
  void ApplyAncestorRule(int callee, int argument_words, Position& position,
                         const Event::Subject& subject);
  void CompileBody(Environment& environment, Known& known, Position position,
                   const Event::Subject& subject);
  void CompileTask(int callee, Environment& environment, Known& known, Position position);
  void Require(const Range& range, Label otherwise, Known& known);
  std::vector<Candidate> FindCandidates(std::span<const Method> methods, const Expression* untrue,
                                        const Environment& environment, const Known& known);
  bool Select(std::span<const Candidate> candidates);
  std::optional<Label> NextAlternative(std::span<const Candidate> candidates,
                                       const Environment& environment) const;
  Operand Rank(int callee, std::span<const Candidate> candidates, Environment& environment,
               const Position& position);
  bool IsRecalled(int callee) const;
  bool HasShortcut(int callee) const;
  Event::Subject NewSubject(const Environment& environment, Position& position);
  void Descend(Position& position, int index);

  void CompileCalls(std::span<const Subtask> subtasks, bool any_order, Environment& environment,
                    Known& known, Position position);
  void CompileCall(int callee, Environment& arguments, Known& known, const Position& position);
  void CompileTable(const DecisionTable& table, std::span<const Subtask> subtasks,
                    std::span<Environment> arguments, Known& known, Position position);
  void ListCalls(std::span<const Subtask> subtasks, Environment& environment, bool are_children);
  void Announce(const Choice& choice, std::span<const Subtask> subtasks, Environment& environment,
                Event::Subject subject);
  std::vector<Operand> EvaluateCall(const Subtask& subtask, Environment& environment);
  void CallThroughAgenda(std::span<const Subtask> subtasks, bool any_order,
                         const Environment& environment, Position position);
  void TakeInAnyOrder(std::span<const Subtask> subtasks, const Definition& task, Operand list,
                      Label take);
  Environment BindArguments(const Subtask& subtask, Environment& environment);
  void Call(int callee, Environment& arguments, const Position& position);
  Operand WithFlags(Operand context, Word flags);

  void CompileNode(const TreeNode& node, int callee, int& nodes_before, Environment& environment,
                   Position position);
  void CompileTree(const TreeNode& node, int callee, int nodes_before, Environment& environment,
                   Position position);

  void RequireCool(Label otherwise, const Event::Subject& subject);
  void AnnounceExtras(const Method& method, Environment& environment);
  void AnnounceExtra(ExtraKind kind, std::vector<Operand> words);
  void ListUnfinishedCalls(Environment& environment, const Event::Subject& subject);

  void CompileParts();
  void CompileNodeParts(const TreeNode& node, int callee, int parent,
                        std::vector<const Choice*>& around, std::vector<Code::Option>& options);
  Word CompileConditions(const Task& task, const Method& method,
                         std::span<const Expression> conditions);
  Word CompileScore(const Task& task, std::span<const Choice* const> choices);
  Operand EvaluateScore(const Choice& choice, Environment& environment);

  void CompileGuardParts();
  Word CompileOutranked(int callee);
  Word CompileOutscored(int callee, int option, std::span<const Choice* const> choices);
  Position BeginRivalTask(int callee, const Environment& environment);
  void CompileRivalMethod(int callee, int option, Environment& environment, Position position,
                          std::optional<Operand> bar, Label otherwise);

  Unit& unit_;
  Assembler& assembler_;
  ExpressionCompiler expressions_{unit_};
  Fuser fuser_{unit_};
  Tabulator tabulator_{unit_};
  ActionCompiler actions_{unit_, expressions_, fuser_};
  ChoiceCompiler choices_{unit_, expressions_, actions_};
  std::vector<Label> entries_;
  std::vector<Label> bodies_;  // Each callee's code, past its `Recall`.
  bool in_recursion_ = false;  // The entry being compiled is a recursive task's.
  // For a task with a shortcut: the entry for callers who have found that it does not apply.
  std::vector<std::optional<Label>> past_shortcut_;
  std::vector<op::CallHeader*> calls_;
};

}  // namespace htn
