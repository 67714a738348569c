#include <algorithm>
#include <limits>
#include <utility>

#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/loop_variable.h"
#include "planner/machine/ops_binding.h"
#include "planner/model/walk.h"

namespace htn {

Label ExpressionCompiler::OpenLoop(int local, LoopStorage storage, Conditions& conditions,
                                   std::span<const int> unbound, Environment& environment,
                                   Label done, const Expression** narrowed_by, Needed needed) {
  const Members members = MembersOf(environment.TypeOf(local), unit_);
  environment.locals[local] = {storage.variable};
  const Type type = environment.TypeOf(local);
  const bool has_vacancies = type.kind == Kind::kObject && !unit_.merges();
  const auto mark_type = [&] {
    if (type.kind == Kind::kObject) MarkVariable(ReadSet::VariableOfType(unit_.domain, type.index));
  };
  const auto pass_over_vacancies = [&](Label next) {
    if (!has_vacancies) return next;
    const Label present = assembler_.NewLabel();
    assembler_.EmitBranch<op::IfVacant>(next, present).object = storage.variable;
    assembler_.Bind(present);
    return next;
  };
  const Expression* flag = nullptr;  // A table of bools with this variable as its only key.

  // Narrowing skips bindings, so nothing tested before it may be able to fail.
  const bool may_narrow = !probing_ && !unit_.features.observed && !environment.HasNullable();
  for (auto item = conditions.begin(); may_narrow && item != conditions.end(); ++item) {
    const Expression& condition = **item;
    Operand list;
    bool exact = false;
    const bool was_noting = std::exchange(noting_, narrowed_by != nullptr && unit_.features.traced);
    const bool listed = ListMatches(condition, local, unbound, environment, storage, list, exact);
    noting_ = was_noting;
    if (listed) {
      if (narrowed_by != nullptr) *narrowed_by = &condition;
      if (exact) conditions.erase(item);
      mark_type();
      return pass_over_vacancies(OpenRows(list, storage.variable, 1, done));
    }
    if (flag == nullptr && condition.op == Op::kVariable && condition.operands.size() == 1 &&
        IsLocal(condition.operands[0], local) && !unit_.features.traced &&
        unit_.layout.variables[condition.index].form == Storage::Form::kDense) {
      flag = &condition;
    }
    if (unit_.analysis.traits.Of(condition).may_fail) break;
  }

  Conditions all = conditions;
  if (needed.condition != nullptr) all.push_back(needed.condition);
  if (const std::optional<Nearness> near =
          probing_ ? std::nullopt
                   : FindNearness(all, local, unbound, needed.lets, environment, unit_)) {
    return OpenNear(*near, type, storage, environment, done);
  }

  mark_type();
  if (flag != nullptr) MarkVariable(flag->index);
  assembler_.Copy(storage.variable, members.before_first);
  const Label next = assembler_.Here();
  const Label body = assembler_.NewLabel();
  if (flag != nullptr) {
    std::erase(conditions, flag);
    auto& scan = assembler_.EmitBranch<op::NextTrueMember>(body, done);
    scan.entry = Dense({flag, {storage.variable}});
    scan.last = members.last;
  } else {
    const auto fill = [&](auto& count) {
      count.variable = storage.variable;
      count.last = members.last;
    };
    has_vacancies ? fill(assembler_.EmitBranch<op::NextObject>(body, done))
                  : fill(assembler_.EmitBranch<op::NextMember>(body, done));
  }
  assembler_.Bind(body);
  return flag != nullptr ? pass_over_vacancies(next) : next;
}

Label ExpressionCompiler::OpenLoops(std::span<const Loop> loops, Environment& environment,
                                    Label done, const Expression* needed) {
  Label next = done;
  for (const Loop& loop : loops) {
    Conditions filter = ConditionsOf(loop);
    const bool is_innermost = needed != nullptr && &loop == &loops.back();
    if (is_innermost) filter.push_back(needed->op == Op::kAnd ? &needed->operands[0] : needed);
    const Expression* const borrowed = is_innermost ? filter.back() : nullptr;
    if (loop.local) {
      const auto list = [&] { return assembler_.Temp(); };
      next = OpenLoop(*loop.local, {assembler_.Temp(), list}, filter, {}, environment, next,
                      nullptr, {is_innermost && borrowed != needed ? needed : nullptr});
    }
    for (const Expression* condition : filter) {
      if (condition != borrowed) Require(*condition, environment, next);
    }
  }
  return next;
}

Label ExpressionCompiler::OpenProbeLoops(const Choice& choice, Environment& environment,
                                         Label done) {
  for (const int local : choice.with) {
    const auto list = [&] { return assembler_.Temp(); };
    const LoopStorage storage{assembler_.Temp(), list};
    Conditions none;
    const std::optional<Nearness> near =
        local == choice.with.back()
            ? FindNearness(ConditionsOf(choice.when), local, {}, {}, environment, unit_)
            : std::nullopt;
    environment.locals[local] = {storage.variable};
    done = near ? OpenNear(*near, environment.TypeOf(local), storage, environment, done)
                : OpenLoop(local, storage, none, {}, environment, done);
  }
  return done;
}

void ExpressionCompiler::ForEachBinding(std::span<const Loop> loops, Environment& environment,
                                        absl::FunctionRef<void()> emit) {
  const Assembler::TempScope temps(assembler_);
  const Label done = assembler_.NewLabel();
  const Label next = OpenLoops(loops, environment, done);
  emit();
  if (next != done) assembler_.Jump(next);
  assembler_.Bind(done);
}

void ExpressionCompiler::AddToRow(std::span<const Operand> words) {
  const std::span<Operand> table = assembler_.NewTable<Operand>(words.size());
  std::copy(words.begin(), words.end(), table.begin());
  auto& add = assembler_.Emit<op::AddToRow>();
  add.words = table.data();
  add.count = static_cast<int>(table.size());
}

void ExpressionCompiler::RankRow(Operand score, Type type) {
  auto& rank = assembler_.Emit<op::RankRow>();
  rank.score = score;
  rank.is_float = type.is_float();
}

Label ExpressionCompiler::OpenRanked(Operand list, Operand row, int width, Label done) {
  auto& ranked = assembler_.Emit<op::ListRanked>();
  ranked.list = list;
  ranked.width = width;
  return OpenRows(list, row, width, done);
}

Label ExpressionCompiler::OpenScored(Operand list, Operand row, int width,
                                     std::optional<std::int64_t> limit, Label done) {
  auto& scored = assembler_.Emit<op::ListScored>();
  scored.list = list;
  scored.width = width;
  const Label next = assembler_.Here();
  const Label body = assembler_.NewLabel();
  auto& take = assembler_.EmitBranch<op::NextScored>(body, done);
  take.list = list;
  take.to = row;
  take.limit = limit.value_or(std::numeric_limits<std::int64_t>::max());
  take.width = width;
  assembler_.Bind(body);
  return next;
}

Label ExpressionCompiler::OpenRows(Operand list, Operand row, int width, Label done) {
  const Label next = assembler_.Here();
  const Label body = assembler_.NewLabel();
  auto& take = assembler_.EmitBranch<op::NextRow>(body, done);
  take.list = list;
  take.to = row;
  take.width = width;
  assembler_.Bind(body);
  return next;
}

}  // namespace htn
