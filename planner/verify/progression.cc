#include "planner/verify/progression.h"

#include <algorithm>

namespace htn::hddl {

Progression::Progression(const WrittenPlan& plan, std::span<const std::size_t> parts)
    : plan_(plan), parts_(plan.entries.size() + 1) {
  for (std::size_t part = 0; part <= root(); ++part) {
    for (const std::size_t child : plan.ChildrenOf(EntryOf(part))) parts_[child].parent = part;
  }
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    Extent& own = parts_[*part].extent;
    if (plan.entries[*part].method.empty()) own.first = own.last = static_cast<std::int64_t>(*part);
    Extent& outer = parts_[parts_[*part].parent].extent;
    outer = {std::min(outer.first, own.first), std::max(outer.last, own.last)};
  }
  MakeReady(root());
}

void Progression::MakeReady(std::size_t part) {
  parts_[part].stage = Stage::kReady;
  if (part == root() || !plan_.entries[part].method.empty()) ready_tasks.push_back(part);
}

void Progression::Open(std::size_t task, const PartialOrder& order, std::span<const int> children) {
  if (children.empty()) return End(task);
  parts_[task].stage = Stage::kOpen;
  parts_[task].waits = children.size();
  const std::span<const std::size_t> listed = plan_.ChildrenOf(EntryOf(task));
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::size_t child = listed[children[i]];
    for (const int earlier : order[i]) {
      parts_[child].before.push_back(listed[children[earlier]]);
      parts_[listed[children[earlier]]].after.push_back(child);
    }
    parts_[child].waits = order[i].size();
    if (order[i].empty()) MakeReady(child);
  }
}

void Progression::End(std::size_t part) {
  while (true) {
    parts_[part].stage = Stage::kEnded;
    for (const std::size_t later : parts_[part].after) {
      if (--parts_[later].waits == 0) MakeReady(later);
    }
    if (part == root()) return;
    part = parts_[part].parent;
    if (--parts_[part].waits > 0) return;
  }
}

std::size_t Progression::FindCause(std::size_t part) const {
  const auto has_not_ended = [&](std::size_t other) {
    return parts_[other].stage != Stage::kEnded;
  };
  while (!MayBegin(part)) {
    const Part& waiting = parts_[part];
    if (waiting.stage == Stage::kOpen) {
      const std::span<const std::size_t> children = plan_.ChildrenOf(EntryOf(part));
      part = *std::ranges::find_if(children, has_not_ended);
    } else if (parts_[waiting.parent].stage == Stage::kOpen) {
      part = *std::ranges::find_if(waiting.before, has_not_ended);
    } else {
      part = waiting.parent;
    }
  }
  return part;
}

}  // namespace htn::hddl
