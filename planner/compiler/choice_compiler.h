// Compiles the `with`, `when`, `let`, `score` and `limit` of a method or a tree node, and what a
// method's `stay`, `alongside` and `holds` ask of a binding.
#pragma once

#include <optional>
#include <span>

#include "planner/compiler/action_compiler.h"
#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/unit.h"

namespace htn {

// The task's arguments and the `with` variables, by which an agent remembers a choice.
std::vector<Operand> WordsOfChoice(const Choice& choice, const Environment& environment);

// Compiles recorded code that only a running plan needs. A single request can be recorded too, and
// must not meet its errors or be asked for its sensed values.
void CompileForRunningPlans(Unit& unit, absl::FunctionRef<void()> emit);

class ChoiceCompiler {
 public:
  ChoiceCompiler(Unit& unit, ExpressionCompiler& expressions, ActionCompiler& actions)
      : unit_(unit), assembler_(unit.assembler), expressions_(expressions), actions_(actions) {}

  // Sets the probe for a choice and the arguments of the subtasks that follow it. Recorded code
  // also asks at once for all that the `while` and the actions of any binding might read, so that
  // an agent's plan does not take a round trip for each.
  void SetProbe(const Choice& choice, std::span<const Subtask> subtasks,
                const Environment& environment, const Method* method = nullptr);

  // The code falls through with each binding in frame locals, leaving a choice point for the next,
  // and goes to `exhausted` when there is none. Without `with` it leaves no choice point.
  // `conditions` are the items of `when` that are still to be tested.
  void Compile(const Choice& choice, Conditions conditions, Environment& environment,
               Label exhausted, Event::Subject& subject);
  // The same for a guard: the bindings come in any order, and only those that the plan did not
  // foresee. With `bar` their scores are above that. It always leaves a choice point.
  void CompileRivals(const Choice& choice, Conditions conditions, Environment& environment,
                     Label exhausted, const Event::Subject& subject, std::optional<Operand> bar);

 private:
  bool ReadsSensed(const Choice& choice) const;
  bool MayUseRings(const Choice& choice, const Event::Subject& subject,
                   const Environment& environment) const;
  void RequireInRing(Operand score, Operand ring, Label otherwise);
  Label Bind(const Choice& choice, Conditions conditions, Operand row, Environment& environment,
             Label exhausted, const Event::Subject& subject, std::optional<Expression> needed);
  void Probe(const Choice& choice, std::span<const Subtask> subtasks, Environment environment,
             const Method* method, bool with_actions, Label done);
  void ProbeCalls(std::span<const Subtask> subtasks, Environment& environment, bool with_actions);
  const Action* SensingAction(const Subtask& subtask) const;
  Label OpenBindings(const Choice& choice, Conditions conditions, Operand row,
                     Environment& environment, Label exhausted, const Event::Subject& subject,
                     const Expression* needed);
  void RequireWhenOrStay(Environment& environment, Label otherwise, const Event::Subject& subject,
                         const std::vector<Operand>& bound);
  void RequireAlongside(Environment& environment, Label otherwise, const Event::Subject& subject,
                        const std::vector<Operand>& bound);
  void RequireUnheld(Environment& environment, Label otherwise, const Event::Subject& subject,
                     const std::vector<Operand>& bound);
  Label CountToLimit(std::int64_t limit, Operand count, Label next, Label exhausted);

  Unit& unit_;
  Assembler& assembler_;
  ExpressionCompiler& expressions_;
  ActionCompiler& actions_;
};

}  // namespace htn
