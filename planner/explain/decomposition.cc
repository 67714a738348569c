#include "planner/explain/decomposition.h"

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "planner/explain/trace.h"
#include "planner/model/lists.h"
#include "planner/model/spelling.h"

namespace htn {

Explanation DescribeDecomposition(const Domain& domain, const Objects& objects,
                                  Words decomposition) {
  Explanation explanation;
  std::set<std::pair<Word, Word>> methods;
  std::vector<Word> children_left;  // Of each task that is open.
  const auto add = [&](int below, Attempt::Subject subject, const auto& text, Location location) {
    const int depth = 2 * static_cast<int>(children_left.size()) + below;
    if (depth > Trace::kMaxShownDepth || explanation.attempts.size() >= Trace::kMaxShown) {
      ++explanation.omitted;
    } else {
      explanation.attempts.push_back({.depth = depth,
                                      .subject = subject,
                                      .text = text(),
                                      .location = SpellLocation(domain, location)});
    }
  };
  while (!decomposition.empty()) {
    while (!children_left.empty() && children_left.back()-- == 0) children_left.pop_back();
    const Words call = TakeCall(domain, decomposition);
    const bool is_action = domain.is_action(call[0]);
    add(
        0, is_action ? Attempt::Subject::kAction : Attempt::Subject::kTask,
        [&] { return SpellCall(domain, objects, call.data()); }, domain.callee(call[0]).location);
    if (is_action) continue;
    const Method& method = domain.task(call[0]).methods[decomposition[0]];
    add(
        1, Attempt::Subject::kMethod, [&] { return method.name; }, method.location);
    methods.emplace(call[0], decomposition[0]);
    children_left.push_back(decomposition[1]);
    decomposition = decomposition.subspan(2);
  }
  for (const auto& [callee, method] : methods) {
    const Task& task = domain.task(callee);
    explanation.chosen_methods.push_back(task.name + "." + task.methods[method].name);
  }
  return explanation;
}

}  // namespace htn
