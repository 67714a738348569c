// Finds out whether a loop's conditions hold only for objects near some point, so that a spatial
// index can list the ones to test.
//
// Leaving the others out must not leave out an evaluation error. So all that is tested up to the
// bound must be unable to fail, given that the positions are modest and that the `trials` pass.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/compiler/unit.h"

namespace htn {

struct Nearness {
  // Something that does not depend on the loop. It must have a value, and not be null.
  struct Trial {
    Expression value;
    bool must_be_modest = false;
  };

  int variable = 0;  // The table of positions.
  Expression centre;
  Expression radius;
  bool is_squared = false;
  std::vector<Trial> trials;
};

// `conditions` are tested in order, for each value of `local`. `unbound` are the locals of loops
// within that one. The conditions may use `lets`, which are bound for each value too.
std::optional<Nearness> FindNearness(std::span<const Expression* const> conditions, int local,
                                     std::span<const int> unbound, std::span<const Let> lets,
                                     const Environment& environment, const Unit& unit);

// For making up such conditions.
Expression MakeExpression(Op op, Type type, std::vector<Expression> operands);
Expression MakeFloat(double value);
// A float that is at `value`, as one more local of the environment.
Expression MakeLocal(Operand value, Environment& environment);

}  // namespace htn
