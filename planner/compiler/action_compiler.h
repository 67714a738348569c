// Compiles one use of an action: its own entry, or a copy inlined in a method.
#pragma once

#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/fuser.h"
#include "planner/compiler/ranges.h"
#include "planner/compiler/unit.h"

namespace htn {

class ActionCompiler {
 public:
  ActionCompiler(Unit& unit, ExpressionCompiler& expressions, Fuser& fuser)
      : unit_(unit), assembler_(unit.assembler), expressions_(expressions), fuser_(fuser) {}

  // The parameters are bound to constants or frame locals. The code falls through on success.
  void Compile(int number, Environment& environment, Known& known, const Event::Subject& subject,
               ActionPart part = ActionPart::kAll);

  // Whether the action can read a sensed value. Only recorded code reads its `while` and `until`.
  bool ReadsSensed(const Action& action) const;
  // For a probe: reads all that the action might, and goes to `done` if its `when` is false.
  void Probe(const Action& action, Environment environment, Label done);
  // Likewise for conditions, after which it goes on whether or not they hold.
  void ProbeEach(std::span<const Expression> conditions, Environment& environment);

 private:
  void CompileOptional(int number, Environment& environment, Known& known,
                       const Event::Subject& subject, ActionPart part);
  void Perform(int number, Environment& environment, Known& known, ActionPart part);
  void RecordStep(int number, const Environment& environment);
  void Require(std::span<const Expression> conditions, Environment& environment, Known& known,
               Label otherwise, const Event::Subject& subject = {});
  void BindLets(const Action& action, Environment& environment);
  void Watch(const Action& action, Environment& environment, ActionPart part);
  void RequireBeforeStart(int number, Environment& environment, Known& known, Label otherwise,
                          const Event::Subject& subject);
  void RequireWhile(const Action& action, Environment& environment, Label otherwise);
  void Account(const Action& action, Environment& environment);
  void Assign(const Assignment& assignment, Environment& environment, Known& known);
  Label OpenBindings(const Assignment& assignment, Environment& environment, Label done);
  void AssignTogether(std::span<const Assignment> assignments, Environment& environment,
                      Known& known);
  void AssignOnce(const Assignment& assignment, Environment& environment);
  void AddStep(int number, const Environment& environment);

  Unit& unit_;
  Assembler& assembler_;
  ExpressionCompiler& expressions_;
  Fuser& fuser_;
};

}  // namespace htn
