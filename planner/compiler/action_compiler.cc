#include "planner/compiler/action_compiler.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "planner/compiler/walk.h"

namespace htn {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

}  // namespace

void ActionCompiler::Compile(int number, Environment& environment, Known& known,
                             const Event::Subject& subject) {
  const Action& action = unit_.domain.actions[number];
  const Assembler::TempScope temps(assembler_);
  Traits traits;
  ForEachExpression(action,
                    [&](const Expression& part) { traits += unit_.analysis.traits.Of(part); });
  expressions_.SetProbe(traits.reads_sensed, [&] { Probe(action, environment); });
  if (unit_.features.observed) assembler_.Notify(Audience::kTeam, {Event::What::kStep});

  for (const Expression& condition : action.when) {
    if (const std::optional<Range> range = AsRange(condition, environment, unit_)) {
      fuser_.Require(*range, known);
    } else {
      expressions_.RequireItem(condition, environment, unit_.backtrack, subject);
    }
  }
  for (const Let& let : action.lets) expressions_.BindLet(let, assembler_.Temp(), environment);
  Account(action, environment);
  ForEachAssignment(action, [&](const Assignment& part) { Assign(part, environment, known); });
  AddStep(number, environment);
}

void ActionCompiler::Probe(const Action& action, Environment environment) {
  for (const Expression& condition : action.when) {
    expressions_.Require(condition, environment, unit_.needs_facts);
  }
  for (const Let& let : action.lets) expressions_.BindLet(let, assembler_.Temp(), environment);
  for (const auto* amount : {&action.cost, &action.chance, &action.reward}) {
    if (*amount) expressions_.Evaluate(**amount, environment);
  }
  ForEachAssignment(action, [&](const Assignment& assignment) {
    const Assembler::TempScope temps(assembler_);
    const Label done = assembler_.NewLabel();
    const Label next = expressions_.OpenLoops(assignment.loops, environment, done);
    expressions_.Locate(assignment.target, environment);
    expressions_.Evaluate(assignment.value, environment);
    assembler_.Jump(next);
    assembler_.Bind(done);
  });
}

void ActionCompiler::Account(const Action& action, Environment& environment) {
  const Assembler::TempScope temps(assembler_);
  const auto evaluate = [&](const std::optional<Expression>& amount, double otherwise) {
    return amount ? expressions_.Evaluate(*amount, environment)
                  : assembler_.Constant(FromFloat(otherwise));
  };
  const Operand cost = evaluate(action.cost, 1);
  if (action.cost) expressions_.RequireFloat(cost, 0, kLargest, Halt::kNegativeCost, *action.cost);
  const Operand chance = evaluate(action.chance, 1);
  if (action.chance) expressions_.RequireFloat(chance, 0, 1, Halt::kBadChance, *action.chance);
  const Operand reward = evaluate(action.reward, 0);
  if (!unit_.features.valued) return;
  assembler_.Notify(Audience::kOptimizer, {Event::What::kAccount, {}, {cost, chance, reward}});
  if (const std::optional<Expression>& amount = action.cost ? action.cost : action.reward) {
    expressions_.RequireFloat(Operand::Fixed(unit_.layout.control(Control::kValue)), -kLargest,
                              kLargest, Halt::kTotalTooLarge, *amount);
  }
}

void ActionCompiler::Assign(const Assignment& assignment, Environment& environment, Known& known) {
  if (const std::optional<Affine> affine = AsAffine(assignment, environment, unit_)) {
    return fuser_.Update(assignment.target.index, *affine, &assignment.target, known);
  }
  known.Forget(assignment.target.index);
  const Assembler::TempScope temps(assembler_);
  const Label done = assembler_.NewLabel();
  const Label next = OpenBindings(assignment, environment, done);
  AssignOnce(assignment, environment);
  if (next != done) assembler_.Jump(next);
  assembler_.Bind(done);
}

// A filter must not see the assignment's own writes, so the bindings that pass are listed first.
Label ActionCompiler::OpenBindings(const Assignment& assignment, Environment& environment,
                                   Label done) {
  std::vector<int> locals;
  bool filtered = false;
  for (const Loop& loop : assignment.loops) {
    if (loop.local) locals.push_back(*loop.local);
    filtered |= loop.filter.has_value();
  }
  if (!filtered || locals.empty())
    return expressions_.OpenLoops(assignment.loops, environment, done);

  const Label listed = assembler_.NewLabel();
  const Label next = expressions_.OpenLoops(assignment.loops, environment, listed);
  const Operand row = unit_.frame.Take(static_cast<int>(locals.size()));
  std::vector<Operand> words;
  for (const int local : locals) {
    words.push_back(environment.locals[local].operand);
    environment.locals[local] = {row + static_cast<int>(words.size() - 1)};
  }
  expressions_.RankRow(assembler_.Constant(0), {Kind::kInt});
  expressions_.AddToRow(words);
  assembler_.Jump(next);
  assembler_.Bind(listed);
  return expressions_.OpenRanked(assembler_.Temp(), row, static_cast<int>(words.size()), {}, done);
}

void ActionCompiler::AssignOnce(const Assignment& assignment, Environment& environment) {
  const Expression& target = assignment.target;
  const ExpressionCompiler::Entry entry = expressions_.Locate(target, environment);
  Operand value = expressions_.Evaluate(assignment.value, environment);
  const Operand result = assembler_.Temp();
  if (assignment.mode != Assignment::Mode::kSet) {
    const Operand old = expressions_.Load(entry, result);
    expressions_.Calculate(OpOf(assignment.mode), result, old, target.type, value,
                           assignment.value.type, target);
    value = result;
  }
  if (unit_.domain.variables[target.index].type.kind == Kind::kProbability) {
    const Type type = target.type;
    const Operand zero = assembler_.Constant(FromFloat(0));
    const Operand one = assembler_.Constant(FromFloat(1));
    expressions_.Calculate(Op::kMax, result, value, type, zero, type, target);
    expressions_.Calculate(Op::kMin, result, result, type, one, type, target);
    value = result;
  }
  const bool commutes =
      target.type.kind == Kind::kInt &&
      (assignment.mode == Assignment::Mode::kAdd || assignment.mode == Assignment::Mode::kSubtract);
  expressions_.Observe(commutes ? Event::What::kAdd : Event::What::kWrite, entry);
  expressions_.Store(entry, value);
}

void ActionCompiler::AddStep(int number, const Environment& environment) {
  std::vector<Operand> words = {assembler_.Constant(number)};
  for (int i = 0; i < environment.definition->parameter_count; ++i) {
    for (int word = 0; word < environment.TypeOf(i).width(); ++word) {
      words.push_back(environment.locals[i].operand + word);
    }
  }
  if (std::all_of(words.begin(), words.end(),
                  [&](Operand word) { return assembler_.ValueOf(word).has_value(); })) {
    for (const Operand word : words) fuser_.AddToPlan(assembler_.ValueOf(word).value_or(0));
    return;
  }
  for (std::size_t first = 0; first < words.size(); first += Machine::kItemsPerStep) {
    WithConstant<Machine::kItemsPerStep>(words.size() - first, [&](auto count) {
      std::copy_n(&words[first], count(), assembler_.Emit<op::AddToPlan<count>>().words.begin());
    });
  }
}

}  // namespace htn
