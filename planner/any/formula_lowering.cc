#include "planner/any/formula_lowering.h"

#include <algorithm>
#include <utility>

#include "planner/model/walk.h"

namespace htn::any {
namespace {

using Form = Formula::Form;

constexpr std::size_t kMaxSize = 2'000'000;
// A step's formulas and effects are worked out in one go, between two looks at the budget. So their
// loops must be short, all of them together. Each turn of an effect may also add an atom.
constexpr double kMaxTurns = 4'000'000;
constexpr double kTurnsPerEffect = 8;

// Variables from `first_inner` on are quantified inside it.
void AddFreeVariables(const Formula& formula, int first_inner, std::vector<int>& variables) {
  for (const Term& term : formula.atom.terms) {
    if (term.is_variable() && term.variable < first_inner) variables.push_back(term.variable);
  }
  for (const Formula& part : formula.parts) AddFreeVariables(part, first_inner, variables);
}

bool Reads(const Formula& formula, int predicate) {
  return (formula.form == Form::kAtom && formula.atom.predicate == predicate) ||
         std::any_of(formula.parts.begin(), formula.parts.end(),
                     [&](const Formula& part) { return Reads(part, predicate); });
}

}  // namespace

bool FormulaLowering::IsPredicate(const Variable& variable) {
  return variable.type.kind == Kind::kBool && variable.scope != Scope::kSensed &&
         (variable.keys.empty() || variable.initial[0] == 0);
}

void FormulaLowering::Grow(std::size_t items) { Require((size_ += items) <= kMaxSize); }

void FormulaLowering::AddTurns(double turns) { Require((turns_ += turns) <= kMaxTurns); }

void FormulaLowering::Begin(std::vector<Sort>& frame) {
  frame_ = &frame;
  possible_ = true;
}

Sort FormulaLowering::SortOf(Type type) {
  Require(type.kind == Kind::kEnum || type.kind == Kind::kObject);
  return ok_ ? sorts_.Of(type) : kNothing;
}

Term FormulaLowering::NewVariable(Type type) {
  frame_->push_back(SortOf(type));
  return {.variable = static_cast<int>(frame_->size()) - 1};
}

void FormulaLowering::Narrow(Term term, Sort sort) {
  sort = sorts_.Meet(term.In(frame_->data()), sort);
  possible_ &= sort != kNothing;
  if (term.is_variable()) (*frame_)[term.variable] = sort;
}

Term FormulaLowering::LowerTerm(const Expression& expression, const Naming& naming) {
  if (expression.op == Op::kLocal) return naming.terms[expression.index];
  if (expression.op == Op::kObject) {
    return {.sort = sorts_.Constant(expression.index, expression.value)};
  }
  Require(expression.op == Op::kConstant &&
          (expression.type.kind == Kind::kEnum ||
           (expression.type.kind == Kind::kObject && expression.value != kNull)));
  return {.sort = ok_ ? sorts_.ValueOf(expression.type, expression.value) : kNothing};
}

Literal FormulaLowering::LowerAtom(const Expression& expression, const Naming& naming) {
  Require(IsPredicate(domain_.variables[expression.index]));
  Literal literal{.predicate = expression.index};
  for (const Expression& key : expression.operands) literal.terms.push_back(LowerTerm(key, naming));
  return literal;
}

// Returns how often the loops' body runs.
double FormulaLowering::LowerLoops(std::span<const Loop> loops, Naming& naming, bool negated,
                                   double repeats, std::vector<int>& variables,
                                   std::vector<Formula>& filters) {
  for (const Loop& loop : loops) {
    if (!loop.local) continue;
    naming.terms[*loop.local] = NewVariable(naming.definition.locals[*loop.local].type);
    variables.push_back(naming.terms[*loop.local].variable);
    repeats *= sorts_.RangeOf(frame_->back()).size();
  }
  for (const Loop& loop : loops) {
    if (loop.filter) filters.push_back(LowerFormula(*loop.filter, naming, negated, repeats));
  }
  return repeats;
}

Formula FormulaLowering::LowerFormula(const Expression& expression, Naming& naming, bool negated,
                                      double repeats) {
  Grow(1);
  AddTurns(repeats);
  if (!ok_) return {};
  const std::vector<Expression>& operands = expression.operands;
  const auto connective = [&](bool is_all) { return is_all != negated ? Form::kAll : Form::kSome; };
  switch (expression.op) {
    case Op::kNot:
      return LowerFormula(operands[0], naming, !negated, repeats);
    case Op::kConstant:
      return {.form = connective(expression.value != 0)};
    case Op::kVariable:
      return {Form::kAtom, negated, LowerAtom(expression, naming)};
    case Op::kEqual:
    case Op::kNotEqual:
      return {Form::kEqual,
              negated == (expression.op == Op::kEqual),
              {.terms = {LowerTerm(operands[0], naming), LowerTerm(operands[1], naming)}}};
    case Op::kIsA:
      return {Form::kIsA,
              negated,
              {.terms = {LowerTerm(operands[0], naming),
                         {.sort = SortOf({Kind::kObject, expression.index})}}}};
    case Op::kDerived: {
      const Derived& derived = domain_.derived[expression.index];
      Naming inner(derived);
      Grow(inner.terms.size());
      for (std::size_t i = 0; i < operands.size(); ++i) {
        inner.terms[i] = LowerTerm(operands[i], naming);
      }
      return LowerFormula(derived.value, inner, negated, repeats);
    }
    case Op::kAnd:
    case Op::kOr: {
      std::vector<Formula> parts;
      parts.reserve(operands.size());
      for (const Expression& operand : operands) {
        parts.push_back(LowerFormula(operand, naming, negated, repeats));
      }
      return {.form = connective(expression.op == Op::kAnd), .parts = std::move(parts)};
    }
    case Op::kAllOf:
    case Op::kAnyOf: {
      // "For all, if f then p" is "for all, not f or p". "For some" takes "f and p".
      const bool is_all = expression.op == Op::kAllOf;
      std::vector<int> variables;
      std::vector<Formula> parts;
      repeats = LowerLoops(expression.loops, naming, is_all != negated, repeats, variables, parts);
      parts.push_back(LowerFormula(operands[0], naming, negated, repeats));
      if (parts.size() > 1) {
        std::vector<Formula> body = std::exchange(parts, std::vector<Formula>(1));
        parts[0].form = connective(!is_all);
        parts[0].parts = std::move(body);
      }
      return {
          .form = connective(is_all), .variables = std::move(variables), .parts = std::move(parts)};
    }
    default:
      Require(false);
      return {};
  }
}

void FormulaLowering::AddCondition(const Expression& condition, Naming& naming, Step& step) {
  const auto first_inner = static_cast<int>(frame_->size());
  Formula formula = LowerFormula(condition, naming, false, 1);
  if (ok_) AddConjunct(std::move(formula), first_inner, step);
}

void FormulaLowering::AddConjunct(Formula formula, int first_inner, Step& step) {
  const Terms& terms = formula.atom.terms;
  if (formula.form == Form::kEqual && !formula.negated && terms[0] == terms[1]) return;
  if (formula.form == Form::kAll && formula.variables.empty()) {
    for (Formula& part : formula.parts) AddConjunct(std::move(part), first_inner, step);
  } else if (formula.form == Form::kAtom) {
    if (formula.negated) AddFreeVariables(formula, first_inner, step.must_bind);
    formula.atom.positive = !formula.negated;
    if (std::find(step.literals.begin(), step.literals.end(), formula.atom) ==
        step.literals.end()) {
      Grow(step.literals.size() / 16);
      step.literals.push_back(std::move(formula.atom));
    }
  } else if (terms.size() == 2 && !formula.negated &&
             !(terms[0].is_variable() && terms[1].is_variable())) {
    const bool first = terms[0].is_variable() || formula.form == Form::kIsA;
    Narrow(terms[first ? 0 : 1], terms[first ? 1 : 0].sort);
  } else {
    AddFreeVariables(formula, first_inner, step.must_bind);
    step.formulas.push_back(std::move(formula));
  }
}

void FormulaLowering::AddEffects(const Action& action, Naming& naming, Step& step) {
  ForEachAssignment(action, [&](const Assignment& assignment) {
    Require(assignment.mode == Assignment::Mode::kSet && assignment.value.op == Op::kConstant);
    if (!ok_) return;
    Effect effect;
    AddTurns(kTurnsPerEffect * LowerLoops(assignment.loops, naming, false, 1, effect.variables,
                                          effect.condition.parts));
    effect.literal = LowerAtom(assignment.target, naming);
    effect.literal.positive = assignment.value.value != 0;
    // Here every condition is tested before the action, which must then make no difference.
    const bool in_turn = !action.simultaneous && !effect.condition.parts.empty();
    Grow(in_turn ? step.effects.size() + 1 : 1);
    for (std::size_t i = 0; in_turn && i < step.effects.size(); ++i) {
      Require(!Reads(effect.condition, step.effects[i].literal.predicate));
    }
    step.effects.push_back(std::move(effect));
  });
}

}  // namespace htn::any
