// HDDL's partial orders, rewritten as total ones that allow every order of whole tasks.
//
// A partially ordered network becomes one call of a new task. Its parameters are the network's
// variables, and a flag for each subtask that says whether it is done. It has a method for each
// subtask, which does that and calls the task again, and one that ends when all are done. So orders
// that reach one state with the same subtasks done go on as one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "htn/problem.h"

namespace htn::any {

// How much the networks that a request can reach leave open.
enum class Freedom : std::uint8_t {
  kNone,
  kOrders,        // Only those of actions have several orders.
  kInterleaving,  // One with a compound task has, so its steps might mix with those of others.
};

// The tasks are `script`'s, or `calls` if that is null.
Freedom FreedomOf(const Domain& domain, Words calls, const Script* script);

struct FreeOrder {
  Domain domain;  // The callees of the original keep their numbers.
  std::optional<Script> script;
};

// Null if it would be too large. The originals must outlive it. `script` may be null.
std::unique_ptr<FreeOrder> WithFreeOrder(const Domain& domain, const Script* script);

// A decomposition in `free.domain`, as one in the original. Subtasks stay in the order taken.
std::vector<Word> WithoutOrderTasks(const Domain& original, const FreeOrder& free,
                                    Words decomposition);

}  // namespace htn::any
