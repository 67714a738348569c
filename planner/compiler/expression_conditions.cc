#include <utility>

#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/ranges.h"
#include "planner/program/ops_arithmetic.h"

namespace htn {

Conditions ConditionsOf(std::span<const Expression> items) {
  Conditions conditions;
  for (const Expression& item : items) conditions.push_back(&item);
  return conditions;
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
    BranchOnGenerator(condition, environment, yes, no);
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
  const Op op = condition.op;
  const Type type = condition.operands[0].type;
  Operand a = Evaluate(condition.operands[0], environment);
  Operand b = Evaluate(condition.operands[1], environment);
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
  const Label next = OpenLoops(condition.loops, environment, done, is_all ? nullptr : &item);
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
