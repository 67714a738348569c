// The part of `ExpressionCompiler` for values that all agents share; see shared_values.h.
#include <algorithm>
#include <utility>

#include "planner/compiler/expression_compiler.h"
#include "planner/machine/ops_shared.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

constexpr std::int64_t kMostSharedTerms = 512;

// What an expression depends on.
struct Inputs {
  // `is_own` unless the expression is part of a derived value, whose locals are its own affair.
  void Add(const Expression& expression, const Definition& owner, bool is_own) {
    for (const Loop& loop : expression.loops) {
      if (!loop.local) continue;
      const Type type = owner.locals[*loop.local].type;
      if (is_own) bound.push_back(*loop.local);
      if (type.kind != Kind::kObject) continue;
      loops_over_objects = true;
      reads.AddVariable(ReadSet::VariableOfType(unit.domain, type.index));
    }
    if (expression.op == Op::kLocal && is_own && std::ranges::count(bound, expression.index) == 0) {
      is_shared &= key.value_or(expression.index) == expression.index;
      key = expression.index;
    } else if (expression.op == Op::kVariable) {
      is_shared &= unit.domain.variables[expression.index].scope == Scope::kWorld;
      is_written |= unit.analysis.is_written[expression.index];
      reads.AddVariable(expression.index);
    } else if (expression.op == Op::kDerived) {
      const Derived& derived = unit.domain.derived[expression.index];
      Add(derived.value, derived, false);
    }
    is_shared &= expression.op != Op::kRandom;
    ForEachChild(expression, [&](const Expression& child) {
      if (is_shared) Add(child, owner, is_own);
    });
  }

  const Unit& unit;
  std::vector<int> bound;
  std::optional<int> key;  // The one local from outside it.
  ReadSet reads;
  bool is_shared = true;
  bool is_written = false;
  bool loops_over_objects = false;
};

}  // namespace

// Returns false, having emitted nothing, unless the value is worth sharing.
bool ExpressionCompiler::ComputeShared(const Expression& expression, Environment& environment,
                                       Operand to) {
  if (is_sharing_ || probing_ || unit_.features.traced || unit_.features.observed ||
      expression.op == Op::kLocal || unit_.domain.hddl)
    return false;
  if (const Traits traits = unit_.analysis.traits.Of(expression);
      !traits.loops || traits.size > kMostSharedTerms)
    return false;
  Inputs inputs{unit_};
  inputs.Add(expression, *environment.definition, true);
  if (!inputs.is_shared || !inputs.loops_over_objects) return false;
  op::SharedSite site{.key = assembler_.Constant(0),
                      .first_key = assembler_.Constant(0),
                      .value = to,
                      .words = expression.type.width(),
                      .is_written = inputs.is_written};
  if (inputs.key) {
    if (*inputs.key >= std::ssize(environment.definition->locals)) return false;
    const Type type = environment.TypeOf(*inputs.key);
    if ((type.kind != Kind::kObject && type.kind != Kind::kEnum) ||
        environment.locals[*inputs.key].nullable)
      return false;
    site.key = environment.locals[*inputs.key].operand;
    if (type.kind == Kind::kObject)
      site.first_key = Operand::Fixed(unit_.layout.before_first(type.index));
  }
  site.reads = &(assembler_.NewTable<ReadSet>(1).front() = inputs.reads);
  site.steps_before = assembler_.Temp();
  site.number = shared_count_++;

  const Label is_new = assembler_.NewLabel();
  const Label done = assembler_.NewLabel();
  auto& find = assembler_.EmitBranch<op::FindShared>(done, is_new);
  find.site = site;
  find.marks = unit_.features.recorded;
  assembler_.Bind(is_new);
  is_sharing_ = true;
  EvaluateInto(to, expression, environment);
  is_sharing_ = false;
  assembler_.Emit<op::KeepShared>().site = site;
  assembler_.Bind(done);
  return true;
}

}  // namespace htn
