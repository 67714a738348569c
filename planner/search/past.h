// What an agent remembers of its earlier plans, for `stay`, `cooldown` and `resume`.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "planner/machine/event.h"
#include "planner/search/plan_parts.h"

namespace htn {

using Memory = RunningPlan::Memory;
using Memories = std::vector<Memory>;
using Time = std::chrono::nanoseconds;

// Long enough for any match, and short enough that two can be added.
inline constexpr Time kForever{std::int64_t{1} << 61};

// Negative times, and those that are not numbers, count as zero.
inline Time ToTime(std::chrono::duration<double> time) {
  if (time >= kForever) return kForever;
  return time.count() > 0 ? std::chrono::round<Time>(time) : Time{0};
}

// Answers a search's questions about the past.
class Past final : public Listener {
 public:
  static constexpr std::size_t kMostOfAKind = 64;  // Dropped methods, and finished ones that stay.

  bool Hear(const Event& event, Machine& machine) override;
  bool IsCooling(Word callee, int option) const;
  // A hash of which methods are cooling down.
  std::uint64_t Fingerprint() const;

  const Memories* memories = nullptr;
  Time now{0};

 private:
  const Memory* resumed_ = nullptr;  // For the method whose calls are being listed.
};

// The memory of a decision that has a method: its task's call, and its `with` variables.
Memory MemoryOf(Memory::Kind kind, const Domain& domain, const RunningPlan& plan,
                const RunningPlan::Node& decision);

// Whether the method of this cooldown has been begun, and its time has yet to start.
bool IsCooldownOwed(const RunningPlan& plan, const RunningPlan::Extra& extra, NodeState state);
void StartCooldown(const RunningPlan::Extra& extra, Time now, Memories& memories);
// Starts those of the methods that have ended. Returns whether there were any.
bool StartCooldowns(RunningPlan& plan, Progress progress, Time now);
// The next time after `now` at which one ends.
std::optional<Time> NextCooldownEnd(const RunningPlan& plan, Time now);

}  // namespace htn
