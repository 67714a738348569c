#include <utility>

#include "planner/compiler/expression_compiler.h"
#include "planner/compiler/ranges.h"
#include "planner/machine/ops_arithmetic.h"
#include "planner/machine/ops_binding.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

// Emits the `Math` instruction for `op`, which is one of `kOps`.
template <template <Op> class Math, Op... kOps>
Target EmitMath(Assembler& assembler, Op op, Operand to, Operand a, Operand b) {
  Target emitted = nullptr;
  const auto fill = [&](auto& math) {
    math.to = to;
    math.a = a;
    math.b = b;
    emitted = &math;
  };
  ((op == kOps ? fill(assembler.Emit<Math<kOps>>()) : void()), ...);
  return emitted;
}

}  // namespace

ExpressionCompiler::ExpressionCompiler(Unit& unit)
    : unit_(unit),
      assembler_(unit.assembler),
      on_missing_(unit.needs_facts),
      misses_(unit.assembler.Temp()) {}

Operand ExpressionCompiler::Evaluate(const Expression& expression, Environment& environment) {
  const Operand value = Compute(expression, environment, assembler_.Temp());
  Note(expression, value);
  return value;
}

void ExpressionCompiler::EvaluateInto(Operand to, const Expression& expression,
                                      Environment& environment) {
  const Assembler::TempScope temps(assembler_);
  const Operand value = Compute(expression, environment, to);
  if (value != to) assembler_.Copy(to, value, expression.type.width());
  Note(expression, to);
}

Operand ExpressionCompiler::EvaluateArgument(const Expression& expression,
                                             Environment& environment) {
  const Operand value = Evaluate(expression, environment);
  if (MayBeNull(expression, environment)) RequireSome(value, Halt::kNullArgument, expression);
  return value;
}

void ExpressionCompiler::BindLet(const Let& let, Operand to, Environment& environment) {
  EvaluateInto(to, let.value, environment);
  environment.locals[let.local] = {to, MayBeNull(let.value, environment)};
}

// Returns where the value is, which is `to` unless it already has a place.
Operand ExpressionCompiler::Compute(const Expression& expression, Environment& environment,
                                    Operand to) {
  if (const std::optional<Word> constant = AsConstant(expression, environment, unit_)) {
    return assembler_.Constant(*constant);
  }
  if (expression.op == Op::kLocal) return environment.locals[expression.index].operand;
  if (expression.op == Op::kComponent) {
    return Evaluate(expression.operands[0], environment) + expression.index;
  }
  const Assembler::TempScope temps(assembler_);
  if (ComputeShared(expression, environment, to)) return to;
  if (expression.op == Op::kVariable) {
    const Entry entry = Locate(expression, environment);
    ObserveRead(entry);
    return Load(entry, to);
  }
  if (expression.op == Op::kDerived) {
    Environment inner = BindDerived(expression, environment);
    const bool was_noting = std::exchange(noting_, false);
    EvaluateInto(to, unit_.domain.derived[expression.index].value, inner);
    noting_ = was_noting;
  } else if (expression.op == Op::kObject) {
    CalculateWord(Op::kAdd, false, to, Operand::Fixed(unit_.layout.before_first(expression.index)),
                  assembler_.Constant(expression.value + 1), expression);
  } else if (expression.op == Op::kIf) {
    ComputeIf(expression, environment, to);
  } else if (expression.op == Op::kRandom) {
    ComputeRandom(expression, environment, to);
  } else if (expression.type.kind == Kind::kBool) {
    const Label yes = assembler_.NewLabel();
    const Label done = assembler_.NewLabel();
    assembler_.Copy(to, assembler_.Constant(0));
    Branch(expression, environment, yes, done);
    assembler_.Bind(yes);
    assembler_.Copy(to, assembler_.Constant(1));
    assembler_.Bind(done);
  } else if (!expression.loops.empty()) {
    ComputeTotal(expression, environment, to);
  } else {
    ComputeOperation(expression, environment, to);
  }
  return to;
}

void ExpressionCompiler::ComputeOperation(const Expression& expression, Environment& environment,
                                          Operand to) {
  const std::vector<Expression>& operands = expression.operands;
  if (expression.op == Op::kVec3) {
    for (int i = 0; i < 3; ++i) EvaluateInto(to + i, operands[i], environment);
    return;
  }
  Operand a = Evaluate(operands[0], environment);
  if (operands.size() == 1) {
    return Calculate(expression.op, to, a, operands[0].type, a, operands[0].type, expression);
  }
  for (std::size_t i = 1; i < operands.size(); ++i, a = to) {
    const Assembler::TempScope temps(assembler_);
    const Operand b = Evaluate(operands[i], environment);
    Calculate(expression.op, to, a, operands[0].type, b, operands[i].type, expression);
  }
}

void ExpressionCompiler::ComputeIf(const Expression& expression, Environment& environment,
                                   Operand to) {
  const Label otherwise = assembler_.NewLabel();
  const Label done = assembler_.NewLabel();
  const Operand misses = assembler_.Temp();  // Before the condition, and after it.
  if (probing_) assembler_.Copy(misses, misses_);
  Require(expression.operands[0], environment, otherwise);
  if (probing_) assembler_.Copy(misses + 1, misses_);
  EvaluateInto(to, expression.operands[1], environment);
  probing_ ? IfEqual(misses, misses + 1, done, otherwise) : assembler_.Jump(done);
  assembler_.Bind(otherwise);
  EvaluateInto(to, expression.operands[2], environment);
  assembler_.Bind(done);
}

void ExpressionCompiler::ComputeTotal(const Expression& expression, Environment& environment,
                                      Operand to) {
  if (ComputeNearest(expression, environment, to)) return;
  const Operand started = GatherTotal(expression, environment, to, nullptr);
  if (expression.op != Op::kSumOf) RequireSome(started, Halt::kEmpty, expression);
}

// Returns where a word says whether a `min` or a `max` has had any item.
Operand ExpressionCompiler::GatherTotal(const Expression& expression, Environment& environment,
                                        Operand to, const Expression* needed) {
  const bool was_noting = std::exchange(noting_, false);
  const Type type = expression.type;
  const bool is_sum = expression.op == Op::kSumOf;
  const Operand started = assembler_.Temp();
  for (int i = 0; i < type.width(); ++i) assembler_.Copy(to + i, assembler_.Constant(0));
  if (!is_sum) assembler_.Copy(started, assembler_.Constant(0));

  const Label done = assembler_.NewLabel();
  const Label next = OpenLoops(expression.loops, environment, done, needed);
  const Operand item = Evaluate(expression.operands[0], environment);
  if (!is_sum) {
    const Label first = assembler_.NewLabel();
    const Label later = assembler_.NewLabel();
    IfEqual(started, assembler_.Constant(0), first, later);
    assembler_.Bind(first);
    assembler_.Copy(started, assembler_.Constant(1));
    assembler_.Copy(to, item);
    assembler_.Bind(later);
  }
  const Op op = is_sum ? Op::kAdd : expression.op == Op::kMinOf ? Op::kMin : Op::kMax;
  Calculate(op, to, to, type, item, type, expression);
  assembler_.Jump(next);
  assembler_.Bind(done);
  noting_ = was_noting;
  return started;
}

void ExpressionCompiler::ComputeRandom(const Expression& expression, Environment& environment,
                                       Operand to) {
  const Operand low = Evaluate(expression.operands[0], environment);
  const Operand high = Evaluate(expression.operands[1], environment);
  const Operand place = assembler_.Temp();
  auto& site = assembler_.Emit<op::DescendTo>();
  site.to = place;
  site.place = environment.place;
  site.position = kFirstRandomPosition + expression.index;
  for (const Expression& local : std::span(expression.operands).subspan(2)) {
    const Operand value = environment.locals[local.index].operand;
    if (local.type.kind == Kind::kEnum) {
      auto& descend = assembler_.Emit<op::DescendToMember>();
      descend.place = place;
      descend.member = value;
    } else {
      auto& descend = assembler_.Emit<op::DescendToObject>();
      descend.place = place;
      descend.object = value;
      descend.before_first = Operand::Fixed(unit_.layout.before_first(local.type.index));
    }
  }
  auto& random = assembler_.Emit<op::Random>();
  random.to = to;
  random.place = place;
  random.low = low;
  random.high = high;
  random.is_float = expression.type.is_float();
  AddMathSite(&random, to, expression);
}

void ExpressionCompiler::Calculate(Op op, Operand to, Operand a, Type a_type, Operand b,
                                   Type b_type, const Expression& source) {
  const int a_step = a_type.kind == Kind::kVec3;
  const int b_step = b_type.kind == Kind::kVec3;
  const int words = (a_step | b_step) != 0 && op != Op::kDistance ? 3 : 1;
  for (int i = 0; i < words; ++i) {
    CalculateWord(op, a_type.kind != Kind::kInt, to + i, a + i * a_step, b + i * b_step, source);
  }
}

void ExpressionCompiler::CalculateWord(Op op, bool is_float, Operand to, Operand a, Operand b,
                                       const Expression& source) {
  using enum Op;
  const Target math =
      is_float ? EmitMath<op::FloatMath, kAdd, kSubtract, kMultiply, kDivide, kFloorDivide, kModulo,
                          kPower, kNegate, kAbs, kMin, kMax, kFloor, kCeil, kSqrt, kExp, kLog,
                          kDistance>(assembler_, op, to, a, b)
               : EmitMath<op::IntMath, kAdd, kSubtract, kMultiply, kFloorDivide, kModulo, kNegate,
                          kAbs, kMin, kMax, kToFloat>(assembler_, op, to, a, b);
  AddMathSite(math, to, source);
}

// In a probe, an error gives zero.
void ExpressionCompiler::AddMathSite(Target math, Operand to, const Expression& source) {
  if (!probing_) return assembler_.AddSite(math, source.location, source.text);
  const Label done = assembler_.NewLabel();
  assembler_.Jump(done);
  assembler_.AddSite(math, source.location, source.text, assembler_.Here());
  assembler_.Copy(to, assembler_.Constant(0));
  assembler_.Bind(done);
}

Environment ExpressionCompiler::BindDerived(const Expression& call, Environment& environment) {
  Environment inner(unit_.domain.derived[call.index]);
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    inner.locals[i] = {EvaluateArgument(call.operands[i], environment)};
  }
  return inner;
}

void ExpressionCompiler::RequireFloat(Operand value, double low, double high, Halt error,
                                      const Expression& source) {
  const std::optional<Word> constant = assembler_.ValueOf(value);
  if (constant && ToFloat(*constant) >= low && ToFloat(*constant) <= high) return;
  auto& check = assembler_.Emit<op::RequireFloat>();
  check.value = value;
  check.low = low;
  check.high = high;
  check.error = error;
  assembler_.AddSite(&check, source.location, source.text);
}

void ExpressionCompiler::RequireSome(Operand value, Halt error, const Expression& source) {
  if (probing_) return;
  auto& check = assembler_.Emit<op::RequireSome>();
  check.value = value;
  check.error = error;
  assembler_.AddSite(&check, source.location, source.text);
}

bool ExpressionCompiler::MayBeNull(const Expression& expression,
                                   const Environment& environment) const {
  return expression.type.kind == Kind::kObject && !NamesObject(expression) &&
         (probing_ || expression.op != Op::kLocal || environment.locals[expression.index].nullable);
}

void ExpressionCompiler::Note(const Expression& expression, Operand value) {
  const bool is_named = expression.op == Op::kLocal || expression.op == Op::kVariable ||
                        expression.op == Op::kDerived;
  const bool is_opaque = expression.op == Op::kDistance || expression.op >= Op::kSumOf;
  if (!noting_ || !(is_named || is_opaque)) return;
  assembler_.Notify(Audience::kTracer, {Event::What::kNote, &expression, {value}, {}, generator_});
}

void ExpressionCompiler::SetProbe(bool reads_sensed, absl::FunctionRef<void()> emit) {
  on_missing_ = unit_.needs_facts;
  if (!reads_sensed) return;
  const Assembler::TempScope temps(assembler_);
  const Label after = assembler_.NewLabel();
  assembler_.Jump(after);
  on_missing_ = assembler_.Here();
  probing_ = true;
  emit();
  probing_ = false;
  assembler_.Jump(unit_.needs_facts);
  assembler_.Bind(after);
}

void ExpressionCompiler::ProbeNow(absl::FunctionRef<void(Label)> emit) {
  const Assembler::TempScope temps(assembler_);
  const Operand misses_before = assembler_.Temp();
  const Label probed = assembler_.NewLabel();
  const Label complete = assembler_.NewLabel();
  assembler_.Copy(misses_before, misses_);
  probing_ = true;
  emit(probed);
  probing_ = false;
  assembler_.Bind(probed);
  IfEqual(misses_before, misses_, complete, unit_.needs_facts);
  assembler_.Bind(complete);
}

}  // namespace htn
