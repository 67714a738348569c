// Compiles the `with`, `when`, `let`, `score` and `limit` of a method or a tree node.
#pragma once

#include <optional>
#include <span>

#include "planner/compiler/action_compiler.h"
#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/unit.h"

namespace htn {

class ChoiceCompiler {
 public:
  ChoiceCompiler(Unit& unit, ExpressionCompiler& expressions, ActionCompiler& actions)
      : unit_(unit), assembler_(unit.assembler), expressions_(expressions), actions_(actions) {}

  // Sets the probe for a choice and the arguments of the subtasks that follow it. Recorded code
  // also asks at once for all that the `while` and the actions of any binding might read, so that
  // an agent's plan does not take a round trip for each.
  void SetProbe(const Choice& choice, std::span<const Subtask> subtasks,
                const Environment& environment, std::span<const Expression> holds_while = {});

  // The code falls through with each binding in frame locals, leaving a choice point for the next,
  // and goes to `exhausted` when there is none. Without `with` it leaves no choice point.
  // `conditions` are the items of `when` that are still to be tested.
  void Compile(const Choice& choice, Conditions conditions, Environment& environment,
               Label exhausted, Event::Subject& subject);

 private:
  void Probe(const Choice& choice, std::span<const Subtask> subtasks, Environment environment,
             std::span<const Expression> holds_while, bool with_actions, Label done);
  const Action* SensingAction(const Subtask& subtask) const;
  Label OpenBindings(const Choice& choice, Conditions conditions, Operand row,
                     Environment& environment, Label exhausted, const Event::Subject& subject);
  Label CountToLimit(std::int64_t limit, Operand count, Label next, Label exhausted);

  Unit& unit_;
  Assembler& assembler_;
  ExpressionCompiler& expressions_;
  ActionCompiler& actions_;
};

}  // namespace htn
