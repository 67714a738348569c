#include "planner/search/past.h"

#include <algorithm>

#include "planner/base/hash128.h"
#include "planner/machine/machine.h"

namespace htn {

bool Past::Hear(const Event& event, Machine& machine) {
  ShortWords words;
  if (event.what != Event::What::kIsUnfinished) words.push_back(event.subject.callee);
  for (const Operand operand : event.operands) words.push_back(machine[operand]);
  if (event.what == Event::What::kIsUnfinished) {
    return resumed_ == nullptr || !std::ranges::binary_search(resumed_->finished, words);
  }
  machine.fuel -= std::ssize(*memories);
  if (event.what == Event::What::kIsCool)
    return !IsCooling(event.subject.callee, event.subject.option);

  const auto is_this = [&](const Memory& memory) {
    return memory.option == event.subject.option && memory.choice == words;
  };
  if (event.what == Event::What::kIsNewChoice) {
    return std::ranges::none_of(*memories, [&](const Memory& memory) {
      return memory.kind == Memory::Kind::kStay && is_this(memory);
    });
  }
  // Where a plan has the same choice twice, only the first goes on from the dropped one.
  const Slot taken = machine.layout->control(Control::kResumed);
  std::uint64_t bit = 1;
  resumed_ = nullptr;
  for (const Memory& memory : *memories) {
    if (memory.kind != Memory::Kind::kResume) continue;
    if (is_this(memory) && (machine.memory[taken] & bit) == 0) {
      machine.Write(taken, static_cast<Word>(machine.memory[taken] | bit));
      resumed_ = &memory;
      break;
    }
    bit <<= 1;
  }
  return true;
}

bool Past::IsCooling(Word callee, int option) const {
  return std::ranges::any_of(*memories, [&](const Memory& memory) {
    return memory.until > now && memory.choice.front() == callee && memory.option == option;
  });
}

std::uint64_t Past::Fingerprint() const {
  std::uint64_t sum = 0;
  for (const Memory& memory : *memories) {
    if (memory.until > now)
      sum += Hash128{}.Then(memory.choice.front()).Then(Word{memory.option}).low;
  }
  return sum;
}

Memory MemoryOf(Memory::Kind kind, const Domain& domain, const RunningPlan& plan,
                const RunningPlan::Node& decision) {
  const std::size_t size =
      CallOf(domain, plan, decision).size() + MethodOf(domain, plan, decision)->choice.with.size();
  const Words choice = Words(plan.words).subspan(decision.at, size);
  return {kind, decision.option, {choice.begin(), choice.end()}};
}

bool IsCooldownOwed(const RunningPlan& plan, const RunningPlan::Extra& extra, NodeState state) {
  const RunningPlan::Node& node = plan.nodes[extra.node];
  return extra.kind == ExtraKind::kCooldown && !extra.is_over && state != NodeState::kAhead &&
         (node.begun || node.begin < node.end);
}

void StartCooldown(const RunningPlan::Extra& extra, Time now, Memories& memories) {
  const Word callee = extra.words[1];
  const int option = static_cast<int>(extra.words[2]);
  Time until = now + ToTime(std::chrono::duration<double>(ToFloat(extra.words[0])));
  std::erase_if(memories, [&](const Memory& memory) {
    if (memory.kind != Memory::Kind::kCooldown) return false;
    const bool is_same = memory.choice.front() == callee && memory.option == option;
    if (is_same) until = std::max(until, memory.until);
    return is_same || memory.until <= now;
  });
  memories.push_back({Memory::Kind::kCooldown, option, {callee}, until});
}

bool StartCooldowns(RunningPlan& plan, Progress progress, Time now) {
  bool has_started = false;
  for (RunningPlan::Extra& extra : plan.extras) {
    if (extra.kind != ExtraKind::kCooldown || extra.is_over) continue;
    const NodeState state = StateOf(plan, progress, extra.node);
    if (!HasEnded(state) || !IsCooldownOwed(plan, extra, state)) continue;
    StartCooldown(extra, now, plan.memories);
    extra.is_over = has_started = true;
  }
  return has_started;
}

std::optional<Time> NextCooldownEnd(const RunningPlan& plan, Time now) {
  std::optional<Time> next;
  for (const Memory& memory : plan.memories) {
    if (memory.until > now) next = std::min(next.value_or(memory.until), memory.until);
  }
  return next;
}

}  // namespace htn
