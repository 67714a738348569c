// Narrows a loop to the entries that a sparse table stores.
#include <optional>
#include <vector>

#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/loop_variable.h"
#include "planner/machine/ops_binding.h"
#include "planner/model/walk.h"

namespace htn {

// Emits a look-up of `local` if the condition is an entry of a sparse relation with a known key.
// `exact` says whether every match satisfies the condition.
bool ExpressionCompiler::ListMatches(const Expression& condition, int local,
                                     std::span<const int> unbound, Environment& environment,
                                     LoopStorage storage, Operand& list, bool& exact) {
  if (condition.op != Op::kVariable) return false;
  const Variable& variable = unit_.domain.variables[condition.index];
  const Storage& table = unit_.layout.variables[condition.index];
  if (table.form != Storage::Form::kSparse || variable.scope == Scope::kSensed ||
      variable.initial[0] != 0) {
    return false;
  }
  std::optional<int> position;
  std::vector<int> known;
  exact = true;
  for (int i = 0; i < static_cast<int>(condition.operands.size()); ++i) {
    const Expression& key = condition.operands[i];
    if (!position && IsLocal(key, local)) {
      position = i;
    } else if (!UsesAny(key, {&local, 1}) && !UsesAny(key, unbound) &&
               !unit_.analysis.traits.Of(key).may_fail) {
      known.push_back(i);
      exact &= !MayBeNull(key, environment);
    } else if (key.op == Op::kLocal) {
      exact = false;
    } else {
      return false;
    }
  }
  if (!position || known.empty()) return false;

  MarkVariable(condition.index);
  list = storage.list();
  const Assembler::TempScope temps(assembler_);
  const auto keys = assembler_.NewTable<op::ListMatches::Key>(known.size());
  for (std::size_t i = 0; i < known.size(); ++i) {
    const Expression& key = condition.operands[known[i]];
    keys[i] = {Evaluate(key, environment), known[i], key.type.kind == Kind::kObject};
  }
  const Members members = MembersOf(environment.TypeOf(local), unit_);
  auto& matches = assembler_.Emit<op::ListMatches>();
  matches.list = list;
  matches.before_first = members.before_first;
  matches.last = members.last;
  matches.known = keys.data();
  matches.known_count = static_cast<int>(keys.size());
  matches.table = table.slot;
  matches.position = *position;
  return true;
}

}  // namespace htn
