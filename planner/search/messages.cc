#include "planner/search/messages.h"

#include "absl/strings/str_cat.h"
#include "planner/explain/trace_wording.h"
#include "planner/model/spelling.h"

namespace htn {
namespace {

const char* Complaint(Halt error) {
  switch (error) {
    case Halt::kOverflow:
      return "overflows: an int has 64 bits";
    case Halt::kDivisionByZero:
      return "divides by zero";
    case Halt::kEmpty:
      return "has no value, because it ranges over nothing";
    case Halt::kNullKey:
      return "is null, so it cannot be a table's key";
    case Halt::kNullArgument:
      return "is null, so it cannot be an argument";
    case Halt::kNegativeCost:
      return "is negative, so it cannot be a cost";
    case Halt::kBadChance:
      return "is outside 0..1, so it cannot be a chance";
    case Halt::kNegativeWeight:
      return "is negative, so it cannot be a weight";
    case Halt::kEmptyRange:
      return "has its lower end above its upper one";
    default:
      return "is not a finite number";
  }
}

}  // namespace

std::string ErrorMessage(const Domain& domain, const Machine& machine, const std::string& place) {
  const Code::Site& site = machine.code->sites.at(machine.next);
  return absl::StrCat(place.empty() ? SpellLocation(domain, site.location) : place, ": `",
                      Excerpt(site.text), "` ", Complaint(machine.halt));
}

std::string BudgetMessage(const Domain& domain, const Machine& machine, Descent::End end,
                          const Budget& budget) {
  switch (end) {
    case Descent::End::kOutOfSteps:
      return absl::StrCat("the search used its step budget of ", budget.steps,
                          "; raise it, or see in an explanation which tasks used it");
    case Descent::End::kOutOfMemory:
      return absl::StrCat("the search used its memory budget of ", budget.bytes,
                          " bytes; raise it, or see in an explanation which tasks used it");
    case Descent::End::kHalted:
      return absl::StrCat("`", domain.callee(machine.too_deep_callee).name,
                          "` reached the depth limit of ", budget.depth,
                          "; its recursion may never end, or else the depth budget is too low");
    default:
      return "the search ran out of time";
  }
}

}  // namespace htn
