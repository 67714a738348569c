#include "planner/hddl/likely_order.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace htn::hddl {
namespace {

std::size_t BitOf(int predicate, bool truth) { return 2 * (predicate % 256) + (truth ? 1 : 0); }

}  // namespace

LikelyOrder::LikelyOrder(const Domain& domain) : summaries_(domain.callee_count()) {
  std::vector<std::vector<int>> callers(summaries_.size());
  for (int callee = 0; callee < domain.callee_count(); ++callee) {
    Summary& summary = summaries_[callee];
    if (domain.is_action(callee)) {
      const Action& action = domain.actions[callee];
      for (const Expression& condition : action.when) AddNeeds(condition, true, summary.needs);
      for (const Assignment& effect : action.effects) {
        summary.makes.set(BitOf(effect.target.index, effect.value.value != 0));
        summary.undoes.set(BitOf(effect.target.index, effect.value.value == 0));
      }
      continue;
    }
    for (const Method& method : domain.task(callee).methods) {
      for (const Expression& condition : method.choice.when)
        AddNeeds(condition, true, summary.needs);
      for (const Subtask& subtask : method.subtasks) callers[subtask.callee].push_back(callee);
    }
  }
  std::vector<int> grown(summaries_.size());
  std::iota(grown.rbegin(), grown.rend(), 0);
  while (!grown.empty()) {
    const int callee = grown.back();
    grown.pop_back();
    const Summary inner = summaries_[callee];
    for (const int caller : callers[callee]) {
      Summary& outer = summaries_[caller];
      const Summary both{outer.needs | inner.needs, outer.makes | inner.makes,
                         outer.undoes | inner.undoes};
      if (std::exchange(outer, both) != both) grown.push_back(caller);
    }
  }
}

void LikelyOrder::AddNeeds(const Expression& condition, bool truth, Literals& needs) {
  if (condition.op == Op::kVariable) needs.set(BitOf(condition.index, truth));
  for (const Expression& operand : condition.operands)
    AddNeeds(operand, truth != (condition.op == Op::kNot), needs);
}

bool LikelyOrder::IsBetterBefore(const Subtask& first, const Subtask& second) const {
  const auto reasons = [](const Summary& earlier, const Summary& later) {
    return ((earlier.makes & later.needs).any() ? 1 : 0) +
           ((earlier.needs & later.undoes).any() ? 1 : 0);
  };
  const Summary& a = summaries_[first.callee];
  const Summary& b = summaries_[second.callee];
  return reasons(a, b) > reasons(b, a);
}

void LikelyOrder::Sort(std::vector<Subtask>& subtasks, PartialOrder& order) {
  const auto count = std::ssize(order);
  if (count == 0 || count * count > pairs_left_) return;
  pairs_left_ -= count * count;

  // For each subtask, how many of those still to be listed must, and how many should, precede it.
  std::vector<std::pair<std::int64_t, int>> waits(count);
  for (int i = 0; i < count; ++i) {
    waits[i].first = std::ssize(order[i]);
    for (const Subtask& other : subtasks)
      waits[i].second += IsBetterBefore(other, subtasks[i]) ? 1 : 0;
  }
  std::vector<int> places(count, -1);
  std::vector<Subtask> listed;
  PartialOrder listed_order;
  for (int place = 0; place < count; ++place) {
    const auto next = static_cast<int>(std::ranges::min_element(waits) - waits.begin());
    places[next] = place;
    waits[next].first = count;
    for (int i = 0; i < count; ++i) {
      if (places[i] >= 0) continue;
      waits[i].first -= std::ranges::binary_search(order[i], next) ? 1 : 0;
      waits[i].second -= IsBetterBefore(subtasks[next], subtasks[i]) ? 1 : 0;
    }
    listed.push_back(std::move(subtasks[next]));
    std::vector<int>& earlier = listed_order.emplace_back();
    for (const int position : order[next]) earlier.push_back(places[position]);
    std::ranges::sort(earlier);
  }
  subtasks = std::move(listed);
  order = std::move(listed_order);
}

}  // namespace htn::hddl
