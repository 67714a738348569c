// A plan in the competition's format (see planner/explain/ipc_format.h), with its names resolved.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "htn/domain.h"
#include "htn/problem.h"

namespace htn::hddl {

// Why a plan is not a solution.
struct Flaw {
  std::size_t line = 0;  // From 1.
  std::string message;
};

struct WrittenPlan {
  // The line of an action, of a task, or of the root.
  struct Entry {
    std::size_t line = 0;
    std::string_view id;
    std::string_view method;  // Empty for an action.
    std::size_t call = 0;     // Where it starts in `calls`.
    std::size_t first_child = 0;
    std::size_t child_count = 0;
  };

  const Word* CallOf(const Entry& entry) const { return &calls[entry.call]; }
  std::span<const std::size_t> ChildrenOf(const Entry& entry) const {
    return std::span(children).subspan(entry.first_child, entry.child_count);
  }

  std::vector<Entry> entries;  // As listed, without the root.
  Entry root;
  std::vector<Word> calls;            // Their arguments' types are not checked.
  std::vector<std::size_t> children;  // Positions in `entries`.
  std::size_t last_line = 0;
};

// Anything before `==>` and after `<==` is passed over. `plan` will point into `text`.
std::optional<Flaw> ReadPlan(const Domain& domain, const Objects& objects, std::string_view text,
                             WrittenPlan& plan);

}  // namespace htn::hddl
