// The parts of `Review` that hand an agent's past on from one plan to the next.
#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "planner/search/review.h"

namespace htn {
namespace {

using ChoiceSet = absl::flat_hash_set<std::pair<int, ShortWords>>;

// Drops the oldest of a kind, until the limit is kept.
void ForgetOldest(Memory::Kind kind, Memories& memories) {
  auto count = static_cast<std::size_t>(std::ranges::count(memories, kind, &Memory::kind));
  std::erase_if(memories, [&](const Memory& memory) {
    return memory.kind == kind && count-- > Past::kMostOfAKind;
  });
}

void Forget(Memory::Kind kind, Memories& memories) {
  std::erase_if(memories, [kind](const Memory& memory) { return memory.kind == kind; });
}

void Forget(const Memory& same, Memories& memories) {
  std::erase_if(memories, [&](const Memory& memory) {
    return memory.kind == same.kind && memory.option == same.option && memory.choice == same.choice;
  });
}

}  // namespace

// A caller that keeps no running plan may not have started the cooldowns that are due.
void Review::RecallPast() {
  memories_.clear();
  past_.memories = &memories_;
  past_.now = std::clamp(agent_->time, Time{0}, kForever);
  if (running_ == nullptr) return;
  memories_ = running_->memories;
  for (const RunningPlan::Extra& extra : running_->extras) {
    const NodeState state = states_[extra.node];
    if (HasEnded(state) && IsCooldownOwed(*running_, extra, state))
      StartCooldown(extra, past_.now, memories_);
  }
}

// The nodes before the first decision that is yet to begin, but has to cool down first.
int Review::CountCoolNodes() const {
  int count = 0;
  for (; count < std::ssize(states_); ++count) {
    const Node& node = running_->nodes[count];
    const Method* const method = MethodOf(domain(), *running_, node);
    if (states_[count] == NodeState::kAhead && method != nullptr && method->cooldown &&
        past_.IsCooling(running_->words[node.at], node.option)) {
      break;
    }
  }
  return count;
}

// Once a `pause` or the end is passed, so are the calls without steps before it.
bool Review::IsOver(int node) const {
  return HasEnded(states_[node]) || reason_ == Reason::kRepeated ||
         (reason_ == Reason::kResumed &&
          (!running_->nodes[node].open || running_->nodes[node].next_lap >= 0));
}

// `calls` are those of a decision that resumes. Its children may have run in another order.
void Review::MarkFinishedCalls(std::span<RunningPlan::Extra> calls) const {
  const Node& decision = running_->nodes[calls.front().node];
  for (int i = calls.front().node + 1; i < decision.after; i = running_->nodes[i].after) {
    const Node& child = running_->nodes[i];
    if (child.open || !IsOver(i)) continue;
    while (!calls.empty() && calls.front().is_over) calls = calls.subspan(1);
    const auto same = std::ranges::find_if(calls, [&](const RunningPlan::Extra& call) {
      return !call.is_over && std::ranges::equal(call.words, CallOf(domain(), *running_, child));
    });
    if (same == calls.end()) continue;
    same->is_over = true;
    same->words.clear();  // A token leaves them out, and a plan must equal its own copy.
  }
}

void Review::RememberDropped(std::span<const RunningPlan::Extra> calls) {
  const Node& decision = running_->nodes[calls.front().node];
  if (IsOver(calls.front().node) || MethodOf(domain(), *running_, decision) == nullptr) return;
  Memory memory = MemoryOf(Memory::Kind::kResume, domain(), *running_, decision);
  for (const RunningPlan::Extra& call : calls) {
    if (call.is_over) memory.finished.push_back(call.item);
  }
  if (memory.finished.empty()) return;
  std::ranges::sort(memory.finished);
  Forget(memory, plan_.memories);
  plan_.memories.push_back(std::move(memory));
  ForgetOldest(Memory::Kind::kResume, plan_.memories);
}

// Before the new plan's search. `copies` gives the first nodes' places in the new plan, or -1. The
// extras of those that have one go with them, and the others become memories.
void Review::InheritPast(std::span<const int> copies) {
  if (running_ == nullptr || (running_->extras.empty() && running_->memories.empty())) return;
  plan_.memories = running_->memories;
  std::erase_if(plan_.memories, [&](const Memory& memory) {
    return memory.kind == Memory::Kind::kCooldown && memory.until <= past_.now;
  });
  std::vector<RunningPlan::Extra> extras = running_->extras;
  for (auto first = extras.begin(), end = first; first != extras.end(); first = end) {
    const int node = first->node;
    const int copy = node < std::ssize(copies) ? copies[node] : -1;
    end = std::find_if(first, extras.end(), [&](const auto& extra) {
      return extra.node != node || extra.kind != first->kind;
    });
    if (first->kind == ExtraKind::kCall) {
      MarkFinishedCalls({first, end});
      if (copy < 0) RememberDropped({first, end});
    } else if ((copy < 0 || IsOver(node)) && IsCooldownOwed(*running_, *first, states_[node])) {
      StartCooldown(*first, past_.now, plan_.memories);
      first->is_over = true;
    }
    for (auto extra = first; copy >= 0 && extra != end; ++extra)
      plan_.extras.emplace_back(*extra).node = copy;
  }
  if (reason_ == Reason::kOtherTasks) Forget(Memory::Kind::kResume, plan_.memories);
  past_.memories = &plan_.memories;
  plan_.fingerprint = state_fingerprint_ + past_.Fingerprint();
}

// After that search, whose nodes are those from `first_new`. `goes_on` if it changes only a part of
// the running plan, whose finished methods then still count as chosen.
void Review::RememberChoices(int first_new, bool goes_on) {
  if (!program_->analysis().has_past) return;
  const auto stays = [&](const RunningPlan& plan, const Node& node) {
    const Method* const method = MethodOf(domain(), plan, node);
    return method != nullptr && !method->stay.empty();
  };
  ChoiceSet unfinished;
  for (int i = 0; goes_on && i < std::ssize(states_); ++i) {
    if (IsOver(i) || !stays(*running_, running_->nodes[i])) continue;
    Memory memory = MemoryOf(Memory::Kind::kStay, domain(), *running_, running_->nodes[i]);
    unfinished.emplace(memory.option, std::move(memory.choice));
  }
  absl::flat_hash_set<ShortWords> new_calls;
  for (const Node& node : std::span(plan_.nodes).subspan(first_new)) {
    const Method* const method = MethodOf(domain(), plan_, node);
    if (method == nullptr) continue;
    const Words call = CallOf(domain(), plan_, node);
    if (goes_on) new_calls.emplace(call.begin(), call.end());
    if (method->resume)
      Forget(MemoryOf(Memory::Kind::kResume, domain(), plan_, node), plan_.memories);
  }
  std::erase_if(plan_.memories, [&](const Memory& memory) {
    if (memory.kind != Memory::Kind::kStay) return false;
    const auto call = memory.choice.begin();
    return !goes_on || unfinished.contains(std::pair(memory.option, memory.choice)) ||
           new_calls.contains(ShortWords(call, call + CallSize(domain(), *call)));
  });
  ForgetOldest(Memory::Kind::kStay, plan_.memories);

  ChoiceSet known;
  for (const Node& node : plan_.nodes) {
    if (node.lap_is_over || !stays(plan_, node)) continue;
    Memory memory = MemoryOf(Memory::Kind::kStay, domain(), plan_, node);
    if (known.emplace(memory.option, memory.choice).second)
      plan_.memories.push_back(std::move(memory));
  }
}

}  // namespace htn
