// Which parts of an interleaved plan have begun, which have ended, and which may begin now. A part
// is a position in `WrittenPlan::entries`, or `root()`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "planner/verify/plan_reader.h"

namespace htn::hddl {

// The positions of the first and the last action under a part. One with no actions comes both
// before and after any other.
struct Extent {
  std::int64_t first = std::numeric_limits<std::int64_t>::max();
  std::int64_t last = -1;
};

class Progression {
 public:
  // The plan is a tree. `parts` lists its entries, each before its children.
  Progression(const WrittenPlan& plan, std::span<const std::size_t> parts);

  std::size_t root() const { return plan_.entries.size(); }
  const WrittenPlan::Entry& EntryOf(std::size_t part) const {
    return part == root() ? plan_.root : plan_.entries[part];
  }
  const Extent& ExtentOf(std::size_t part) const { return parts_[part].extent; }
  bool MayBegin(std::size_t part) const { return parts_[part].stage == Stage::kReady; }
  bool is_finished() const { return parts_[root()].stage == Stage::kEnded; }

  // These take a part that may begin. `children` has a child's position for each subtask.
  void Perform(std::size_t action) { End(action); }
  void Open(std::size_t task, const PartialOrder& order, std::span<const int> children);
  // A part that may begin, and that must before this one can end.
  std::size_t FindCause(std::size_t part) const;

  std::vector<std::size_t>
      ready_tasks;  // Gains each task when it may begin, and starts with the root.

 private:
  enum class Stage : std::uint8_t { kWaiting, kReady, kOpen, kEnded };

  struct Part {
    Extent extent;
    Stage stage = Stage::kWaiting;
    std::size_t parent = 0;
    std::size_t waits = 0;  // For so many of `before`, or once it is open of its children.
    std::vector<std::size_t> before;
    std::vector<std::size_t> after;
  };

  void MakeReady(std::size_t part);
  void End(std::size_t part);

  const WrittenPlan& plan_;
  std::vector<Part> parts_;
};

}  // namespace htn::hddl
