// One request in relational form: predicates over objects, and methods as lists of steps with
// their actions written out in place. `Lower` builds it, and `LookAhead` adds what can be inferred.
//
// A *frame* holds one `Sort` for each variable of a method. A variable starts as its type, and is
// narrowed to a value as late as possible.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/any/sorts.h"

namespace htn::any {

struct Term {
  static constexpr int kNoVariable = -1;

  bool is_variable() const { return variable != kNoVariable; }
  Sort In(const Sort* frame) const { return is_variable() ? frame[variable] : sort; }
  friend bool operator==(const Term&, const Term&) = default;

  int variable = kNoVariable;
  Sort sort = kAnything;  // Without a variable: a constant, or "some member of this type".
  bool binds = true;      // Whether matching it gives its variable a value.
};

using Terms = absl::InlinedVector<Term, 3>;

inline bool IsGround(const Terms& terms, const Sort* frame) {
  return std::all_of(terms.begin(), terms.end(),
                     [&](const Term& term) { return IsValue(term.In(frame)); });
}

inline void ValuesOf(const Terms& terms, const Sort* frame, std::vector<Sort>& values) {
  values.clear();
  for (const Term& term : terms) values.push_back(term.In(frame));
}

// Narrows `frame` so that the terms are within `values`. Returns false if they cannot be.
inline bool Unify(const Sorts& sorts, const Terms& terms, const Sort* values, Sort* frame) {
  for (const Term& term : terms) {
    const Sort sort = sorts.Meet(term.In(frame), *values++);
    if (sort == kNothing) return false;
    if (term.is_variable()) frame[term.variable] = sort;
  }
  return true;
}

struct Literal {
  int kind() const { return 2 * predicate + (positive ? 1 : 0); }
  friend bool operator==(const Literal&, const Literal&) = default;

  int predicate = 0;  // A position in `Domain::variables`.
  bool positive = true;
  Terms terms;
};

// A condition that is not a literal. It is tested once all its free variables have values.
struct Formula {
  enum class Form : std::uint8_t { kAtom, kEqual, kIsA, kAll, kSome };

  Form form = Form::kAll;
  bool negated = false;
  Literal atom;  // `kEqual` uses two terms. `kIsA` uses one, and then one for the type.
  std::vector<int> variables;  // `kAll` and `kSome` range over these, and over `parts`.
  std::vector<Formula> parts;
};

struct Effect {
  Literal literal;
  std::vector<int> variables;  // It happens for each of their bindings
  Formula condition;           // for which this held before the action.
};

// Something that a step may make true.
struct Change {
  Literal literal;  // A term's sort counts even if it has a variable.
  // It happens only if these variables have these values.
  absl::InlinedVector<Term, 2> guards;
  int step = 0;
  bool is_sure = false;  // An action's effect, without a condition.
};

struct Step {
  enum class Kind : std::uint8_t { kAction, kTask, kFinish };

  std::span<const Literal> conditions() const { return {literals.data(), condition_count}; }

  Kind kind = Kind::kFinish;
  int method = 0;
  int callee = 0;  // As in `Domain`.
  Terms arguments;
  bool is_tail = false;  // A task, after which the method does nothing.

  // The conditions of an action, and in a first step those of the method. Then *hints*: what this
  // step or a later one needs, and nothing in between can bring about.
  std::vector<Literal> literals;
  std::size_t condition_count = 0;
  std::vector<Formula> formulas;
  std::vector<int> must_bind;   // Variables that need a value to take the step.
  std::vector<Effect> effects;  // Later ones win.

  std::vector<Literal> promises;  // Of a task: what later steps need it to leave true.
  std::vector<int> live;          // Variables that differ between frames, and matter from here on.
  std::int64_t rest = 0;          // The fewest steps that can finish the method from here.
};

struct Method {
  int task = 0;      // A callee number.
  int position = 0;  // Among the task's methods in the `Domain`.
  Terms head;
  std::vector<Sort> frame;
  int first_step = 0;
  int last_step = 0;            // The one that finishes it.
  std::vector<Change> changes;  // By kind of literal, and then from the last step to the first.
};

struct Model {
  static constexpr int kRoot = 0;  // The method that stands for the request.

  const Method& MethodAt(int step) const { return methods[steps[step].method]; }

  Sorts sorts;
  std::vector<Method> methods;
  std::vector<Step> steps;
  std::vector<std::vector<int>> methods_of;  // By callee number.
  std::vector<Literal> goal;                 // Without variables, and sorted.
  std::vector<bool> is_static;               // By predicate: no step changes it.
};

}  // namespace htn::any
