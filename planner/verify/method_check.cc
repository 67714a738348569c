#include "planner/verify/method_check.h"

#include <algorithm>
#include <numeric>

#include "absl/container/flat_hash_map.h"

namespace htn::hddl {
namespace {

// Gives the owner's locals new numbers in a check, in the order met.
class Renumbering {
 public:
  Renumbering(const Definition& owner, Task& check) : owner_(owner), check_(check) {}

  int Of(int local) {
    const auto [found, added] = numbers_.try_emplace(local, check_.locals.size());
    if (added) check_.locals.push_back(owner_.locals[local]);
    return found->second;
  }

  void Apply(Expression& expression) {
    if (expression.op == Op::kLocal) expression.index = Of(expression.index);
    for (Loop& loop : expression.loops) {
      if (loop.local) loop.local = Of(*loop.local);
      if (loop.filter) Apply(*loop.filter);
    }
    for (Expression& operand : expression.operands) Apply(operand);
  }

 private:
  const Definition& owner_;
  Task& check_;
  absl::flat_hash_map<int, int> numbers_;
};

}  // namespace

std::vector<int> GivenLocals(const Definition& owner, const Method& method) {
  std::vector<int> given(owner.parameter_count);
  std::iota(given.begin(), given.end(), 0);
  for (const Subtask& subtask : method.subtasks) {
    for (const Expression& argument : subtask.arguments) {
      if (argument.op == Op::kLocal) given.push_back(argument.index);
    }
  }
  std::ranges::sort(given);
  given.erase(std::unique(given.begin(), given.end()), given.end());
  return given;
}

Task MakeCheck(const Definition& owner, const Method& method, std::span<const int> given) {
  Task check;
  check.name = owner.name;
  check.parameter_count = static_cast<int>(given.size());
  Renumbering renumbering(owner, check);
  for (const int local : given) renumbering.Of(local);
  Choice choice{.when = method.choice.when};
  for (const int local : method.choice.with) {
    const int number = renumbering.Of(local);
    if (number >= check.parameter_count) choice.with.push_back(number);
  }
  for (Expression& condition : choice.when) renumbering.Apply(condition);
  check.methods.push_back(
      {.name = method.name, .choice = std::move(choice), .location = method.location});
  return check;
}

}  // namespace htn::hddl
