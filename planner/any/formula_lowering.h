// Expressions to the terms, formulas and effects of one method.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/any/model.h"

namespace htn::any {

// What each local of a definition stands for.
struct Naming {
  explicit Naming(const Definition& of) : definition(of), terms(of.locals.size()) {}

  const Definition& definition;
  std::vector<Term> terms;
};

class FormulaLowering {
 public:
  FormulaLowering(const Domain& domain, const Sorts& sorts) : domain_(domain), sorts_(sorts) {}

  // False once anything could not be expressed. Results are then meaningless.
  bool ok() const { return ok_; }
  void Require(bool condition) { ok_ &= condition; }
  // Counts toward the model's size, which inlining could otherwise make quadratic.
  void Grow(std::size_t items);

  // Starts a method. It is impossible once a variable or a constant is narrowed to nothing.
  void Begin(std::vector<Sort>& frame);
  bool is_possible() const { return possible_; }
  void EndStep() { turns_ = 0; }

  Sort SortOf(Type type);
  Term NewVariable(Type type);
  void Narrow(Term term, Sort sort);

  Term LowerTerm(const Expression& expression, const Naming& naming);
  // Adds to the step's literals, formulas and `must_bind`, or narrows a variable.
  void AddCondition(const Expression& condition, Naming& naming, Step& step);
  void AddEffects(const Action& action, Naming& naming, Step& step);

  // Whether a variable is a table of bools that start false.
  static bool IsPredicate(const Variable& variable);

 private:
  void AddTurns(double turns);
  Formula LowerFormula(const Expression& expression, Naming& naming, bool negated, double repeats);
  Literal LowerAtom(const Expression& expression, const Naming& naming);
  double LowerLoops(std::span<const Loop> loops, Naming& naming, bool negated, double repeats,
                    std::vector<int>& variables, std::vector<Formula>& filters);
  void AddConjunct(Formula formula, int first_inner, Step& step);

  const Domain& domain_;
  const Sorts& sorts_;
  std::vector<Sort>* frame_ = nullptr;
  std::size_t size_ = 0;
  double turns_ = 0;  // That the step under way takes at most.
  bool ok_ = true;
  bool possible_ = true;
};

}  // namespace htn::any
