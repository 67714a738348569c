// The parts of `ExpressionCompiler` that loop over the objects near a point.
#include <algorithm>
#include <limits>
#include <utility>

#include "planner/compiler/expression_compiler.h"
#include "planner/machine/ops_shared.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

constexpr std::int64_t kMostSparseTerms = 256;  // A larger derived value is not looked through.
constexpr double kEverywhere = std::numeric_limits<double>::infinity();

op::PositionsOperand PositionsOf(const Nearness& near, Type type, const Unit& unit) {
  return {.origin = unit.layout.variables[near.variable].slot,
          .before_first = unit.layout.before_first(type.index),
          .variable = near.variable,
          .type = type.index,
          .is_of_world = unit.domain.variables[near.variable].scope == Scope::kWorld,
          .is_written = unit.analysis.is_written[near.variable],
          .counts_on_index = unit.features.recorded || !unit.analysis.is_written[near.variable]};
}

bool ReadsSparse(const Expression& expression, const Unit& unit) {
  if (expression.op == Op::kDerived && unit.analysis.traits.Of(expression).size > kMostSparseTerms)
    return true;
  bool reads = expression.op == Op::kDerived
                   ? ReadsSparse(unit.domain.derived[expression.index].value, unit)
                   : expression.op == Op::kVariable &&
                         unit.layout.variables[expression.index].form == Storage::Form::kSparse;
  ForEachChild(expression, [&](const Expression& child) { reads |= ReadsSparse(child, unit); });
  return reads;
}

}  // namespace

// A sparse table or a radius among the conditions narrows the bindings better than rings would.
std::optional<ExpressionCompiler::Rings> ExpressionCompiler::OpenRings(const Choice& choice,
                                                                       const Conditions& conditions,
                                                                       Operand ring,
                                                                       Environment& environment,
                                                                       Label exhausted) {
  constexpr Type kBool{Kind::kBool};
  const int local = choice.with.front();
  if (std::ranges::any_of(conditions,
                          [&](const auto* item) { return ReadsSparse(*item, unit_); }) ||
      FindNearness(conditions, local, {}, choice.lets, environment, unit_))
    return std::nullopt;
  Expression needed = MakeExpression(Op::kAnd, kBool, {});
  for (const Let& let : choice.lets)  // No let of a far object may hide an error.
    needed.operands.push_back(MakeExpression(Op::kEqual, kBool, {let.value, let.value}));
  needed.operands.push_back(
      MakeExpression(Op::kGreaterEqual, kBool,
                     {*choice.score, MakeLocal(ring + op::SetRing::kFloor, environment)}));
  Conditions all = conditions;
  all.push_back(&needed);
  const std::optional<Nearness> near =
      FindNearness(all, local, {}, choice.lets, environment, unit_);
  if (!near) return std::nullopt;

  auto& guess = assembler_.Emit<op::GuessRadius>();
  guess.positions = PositionsOf(*near, environment.TypeOf(local), unit_);
  guess.to = ring;
  const Label begin = assembler_.NewLabel();
  assembler_.Jump(begin);
  const Label next = assembler_.Here();
  GrowRadius(ring, exhausted);
  assembler_.Bind(begin);
  assembler_.Emit<op::SetRing>().ring = ring;
  return Rings{std::move(needed), next};
}

void ExpressionCompiler::GrowRadius(Operand radius, Label was_last) {
  const Label is_not_last = assembler_.NewLabel();
  IfEqual(radius, assembler_.Constant(FromFloat(op::kLastRadius)), was_last, is_not_last);
  assembler_.Bind(is_not_last);
  assembler_.Emit<op::GrowRadius>().radius = radius;
}

// If a trial fails, every object is listed, and the conditions themselves raise any error.
Label ExpressionCompiler::OpenNear(const Nearness& near, Type type, LoopStorage storage,
                                   Environment& environment, Label done) {
  const Operand list = storage.list();
  const Assembler::TempScope temps(assembler_);
  const Label listed = assembler_.NewLabel();
  const Label list_all = assembler_.NewLabel();
  const auto emit_list = [&](Operand centre, Operand radius) {
    auto& query = assembler_.EmitBranch<op::ListNear>(listed, done);
    query.positions = PositionsOf(near, type, unit_);
    query.list = list;
    query.centre = centre;
    query.radius = radius;
    query.is_squared = near.is_squared;
    query.marks = unit_.features.recorded;
    query.type_variable = ReadSet::VariableOfType(unit_.domain, type.index);
  };
  const bool was_probing = std::exchange(probing_, false);
  const std::optional<Label> recovery = assembler_.SetRecovery(list_all);
  for (const Nearness::Trial& trial : near.trials) {
    const Assembler::TempScope trial_temps(assembler_);
    const Operand value = EvaluateArgument(trial.value, environment);
    if (!trial.must_be_modest) continue;
    const Label is_modest = assembler_.NewLabel();
    auto& test = assembler_.EmitBranch<op::IfModest>(is_modest, list_all);
    test.value = value;
    test.words = trial.value.type.width();
    assembler_.Bind(is_modest);
  }
  const Operand centre = Evaluate(near.centre, environment);
  emit_list(centre, Evaluate(near.radius, environment));
  assembler_.SetRecovery(recovery);
  probing_ = was_probing;

  assembler_.Bind(list_all);
  const Operand origin = assembler_.Temp();
  for (int axis = 0; axis < 3; ++axis) assembler_.Copy(origin + axis, assembler_.Constant(0));
  emit_list(origin, assembler_.Constant(FromFloat(kEverywhere)));
  assembler_.Bind(listed);
  return OpenRows(list, storage.variable, 1, done);
}

// For the least of some distances. It looks within a bound, and raises that until it is known that
// nothing beyond it can be less. Returns false if the total is of another kind.
bool ExpressionCompiler::ComputeNearest(const Expression& total, Environment& environment,
                                        Operand to) {
  const Loop& loop = total.loops.front();
  if (total.op != Op::kMinOf || total.loops.size() != 1 || !loop.local || !total.type.is_float() ||
      probing_)
    return false;
  const Operand bound = assembler_.Temp();
  const Expression is_within = MakeExpression(Op::kLessEqual, {Kind::kBool},
                                              {total.operands[0], MakeLocal(bound, environment)});
  Conditions conditions = ConditionsOf(loop);
  conditions.push_back(&is_within);
  const std::optional<Nearness> near =
      FindNearness(conditions, *loop.local, {}, {}, environment, unit_);
  if (!near || !UsesAny(near->radius, {&is_within.operands[1].index, 1})) return false;

  auto& guess = assembler_.Emit<op::GuessRadius>();
  guess.positions = PositionsOf(*near, environment.TypeOf(*loop.local), unit_);
  guess.to = bound;
  const Label again = assembler_.Here();
  const Operand started = GatherTotal(total, environment, to, &is_within);
  const Label found_none = assembler_.NewLabel();
  const Label found_some = assembler_.NewLabel();
  const Label widen = assembler_.NewLabel();
  const Label done = assembler_.NewLabel();
  IfEqual(started, assembler_.Constant(0), found_none, found_some);
  assembler_.Bind(found_some);
  Compare(Op::kLessEqual, total.type, to, bound, done, widen);
  assembler_.Bind(widen);
  assembler_.Copy(bound, to);
  assembler_.Jump(again);

  assembler_.Bind(found_none);
  GrowRadius(bound, done);
  assembler_.Jump(again);
  assembler_.Bind(done);
  RequireSome(started, Halt::kEmpty, total);
  return true;
}

}  // namespace htn
