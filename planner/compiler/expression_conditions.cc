#include <utility>

#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/ranges.h"
#include "planner/machine/ops_arithmetic.h"

namespace htn {
namespace {

bool Holds(Op op, Type type, Word a, Word b) {
  if (op == Op::kEqual || op == Op::kNotEqual) return (a == b) == (op == Op::kEqual);
  if (op == Op::kGreater || op == Op::kLessEqual) std::swap(a, b);
  const bool less = type.is_float() ? ToFloat(a) < ToFloat(b) : a < b;
  return less == (op == Op::kLess || op == Op::kGreater);
}

// The result of comparing with `bound`, if every arm of `value` is a constant that gives the same.
std::optional<bool> Settle(const Expression& value, Op op, Word bound) {
  if (value.op == Op::kConstant) return Holds(op, value.type, value.value, bound);
  if (value.op != Op::kIf) return std::nullopt;
  const std::optional<bool> first = Settle(value.operands[1], op, bound);
  return first && first == Settle(value.operands[2], op, bound) ? first : std::nullopt;
}

}  // namespace

Conditions ConditionsOf(std::span<const Expression> items) {
  Conditions conditions;
  for (const Expression& item : items) conditions.push_back(&item);
  return conditions;
}

Conditions ConditionsOf(const Loop& loop) {
  if (!loop.filter) return {};
  return loop.filter->op == Op::kAnd ? ConditionsOf(loop.filter->operands)
                                     : Conditions{&*loop.filter};
}

void ExpressionCompiler::Branch(const Expression& condition, Environment& environment, Label yes,
                                Label no) {
  const Assembler::TempScope temps(assembler_);
  const std::vector<Expression>& operands = condition.operands;
  if (const std::optional<Range> range = AsRange(condition, environment, unit_)) {
    assembler_.EmitBranch<op::IfInRange>(yes, no).test = range->AsTest(unit_.layout);
  } else if (condition.op == Op::kNot) {
    Branch(operands[0], environment, no, yes);
  } else if (condition.op == Op::kAnd || condition.op == Op::kOr) {
    const bool is_and = condition.op == Op::kAnd;
    for (std::size_t i = 0; i + 1 < operands.size(); ++i) {
      Require(operands[i], environment, is_and ? no : yes, is_and);
    }
    Branch(operands.back(), environment, yes, no);
  } else if (condition.op >= Op::kEqual && condition.op <= Op::kGreaterEqual) {
    BranchOnComparison(condition, environment, yes, no);
  } else if (condition.op == Op::kAnyOf || condition.op == Op::kAllOf) {
    const Operand shared = assembler_.Temp();
    ComputeShared(condition, environment, shared)
        ? IfEqual(shared, assembler_.Constant(0), no, yes)
        : BranchOnGenerator(condition, environment, yes, no);
  } else if (condition.op == Op::kIsA) {
    const Operand object = Evaluate(operands[0], environment);
    const Layout& layout = unit_.layout;
    const Label not_before = assembler_.NewLabel();
    const Type number{Kind::kInt};
    Compare(Op::kGreater, number, object, Operand::Fixed(layout.before_first(condition.index)),
            not_before, no);
    assembler_.Bind(not_before);
    Compare(Op::kLessEqual, number, object, Operand::Fixed(layout.last(condition.index)), yes, no);
  } else if (condition.op == Op::kDerived && !noting_) {
    Environment inner = BindDerived(condition, environment);
    Branch(unit_.domain.derived[condition.index].value, inner, yes, no);
  } else if (condition.op == Op::kVariable && !noting_ && !probing_ &&
             unit_.layout.variables[condition.index].form == Storage::Form::kDense) {
    const Entry entry = Locate(condition, environment);
    ObserveRead(entry);
    const op::DenseEntry dense = Dense(entry);
    assembler_.EmitBranch<op::IfDense>(yes, no).entry = dense;
  } else {
    IfEqual(Evaluate(condition, environment), assembler_.Constant(0), no, yes);
  }
}

void ExpressionCompiler::Require(const Expression& condition, Environment& environment,
                                 Label otherwise, bool wanted) {
  const Assembler::TempScope temps(assembler_);
  const Label next = assembler_.NewLabel();
  const Label unwanted = assembler_.NewLabel();
  const Operand misses_before = assembler_.Temp();
  if (probing_) assembler_.Copy(misses_before, misses_);
  Branch(condition, environment, wanted ? next : unwanted, wanted ? unwanted : next);
  assembler_.Bind(unwanted);
  probing_ ? IfEqual(misses_before, misses_, otherwise, next) : assembler_.Jump(otherwise);
  assembler_.Bind(next);
}

void ExpressionCompiler::RequireItem(const Expression& condition, Environment& environment,
                                     Label otherwise, const Event::Subject& subject,
                                     const std::vector<Operand>& bound) {
  if (!unit_.features.traced) return Require(condition, environment, otherwise);
  const Label yes = assembler_.NewLabel();
  const Label no = assembler_.NewLabel();
  noting_ = true;
  Branch(condition, environment, yes, no);
  noting_ = false;
  assembler_.Bind(no);
  assembler_.Notify(Audience::kTracer, {Event::What::kReject, &condition, bound, subject});
  assembler_.Jump(otherwise);
  assembler_.Bind(yes);
  assembler_.Notify(Audience::kTracer, {Event::What::kPass});
}

void ExpressionCompiler::BranchOnComparison(const Expression& condition, Environment& environment,
                                            Label yes, Label no) {
  const Expression& left = condition.operands[0];
  const std::optional<Word> bound = AsConstant(condition.operands[1], environment, unit_);
  if (bound && !noting_ && !probing_) {
    return BranchOnLevel(left, environment, condition.op, *bound, yes, no);
  }
  const Operand a = Evaluate(left, environment);
  Compare(condition.op, left.type, a, Evaluate(condition.operands[1], environment), yes, no);
}

// Compares each arm of `a if c else b` with the bound on its own. Where the arms are constants, as
// levels of health or ammunition are, only the conditions are left.
void ExpressionCompiler::BranchOnLevel(const Expression& value, Environment& environment, Op op,
                                       Word bound, Label yes, Label no) {
  const Assembler::TempScope temps(assembler_);
  if (value.op == Op::kDerived) {
    Environment inner = BindDerived(value, environment);
    return BranchOnLevel(unit_.domain.derived[value.index].value, inner, op, bound, yes, no);
  }
  if (value.op != Op::kIf) {
    return Compare(op, value.type, Evaluate(value, environment), assembler_.Constant(bound), yes,
                   no);
  }
  if (const std::optional<bool> settled = Settle(value, op, bound);
      settled && !unit_.features.observed && !unit_.analysis.traits.Of(value).may_fail &&
      !environment.HasNullable()) {
    return assembler_.Jump(*settled ? yes : no);
  }
  const Label otherwise = assembler_.NewLabel();
  Require(value.operands[0], environment, otherwise);
  BranchOnLevel(value.operands[1], environment, op, bound, yes, no);
  assembler_.Bind(otherwise);
  BranchOnLevel(value.operands[2], environment, op, bound, yes, no);
}

void ExpressionCompiler::Compare(Op op, Type type, Operand a, Operand b, Label yes, Label no) {
  const std::optional<Word> a_value = assembler_.ValueOf(a);
  const std::optional<Word> b_value = assembler_.ValueOf(b);
  if (a_value && b_value) return assembler_.Jump(Holds(op, type, *a_value, *b_value) ? yes : no);
  if (op == Op::kNotEqual || op == Op::kLessEqual || op == Op::kGreaterEqual) std::swap(yes, no);
  if (op == Op::kEqual || op == Op::kNotEqual) {
    for (int i = 1; i < type.width(); ++i) {
      const Label same = assembler_.NewLabel();
      IfEqual(a + i, b + i, same, no);
      assembler_.Bind(same);
    }
    return IfEqual(a, b, yes, no);
  }
  if (op == Op::kGreater || op == Op::kLessEqual) std::swap(a, b);
  const auto fill = [&](auto& less) {
    less.a = a;
    less.b = b;
  };
  type.is_float() ? fill(assembler_.EmitBranch<op::IfLess<double>>(yes, no))
                  : fill(assembler_.EmitBranch<op::IfLess<Word>>(yes, no));
}

void ExpressionCompiler::BranchOnGenerator(const Expression& condition, Environment& environment,
                                           Label yes, Label no) {
  const bool is_all = condition.op == Op::kAllOf;
  const Expression& item = condition.operands[0];
  const Expression* const outer = generator_;
  if (outer == nullptr) generator_ = &condition;

  const Label done = assembler_.NewLabel();
  const Expression is_false = is_all && unit_.analysis.has_positions
                                  ? MakeExpression(Op::kNot, item.type, {item})
                                  : Expression();
  const Label next = OpenLoops(condition.loops, environment, done,
                               !is_all                        ? &item
                               : unit_.analysis.has_positions ? &is_false
                                                              : nullptr);
  Require(item, environment, is_all ? no : yes, is_all);
  assembler_.Jump(next);
  assembler_.Bind(done);
  if (noting_) assembler_.Notify(Audience::kTracer, {Event::What::kForget, generator_});
  assembler_.Jump(is_all ? yes : no);
  generator_ = outer;
}

void ExpressionCompiler::IfEqual(Operand a, Operand b, Label yes, Label no) {
  const std::optional<Word> a_value = assembler_.ValueOf(a);
  const std::optional<Word> b_value = assembler_.ValueOf(b);
  if (a_value && b_value) return assembler_.Jump(a_value == b_value ? yes : no);
  auto& equal = assembler_.EmitBranch<op::IfEqual>(yes, no);
  equal.a = a;
  equal.b = b;
}

}  // namespace htn
