#include "planner/compiler/footprint.h"

#include <algorithm>
#include <optional>

#include "planner/model/comparison.h"
#include "planner/model/walk.h"

namespace htn {
namespace {

using Use = Footprint::Use;

class ReadCollector {
 public:
  ReadCollector(const Domain& domain, std::vector<Use>& uses)
      : domain_(domain), uses_(uses), derived_seen_(domain.derived.size()) {}

  void Read(const Expression& expression) {
    if (ReadComparison(expression)) return;
    if (expression.op == Op::kVariable) uses_[expression.index].kind = Use::Kind::kExact;
    if (expression.op == Op::kDerived && !derived_seen_[expression.index]) {
      derived_seen_[expression.index] = true;
      Read(domain_.derived[expression.index].value);
    }
    ForEachChild(expression, [&](const Expression& child) { Read(child); });
  }

 private:
  bool ReadComparison(const Expression& expression) {
    const std::optional<Comparison> comparison = Comparison::Of(expression.op);
    if (!comparison) return false;
    const int side = expression.operands[0].op == Op::kVariable ? 0 : 1;
    const Expression& variable = expression.operands[side];
    const Expression& constant = expression.operands[1 - side];
    if (variable.op != Op::kVariable || !variable.operands.empty() ||
        constant.op != Op::kConstant) {
      return false;
    }
    Use& use = uses_[variable.index];
    use.kind = std::max(use.kind, Use::Kind::kCompared);
    use.is_float = variable.type.is_float();
    const Word bound = use.is_float ? OrderedBits(constant.value) : constant.value;
    const std::optional<Interval> passing =
        Interval::Of(side == 0 ? *comparison : comparison->Mirrored(), bound);
    if (passing && passing->low != Interval::kLeast) use.bounds.push_back(passing->low);
    if (passing && passing->high != Interval::kGreatest) use.bounds.push_back(passing->high + 1);
    return true;
  }

  const Domain& domain_;
  std::vector<Use>& uses_;
  std::vector<bool> derived_seen_;
};

// Marks `from` and all that it can reach.
void Spread(const Graph& calls, int from, std::vector<bool>& reached) {
  if (reached[from]) return;
  reached[from] = true;
  for (std::vector<int> open = {from}; !open.empty();) {
    const int callee = open.back();
    open.pop_back();
    for (const int called : calls[callee]) {
      if (!reached[called]) open.push_back(called);
      reached[called] = true;
    }
  }
}

}  // namespace

Footprint::Footprint(const Domain& domain, const Layout& layout, const Analysis& analysis,
                     int callee)
    : variables(domain.variables.size()) {
  std::vector<bool> reached(domain.callee_count());
  std::vector<bool> under_ancestor_rule(domain.callee_count());
  Spread(analysis.calls, callee, reached);
  ReadCollector reads(domain, variables);
  const auto read = [&](const Expression& expression) { reads.Read(expression); };

  for (int i = static_cast<int>(domain.actions.size()); i < domain.callee_count(); ++i) {
    if (!reached[i]) continue;
    ForEachExpression(domain.task(i), read);
    uses_seed |= domain.task(i).order == Task::Order::kWeight || analysis.callees[i].uses_random;
    if (analysis.callees[i].needs_ancestor_rule) Spread(analysis.calls, i, under_ancestor_rule);
  }
  for (int i = 0; i < static_cast<int>(domain.actions.size()); ++i) {
    if (!reached[i]) continue;
    ForEachExpression(domain.actions[i], read);
    uses_seed |= analysis.callees[i].uses_random;
    // Arithmetic can overflow, and the ancestor rule asks whether a write changed anything.
    ForEachAssignment(domain.actions[i], [&](const Assignment& assignment) {
      if (assignment.mode != Assignment::Mode::kSet || under_ancestor_rule[i]) {
        variables[assignment.target.index].kind = Use::Kind::kExact;
      }
    });
  }
  for (Use& use : variables) {
    std::sort(use.bounds.begin(), use.bounds.end());
    use.bounds.erase(std::unique(use.bounds.begin(), use.bounds.end()), use.bounds.end());
  }
  ListValues(domain, layout);
}

Footprint::Footprint(const Domain& domain, const Layout& layout)
    : variables(domain.variables.size(), {Use::Kind::kExact}), uses_seed(true) {
  ListValues(domain, layout);
}

void Footprint::ListValues(const Domain& domain, const Layout& layout) {
  for (int i = 0; i < static_cast<int>(variables.size()); ++i) {
    const Variable& variable = domain.variables[i];
    if (variables[i].kind == Use::Kind::kNone) continue;
    if (layout.variables[i].form != Storage::Form::kScalar) {
      uses_tables = true;
      continue;
    }
    for (int word = 0; word < variable.type.width(); ++word) {
      values.push_back({layout.variables[i].slot + word, i});
    }
  }
}

}  // namespace htn
