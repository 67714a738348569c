// The values of the keys that actions, methods and tree nodes share. Each function takes a null
// node as an absent key, reports its mistakes, and returns what was right.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "htn/domain.h"
#include "planner/check/checker.h"

namespace htn {

std::vector<Expression> ReadConditions(Context& context, const Node* node);
std::vector<Assignment> ReadAssignments(Context& context, const Node* node);
std::vector<Hold> ReadHolds(Context& context, const Node* node);

// These two add locals to the current block.
std::vector<int> ReadWith(Context& context, const Node* node);
// Reads `when` and then `let`, whose names the condition cannot use.
void ReadWhenAndLet(Context& context, const Node* when, const Node* let,
                    std::vector<Expression>& conditions, std::vector<Let>& lets);

// Of `type`, or else an int or a float.
std::optional<Expression> ReadNumber(Context& context, const Node* node, std::optional<Type> type);

enum class CallSite : std::uint8_t { kOrdered, kAnyOrder, kTree, kOnAbort, kAlongside };

std::vector<Subtask> ReadCalls(Context& context, const Node* node, CallSite site);

}  // namespace htn
