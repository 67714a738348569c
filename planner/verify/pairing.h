// Pairs the children that a plan gives a task with the subtasks of its method. Under a partial
// order their positions do not say which is which, so this is a search. It first takes the children
// as listed in an order that the method allows, and then as listed in any.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "htn/domain.h"
#include "planner/verify/progression.h"

namespace htn::hddl {

class Pairing {
 public:
  enum class End : std::uint8_t { kFound, kNone, kGaveUp };

  // How the method's variables get their values.
  struct Binder {
    absl::FunctionRef<bool(int subtask, int child)> bind;  // Changes nothing if it fails.
    absl::FunctionRef<void()> unbind;                      // Undoes the last that succeeded.
    absl::FunctionRef<bool()> accept;                      // All have been bound.
  };

  explicit Pairing(const Method& method);

  // There is an extent for each child, and as many as there are subtasks.
  End Find(std::span<const Extent> extents, const Binder& binder);

  const PartialOrder& order() const { return before_; }        // Also of a total order.
  std::span<const int> children() const { return children_; }  // By subtask, after `kFound`.

 private:
  End Search(bool is_listed_in_order, std::span<const Extent> extents, const Binder& binder);
  bool MayTake(int subtask, const Extent& extent, bool is_listed_in_order,
               std::span<const Extent> extents) const;
  bool KeepsOrder(std::span<const Extent> extents) const;

  PartialOrder before_;
  PartialOrder after_;
  std::vector<int> twins_;  // An earlier subtask that could swap places with it, or -1.
  std::vector<int> children_;
};

}  // namespace htn::hddl
