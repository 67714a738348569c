// What each step of each method may make true, through any depth of tasks.
#pragma once

#include <cstdint>
#include <span>

#include "planner/any/model.h"

namespace htn::any {

// Fills `Method::changes`. Returns false if that would take too long.
bool FindChanges(Model& model);

// The method's changes of one `Literal::kind`.
std::span<const Change> ChangesOf(const Method& method, int kind);

// Whether a change may concern the atom with these arguments.
inline bool MayConcern(const Sorts& sorts, const Change& change, const Sort* frame,
                       const Sort* arguments) {
  for (const Term& term : change.literal.terms) {
    const Sort sort = sorts.Meet(term.sort, *arguments++);
    if (sort == kNothing) return false;
    if (term.is_variable() && sorts.Meet(frame[term.variable], sort) == kNothing) return false;
  }
  for (const Term& guard : change.guards) {
    if (!sorts.Contains(frame[guard.variable], guard.sort)) return false;
  }
  return true;
}

// A term over a task's parameters, in the terms of a step that calls it.
inline Term AtCall(Term term, const Step& call) {
  return term.is_variable() ? call.arguments[term.variable] : term;
}

// A term of a method, over its task's parameters. Any other variable becomes its sort.
Term AtHead(Term term, const Method& method);

}  // namespace htn::any
