// Narrows a loop to the entries of a sparse table that differ from its default. That is right when
// one of the loop's conditions reads an entry keyed by the loop's variable, and is false, without
// an error, wherever that entry has the default.
#include <optional>
#include <utility>
#include <vector>

#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/loop_variable.h"
#include "planner/compiler/stored_entry.h"
#include "planner/machine/ops_binding.h"

namespace htn {

// Emits a look-up of `local` if the condition needs a stored entry that has a known key. `exact`
// says whether every match satisfies the condition.
bool ExpressionCompiler::ListMatches(const Expression& condition, int local,
                                     std::span<const int> unbound, Environment& environment,
                                     LoopStorage storage, Operand& list, bool& exact) {
  const std::optional<StoredEntry> stored =
      FindStoredEntry(condition, local, unbound, environment, unit_);
  if (!stored) return false;
  const Expression& entry = *stored->entry.expression;
  const Members members = MembersOf(environment.TypeOf(local), unit_);
  list = storage.list();
  const Assembler::TempScope temps(assembler_);
  const Label all = assembler_.NewLabel();
  MarkVariable(entry.index);

  // Every member is listed if the default passes after all, or if the condition would raise an
  // error.
  bool may_list_all = false;
  std::vector<Environment> inner;
  inner.reserve(stored->calls.size());
  const auto evaluate = [&](StoredEntry::Part part) {
    const bool was_noting = std::exchange(noting_, noting_ && part.depth == 0);
    Environment& own = part.depth == 0 ? environment : inner[part.depth - 1];
    const Operand value = Evaluate(*part.expression, own);
    noting_ = was_noting;
    return std::pair(value, MayBeNull(*part.expression, own));
  };
  for (const StoredEntry::Call& call : stored->calls) {
    Environment callee(unit_.domain.derived[call.expression->index]);
    for (const int i : call.known_arguments) {
      const auto [value, may_be_null] =
          evaluate({&call.expression->operands[i], static_cast<int>(inner.size())});
      callee.locals[i] = {value};
      if (!may_be_null) continue;
      const Label present = assembler_.NewLabel();
      IfEqual(value, assembler_.Constant(kNull), all, present);
      assembler_.Bind(present);
      may_list_all = true;
    }
    inner.push_back(std::move(callee));
  }
  if (const std::optional<StoredEntry::Test>& test = stored->test) {
    const Operand initial = assembler_.Constant(test->initial);
    const Operand bound = evaluate(test->bound).first;
    const Label fails = assembler_.NewLabel();
    Compare(test->op, test->bound.expression->type, test->is_reversed ? bound : initial,
            test->is_reversed ? initial : bound, test->wanted ? all : fails,
            test->wanted ? fails : all);
    assembler_.Bind(fails);
    may_list_all = true;
  }

  const auto keys = assembler_.NewTable<op::ListMatches::Key>(stored->known_keys.size());
  exact = stored->is_whole_condition && keys.size() + 1 == entry.operands.size();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const int position = stored->known_keys[i];
    const Expression& key = entry.operands[position];
    const auto [value, may_be_null] = evaluate({&key, stored->entry.depth});
    keys[i] = {value, position, key.type.kind == Kind::kObject};
    exact &= !may_be_null;
  }
  const auto fill = [&](op::ListMembers& listing) {
    listing.list = list;
    listing.before_first = members.before_first;
    listing.last = members.last;
  };
  auto& matches = assembler_.Emit<op::ListMatches>();
  fill(matches);
  matches.known = keys.data();
  matches.known_count = static_cast<int>(keys.size());
  matches.table = unit_.layout.variables[entry.index].slot;
  matches.position = stored->position;
  if (may_list_all) {
    const Label listed = assembler_.NewLabel();
    assembler_.Jump(listed);
    assembler_.Bind(all);
    fill(assembler_.Emit<op::ListMembers>());
    assembler_.Bind(listed);
  }
  return true;
}

}  // namespace htn
